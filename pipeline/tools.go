package pipeline

import (
	"fmt"
	"slices"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/internal/op"
)

// The agent's tools, beside ToolControl.
var (
	ToolState = op.Def[StateInput, StateOutput]{
		Name: "omicos_pipeline_state", Class: op.Read, Tool: true, Toolset: toolset,
		Summary: "List pipeline definitions and runs, or read one definition, one run with its journal and history, or one attempt's receipt. Runs nothing.",
	}
	ToolDefine = op.Def[DefineInput, Definition]{
		Name: "omicos_pipeline_define", Class: op.Approval, Tool: true, Toolset: toolset,
		Summary: "Save a pipeline definition and return it with its ID. Runs nothing.",
	}
	ToolStart = op.Def[ToolStartInput, Run]{
		Name: "omicos_pipeline_start", Class: op.Approval, Tool: true, Toolset: toolset,
		Summary: "Run every step of a saved definition in the background, in kernels of its own. Follow it with omicos_pipeline_state. Each gate asks again.",
	}
)

// DefineInput is a definition as text.
type DefineInput struct {
	JSON string `json:"definition_json" jsonschema:"{title, language: python or r, parameters: {} (seen as pipeline_parameters), inputs: [paths], references: [{id, version, text}], steps: [{id, title, one of code|file|notebook|shell, language, gate, inputs, outputs: [paths], each: a sample sheet, checkpoint: {files, restoreCode}, resources: {cpus, memory, time, partition} for Slurm}]}; paths are relative to the project"`
}

// ToolStartInput starts a definition.
type ToolStartInput struct {
	DefinitionID string `json:"definition_id"`
	OperationID  string `json:"operation_id" jsonschema:"your own ID for this start; a retry with the same ID returns the same run"`
}

// StateInput selects what ToolState returns.
type StateInput struct {
	DefinitionID      string `json:"definition_id,omitempty"`
	RunID             string `json:"run_id,omitempty"`
	ExecutionID       string `json:"execution_id,omitempty" jsonschema:"an attempt's executionId, for its receipt and figures"`
	HistoryKind       string `json:"history_kind,omitempty" jsonschema:"with run_id: attempts, checkpoints or recoveries"`
	HistoryBefore     int    `json:"history_before,omitzero" jsonschema:"the 20 entries before this position; needs history_revision"`
	HistoryRevision   int    `json:"history_revision,omitzero" jsonschema:"the run's revision"`
	HistoryPosition   int    `json:"history_position,omitzero" jsonschema:"one entry in full; positions count from 1"`
	EventsAfter       *int   `json:"events_after,omitempty" jsonschema:"with run_id: up to 200 events of its journal after this seq; 0 for the first"`
	DefinitionsBefore string `json:"definitions_before,omitempty" jsonschema:"the next of the page before"`
	RunsBefore        string `json:"runs_before,omitempty" jsonschema:"the next of the page before"`
	DefinitionQuery   string `json:"definition_query,omitempty" jsonschema:"part of a title or an ID"`
	RunQuery          string `json:"run_query,omitempty" jsonschema:"part of a title, an ID or an operation ID"`
	State             State  `json:"state,omitempty" jsonschema:"only runs in this state"`
}

// StateOutput has the lists, unless something was named.
type StateOutput struct {
	Definitions *List[DefinitionSummary] `json:"definitions,omitempty"`
	Runs        *List[RunSummary]        `json:"runs,omitempty"`
	Definition  *Definition              `json:"definition,omitempty"`
	Run         *RunView                 `json:"run,omitempty"`
	History     *History                 `json:"history,omitempty"`
	Events      []Event                  `json:"events,omitzero"`
	Execution   *execution.Receipt       `json:"execution,omitempty"`
	// Artifacts are the execution's figures.
	Artifacts []execution.Artifact `json:"artifacts,omitempty"`
}

func (s *Service) registerTools(r op.Registry) {
	ToolState.Handle(r, s.state)
	ToolDefine.Handle(r, func(call op.Call, in DefineInput) (Definition, error) {
		d, err := s.parse(call, in)
		if err != nil {
			return d, err
		}
		return s.define(call, d)
	})
	ToolDefine.Explain(r, func(call op.Call, in *DefineInput) (op.Preview, error) {
		d, err := s.parse(call, *in)
		if err != nil {
			return op.Preview{}, err
		}
		in.JSON = string(jsonx.Raw(d)) // with its scripts as they are shown
		return d.preview("Save the pipeline "+d.Title+", running nothing", 0, len(d.Steps)), nil
	})
	ToolStart.Handle(r, func(call op.Call, in ToolStartInput) (Run, error) { return s.start(call, in.whole()) })
	ToolStart.Explain(r, func(call op.Call, in *ToolStartInput) (op.Preview, error) {
		if l, _, err := s.draft(call.Caller, in.whole()); err != nil {
			return op.Preview{}, err
		} else if l != nil {
			l.stop(nil)
		}
		d, err := s.definition(in.DefinitionID)
		return d.preview("Run the pipeline "+d.Title, 0, len(d.Steps)), err
	})
	ToolControl.Handle(r, s.control)
	ToolControl.Explain(r, s.explainControl)
}

func (in ToolStartInput) whole() StartInput {
	return StartInput{DefinitionID: in.DefinitionID, OperationID: in.OperationID}
}

func (s *Service) parse(call op.Call, in DefineInput) (Definition, error) {
	if len(in.JSON) > maxDefinitionBytes+len(`"id":"",`)+64 {
		return Definition{}, op.Errorf(op.Invalid, "the definition is over 2 MB")
	}
	d, err := decode([]byte(in.JSON))
	if err != nil {
		return d, op.Errorf(op.Invalid, "definition_json: %v", err)
	}
	return s.normalize(call.Caller, d)
}

func (s *Service) explainControl(call op.Call, in *ControlInput) (op.Preview, error) {
	run, err := s.checkControl(call, *in)
	if err != nil {
		return op.Preview{}, err
	}
	l, err := s.layoutOf(run)
	if err != nil {
		return op.Preview{}, err
	}
	switch in.RunID = run.ID; in.Action {
	case Continue:
		return l.previewGate(run.NextStep), nil
	case Reject, Cancel:
		return op.Preview{Title: "Stop the pipeline " + run.Title + ", and release its kernel", Parts: []op.Part{{Label: "Run", Text: run.ID}}}, nil
	}
	from, err := s.checkpointFor(run, *in)
	if err != nil {
		return op.Preview{}, err
	}
	preview := l.preview("Run the pipeline "+run.Title+" again from its first step", from.StepIndex+1, len(l.Steps))
	if in.Action == FromCheckpoint {
		step := l.Steps[from.StepIndex]
		preview.Title = fmt.Sprintf("Recover the pipeline %s from the checkpoint of %s", run.Title, step.ID)
		preview.Parts = slices.Insert(preview.Parts, 0, op.Part{Label: "First it restores", Language: string(step.Language), Text: step.Checkpoint.RestoreCode})
	}
	if in.AcceptEnvironmentChange {
		preview.Title += ", even if its environment has changed"
	}
	return preview, nil
}

func (s *Service) state(call op.Call, in StateInput) (out StateOutput, err error) {
	if in.RunID == "" && (in.HistoryKind != "" || in.EventsAfter != nil) {
		return out, op.Errorf(op.Invalid, "history_kind and events_after need run_id")
	}
	if in.DefinitionID+in.RunID+in.ExecutionID == "" {
		if out.Definitions, err = pointer(s.listDefinitions(call, ListInput{Before: in.DefinitionsBefore, Query: in.DefinitionQuery})); err == nil {
			out.Runs, err = pointer(s.listRuns(call, ListInput{in.RunsBefore, in.RunQuery, in.State}))
		}
	}
	if in.DefinitionID != "" {
		out.Definition, err = pointer(s.definition(in.DefinitionID))
	}
	if err == nil && in.HistoryKind != "" {
		out.History, err = pointer(s.history(call, HistoryInput{in.RunID, in.HistoryKind, in.HistoryBefore, in.HistoryRevision, in.HistoryPosition}))
	} else if err == nil && in.RunID != "" {
		out.Run, err = pointer(s.runView(call, ID{in.RunID}))
	}
	if err == nil && in.EventsAfter != nil {
		out.Events, err = s.events(call, EventsInput{in.RunID, *in.EventsAfter})
	}
	if err == nil && in.ExecutionID != "" {
		if out.Execution, err = pointer(s.host.Executions.Brief(in.ExecutionID)); op.CodeOf(err) == op.NotFound {
			err = op.Errorf(op.NotFound, "there is no receipt %q; an attempt has one once it has ended", in.ExecutionID)
		}
		out.Artifacts = out.Execution.Artifacts
	}
	return out, err
}

func pointer[T any](value T, err error) (*T, error) { return &value, err }
