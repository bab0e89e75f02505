package studio

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/record"
)

// The tools.
var (
	ToolState = op.Def[StateInput, any]{
		Name: "omicos_figure_state", Class: op.Read, Tool: true, Toolset: Toolset,
		Summary: "List saved figures, or read one with its files, review and history. With candidates, list the figures that executions have captured.",
	}
	ToolSave = op.Def[ToolSaveInput, *Figure]{
		Name: "omicos_figure_save", Class: op.Approval, Tool: true, Toolset: Toolset,
		Summary: "Save a captured figure with a title and a caption, or revise one. It becomes a draft, which only the user can review.",
	}
)

// Toolset is that of the tools for figures and assemblies.
const Toolset = "figures"

// StateInput is the arguments of omicos_figure_state.
type StateInput struct {
	record.Query
	Candidates bool `json:"candidates,omitzero" jsonschema:"list captured figures, each with the executionId and artifact id that a save needs"`
	Pipeline   bool `json:"pipeline,omitzero" jsonschema:"list only the candidates that pipelines drew"`
}

// ToolSaveInput is the arguments of omicos_figure_save.
type ToolSaveInput struct {
	JSON string `json:"figure_json" jsonschema:"JSON: {operationId, title, caption, source: {executionId, artifactId}, methods: [text], dataReferences: [text]}; an edit adds id and revision, and replaces all of the words"`
}

func (in ToolSaveInput) parse() (save SaveInput, err error) {
	if err := jsonx.Unmarshal([]byte(in.JSON), &save, json.RejectUnknownMembers(true)); err != nil {
		return save, op.Errorf(op.Invalid, "figure_json is not a figure: %v", err)
	}
	return save, nil
}

func (s *Service) registerTools(r op.Registry) {
	ToolState.Handle(r, s.state)
	ToolSave.Handle(r, func(call op.Call, in ToolSaveInput) (*Figure, error) {
		save, err := in.parse()
		if err != nil {
			return nil, err
		}
		return s.save(call, save)
	})
	ToolSave.Explain(r, s.explain)
}

func (s *Service) state(_ op.Call, in StateInput) (any, error) {
	switch {
	case in.Single():
		return s.detail(Ref{in.ID, in.Revision})
	case in.Pipeline:
		return s.host.Executions.Captures(execution.CaptureQuery{Query: in.Query.Query, Before: in.Before, Origin: execution.FromPipeline})
	case in.Candidates:
		return s.host.Executions.Captures(execution.CaptureQuery{Query: in.Query.Query, Before: in.Before})
	}
	return Figures.Read(s.host.Ledger, in.Query, nil)
}

func (s *Service) explain(_ op.Call, in *ToolSaveInput) (op.Preview, error) {
	save, err := in.parse()
	if err != nil {
		return op.Preview{}, err
	}
	draft, err := s.drafted(save)
	if err != nil {
		return op.Preview{}, err
	}
	preview := op.Preview{Title: "Save the figure " + draft.Title + " as a draft", Parts: draft.parts()}
	if save.ID != "" {
		old, err := Find(s.host, Ref{save.ID, save.Revision})
		if err != nil {
			return op.Preview{}, err
		}
		for i, part := range old.parts() {
			if part.Text != preview.Parts[i].Text {
				preview.Parts[i].Before = &part.Text
			}
		}
	}
	preview.Parts = slices.DeleteFunc(preview.Parts, func(p op.Part) bool { return p.Text == "" && p.Before == nil })
	return preview, nil
}

func (f *Figure) parts() []op.Part {
	return []op.Part{
		{Label: "Title", Text: f.Title},
		{Label: "Caption", Text: f.Caption},
		{Label: "Methods", Text: strings.Join(f.Methods, "\n")},
		{Label: "Data", Text: strings.Join(f.DataReferences, "\n")},
		{Label: "Source", Text: f.Source.Name()},
		{Label: "Drawn by", Language: string(f.Source.Language), Text: f.Execution.Code},
	}
}
