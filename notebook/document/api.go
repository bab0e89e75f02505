// Package document keeps a project's open notebooks in the host. The file is
// the truth; the ledger keeps its revisions and which execution made each output.
package document

import (
	"time"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/store"
)

// Cell is the part of a cell that people edit.
type Cell struct {
	ID     string        `json:"id"`
	Kind   notebook.Kind `json:"kind"`
	Source string        `json:"source"`
	Tags   []string      `json:"tags,omitempty"`
}

// Staleness says why a cell's outputs may no longer be what it would produce.
type Staleness string

// A fresh cell's Staleness is empty.
const (
	SourceChanged   Staleness = "source"
	UpstreamChanged Staleness = "upstream"
)

// CellState is what has become of a cell's code.
type CellState struct {
	// State is that of the latest run, or empty if omicos has not run the cell.
	State       execution.State `json:"state,omitempty"`
	Stopping    bool            `json:"stopping,omitzero"`
	ExecutionID string          `json:"executionId,omitempty"`
	// Reason says why the latest run never began or did not finish, when its outputs do not.
	Reason    string    `json:"reason,omitempty"`
	Count     int       `json:"count,omitzero"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	PeakBytes int64     `json:"peakBytes,omitzero"`

	// Asking is true while the code waits for a line of input; see execution.OpAnswer.
	Asking   bool   `json:"asking,omitzero"`
	Prompt   string `json:"prompt,omitempty"`
	Password bool   `json:"password,omitzero"`

	HasOutputs bool `json:"hasOutputs,omitzero"`
	// OutputVersion changes when the outputs do.
	OutputVersion uint64 `json:"outputVersion,omitzero"`
	// RanSource is the SourceHash of the code behind the outputs, to compare with unsaved edits.
	RanSource string    `json:"ranSource,omitempty"`
	Stale     Staleness `json:"stale,omitempty"`
	// Unverified outputs came with the file, and no receipt attests to them.
	Unverified bool `json:"unverified,omitzero"`
}

// SourceHash identifies a cell's code.
func SourceHash(source string) string { return store.Hash([]byte(source)) }

// Heading is what describes a notebook as a whole.
type Heading struct {
	ID string `json:"id"`
	// Path is relative to the project.
	Path     string          `json:"path"`
	Title    string          `json:"title"`
	Language kernel.Language `json:"language"`
	// Revision rises with each save, run and change on disk.
	Revision  int       `json:"revision"`
	UpdatedAt time.Time `json:"updatedAt"`
	// Kernel is the name of the kernel that runs it.
	Kernel     string `json:"kernel"`
	Kernelspec string `json:"kernelspec,omitempty"`
	// Kept is true from when a failed run leaves its kernel here until the next run or save.
	Kept bool `json:"kept,omitzero"`
	// Problem says why the file cannot be read or written now.
	Problem string `json:"problem,omitempty"`
}

// View is a notebook without its outputs, or what changed in it since the version that a watcher saw.
type View struct {
	Heading
	Version uint64 `json:"version"`
	// Cells is all cells if CellsChanged, and otherwise empty.
	Cells        []Cell `json:"cells"`
	CellsChanged bool   `json:"cellsChanged"`
	// States has the cells whose state changed, by ID.
	States map[string]CellState `json:"states"`
}

// OpenInput names a notebook by its path, absolute or relative to the project.
type OpenInput struct {
	Path string `json:"path"`
	// Create makes a missing file, in Language, with one empty cell.
	Create   bool            `json:"create,omitzero"`
	Language kernel.Language `json:"language,omitempty"`
}

// WatchInput waits for a version after Seen.
type WatchInput struct {
	ID   string `json:"id"`
	Seen uint64 `json:"seen"`
}

// SaveInput replaces the cells. Those that keep their ID keep all else, also when a deleted one comes back.
type SaveInput struct {
	ID       string `json:"id"`
	Revision int    `json:"revision"`
	Cells    []Cell `json:"cells"`
}

// Saved is a notebook after a save.
type Saved struct {
	Heading
	// Cells is set if they are not just those that were sent: in a text format, some follow from the text of others.
	Cells []Cell `json:"cells,omitempty"`
}

// CopyInput writes the notebook, with these cells, to a new file.
type CopyInput struct {
	ID    string `json:"id"`
	Path  string `json:"path"`
	Cells []Cell `json:"cells"`
}

// RunInput queues saved code cells in order. After one fails, the rest are canceled.
type RunInput struct {
	ID          string   `json:"id"`
	Revision    int      `json:"revision"`
	Cells       []string `json:"cells"`
	OperationID string   `json:"operationId"`
	// Answerable says that a person can answer prompts.
	Answerable bool `json:"answerable,omitzero"`
}

// Started is the queued executions, in the order of the cells, and the revision that they made.
type Started struct {
	Revision   int      `json:"revision"`
	Executions []string `json:"executions"`
}

// ConsoleInput is code for a notebook's kernel that is no part of the notebook.
type ConsoleInput struct {
	ID          string `json:"id"`
	Code        string `json:"code"`
	OperationID string `json:"operationId"`
}

// CellsInput names some cells of a notebook.
type CellsInput struct {
	ID    string   `json:"id"`
	Cells []string `json:"cells"`
}

// OutputsInput asks for one cell's outputs.
type OutputsInput struct {
	ID   string `json:"id"`
	Cell string `json:"cell"`
	// Brief keeps the last BriefOutputs outputs, and about the last BriefBytes of each stream.
	Brief bool `json:"brief,omitzero"`
	// Known are the keys of outputs that the caller has, which come back without their content.
	Known []string `json:"known,omitempty"`
}

// The bounds on brief outputs.
const (
	BriefOutputs = 200
	BriefBytes   = 16 << 10
)

// Outputs is a cell's outputs at one OutputVersion.
type Outputs struct {
	Version uint64 `json:"version"`
	// Omitted counts the outputs before these.
	Omitted int           `json:"omitted,omitzero"`
	Outputs []ShownOutput `json:"outputs"`
}

// ShownOutput is one output and a key for its content.
type ShownOutput struct {
	Key string `json:"key"`
	// Output is nil if the key was known.
	Output *kernel.Output `json:"output,omitempty"`
	// OmittedBytes counts a stream's text before this.
	OmittedBytes int `json:"omittedBytes,omitzero"`
}

// ImagesInput asks for the images that a Markdown cell refers to.
type ImagesInput struct {
	ID   string `json:"id"`
	Cell string `json:"cell"`
	// Addresses are attachment:NAME, or paths from the notebook's folder. Nothing is downloaded.
	Addresses []string `json:"addresses"`
}

// KernelInput picks the kernel that runs a notebook.
type KernelInput struct {
	ID string `json:"id"`
	// Share is the name of another kernel to use. Empty means the notebook's own.
	Share string `json:"share,omitempty"`
	// Kernelspec, if set, goes into the file, and applies from the kernel's next start.
	Kernelspec *execution.InstalledKernel `json:"kernelspec,omitempty"`
}

// RevisionsInput pages through the revisions in which the cells changed, newest first.
type RevisionsInput struct {
	ID string `json:"id"`
	// Before is zero, or the oldest revision of the page before.
	Before int `json:"before,omitzero"`
}

// RevisionInfo describes one revision.
type RevisionInfo struct {
	Revision int       `json:"revision"`
	At       time.Time `json:"at"`
	// Cause is "created", "opened", "saved" or "changed on disk".
	Cause string `json:"cause"`
	By    string `json:"by,omitempty"`
}

// RevisionRef names one revision of a notebook.
type RevisionRef struct {
	ID       string `json:"id"`
	Revision int    `json:"revision"`
}

// The owner's operations. A stale revision is an op.Conflict and writes nothing.
var (
	OpOpen = op.Def[OpenInput, View]{Name: "notebook.open", Class: op.Approval}
	// OpWatch also notices changes that other programs make to the file.
	OpWatch   = op.Def[WatchInput, View]{Name: "notebook.watch", Class: op.Read}
	OpOutputs = op.Def[OutputsInput, Outputs]{Name: "notebook.outputs", Class: op.Read}
	// OpImages leaves out those that cannot be read or lie outside the project.
	OpImages = op.Def[ImagesInput, []kernel.Bundle]{Name: "notebook.images", Class: op.HumanOnly}
	// OpSave returns once the file is durable.
	OpSave = op.Def[SaveInput, Saved]{Name: "notebook.save", Class: op.Approval}
	// OpCopy never overwrites a file.
	OpCopy         = op.Def[CopyInput, Heading]{Name: "notebook.copy", Class: op.Approval}
	OpRun          = op.Def[RunInput, Started]{Name: "notebook.run", Class: op.Approval}
	OpConsole      = op.Def[ConsoleInput, execution.Receipt]{Name: "notebook.console", Class: op.HumanOnly}
	OpClearOutputs = op.Def[CellsInput, op.None]{Name: "notebook.clearOutputs", Class: op.Approval}
	OpUseKernel    = op.Def[KernelInput, Heading]{Name: "notebook.useKernel", Class: op.HumanOnly}
	OpRevisions    = op.Def[RevisionsInput, []RevisionInfo]{Name: "notebook.revisions", Class: op.Read}
	// OpRevision gives the cells as they were. Saving them restores that revision.
	OpRevision = op.Def[RevisionRef, []Cell]{Name: "notebook.revision", Class: op.Read}
	// OpRecent lists the notebooks that have been opened and still exist, the last changed first.
	OpRecent = op.Def[op.None, []Heading]{Name: "notebook.recent", Class: op.Read}
)

// Register adds the package's operations and tools.
func (s *Service) Register(r op.Registry) {
	OpOpen.Handle(r, s.open)
	OpWatch.Handle(r, s.watch)
	OpOutputs.Handle(r, s.outputs)
	OpImages.Handle(r, s.images)
	OpSave.Handle(r, func(call op.Call, in SaveInput) (Saved, error) { return s.save(call, in, "") })
	OpCopy.Handle(r, s.copyTo)
	OpRun.Handle(r, s.run)
	OpConsole.Handle(r, s.console)
	OpClearOutputs.Handle(r, s.clearOutputs)
	OpUseKernel.Handle(r, s.useKernel)
	OpRevisions.Handle(r, s.revisions)
	OpRevision.Handle(r, s.revision)
	OpRecent.Handle(r, func(op.Call, op.None) ([]Heading, error) { return s.recent() })
	s.registerAdoption(r)
	s.registerTools(r)
}
