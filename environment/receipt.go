// Package environment installs a verified base Python for the user and hash-pinned venvs for a
// project, and selects among these and the interpreters that are there already.
package environment

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/config"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/kernel"
	"omicos/kernel/inventory"
	"omicos/kernel/selection"
)

const receiptFormat = 1

// State is where an install is.
type State string

// A base Python goes through Downloading, Extracting and Verifying; a venv through Preparing, Installing and Verifying.
const (
	Downloading State = "downloading"
	Extracting  State = "extracting"
	Preparing   State = "preparing"
	Installing  State = "installing"
	Verifying   State = "verifying"
	Ready       State = "ready"
	Failed      State = "failed"
	Canceled    State = "canceled"
	Interrupted State = "interrupted"
	Removed     State = "removed"
)

// Active reports whether the install has yet to end.
func (s State) Active() bool { return s != Ready && s != Removed && !s.Unfinished() }

// Unfinished reports whether it ended early, and may have left files.
func (s State) Unfinished() bool { return s == Failed || s == Canceled || s == Interrupted }

// Receipt records one install. It shows which bytes were installed, not that they are safe.
type Receipt struct {
	Format        int    `json:"format"`
	ID            string `json:"id"`
	OperationID   string `json:"operationId"`
	RequestSHA256 string `json:"requestSha256"`
	Title         string `json:"title"`
	State         State  `json:"state"`
	Error         string `json:"error,omitempty"`

	// Spec is set for a base Python.
	Spec       *Descriptor `json:"spec,omitempty"`
	Downloaded int64       `json:"downloaded,omitzero"`
	Probe      *Probe      `json:"probe,omitempty"`

	// Base is what a venv was built from. Source is its index or wheel folder, and Installer uv or pip.
	Base      selection.Target  `json:"base,omitzero"`
	Source    string            `json:"source,omitempty"`
	Installer string            `json:"installer,omitempty"`
	Installed map[string]string `json:"installed,omitempty"`

	Interpreter    string `json:"interpreter,omitempty"`
	PythonVersion  string `json:"pythonVersion,omitempty"`
	ManifestSHA256 string `json:"manifestSha256,omitempty"`
	Files          int    `json:"files,omitzero"`
	UnpackedBytes  int64  `json:"unpackedBytes,omitzero"`

	Holder    proc.Identity `json:"holder"`
	CreatedAt time.Time     `json:"createdAt"`
	UpdatedAt time.Time     `json:"updatedAt"`

	folder string
}

// Scope is what the install can be selected as.
func (r Receipt) Scope() selection.Scope {
	if r.Spec != nil {
		return selection.Base
	}
	return selection.Python
}

// What an install's folder keeps for good.
const (
	receiptFile = "receipt.json"
	logFile     = "log"
	pinsFile    = "lock"
)

func (r Receipt) path(parts ...string) string {
	return filepath.Join(r.folder, filepath.Join(parts...))
}

// tree is the folder of the installed files.
func (r Receipt) tree() string {
	if r.Spec != nil {
		return r.path(archiveRoot)
	}
	return r.path(kernel.ManagedVenv)
}

func (r Receipt) target() selection.Target {
	own := inventory.Tree{Folder: r.tree(), Manifest: r.ManifestSHA256}
	target := selection.Target{RuntimeID: r.ID, Title: r.Title, Interpreter: r.Interpreter, Trees: append([]inventory.Tree{own}, r.Base.Trees...)}
	if r.Spec == nil {
		target.EnvironmentID, target.RuntimeID = r.ID, r.Base.RuntimeID
	}
	return target
}

func (r *Receipt) save() error {
	r.UpdatedAt = time.Now().UTC()
	return atomicfile.WriteBytes(r.path(receiptFile), jsonx.Raw(r), 0o600)
}

// readReceipt gives as interrupted an install whose host is certainly gone. A project has only one host.
func readReceipt(folder string) (r Receipt, err error) {
	data, err := os.ReadFile(filepath.Join(folder, receiptFile))
	if err != nil {
		return r, err
	}
	if jsonx.Unmarshal(data, &r) != nil || r.Format != receiptFormat {
		return r, op.Errorf(op.Damaged, "the receipt in %s is damaged, or from a newer omicos", folder)
	}
	r.folder = folder
	if r.State.Active() && r.Holder != proc.Self() && (r.Spec == nil || r.Holder.ProvedDead()) {
		r.State, r.Error = Interrupted, errHostEnded.Error()
		_ = r.save() // for other nodes, which cannot tell
	}
	return r, nil
}

var errHostEnded = errors.New("its host ended before it was done")

// shelf is a folder of installs.
type shelf string

func bases() shelf { return shelf(filepath.Join(config.UserState(), kernel.ManagedPythons)) }

// all is newest first. An unreadable receipt is listed as failed, and nothing can be done with it.
func (s shelf) all() (receipts []Receipt) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		r, err := readReceipt(filepath.Join(string(s), entry.Name()))
		if op.CodeOf(err) == op.Damaged {
			r = Receipt{ID: entry.Name(), Title: entry.Name(), State: Failed, Error: err.Error()}
		}
		if !errors.Is(err, fs.ErrNotExist) && r.ID != "" {
			receipts = append(receipts, r)
		}
	}
	slices.SortFunc(receipts, func(a, b Receipt) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return receipts
}

// named finds an install by its ID, or the start of that, or else the newest with that title, a ready one first.
func named(receipts []Receipt, name string) (Receipt, error) {
	for _, matches := range []func(Receipt) bool{
		func(r Receipt) bool { return len(name) >= 4 && strings.HasPrefix(r.ID, name) },
		func(r Receipt) bool { return r.Title == name && r.State == Ready },
		func(r Receipt) bool { return r.Title == name },
	} {
		if at := slices.IndexFunc(receipts, matches); at >= 0 && receipts[at].folder == "" {
			return Receipt{}, op.Errorf(op.Damaged, "%s", receipts[at].Error)
		} else if at >= 0 {
			return receipts[at], nil
		}
	}
	return Receipt{}, op.Errorf(op.NotFound, "there is no environment %q; omicos env lists them", name)
}

// Facts describe the install, as labels and values. Some values are empty.
func (r Receipt) Facts() [][2]string {
	facts := [][2]string{{"Python", r.PythonVersion}, {"Built from", r.Base.Interpreter}, {"Source", r.Source}, {"Installer", r.Installer}}
	if r.Spec != nil {
		facts = r.Spec.Facts()
	}
	if r.State == Ready {
		facts = append(facts, [][2]string{{"Path", r.Interpreter}, {"On disk", human.Bytes(r.UnpackedBytes)}, {"Inventory", r.ManifestSHA256}}...)
	}
	return facts
}
