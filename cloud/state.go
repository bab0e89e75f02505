package cloud

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
)

const (
	stateFormat = 1
	stateFile   = "cloud.json"
	ordersFile  = "cloud-orders.json"
	lockWait    = 5 * time.Second
)

// state is cloud.json.
type state struct {
	Server string `json:"server,omitempty"`
	Token  string `json:"token,omitempty"`
	User   *User  `json:"user,omitempty"`
	// Generation rises at each login and logout.
	Generation int           `json:"generation"`
	Login      *pendingLogin `json:"login,omitempty"`
	Quote      *Quote        `json:"quote,omitempty"`
	Dismissed  []string      `json:"dismissed,omitempty"`
}

type versioned[T any] struct {
	Format  int `json:"format"`
	Content T   `json:",embed"`
}

func load[T any](c *Client, name string) (T, error) {
	var file versioned[T]
	path := filepath.Join(c.folder, name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file.Content, nil
	}
	// The decoder's own words could quote the token.
	if err == nil && (jsonx.Unmarshal(data, &file) != nil || file.Format != stateFormat) {
		err = fmt.Errorf("%s is damaged, or from a newer omicos; it was left as it is, and removing it starts afresh", path)
	}
	return file.Content, err
}

// update changes a file under its lock. Nothing is written if change fails.
func update[T any](c *Client, name string, change func(*T) error) error {
	release, err := c.lock(name, lockWait)
	if err != nil {
		return err
	}
	defer release()
	content, err := load[T](c, name)
	if err == nil {
		err = change(&content)
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(c.folder, name), jsonx.Raw(versioned[T]{stateFormat, content}), 0o600)
}

func (c *Client) lock(name string, wait time.Duration) (release func(), err error) {
	if err := os.MkdirAll(c.folder, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(filepath.Join(c.folder, name+".lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil
}
