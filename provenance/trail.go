// Package provenance answers where a file came from, and whether anything behind a result has changed.
// It indexes and hashes the files that executions have recorded.
package provenance

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/kernel/usage"
)

// Question asks about a file or, with no Path, about an execution.
type Question struct {
	Path      string `json:"path,omitempty" jsonschema:"a file, relative to the project"`
	Execution string `json:"execution,omitempty" jsonschema:"an execution's ID, in place of a file"`
}

// Status is how a file is now, compared with how an execution saw or left it.
type Status string

// The statuses.
const (
	Unchanged Status = "unchanged"
	Changed   Status = "changed"
	Missing   Status = "missing"
	// Superseded was replaced, moved or removed by a step of the same trail, which is no change to it.
	Superseded Status = "superseded"
	// Temporary was made by a step of the same trail under a temporary name, and is gone as such files are.
	Temporary Status = "temporary"
	// Unverified has its size but other times, and was not hashed before that.
	Unverified Status = "unverified"
	// Unreadable could not be compared.
	Unreadable Status = "unreadable"
)

// Change is an input that is no longer as it was read.
type Change struct {
	// Path is relative to the project if it is inside it.
	Path   string `json:"path"`
	Status Status `json:"status"`
	// Execution is the one that read it.
	Execution string `json:"execution"`
}

// Trail is a graph: files name the steps that made them, and steps name their inputs and earlier steps.
type Trail struct {
	// File is the one that was asked about. Otherwise the first step is.
	File    *File    `json:"file,omitempty"`
	Steps   []*Step  `json:"steps"`
	Changes []Change `json:"changes"`
}

// File is one version of a file.
type File struct {
	// Path is relative to the project if it is inside it. Target is where its links led.
	Path   usage.Path `json:"path"`
	Target usage.Path `json:"target,omitempty"`
	Bytes  int64      `json:"bytes"`
	// SHA256 is empty if this version was gone before it could be hashed, or is waiting for that.
	SHA256 string `json:"sha256,omitempty"`
	Status Status `json:"status"`
	// Observed is how its reading or writing was seen.
	Observed usage.How `json:"observed,omitempty"`
	// Origin is nil if nothing in the project's history made this version.
	Origin *Origin `json:"origin,omitempty"`
}

// Origin is the execution or the import that made a file.
type Origin struct {
	Execution string  `json:"execution,omitempty"`
	Import    *Import `json:"import,omitempty"`
	// Observed is how the writing was seen.
	Observed usage.How `json:"observed,omitempty"`
	Match    Match     `json:"match"`
	// Path is the name that it was made under, if that is another.
	Path usage.Path `json:"path,omitempty"`
	// Rival is another execution that may have written it instead.
	Rival string `json:"rival,omitempty"`

	made write
}

// Match is what ties a file to its origin.
type Match string

// The matches.
const (
	// SameFile has not been touched since.
	SameFile    Match = "file"
	SameContent Match = "content"
	// SameInode has the inode, size and modification time of a file that was never hashed.
	SameInode Match = "inode"
	// SamePath is an earlier version: something that was not recorded has changed or removed it.
	SamePath Match = "path"
)

// Import is how a file was brought into the project. A URL has no query.
type Import struct {
	ID           string    `json:"id"`
	Source       string    `json:"source"`
	Verification string    `json:"verification"`
	At           time.Time `json:"at"`
}

// Step is an execution.
type Step struct {
	ID          string                 `json:"id"`
	Kernel      string                 `json:"kernel"`
	Count       int                    `json:"count,omitzero"`
	Language    kernel.Language        `json:"language"`
	Code        string                 `json:"code"`
	Parameters  jsontext.Value         `json:"parameters,omitempty"`
	Environment *kernel.Environment    `json:"environment,omitempty"`
	By          op.Actor               `json:"by,omitzero"`
	State       execution.State        `json:"state"`
	StartedAt   time.Time              `json:"startedAt"`
	EndedAt     time.Time              `json:"endedAt"`
	Inputs      []*File                `json:"inputs,omitempty"`
	After       []execution.Dependency `json:"after,omitempty"`
	// Unset are the variables that it read and that no recorded code had set.
	Unset []string `json:"unset,omitempty"`
	// Lost is true if only its ID is left, as after a salvage.
	Lost bool `json:"lost,omitzero"`
	// Gaps say what cannot be known about it.
	Gaps []string `json:"gaps,omitempty"`
}
