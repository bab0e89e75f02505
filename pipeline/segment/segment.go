// Package segment runs some steps of a pipeline in one kernel. It needs no host and no ledger,
// so the same code runs inside the host and as a Slurm job, and tells what happened in Events.
package segment

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/execution"
	"omicos/internal/filehash"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/notebook/checkpoint"
)

// ParametersName is the variable in which Python and R code finds the parameters.
const ParametersName = "pipeline_parameters"

// Unit is what runs or is reused as a whole: a segment, or one sample of a fan-out.
type Unit struct {
	Tasks      []Task         `json:"tasks"`
	Parameters jsontext.Value `json:"parameters"`
	// KeepsKernel leaves the variables for the next unit. Otherwise the kernel exits before the last files are pinned.
	KeepsKernel bool `json:"-"`
}

// Task is the code of one attempt. Paths are relative to the project.
type Task struct {
	ExecutionID string `json:"executionId"`
	// Step is the step's index. With Restore, Code is its checkpoint's.
	Step    int  `json:"step"`
	Restore bool `json:"restore,omitzero"`
	// Code is not repeated for each sample in a job's file.
	Code     string `json:"-"`
	File     string `json:"file,omitempty"`
	Notebook string `json:"notebook,omitempty"`

	Inputs []string `json:"inputs,omitempty"`
	// Files must exist afterwards. Of those, Replaces are the outputs that no earlier step declares.
	Files    []string `json:"files,omitempty"`
	Replaces []string `json:"replaces,omitempty"`
}

// Pin is a declared file as it was hashed.
type Pin struct {
	Path string `json:"path"`
	filehash.Entry
}

// Event says that a task's code is about to be sent, in state Running, or how the task ended.
type Event struct {
	ExecutionID string          `json:"executionId"`
	State       execution.State `json:"state"`
	At          time.Time       `json:"at"`

	// Kernel comes with Running.
	Kernel *Kernel `json:"kernel,omitempty"`

	Error string `json:"error,omitempty"`
	// Logged says that the task has a log.
	Logged    bool             `json:"logged,omitzero"`
	PeakBytes int64            `json:"peakBytes,omitzero"`
	Inputs    []Pin            `json:"inputs,omitempty"`
	Files     []Pin            `json:"files,omitempty"`
	Read      []string         `json:"read,omitempty"`
	Wrote     []string         `json:"wrote,omitempty"`
	Trace     *execution.Trace `json:"trace,omitempty"`
	// Trail and Left come with the success of a unit's last task. Left pins the declared files of all its tasks.
	Trail *Trail `json:"trail,omitempty"`
	Left  []Pin  `json:"left,omitempty"`
}

// Kernel identifies one start of an interpreter.
type Kernel struct {
	Generation  string             `json:"generation"`
	Node        string             `json:"node"`
	Info        kernel.Info        `json:"info"`
	Environment kernel.Environment `json:"environment"`
}

// Trail is every file that a unit used. Gap says why some may be missing.
type Trail struct {
	Files checkpoint.Files `json:"files"`
	// Programs names those that it started.
	Programs []string `json:"programs,omitempty"`
	Gap      string   `json:"gap,omitempty"`
}

// Listener hears of a unit's progress. An error from it stops the unit.
type Listener interface {
	// Admit may hold a task back, as at a gate. Once it returns, the task gets a final Event.
	Admit(Task) error
	Report(Event) error
}

// CellMark and the cell's tags are the first line of each cell in NotebookCode.
const CellMark = "# %%"

// NotebookCode is all of a notebook that decides what running it gives. Its prose counts only if it is saved again.
func NotebookCode(content *notebook.Notebook, saved bool) string {
	var code strings.Builder
	for _, cell := range content.Cells {
		if cell.Runnable() {
			head := append([]string{CellMark}, cell.Tags()...)
			if condition := cell.Condition(); condition != "" {
				head = append(head, fmt.Sprintf("eval=%q", condition))
			}
			fmt.Fprintf(&code, "%s\n%s\n", strings.Join(head, " "), cell.Source())
		} else if saved {
			fmt.Fprintf(&code, "%s [%s]\n# %s\n", CellMark, cell.Kind(), strings.ReplaceAll(cell.Source(), "\n", "\n# "))
		}
	}
	return code.String()
}

// SavedNotebook is the one among a notebook step's outputs that takes the executed notebook, or empty.
func SavedNotebook(outputs []string) string {
	for _, path := range outputs {
		if strings.HasSuffix(strings.ToLower(path), ".ipynb") {
			return path
		}
	}
	return ""
}
