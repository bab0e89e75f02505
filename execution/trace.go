package execution

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/kernel/usage"
	"omicos/store"
)

// Trace is what an execution depended on, and what it left. A stored receipt's lacks the files, which FilesOf gives.
type Trace struct {
	// Record's How is empty if files were not recorded. Its paths are relative to the project if they are inside it.
	usage.Record
	After []Dependency `json:"after,omitempty"`
	// Unset are the variables that it read and that no recorded code had set.
	Unset []string `json:"unset,omitempty"`
	// Restored says that its kernel began with variables from another.
	Restored   bool           `json:"restored,omitzero"`
	Parameters jsontext.Value `json:"parameters,omitempty"`
}

// Dependency is an earlier execution in the same kernel.
type Dependency struct {
	ID string `json:"id"`
	// Variables are those that it had set. With none, it is not known what it left for later code.
	Variables []string `json:"variables,omitempty"`
}

// Tracer follows the executions of one start of a kernel.
type Tracer struct {
	Root     string
	Restored bool

	setBy map[string]string
	// ambient may affect any later code. since are those after the last whose variables are unknown.
	ambient, since []string
	opaque         bool
	// open is what the last execution has left open.
	open []usage.OpenFile
}

// Next returns the trace of the execution that has just ended.
func (t *Tracer) Next(id string, result kernel.Result) *Trace {
	trace := &Trace{Restored: t.Restored}
	if result.Used != nil {
		trace.Record = *result.Used
	}
	t.open, trace.Open = trace.Open, nil
	loadsCode := false
	for i := range trace.Files {
		file := &trace.Files[i]
		file.Path, file.Target = t.relative(file.Path), t.relative(file.Target)
		loadsCode = loadsCode || file.Read != nil && slices.Contains([]string{".py", ".r", ".ipy"}, strings.ToLower(filepath.Ext(string(file.Path))))
	}
	// Code that does not parse has no names, and has done nothing.
	if result.Reads == nil && (result.Status != kernel.Failed || t.setBy == nil) {
		if t.since == nil {
			t.since = t.ambient
		}
		for _, earlier := range t.since {
			trace.After = append(trace.After, Dependency{ID: earlier})
		}
		t.setBy, t.ambient, t.since, t.opaque = nil, []string{id}, []string{id}, true
		return trace
	}
	t.depend(trace, result.Reads)
	if t.setBy == nil {
		t.setBy = map[string]string{}
	}
	for _, name := range result.Writes {
		t.setBy[name] = id
	}
	if t.since = append(t.since, id); loadsCode && !trace.Programs {
		t.ambient = []string{id} // which depends on the one before
	}
	return trace
}

// LeftOpen reports whether the kernel's exit may yet write to files.
func (t *Tracer) LeftOpen() bool { return len(t.open) > 0 }

// Exited gives the trace of the last execution what the kernel's exit has written, as to a PDF that no dev.off() closed.
func (t *Tracer) Exited(last *Trace) {
	for _, open := range t.open {
		open.Path = t.relative(open.Path)
		last.Open = append(last.Open, open)
	}
	last.Exited(t.Root)
	earlier := t.since[:max(0, len(t.since)-1)]
	for _, id := range earlier[max(0, len(earlier)-last.Closed):] {
		if !slices.ContainsFunc(last.After, func(d Dependency) bool { return d.ID == id }) {
			last.After = append(last.After, Dependency{ID: id})
		}
	}
}

func (t *Tracer) depend(trace *Trace, reads []string) {
	variables := map[string][]string{}
	for _, id := range t.ambient {
		variables[id] = nil
	}
	for _, id := range t.since[max(0, len(t.since)-trace.Closed):] {
		variables[id] = nil
	}
	for _, name := range reads {
		if id, known := t.setBy[name]; known {
			variables[id] = append(variables[id], name)
		} else if !t.opaque && !slices.Contains([]string{"get_ipython", "display", "exit", "quit", "open"}, name) && !strings.HasPrefix(name, "__") {
			trace.Unset = append(trace.Unset, name)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(variables)) {
		trace.After = append(trace.After, Dependency{id, variables[id]})
	}
}

func (t *Tracer) relative(path usage.Path) usage.Path {
	return usage.Path(strings.TrimPrefix(string(path), t.Root+"/"))
}

type usedFiles struct {
	store.Header
	Files []usage.File `json:"files"`
}

// usedTable is apart from the receipts, which are listed often, and in the order in which executions ended.
var usedTable = store.Table[*usedFiles]{Kind: "execution files", Quiet: true}

// putFiles moves the files out of a record that is about to be stored.
func (r *record) putFiles(tx store.Tx) error {
	if r.Trace == nil || len(r.Trace.Files) == 0 {
		return nil
	}
	used := &usedFiles{store.Header{ID: r.ID}, r.Trace.Files}
	r.Trace = new(*r.Trace)
	r.Trace.Files = nil
	return usedTable.Put(tx, used)
}

// FilesOf returns the files that an execution used.
func FilesOf(tx store.Tx, id string) ([]usage.File, error) {
	used, err := usedTable.Get(tx, id)
	if op.CodeOf(err) == op.NotFound {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return used.Files, nil
}

// Used is the files of one execution.
type Used struct {
	Receipt Receipt
	Files   []usage.File
}

// UsedAfter returns the next executions that used files, after the one with that ID or from the first.
func UsedAfter(tx store.Tx, id string) (all []Used, err error) {
	if id != "" && !usedTable.Has(tx, id) {
		id = "" // a salvage has lost it
	}
	page, err := usedTable.After(tx, id)
	for _, used := range page {
		r, err := receipts.Get(tx, used.ID)
		if err != nil {
			r = &record{Receipt: Receipt{Header: used.Header}} // omicos check reports it
		}
		all = append(all, Used{r.Receipt, used.Files})
	}
	return all, err
}

// FilesUsed returns a channel that closes once another execution's files are in the ledger.
func (s *Service) FilesUsed() <-chan struct{} {
	_, changed := s.used.Now()
	return changed
}

// Hashes is the host's one memory of the hashes of files.
func (s *Service) Hashes() *filehash.Cache { return &s.hashes }

// Resolve completes an ID that may be cut short.
func (s *Service) Resolve(id string) string { return s.resolve(id) }
