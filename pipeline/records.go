package pipeline

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/store"
)

// State is where a run is.
type State string

// The states of a run.
const (
	Preparing   State = "preparing"
	Running     State = "running"
	Waiting     State = "waiting"
	Cancelling  State = "cancelling"
	Succeeded   State = "succeeded"
	Failed      State = "failed"
	Canceled    State = "canceled"
	Interrupted State = "interrupted"
)

// Steps and attempts are also Running, Waiting, Succeeded, Failed, Canceled or Interrupted.
const (
	Pending State = "pending"
	// Reserved is an attempt whose code has not been sent, and Queued a step whose job waits in Slurm's queue.
	Reserved State = "reserved"
	Queued   State = "queued"
	Reused   State = "reused"
)

// Active reports whether a run or an attempt has yet to end.
func (s State) Active() bool {
	return s == Preparing || s == Running || s == Waiting || s == Cancelling || s == Reserved || s == Queued
}

// Executor says where steps run. The zero value sends to Slurm the steps that name resources.
type Executor string

// These send all steps to one place.
const (
	OnSlurm Executor = "slurm"
	Locally Executor = "local"
)

// Pin identifies a file's content.
type Pin struct {
	Path   string `json:"path"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Run is one execution of a definition, with all its recoveries.
type Run struct {
	store.Header
	DefinitionID string `json:"definitionId"`
	OperationID  string `json:"operationId"`
	Title        string `json:"title"`
	// Source is the file that the definition came from, if any.
	Source   string   `json:"source,omitempty"`
	Executor Executor `json:"executor,omitempty"`
	// By started it, or last recovered it.
	By    op.Actor `json:"by,omitzero"`
	State State    `json:"state"`
	// NextStep counts the steps that are committed, so it is the index in Steps of the one to come.
	NextStep int `json:"nextStep"`
	Epoch    int `json:"epoch"`
	// Approval is the request in the approval queue, while the run waits.
	Approval string `json:"approval,omitempty"`
	// Approved has the gates that were passed, as EPOCH:STEP.
	Approved []string `json:"approved"`
	Inputs   []Pin    `json:"inputs"`
	// Environment is the first kernel's, without its packages, which the receipts have.
	Environment      *kernel.Environment `json:"environment,omitempty"`
	KernelGeneration string              `json:"kernelGeneration,omitempty"`
	Steps            []StepStatus        `json:"steps"`
	Counts           Counts              `json:"counts"`
	CancelRequested  bool                `json:"cancelRequested,omitzero"`
	// Reason says why the run has stopped, or what holds it up.
	Reason    string    `json:"reason,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// Counts are the lengths of a run's histories. Positions in each count from 1.
type Counts struct {
	Attempts    int `json:"attempts"`
	Checkpoints int `json:"checkpoints"`
	Recoveries  int `json:"recoveries"`
	Events      int `json:"events"`
}

// StepStatus is how one step stands in a run.
type StepStatus struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Gate  bool   `json:"gate,omitzero"`
	State State  `json:"state"`
	// Note is one line in plain words: why it runs, why its job waits, or why it failed.
	Note      string    `json:"note,omitempty"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	PeakBytes int64     `json:"peakBytes,omitzero"`
	// ExecutionID names the log and the receipt: of a reused step the earlier ones, and of a fan-out a failed or else the latest sample's.
	ExecutionID string   `json:"executionId,omitempty"`
	Job         string   `json:"job,omitempty"`
	Samples     *Samples `json:"samples,omitempty"`
}

// Samples counts a fan-out's rows. The rest of Total is yet to start.
type Samples struct {
	Total     int `json:"total"`
	Running   int `json:"running"`
	Succeeded int `json:"succeeded"`
	Reused    int `json:"reused"`
	Failed    int `json:"failed"`
}

// The kinds of attempt.
const (
	KindStep    = "step"
	KindRestore = "restore"
)

// Attempt is one try of a step's code, or of a checkpoint's restoreCode.
type Attempt struct {
	store.Header
	Position    int    `json:"position"`
	Epoch       int    `json:"epoch"`
	Step        string `json:"step"`
	Sample      string `json:"sample,omitempty"`
	Kind        string `json:"kind"`
	OperationID string `json:"operationId"`
	// ExecutionID is its receipt in the history, once it has ended.
	ExecutionID string    `json:"executionId"`
	State       State     `json:"state"`
	StartedAt   time.Time `json:"startedAt,omitzero"`
	EndedAt     time.Time `json:"endedAt,omitzero"`
	PeakBytes   int64     `json:"peakBytes,omitzero"`
	Job         string    `json:"job,omitempty"`
	Node        string    `json:"node,omitempty"`

	OutputTail string               `json:"outputTail"`
	Error      string               `json:"error,omitempty"`
	Artifacts  []execution.Artifact `json:"artifacts"`
	// Inputs pins the step's own inputs, and Files its outputs and checkpoint files.
	Inputs []Pin `json:"inputs,omitempty"`
	Files  []Pin `json:"files"`
	// Read and Wrote are the files that it was seen to use, declared or not; at most 1,000 of each.
	Read  []string `json:"read,omitempty"`
	Wrote []string `json:"wrote,omitempty"`

	Environment   *kernel.Environment `json:"environment,omitempty"`
	CodeHash      string              `json:"codeHash"`
	OutputHash    string              `json:"outputHash,omitempty"`
	MethodReviews []jsontext.Value    `json:"methodReviews"`
}

// Cause is the line of its error that says what went wrong, which ends a traceback.
func (a Attempt) Cause() string { return human.LastLine(a.Error) }

// Checkpoint is a step's saved state, from which a recovery can go on.
type Checkpoint struct {
	store.Header
	Position  int    `json:"position"`
	AttemptID string `json:"attemptId"`
	Step      string `json:"step"`
	// StepIndex must be below the run's NextStep for the checkpoint to be usable.
	StepIndex int       `json:"stepIndex"`
	Files     []Pin     `json:"files"`
	At        time.Time `json:"at"`
}

// Recovery records one decision to go on with a stopped run.
type Recovery struct {
	store.Header
	Position               int       `json:"position"`
	Epoch                  int       `json:"epoch"`
	Action                 Action    `json:"action"`
	CheckpointAttemptID    string    `json:"checkpointAttemptId,omitempty"`
	SideEffectsReviewed    bool      `json:"sideEffectsReviewed"`
	AllowEnvironmentChange bool      `json:"allowEnvironmentChange"`
	At                     time.Time `json:"at"`
	// Of several interpreters, these are of the first that differs.
	ExpectedFingerprint string              `json:"expectedFingerprint,omitempty"`
	ObservedFingerprint string              `json:"observedFingerprint,omitempty"`
	ExpectedEnvironment *kernel.Environment `json:"expectedEnvironment,omitempty"`
	ObservedEnvironment *kernel.Environment `json:"observedEnvironment,omitempty"`
	// Differences is what changed, as "scanpy 1.9.8 → 1.10.1".
	Differences []string `json:"differences,omitempty"`
}

// Event is one line of a run's journal.
type Event struct {
	Seq   int            `json:"seq"`
	RunID string         `json:"runId"`
	Type  string         `json:"type"`
	At    time.Time      `json:"at"`
	Data  jsontext.Value `json:"data"`
}
