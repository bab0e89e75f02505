package document

import (
	"path/filepath"
	"sync"
	"time"

	"omicos/execution"
	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
	"omicos/internal/watch"
	"omicos/kernel"
	"omicos/notebook"
)

var noFile = atomicfile.Stamp{}

// document is one open notebook.
type document struct {
	service    *Service
	id         string
	path, file string
	lastUsed   time.Time // guarded by the service's mu
	autosaver  notebook.Autosaver
	// stirred wakes watchers, which then look for what changed.
	stirred watch.Version

	// editing is held through each read or write of the file, so that mu need not be.
	editing    sync.Mutex
	stamp      atomicfile.Stamp
	unreadable atomicfile.Stamp
	readError  error
	// removed keeps deleted cells, so that undoing a deletion brings their outputs back.
	removed map[string]notebook.Cell

	mu       sync.Mutex
	content  *notebook.Notebook // never changed in place; cells with newer results are in states
	cells    []Cell
	states   map[string]*cellState
	record   *revision
	problem  string
	sequence uint64 // numbers versions
	// What watchers were last told, and the versions at which that changed.
	heading               Heading
	version, cellsVersion uint64
}

// cellState is what the host knows of a cell beyond its file.
type cellState struct {
	sourceHash string
	// stored is the result that the file has; result, if set, is a newer one.
	stored storedResult
	result *run
	// active are the queued and running executions, oldest first.
	active []*run
	// last is the latest execution to end, whether or not it began.
	last *execution.Receipt
	// shown is the receipt behind the outputs, or nil.
	shown *execution.Receipt

	outputVersion uint64
	told          CellState
	toldAt        uint64
}

type storedResult struct {
	count      int
	hasOutputs bool
	ranSource  string
}

func newDocument(s *Service, id, path string) *document {
	d := &document{
		service: s, id: id, path: path, file: filepath.Join(s.project.Root, path),
		removed: map[string]notebook.Cell{}, states: map[string]*cellState{},
		// Versions go on rising when a notebook is unloaded and read again.
		sequence: uint64(time.Now().UnixMicro()),
	}
	d.autosaver.Save = d.fileResults
	return d
}

func (d *document) isLoaded() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.content != nil
}

// settled reports whether the file has all there is to know.
func (d *document) settled() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, state := range d.states {
		if len(state.active) > 0 {
			return false
		}
	}
	return d.content == nil || !d.hasUnfiled()
}

func (d *document) hasUnfiled() bool {
	if !d.content.SavesOutputs() {
		return false
	}
	for _, cell := range d.cells {
		if result := d.states[cell.ID].result; cell.Kind == notebook.Code && result != nil && !result.filed {
			return true
		}
	}
	return false
}

func (d *document) next() uint64 {
	d.sequence++
	return d.sequence
}

func (d *document) setProblem(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.problem = ""
	if err != nil {
		d.problem = err.Error()
	}
	d.stirred.Bump()
}

// session is the name that a cell's executions are recorded under.
func (d *document) session(cellID string) string { return "notebook:" + d.id + ":" + cellID }

// staleMark is saved in a cell whose outputs came from other code.
type staleMark struct {
	Stale  bool   `json:"stale"`
	Source string `json:"source_sha256"`
	// Count shows when another program has run the cell since, and left the mark behind.
	Count int `json:"execution_count"`
}

const metadataKey = "omicos"

func storedResultOf(cell notebook.Cell) storedResult {
	stored := storedResult{count: cell.Count(), hasOutputs: cell.HasOutputs()}
	var mark staleMark
	if cell.Metadata().Decode(metadataKey, &mark) && mark.Stale && mark.Count == stored.count {
		stored.ranSource = mark.Source
	} else if stored.hasOutputs || stored.count > 0 {
		stored.ranSource = SourceHash(cell.Source())
	}
	return stored
}

// markStale records whether the cell's outputs came from its present source.
func markStale(cell *notebook.Cell, ranSource string) {
	metadata := cell.Metadata()
	own := metadata.Child(metadataKey)
	hasResult := cell.HasOutputs() || cell.Count() > 0
	switch {
	case hasResult && ranSource != "" && ranSource != SourceHash(cell.Source()):
		own = own.With("execution_count", cell.Count()).With("source_sha256", ranSource).With("stale", true)
	case own.Get("stale") != nil:
		own = own.Without("execution_count", "source_sha256", "stale")
	default:
		return
	}
	if metadata = metadata.With(metadataKey, own); len(own) == 0 {
		metadata = metadata.Without(metadataKey)
	}
	cell.SetMetadata(metadata)
}

// hashOutputs identifies outputs by what survives saving and reading them.
func hashOutputs(outputs []kernel.Output) string {
	var parts []string
	for _, output := range outputs {
		parts = append(parts, string(output.Type), output.Name, SourceHash(output.Text), output.ErrorName, output.ErrorValue)
		forms := map[string]string{}
		for mime, form := range output.Data {
			text, isText := kernel.JoinedText(form)
			if !isText {
				canonical, _ := jsonx.Canonical(form)
				text = string(canonical)
			}
			forms[mime] = SourceHash(text)
		}
		parts = append(parts, string(jsonx.Raw(forms)))
	}
	return SourceHash(string(jsonx.Raw(parts)))
}
