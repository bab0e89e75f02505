package filehash

import (
	"context"
	"maps"
	"os"
	"sync"

	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
)

const (
	format = 1
	// worthKeeping is the size from which a hash is kept on disk.
	worthKeeping = 64 << 10
	maxKept      = 200_000
)

// Cache remembers hashes by absolute path, for as long as each file's Stamp stays the same.
// The zero value is ready for use, and safe for concurrent use.
type Cache struct {
	// File, if set, keeps the hashes between processes. One that cannot be used is made anew.
	File string

	mu      sync.Mutex
	entries map[string]Entry
	unsaved bool
}

type stored struct {
	Format  int              `json:"format"`
	Entries map[string]Entry `json:"entries"`
}

func (c *Cache) lock() (unlock func()) {
	c.mu.Lock()
	if c.entries == nil {
		var saved stored
		if data, _ := os.ReadFile(c.File); jsonx.Unmarshal(data, &saved) != nil || saved.Format != format || saved.Entries == nil {
			saved.Entries = map[string]Entry{}
		}
		c.entries = saved.Entries
	}
	return c.mu.Unlock
}

// Moved changes File once the cache is in use.
func (c *Cache) Moved(file string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.File = file
}

// Sum hashes a regular file, unless that was done in its present state. Its errors do not name the path.
func (c *Cache) Sum(ctx context.Context, path string) (Entry, error) {
	stamp, err := StampOf(path)
	if err != nil {
		return Entry{}, err
	}
	if known := c.Last(path); known.Stamp == stamp && known.Settled {
		return known, nil
	}
	entry, err := read(ctx, path, stamp)
	if err == nil {
		c.Add(path, entry)
	}
	return entry, err
}

// Last is the latest entry for a path, or the zero Entry. The file may have changed since.
func (c *Cache) Last(path string) Entry {
	defer c.lock()()
	return c.entries[path]
}

// Add takes an entry, which another process may have made.
func (c *Cache) Add(path string, entry Entry) {
	defer c.lock()()
	c.unsaved = c.unsaved || entry.Size >= worthKeeping && c.entries[path] != entry
	c.entries[path] = entry
}

// Save writes File, if there is anything new for it.
func (c *Cache) Save() error {
	defer c.lock()()
	if !c.unsaved {
		return nil
	}
	kept := maps.Clone(c.entries)
	maps.DeleteFunc(kept, func(_ string, entry Entry) bool { return entry.Size < worthKeeping || len(kept) > maxKept })
	c.unsaved = false
	return atomicfile.WriteBytes(c.File, jsonx.Raw(stored{format, kept}), 0o600)
}
