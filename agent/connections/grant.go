package connections

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"omicos/internal/atomicfile"
	"omicos/internal/config"
	"omicos/internal/jsonx"
	"omicos/store"
)

const grantFormat = 1

// grants are the user's permissions for one project's connections, a file each. They lie outside
// the project and name a record's digest, so that no copy or earlier state of a project has one.
type grants struct{ root string }

func (g grants) path(id string) string {
	return filepath.Join(config.UserState(), "mcp-grants", store.Hash(jsonx.Raw([]string{g.root, id}))+".json")
}

func (g grants) content(c *Connection) []byte {
	return jsonx.Raw(map[string]any{"format": grantFormat, "project": g.root, "connection": c.ID, "digest": c.Digest})
}

func (g grants) allow(c *Connection) bool {
	kept, err := os.ReadFile(g.path(c.ID))
	return c.Enabled && err == nil && bytes.Equal(kept, g.content(c))
}

func (g grants) give(c *Connection) error {
	if err := os.MkdirAll(filepath.Dir(g.path(c.ID)), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteBytes(g.path(c.ID), g.content(c), 0o600)
}

func (g grants) revoke(id string) error {
	if err := os.Remove(g.path(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	atomicfile.SyncDir(filepath.Dir(g.path(id)))
	return nil
}
