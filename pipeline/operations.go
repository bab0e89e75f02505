package pipeline

import (
	"time"

	"omicos/internal/op"
	"omicos/kernel"
)

// The owner's operations. A run's ID may be shortened to any unique beginning.
var (
	OpDefine = op.Def[Definition, Definition]{Name: "pipeline.define", Class: op.Approval, Summary: "Save a definition, running nothing"}
	OpPlan   = op.Def[PlanInput, Plan]{Name: "pipeline.plan", Class: op.Approval, Summary: "Say which steps would run, and why"}
	OpStart  = op.Def[StartInput, Run]{Name: "pipeline.start", Class: op.Approval, Summary: "Start a run in the background"}

	OpDefinitions = op.Def[ListInput, List[DefinitionSummary]]{Name: "pipeline.definitions", Class: op.Read, Summary: "List definitions"}
	OpDefinition  = op.Def[ID, Definition]{Name: "pipeline.definition", Class: op.Read, Summary: "Read a definition"}
	OpRuns        = op.Def[ListInput, List[RunSummary]]{Name: "pipeline.runs", Class: op.Read, Summary: "List runs"}
	OpRun         = op.Def[ID, RunView]{Name: "pipeline.run", Class: op.Read, Summary: "Read a run with its latest history"}
	OpWatch       = op.Def[WatchInput, Watched]{Name: "pipeline.watch", Class: op.Read, Summary: "Wait until any run changes"}
	OpHistory     = op.Def[HistoryInput, History]{Name: "pipeline.history", Class: op.Read, Summary: "Page a run's attempts, checkpoints or recoveries"}
	OpSamples     = op.Def[SamplesInput, []Sample]{Name: "pipeline.samples", Class: op.Read, Summary: "List the latest attempt of each sample of a step"}
	OpEvents      = op.Def[EventsInput, []Event]{Name: "pipeline.events", Class: op.Read, Summary: "Read up to 200 events of a run's journal"}
	OpLog         = op.Def[LogInput, Log]{Name: "pipeline.log", Class: op.Read, Summary: "Read an attempt's outputs, during it or after"}
)

// ToolControl is the one way to steer a run, for the owner too.
var ToolControl = op.Def[ControlInput, Run]{
	Name: "omicos_pipeline_control", Class: op.Approval, Tool: true, Toolset: toolset,
	Summary: "Continue or reject at a gate, cancel a run, or recover it from a checkpoint or from the start. Cancel needs no approval.",
}

const toolset = "pipelines"

// ID names a record.
type ID struct {
	ID string `json:"id"`
}

// Options say how a definition is run.
type Options struct {
	// Source is the definition's file, relative to the project. Reuse is remembered under it, or else under the title.
	Source   string   `json:"source,omitempty"`
	Executor Executor `json:"executor,omitempty"`
	// Reuse leaves out the segments whose results still stand.
	Reuse bool `json:"reuse,omitzero"`
	// Jobs is how many samples of a fan-out run at once. Zero means 4 at most on this machine, and no limit on Slurm.
	Jobs int `json:"jobs,omitzero"`
}

// PlanInput asks what a run would do. Nothing is saved.
type PlanInput struct {
	Definition Definition `json:"definition"`
	Options
}

// Plan is what a run would do.
type Plan struct {
	DefinitionID string        `json:"definitionId"`
	UpToDate     bool          `json:"upToDate"`
	Steps        []PlannedStep `json:"steps"`
	// Active is a run of this definition that has not ended. Steps is then empty.
	Active string `json:"active,omitempty"`
	// Unobserved says that some step would be reused although its system calls were not seen.
	Unobserved bool `json:"unobserved,omitzero"`
	// Withheld are the caller's environment variables that the code names and would not get.
	Withheld []string `json:"withheld,omitempty"`
}

// PlannedStep is what would become of one step.
type PlannedStep struct {
	ID string `json:"id"`
	// Verdict is "run", "reuse", or "maybe" if it depends on what an earlier step will write.
	Verdict string `json:"verdict"`
	Why     string `json:"why,omitempty"`
	Slurm   bool   `json:"slurm,omitzero"`
	Gate    bool   `json:"gate,omitzero"`
	// Samples and Stale count a fan-out's rows, and those that would run.
	Samples int `json:"samples,omitzero"`
	Stale   int `json:"stale,omitzero"`
}

// StartInput starts a saved definition.
type StartInput struct {
	DefinitionID string `json:"definitionId"`
	OperationID  string `json:"operationId"`
	Options
}

// Action is what a control does to a run.
type Action string

// The actions.
const (
	Continue       Action = "continue"
	Reject         Action = "reject"
	Cancel         Action = "cancel"
	FromCheckpoint Action = "checkpoint"
	Restart        Action = "restart"
)

// ControlInput steers a run.
type ControlInput struct {
	RunID                   string `json:"run_id"`
	Revision                int    `json:"revision" jsonschema:"the run's revision as you last read it"`
	Action                  Action `json:"action" jsonschema:"continue, reject, cancel, checkpoint or restart"`
	CheckpointAttemptID     string `json:"checkpoint_attempt_id,omitempty" jsonschema:"for checkpoint: the attemptId of one of the run's checkpoints"`
	SideEffectsReviewed     bool   `json:"side_effects_reviewed,omitzero" jsonschema:"checkpoint and restart need this: what the stopped run left behind has been looked at"`
	AcceptEnvironmentChange bool   `json:"accept_environment_change,omitzero" jsonschema:"recover although the installed packages differ from the run's"`
}

// Class lets a cancel go without approval.
func (in ControlInput) Class() op.Class {
	if in.Action == Cancel {
		return op.Stop
	}
	return op.Approval
}

// ListInput selects a page. State is for runs.
type ListInput struct {
	Before string `json:"before,omitempty"`
	Query  string `json:"query,omitempty"`
	State  State  `json:"state,omitempty"`
}

// List is a page of 50, newest first. Total counts all that match.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
	Total int    `json:"total"`
}

// RunSummary is a run in a list.
type RunSummary struct {
	ID           string    `json:"id"`
	Revision     int       `json:"revision"`
	DefinitionID string    `json:"definitionId"`
	OperationID  string    `json:"operationId"`
	Title        string    `json:"title"`
	Source       string    `json:"source,omitempty"`
	State        State     `json:"state"`
	NextStep     int       `json:"nextStep"`
	Steps        int       `json:"steps"`
	CreatedAt    time.Time `json:"createdAt"`
	UpdatedAt    time.Time `json:"updatedAt"`
}

// RunView is a run with the latest 20 of each history.
type RunView struct {
	Run
	History
}

// History holds entries oldest first, with output cut to 1,000 characters and without lists of packages.
type History struct {
	Attempts    []Attempt    `json:"attempts"`
	Checkpoints []Checkpoint `json:"checkpoints"`
	Recoveries  []Recovery   `json:"recoveries"`
}

// HistoryInput asks for the 20 entries before a position, or for the one at Position in full.
type HistoryInput struct {
	RunID string `json:"runId"`
	// Kind is attempts, checkpoints or recoveries.
	Kind   string `json:"kind"`
	Before int    `json:"before,omitzero"`
	// Revision must be the run's own when Before is set.
	Revision int `json:"revision,omitzero"`
	Position int `json:"position,omitzero"`
}

// WatchInput waits until the version differs from Seen. Zero returns at once.
type WatchInput struct {
	Seen uint64 `json:"seen"`
	// RunID, if set, is returned as it then is.
	RunID string `json:"runId,omitempty"`
}

// Watched is the state after a change to any run or definition.
type Watched struct {
	Version uint64 `json:"version"`
	// Active counts the runs that have not ended.
	Active int  `json:"active"`
	Run    *Run `json:"run,omitempty"`
}

// SamplesInput names a fan-out.
type SamplesInput struct {
	RunID string `json:"runId"`
	Step  string `json:"step"`
}

// Sample is an attempt in brief. Reused samples have none.
type Sample struct {
	Name        string    `json:"name"`
	Position    int       `json:"position"`
	ExecutionID string    `json:"executionId"`
	State       State     `json:"state"`
	StartedAt   time.Time `json:"startedAt,omitzero"`
	EndedAt     time.Time `json:"endedAt,omitzero"`
	PeakBytes   int64     `json:"peakBytes,omitzero"`
	// Note is the last line of its error.
	Note string `json:"note,omitempty"`
}

// EventsInput asks for the events after a seq.
type EventsInput struct {
	RunID string `json:"runId"`
	After int    `json:"after"`
}

// LogInput asks for outputs from Offset on. With Wait, it waits until there are some, or the attempt has ended.
type LogInput struct {
	ExecutionID string `json:"executionId"`
	Offset      int64  `json:"offset"`
	Wait        bool   `json:"wait,omitzero"`
}

// Log is up to about 1 MB of outputs, figures among them.
type Log struct {
	Outputs []kernel.Output `json:"outputs"`
	Offset  int64           `json:"offset"`
	// Ended says that there will be no more.
	Ended bool `json:"ended,omitzero"`
}
