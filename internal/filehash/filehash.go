// Package filehash knows files by their content, and reads each state of a file only once.
package filehash

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Why a file has no hash, beside fs.ErrNotExist.
var (
	ErrNotRegular = errors.New("it is not a regular file")
	ErrChanging   = errors.New("it changed while it was being read")
)

// Stamp identifies one state of a file. Changed cannot be set back, as Modified can.
type Stamp struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified,string"`
	Changed  int64  `json:"changed,string"`
	Inode    uint64 `json:"inode,string"`
}

// Entry is a state of a file, with its hash.
type Entry struct {
	Stamp
	SHA256 string `json:"sha256"`
	// Settled is false if the file was so new that another write might have left the same Stamp.
	Settled bool `json:"settled,omitzero"`
}

// StampOf follows links. It fails for what is not a regular file.
func StampOf(path string) (Stamp, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return Stamp{}, err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return Stamp{}, ErrNotRegular
	}
	return Stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino}, nil
}

// unsettled is how long a write may still get the same times. Lustre keeps whole seconds.
func (s Stamp) unsettled() time.Duration {
	tick := 20 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return min(tick, time.Until(time.Unix(0, s.Changed).Add(tick)))
}

// worthWaiting is the size from which reading a file twice costs more than letting it settle.
const worthWaiting = 16 << 20

func read(ctx context.Context, path string, stamp Stamp) (Entry, error) {
	wait := stamp.unsettled()
	if stamp.Size >= worthWaiting {
		time.Sleep(wait)
		wait = 0
	}
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return Entry{}, failure.Err
	}
	defer func() { _ = file.Close() }()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	hash, buffer := sha256.New(), make([]byte, min(stamp.Size+1, 1<<20))
	if _, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer); ctx.Err() != nil {
		return Entry{}, context.Cause(ctx)
	} else if err != nil {
		return Entry{}, err
	}
	if now, _ := StampOf(path); now != stamp {
		return Entry{}, ErrChanging
	}
	return Entry{stamp, hex.EncodeToString(hash.Sum(nil)), wait <= 0}, nil
}
