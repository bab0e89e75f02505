// Package selection keeps the owner's choices of interpreter. They are files in the user's own
// state: a headless run has no host to ask, and a project's folder may be a stranger's.
package selection

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/config"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/kernel/inventory"
)

const format = 1

// Scope is what a selection decides.
type Scope string

// Base is the user's Python for all projects. Python and R are one project's.
const (
	Base   Scope = "base"
	Python Scope = "python"
	R      Scope = "r"
)

// Target is what is selected. The zero Target leaves the choice to flags, settings and PATH.
type Target struct {
	// EnvironmentID is a managed venv. RuntimeID is a managed base Python, by itself or under that venv.
	EnvironmentID string `json:"environmentId,omitempty"`
	RuntimeID     string `json:"runtimeId,omitempty"`
	Title         string `json:"title,omitempty"`
	Interpreter   string `json:"interpreter,omitempty"`
	Kernelspec    string `json:"kernelspec,omitempty"`
	// Trees must be as they were recorded before the interpreter runs.
	Trees []inventory.Tree `json:"trees,omitempty"`
}

// None reports whether nothing is selected.
func (t Target) None() bool { return t.Interpreter == "" && t.Kernelspec == "" }

// Check says how a managed target differs from what was installed.
func (t Target) Check(ctx context.Context) error {
	for _, tree := range t.Trees {
		if err := tree.Check(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Selection is one revision of a History. Revision 0 is the state before any choice.
type Selection struct {
	Format      int    `json:"format,omitzero"`
	Scope       Scope  `json:"scope"`
	Revision    int    `json:"revision"`
	OperationID string `json:"operationId,omitempty"`
	// Request is a hash of what that operation asked for.
	Request string `json:"requestSha256,omitempty"`
	Target
	At time.Time `json:"at,omitzero"`
}

// History is a folder with a file for each revision.
type History struct {
	scope  Scope
	folder string
	// mark is an empty file that moves with the project while something is selected. It can only block.
	mark string
}

// ErrMoved means that the project had a selection under another path.
var ErrMoved = errors.New("it was chosen before the project was moved or copied")

// Of returns the history of a scope, for the project at root.
func Of(scope Scope, root string) History {
	name, mark := string(scope), ""
	if scope != Base {
		sum := sha256.Sum256([]byte(root))
		name = fmt.Sprintf("%x-%s", sum[:12], scope)
		mark = project.Project{Root: root}.Private("selected-" + string(scope))
	}
	return History{scope, filepath.Join(config.UserState(), "selections", name), mark}
}

func (h History) path(revision int) string {
	return filepath.Join(h.folder, strconv.Itoa(revision)+".json")
}

// Current is the latest revision.
func (h History) Current() (Selection, error) {
	entries, err := os.ReadDir(h.folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Selection{Scope: h.scope}, err
	}
	latest := 0
	for _, entry := range entries {
		name := entry.Name()
		revision, _ := strconv.Atoi(name[:len(name)-len(filepath.Ext(name))])
		latest = max(latest, revision)
	}
	if _, err := os.Stat(h.mark); err == nil && latest == 0 {
		return Selection{Scope: h.scope}, ErrMoved
	}
	return h.Get(latest)
}

// Get reads one revision. Even with an error, the result has its scope and number.
func (h History) Get(revision int) (Selection, error) {
	blank := Selection{Scope: h.scope, Revision: revision}
	if revision == 0 {
		return blank, nil
	}
	var read Selection
	data, err := os.ReadFile(h.path(revision))
	if err != nil || jsonx.Unmarshal(data, &read) != nil || read.Format != format {
		return blank, op.Errorf(op.Damaged, "the selection in %s is damaged, or from a newer omicos", h.path(revision))
	}
	return read, nil
}

// Add stores a selection under its revision, unless another process has taken that number.
func (h History) Add(next Selection) (Selection, error) {
	next.Format, next.Scope, next.At = format, h.scope, time.Now().UTC()
	if err := os.MkdirAll(h.folder, 0o700); err != nil {
		return next, err
	}
	draft := filepath.Join(h.folder, fmt.Sprintf("new-%d-%d", os.Getpid(), next.At.UnixNano()))
	defer func() { _ = os.Remove(draft) }()
	err := atomicfile.WriteBytes(draft, jsonx.Raw(next), 0o600)
	if err == nil {
		err = os.Link(draft, h.path(next.Revision)) // unlike a lock, this holds between nodes
	}
	if errors.Is(err, fs.ErrExist) {
		return next, op.Errorf(op.Conflict, "the selection has just been changed elsewhere; look at it again")
	}
	atomicfile.SyncDir(h.folder)
	// A project that keeps its state elsewhere has no folder for the mark.
	if err == nil && next.None() {
		_ = os.Remove(h.mark)
	} else if err == nil {
		_ = os.WriteFile(h.mark, nil, 0o600)
	}
	return next, err
}
