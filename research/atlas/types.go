// Package atlas hands long tasks from one agent to the next. Each stage is delivered as a sealed
// package, which becomes the task's next revision if the task has not moved on meanwhile.
package atlas

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/op"
)

// SchemaVersion is that of packages, and of the tasks made from them.
const SchemaVersion = "1.0"

// Project groups tasks.
type Project struct {
	ProjectID     string    `json:"project_id"`
	Title         string    `json:"title"`
	CreatedAt     time.Time `json:"created_at"`
	SchemaVersion string    `json:"schema_version"`
}

// Brief is what a task is for, which no revision changes.
type Brief struct {
	ProjectID   string   `json:"project_id"`
	TaskID      string   `json:"task_id"`
	Title       string   `json:"title"`
	Objective   string   `json:"objective"`
	Constraints []string `json:"constraints"`
	SourceIDs   []string `json:"source_ids"`
}

// Summary is a task as lists show it.
type Summary struct {
	Brief
	SchemaVersion string    `json:"schema_version"`
	CreatedAt     time.Time `json:"created_at"`
	Revision      int       `json:"revision"`
	// TaskStatus is active, paused, completed or abandoned.
	TaskStatus string `json:"task_status"`
}

// Task is one revision. Revision 0 has no handoff.
type Task struct {
	Summary
	ParentRevision *int      `json:"parent_revision"`
	Handoff        *Handoff  `json:"handoff"`
	Artifacts      []Stored  `json:"artifacts"`
	Evidence       []Claim   `json:"evidence"`
	Coverage       []Search  `json:"coverage"`
	DeliveryID     string    `json:"delivery_id,omitempty"`
	RunID          string    `json:"run_id,omitempty"`
	Executor       *Executor `json:"executor,omitempty"`
	PublishedAt    time.Time `json:"published_at,omitzero"`
	IndexStatus    string    `json:"index_status"`
}

// Handoff is what the next agent must know.
type Handoff struct {
	Completed           []string `json:"completed"`
	Failed              []string `json:"failed"`
	Decisions           []string `json:"decisions"`
	OpenQuestions       []string `json:"open_questions"`
	NextSteps           []string `json:"next_steps"`
	PendingConfirmation []string `json:"pending_confirmation"`
	UnknownOperations   []string `json:"unknown_operations"`
}

// List is one of a handoff's lists, with its English heading.
type List struct {
	Title string
	Items []string
}

// Lists returns all seven, with what the reader must act on first.
func (h Handoff) Lists() []List {
	return []List{
		{"Next steps", h.NextSteps}, {"To be confirmed", h.PendingConfirmation}, {"Outcome unknown", h.UnknownOperations},
		{"Open questions", h.OpenQuestions}, {"Decisions", h.Decisions}, {"Completed", h.Completed}, {"Failed", h.Failed},
	}
}

// Artifact is a text file in a package.
type Artifact struct {
	ArtifactID  string `json:"artifact_id"`
	Path        string `json:"path"`
	SHA256      string `json:"sha256"`
	Size        int    `json:"size"`
	Origin      string `json:"origin"`
	GeneratedAt string `json:"generated_at"`
}

// Stored is an artifact with its text.
type Stored struct {
	Artifact
	Content string `json:"content"`
}

// Claim ties a statement to one object in a source.
type Claim struct {
	SourceID   string         `json:"source_id"`
	ObjectID   string         `json:"object_id"`
	SourceHash string         `json:"source_hash"`
	Origin     string         `json:"origin"`
	Locator    jsontext.Value `json:"locator"`
	Claim      string         `json:"claim"`
	Relation   string         `json:"relation"`
}

// Search says where a stage looked, and how far.
type Search struct {
	SourceID    string `json:"source_id"`
	Mode        string `json:"mode"`
	Query       string `json:"query"`
	Status      string `json:"status"`
	Truncated   bool   `json:"truncated"`
	Limitations string `json:"limitations"`
}

// Executor is who works on a stage, in its own words.
type Executor struct {
	Kind     string  `json:"kind"`
	Name     string  `json:"name"`
	Version  *string `json:"version"`
	Provider *string `json:"provider"`
	Model    *string `json:"model"`
	Access   string  `json:"access"`
}

// Run is one executor's work on one revision.
type Run struct {
	RunID        string   `json:"run_id"`
	ProjectID    string   `json:"project_id"`
	TaskID       string   `json:"task_id"`
	BaseRevision int      `json:"base_revision"`
	Executor     Executor `json:"executor"`
	// Status is running, and then its package's run_status.
	Status    string    `json:"status"`
	By        op.Actor  `json:"by"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
}

// Delivery is a package that was accepted. It is kept whether or not it became a revision.
type Delivery struct {
	ID     string `json:"id"`
	TaskID string `json:"task_id"`
	RunID  string `json:"run_id"`
	// Status is accepted, completed or failed.
	Status    string  `json:"status"`
	ErrorType *string `json:"error_type"`
	// Revision is the one that it became.
	Revision    int          `json:"revision,omitzero"`
	RetryCount  int          `json:"retry_count"`
	By          op.Actor     `json:"by"`
	SubmittedAt time.Time    `json:"submitted_at"`
	ArchivedAt  *time.Time   `json:"archived_at"`
	IndexEvents []IndexEvent `json:"index_events"`
	IndexStatus string       `json:"index_status"`
}

// IndexEvent is a step of indexing: pending, processing, succeeded, failed_before_execution or unknown.
type IndexEvent struct {
	Target    string    `json:"target"`
	Status    string    `json:"status"`
	CreatedAt time.Time `json:"created_at"`
}

// Manifest is a package's manifest.json.
type Manifest struct {
	SchemaVersion  string     `json:"schema_version"`
	ProjectID      string     `json:"project_id"`
	TaskID         string     `json:"task_id"`
	RunID          string     `json:"run_id"`
	BaseRevision   int        `json:"base_revision"`
	IdempotencyKey string     `json:"idempotency_key"`
	TaskStatus     string     `json:"task_status"`
	RunStatus      string     `json:"run_status"`
	Handoff        Handoff    `json:"handoff"`
	Artifacts      []Artifact `json:"artifacts"`
	Evidence       []Claim    `json:"evidence"`
	Coverage       []Search   `json:"coverage"`
}

// Package is a stage as it was delivered.
type Package struct {
	Manifest  Manifest `json:"manifest"`
	Artifacts []Stored `json:"artifacts"`
}
