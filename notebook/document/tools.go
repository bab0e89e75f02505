package document

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/store"
)

const maxTitle = 200

// StateInput is the arguments of omicos_notebook_state.
type StateInput struct {
	ID     string `json:"id,omitempty" jsonschema:"a notebook's ID or its path in the project; without it, the list of notebooks"`
	Export bool   `json:"export,omitzero" jsonschema:"give the notebook as .ipynb JSON, with each cell's run record"`
	First  int    `json:"first_cell,omitzero" jsonschema:"with cell_count, read part of a long notebook; the first cell is 1"`
	Count  int    `json:"cell_count,omitzero" jsonschema:"how many cells to read"`
}

// UpdateInput is the arguments of omicos_notebook_update.
type UpdateInput struct {
	Action   string `json:"action" jsonschema:"create or save"`
	Title    string `json:"title" jsonschema:"up to 200 characters; a new notebook's file is named after it"`
	ID       string `json:"id,omitempty" jsonschema:"the notebook to save"`
	Revision int    `json:"revision,omitzero" jsonschema:"the revision that you read"`
	Language string `json:"language,omitempty" jsonschema:"python (the default) or r, for create"`
	Cells    string `json:"cells_json,omitempty" jsonschema:"all cells in order, as JSON: [{id, kind, source}]; kind is code, markdown or raw; a new cell needs no id; {id} alone keeps a cell as it is; a cell left out is removed, unless patch is set"`
	Patch    bool   `json:"patch,omitzero" jsonschema:"cells_json lists only changed and new cells, and all others stay; a new one goes after the cell listed before it, or else last"`
	Imported string `json:"imported_json,omitempty" jsonschema:"an .ipynb file's JSON to create from; nothing is run"`
}

// RunCellInput is the arguments of omicos_notebook_run.
type RunCellInput struct {
	ID          string `json:"id" jsonschema:"the notebook"`
	Revision    int    `json:"revision" jsonschema:"the revision that you read; running raises it"`
	CellID      string `json:"cell_id" jsonschema:"a saved code cell"`
	OperationID string `json:"operation_id" jsonschema:"your own ID for this run; a retry with the same ID does not run it again"`
	Background  bool   `json:"background,omitzero" jsonschema:"return at once, with the queued receipt"`
}

// Document is a notebook as a tool gives it.
type Document struct {
	Heading
	Metadata  jsonx.Object   `json:"metadata"`
	CellCount int            `json:"cellCount"`
	Cells     []DocumentCell `json:"cells"`
}

// DocumentCell is a cell as a tool gives it.
type DocumentCell struct {
	Cell
	Metadata jsonx.Object `json:"metadata"`
	Runs     []RunLink    `json:"runs"`
	// Result is the latest run's receipt, only while the source is the one that ran.
	Result *execution.Receipt `json:"result,omitempty"`
	Stale  Staleness          `json:"stale,omitempty"`
	// ImportedOutputs is the text of outputs that no receipt attests to.
	ImportedOutputs string `json:"importedOutputs,omitempty"`
	Unverified      bool   `json:"importedOutputsUnverified,omitzero"`
}

// CellRun is a cell's receipt and the notebook's new revision.
type CellRun struct {
	execution.Receipt
	NotebookID       string `json:"notebookId"`
	NotebookRevision int    `json:"notebookRevision"`
}

// The tools.
var (
	ToolState = op.Def[StateInput, any]{
		Name: "omicos_notebook_state", Class: op.Read, Tool: true,
		Summary: "List the notebooks that have been opened, or read one with its cells, revision and results.",
	}
	ToolUpdate = op.Def[UpdateInput, Document]{
		Name: "omicos_notebook_update", Class: op.Approval, Tool: true,
		Summary: "Create a notebook, or save its cells at the current revision. Runs nothing.",
	}
	ToolRun = op.Def[RunCellInput, CellRun]{
		Name: "omicos_notebook_run", Class: op.Approval, Tool: true,
		Summary: "Run one saved cell in the notebook's kernel. Waits up to 25 s, then returns the receipt as a handle.",
	}
)

func (s *Service) registerTools(r op.Registry) {
	ToolState.Handle(r, func(call op.Call, in StateInput) (any, error) {
		if in.ID == "" {
			headings, err := s.recent()
			return map[string][]Heading{"notebooks": headings}, err
		} else if err := s.reachable(call, in.ID); err != nil {
			return nil, err
		} else if in.Export {
			return s.export(call, in.ID)
		}
		described, err := s.describe(call, in.ID)
		if described.Cells = described.Cells[min(max(in.First, 1)-1, len(described.Cells)):]; in.Count > 0 {
			described.Cells = described.Cells[:min(in.Count, len(described.Cells))]
		}
		return described, err
	})
	ToolUpdate.Handle(r, s.update)
	ToolRun.Handle(r, func(call op.Call, in RunCellInput) (CellRun, error) {
		started, err := s.run(call, RunInput{ID: in.ID, Revision: in.Revision, Cells: []string{in.CellID}, OperationID: in.OperationID})
		if err != nil {
			return CellRun{}, err
		}
		receipt, err := s.executions.ToolResult(call, started.Executions[0], in.Background)
		path, _ := s.pathOf(in.ID) // running it has found it
		return CellRun{receipt, idOf(path), started.Revision}, err
	})
	ToolUpdate.Explain(r, s.explainUpdate)
	ToolRun.Explain(r, s.explainRun)
}

func (s *Service) describe(call op.Call, reference string) (Document, error) {
	return edit(s, reference, func(d *document) (Document, error) { return d.describe(call.Caller) })
}

// describe needs editing.
func (d *document) describe(caller *op.Caller) (Document, error) {
	view := d.view(caller, 0)
	described := Document{Heading: view.Heading, Metadata: d.content.Metadata.Without("widgets"), CellCount: len(view.Cells)}
	for i, cell := range view.Cells {
		state := view.States[cell.ID]
		entry := DocumentCell{Cell: cell, Metadata: d.content.Cells[i].Metadata(), Stale: state.Stale}
		err := d.service.ledger.View(func(tx store.Tx) error {
			runs, err := loadRuns(tx, d.id, cell.ID)
			if err == nil {
				entry.Runs = runs.Runs
			}
			return err
		})
		if err != nil {
			return described, err
		}
		if state.ExecutionID != "" {
			receipt, err := d.service.executions.Get(state.ExecutionID)
			if err != nil {
				return described, err
			}
			if receipt.Code == cell.Source {
				entry.Result = new(receipt.WithoutPackages())
			}
		}
		if state.Unverified && state.Stale != SourceChanged {
			transcript := execution.NewTranscript()
			outputs, _, _ := d.cellOutputs(cell.ID, math.MaxInt)
			for _, output := range outputs {
				transcript.Add(output)
			}
			entry.ImportedOutputs, entry.Unverified = human.Text(transcript.Text().Output)+transcript.Traceback(), true
		}
		described.Cells = append(described.Cells, entry)
	}
	return described, nil
}

func (s *Service) export(call op.Call, reference string) (jsontext.Value, error) {
	return edit(s, reference, func(d *document) (jsontext.Value, error) {
		described, err := d.describe(call.Caller)
		if err != nil {
			return nil, err
		}
		content, _ := d.withResults()
		content.Upgrade()
		content.Metadata = content.Metadata.With(metadataKey, map[string]any{"notebookId": d.id, "revision": described.Revision})
		for i, entry := range described.Cells {
			cell := &content.Cells[i]
			if entry.Kind != notebook.Code {
				continue
			}
			if entry.Stale == SourceChanged {
				cell.SetResult(0, nil)
			}
			record := RunRecord(entry.Result).With("imported_outputs_unverified", entry.Unverified).With("runs", entry.Runs)
			cell.SetMetadata(cell.Metadata().With(metadataKey, record))
		}
		var exported bytes.Buffer
		err = content.Write(&exported)
		return exported.Bytes(), err
	})
}

// RunRecord is what an exported cell says of the receipt behind it, which may be nil.
func RunRecord(receipt *execution.Receipt) jsonx.Object {
	if receipt == nil {
		return jsonx.Object{}.With("invocation_id", nil).With("state", nil).With("kernel_generation", nil).
			With("environment", nil).With("artifacts", []any{})
	}
	return jsonx.Object{}.With("invocation_id", receipt.ID).With("state", receipt.State).With("kernel_generation", receipt.KernelGeneration).
		With("environment", receipt.Environment).With("artifacts", receipt.Artifacts)
}

func (s *Service) update(call op.Call, in UpdateInput) (Document, error) {
	if err := in.check(); err != nil {
		return Document{}, err
	}
	write := s.saveFromTool
	if in.Action == "create" {
		write = s.createFromTool
	}
	heading, err := write(call, in)
	if err != nil {
		return Document{}, err
	}
	return s.describe(call, heading.ID)
}

func (in UpdateInput) check() error {
	switch {
	case strings.TrimSpace(in.Title) == "" || utf8.RuneCountInString(in.Title) > maxTitle:
		return op.Errorf(op.Invalid, "title must have 1 to %d characters", maxTitle)
	case in.Action != "create" && in.Action != "save":
		return op.Errorf(op.Invalid, "action must be create or save, not %q", in.Action)
	case in.Action == "save" && (in.ID == "" || in.Revision == 0 || in.Imported != ""):
		return op.Errorf(op.Invalid, "save needs id and revision, and takes no imported_json")
	}
	return nil
}

func (s *Service) createFromTool(call op.Call, in UpdateInput) (Heading, error) {
	content, err := in.newContent()
	if err != nil {
		return Heading{}, err
	}
	return s.create(call, s.freeName(in.Title), in.Title, content)
}

func (in UpdateInput) newContent() (*notebook.Notebook, error) {
	language, err := kernel.ParseLanguage(in.Language)
	if err != nil {
		return nil, op.Errorf(op.Invalid, "%v", err)
	}
	content := notebook.New(language)
	if in.Imported != "" {
		if content, err = notebook.Parse([]byte(in.Imported)); err != nil {
			return nil, op.Errorf(op.Invalid, "imported_json %v", err)
		}
	}
	return content, in.apply(content)
}

func (in UpdateInput) apply(content *notebook.Notebook) error {
	if in.Cells == "" {
		return nil
	}
	cells, err := in.edits(editable(content))
	if err != nil {
		return err
	}
	return applyEdits(content, cells, map[string]notebook.Cell{})
}

func (s *Service) saveFromTool(call op.Call, in UpdateInput) (Heading, error) {
	cells, err := edit(s, in.ID, func(d *document) ([]Cell, error) {
		if err := d.checkRevision(in.Revision); err != nil {
			return nil, err
		}
		return in.edits(d.cells)
	})
	if err != nil {
		return Heading{}, err
	}
	saved, err := s.save(call, SaveInput{in.ID, in.Revision, cells}, in.Title)
	return saved.Heading, err
}

// freeName is a file name in the project's root that follows from title.
func (s *Service) freeName(title string) string {
	words := strings.FieldsFunc(strings.TrimSuffix(title, ".ipynb"), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	stem := []rune(strings.Join(words, "-"))
	if stem = stem[:min(len(stem), 60)]; len(stem) == 0 {
		stem = []rune("notebook")
	}
	name := string(stem) + ".ipynb"
	for n := 2; ; n++ {
		if _, err := os.Lstat(filepath.Join(s.project.Root, name)); err != nil {
			return name
		}
		name = fmt.Sprintf("%s-%d.ipynb", string(stem), n)
	}
}
