// Package checkpoint keeps kernels' saved states in a scratch folder, and
// decides whether one can stand in for running its code again.
package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sys/unix"

	"omicos/internal/atomicfile"
	"omicos/internal/config"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/project"
	"omicos/kernel"
)

const (
	format        = 2
	manifestFile  = "manifest.json"
	variablesFile = "variables"
	partialPrefix = "partial-"
	// DefaultBudget is in gigabytes.
	DefaultBudget = 20
	// reserve is the free space that checkpoints leave to others, or a tenth of what is free if that is less.
	reserve = 2_000_000_000
	// abandonedAfter is how old an unfinished checkpoint must be to be taken for that of a dead run.
	abandonedAfter = 24 * time.Hour
)

// Store is one user's checkpoints. It takes no lock: each is written aside and renamed into place.
type Store struct {
	Folder string
	budget int64
}

// Open makes the user's own folder inside the configured one.
func Open(settings config.Checkpoints) (Store, error) {
	parent := cmp.Or(settings.Dir, config.UserCache())
	store := Store{filepath.Join(parent, "omicos-checkpoints-"+strconv.Itoa(os.Getuid())), int64(cmp.Or(settings.BudgetGB, DefaultBudget) * 1e9)}
	err := os.MkdirAll(parent, 0o777)
	if err == nil {
		// Loading a checkpoint runs code, so nobody else may be able to put one here.
		err = project.OwnFolder(store.Folder)
	}
	if err != nil {
		return store, fmt.Errorf("cannot keep checkpoints: %w; choose another folder with --checkpoint-dir or checkpoint_dir", err)
	}
	return store, nil
}

// Checkpoint is a kernel's state after some cells.
type Checkpoint struct {
	Format   int             `json:"format"`
	SavedAt  time.Time       `json:"savedAt"`
	Snapshot kernel.Snapshot `json:"snapshot"`
	// Fingerprint is the environment's.
	Fingerprint string    `json:"fingerprint"`
	Bytes       int64     `json:"bytes"`
	Files       Files     `json:"files,omitempty"`
	Variables   Variables `json:"variables,omitempty"`
	// Earlier are the checkpoints that the run had been resumed from, by their
	// number of cells. What they did not restore is still missing in this one.
	Earlier map[int]kernel.Snapshot `json:"earlier,omitempty"`
	// Widgets is the state of the widgets in the outputs, as notebooks store it.
	Widgets jsontext.Value `json:"widgets,omitzero"`
	// History is the code that led to the state.
	History []string `json:"history"`
	// Outputs are those of each cell that ran.
	Outputs [][]kernel.Output `json:"outputs,omitempty"`
	// Skipped are the positions in Outputs of the chunks whose condition was false.
	Skipped []int `json:"skipped,omitempty"`

	folder string
}

// Save stores the kernel's state under key, with what c holds, in place of any earlier one.
func (s Store) Save(key string, k kernel.Kernel, c *Checkpoint) error {
	partial, err := os.MkdirTemp(s.Folder, partialPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	variables := filepath.Join(partial, variablesFile)
	if c.Snapshot, err = k.SaveState(variables, s.room(), c.History); err != nil {
		return err
	}
	c.Format, c.SavedAt, c.Fingerprint, c.Bytes = format, time.Now().UTC(), k.Environment().Fingerprint, atomicfile.StampOf(variables).Size
	if err := syncFile(variables); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(filepath.Join(partial, manifestFile), jsonx.Raw(c), 0o600); err != nil {
		return err
	}
	c.folder = filepath.Join(s.Folder, key)
	if err := errors.Join(os.RemoveAll(c.folder), os.Rename(partial, c.folder)); err != nil {
		return err
	}
	s.prune(key)
	return nil
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// room is the most that one checkpoint may take.
func (s Store) room() int64 {
	var stat unix.Statfs_t
	if unix.Statfs(s.Folder, &stat) != nil {
		return s.budget
	}
	free := int64(stat.Bavail) * int64(stat.Bsize) //nolint:unconvert // the types differ between systems
	return min(s.budget, free-min(reserve, free/10))
}

// prune removes the checkpoints that were used longest ago, until the rest fit the budget.
func (s Store) prune(keep string) {
	type entry struct {
		name  string
		used  time.Time
		bytes int64
	}
	var entries []entry
	folders, _ := os.ReadDir(s.Folder)
	for _, folder := range folders {
		path := filepath.Join(s.Folder, folder.Name())
		info, err := folder.Info()
		switch {
		case err != nil:
		case !strings.HasPrefix(folder.Name(), partialPrefix):
			bytes := atomicfile.StampOf(filepath.Join(path, variablesFile)).Size + atomicfile.StampOf(filepath.Join(path, manifestFile)).Size
			entries = append(entries, entry{folder.Name(), info.ModTime(), bytes})
		case time.Since(info.ModTime()) > abandonedAfter:
			_ = os.RemoveAll(path)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.used.Compare(a.used) })
	var total int64
	for _, e := range entries {
		if total += e.bytes; total > s.budget && e.name != keep {
			_ = os.RemoveAll(filepath.Join(s.Folder, e.name))
		}
	}
}

// Find returns the checkpoint under key, or nil if there is none. It loads no variables.
func (s Store) Find(key string) (*Checkpoint, error) {
	c := &Checkpoint{folder: filepath.Join(s.Folder, key)}
	data, err := os.ReadFile(filepath.Join(c.folder, manifestFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case jsonx.Unmarshal(data, c) != nil || c.Format != format:
		return nil, errors.New("it is damaged, or from another version of omicos")
	}
	if size := atomicfile.StampOf(filepath.Join(c.folder, variablesFile)).Size; size != c.Bytes {
		return nil, fmt.Errorf("its variables are %s instead of %s", human.Bytes(size), human.Bytes(c.Bytes))
	}
	return c, nil
}

// Restore loads the checkpoint into a kernel. After a failure the kernel may hold part of it.
func (c *Checkpoint) Restore(k kernel.Kernel) error {
	_ = os.Chtimes(c.folder, time.Now(), time.Now())
	return k.LoadState(filepath.Join(c.folder, variablesFile))
}

// Describe joins what cannot be restored into one line.
func Describe(unfaithful []kernel.Unfaithful) string {
	var parts []string
	for _, entry := range unfaithful {
		parts = append(parts, entry.String())
	}
	return strings.Join(parts, "; ")
}
