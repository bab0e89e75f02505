// Package pipeline defines and runs pipelines: ordered steps in Python, R or the
// shell, on this machine or as Slurm jobs, under the same pins, gates and receipts.
package pipeline

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/kernel"
	"omicos/pipeline/slurm"
)

// Definition is a pipeline's content. It never changes: an edit is another definition.
type Definition struct {
	// ID is the SHA-256 of the other fields, normalized, as key-sorted compact JSON.
	ID              string          `json:"id,omitempty"`
	ExecutorVersion int             `json:"executorVersion"`
	Title           string          `json:"title"`
	Language        kernel.Language `json:"language"`
	// Parameters is a JSON object.
	Parameters jsontext.Value `json:"parameters"`
	KeyOrder   KeyOrder       `json:"keyOrder,omitempty"`
	Inputs     []string       `json:"inputs"`
	References []Reference    `json:"references"`
	// Methods names published methods as KEY@VERSION. The host turns them into References.
	Methods []string `json:"methods,omitempty"`
	Steps   []Step   `json:"steps"`
	// Resources are the defaults for the steps that become jobs.
	Resources Resources `json:"resources,omitzero"`
	// Observe, if false, makes reuse go by declared files alone.
	Observe *bool `json:"observe,omitempty"`
}

// Resources are what a job asks of Slurm.
type Resources = slurm.Resources

// Reference is a text that a definition pins.
type Reference struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	Text    string `json:"text"`
	SHA256  string `json:"sha256"`
}

// Bash is the language of a shell step.
const Bash kernel.Language = "bash"

// Step is one piece of a pipeline. It is given one of Code, File, Notebook and Shell. In a
// normalized definition Code always holds what runs, Language is set, and Shell is empty.
type Step struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Language kernel.Language `json:"language,omitempty"`
	Code     string          `json:"code"`
	File     string          `json:"file,omitempty"`
	Notebook string          `json:"notebook,omitempty"`
	Shell    string          `json:"shell,omitempty"`
	// Kernel names a Jupyter kernelspec whose interpreter runs the step.
	Kernel string `json:"kernel,omitempty"`
	// OwnKernel is the one that its notebook names, which may be another machine's. Settings come before it.
	OwnKernel string `json:"ownKernel,omitempty"`
	// Each is a sample sheet. The step runs once for each row.
	Each string `json:"each,omitempty"`
	// Fresh starts a new segment, so the step sees no earlier variables.
	Fresh      bool            `json:"fresh,omitzero"`
	Gate       bool            `json:"gate"`
	Inputs     []string        `json:"inputs,omitempty"`
	Outputs    []string        `json:"outputs"`
	Checkpoint *StepCheckpoint `json:"checkpoint,omitempty"`
	Resources  Resources       `json:"resources,omitzero"`
}

// StepCheckpoint says which files hold a step's state, and how a new kernel gets it back.
type StepCheckpoint struct {
	Files       []string `json:"files"`
	RestoreCode string   `json:"restoreCode"`
}

// DefinitionSummary is a definition in a list.
type DefinitionSummary struct {
	ID        string          `json:"id"`
	Title     string          `json:"title"`
	Language  kernel.Language `json:"language"`
	Steps     int             `json:"steps"`
	CreatedAt time.Time       `json:"createdAt"`
}
