package assembly

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"omicos/figures/page"
	"omicos/figures/studio"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/record"
)

// The tools.
var (
	ToolState = op.Def[StateInput, any]{
		Name: "omicos_assembly_state", Class: op.Read, Tool: true, Toolset: studio.Toolset,
		Summary: "List assemblies (figures of several panels), or read one, its history, or the integrity of its sources.",
	}
	ToolPropose = op.Def[ProposeInput, *Assembly]{
		Name: "omicos_assembly_propose", Class: op.Approval, Tool: true, Toolset: studio.Toolset,
		Summary: "Arrange figures as lettered panels on one page, or revise such an assembly. It becomes a draft, which only the user can review and export.",
	}
)

// StateInput is the arguments of omicos_assembly_state.
type StateInput struct {
	record.Query
	Integrity bool `json:"integrity,omitzero" jsonschema:"with id, also check that each source is intact and current"`
}

// ProposeInput is the arguments of omicos_assembly_propose.
type ProposeInput struct {
	JSON string `json:"assembly_json" jsonschema:"JSON: {operationId, title, caption, layout: {width, height, widthMm, panels: [{figureId, figureRevision, x, y, width, height, label}]}}, in whole pixels from the top left; 1441 pixels suit widthMm 183, and 701 suit 89; a label takes its panel's top 32; a panel may give file (PNG, JPEG, PDF or SVG) in place of figureId; an edit adds id and revision"`
}

func (in ProposeInput) parse() (draft Draft, err error) {
	if err := jsonx.Unmarshal([]byte(in.JSON), &draft, json.RejectUnknownMembers(true)); err != nil {
		return draft, op.Errorf(op.Invalid, "assembly_json is not an assembly: %v", err)
	} else if draft.File != "" {
		return draft, op.Errorf(op.Invalid, "only a panel has a file")
	}
	return draft, nil
}

func (s *Service) registerTools(r op.Registry) {
	ToolState.Handle(r, func(call op.Call, in StateInput) (any, error) {
		switch ref := (Ref{in.ID, in.Revision}); {
		case in.Single() && in.Integrity:
			return s.detail(call, ref)
		case in.Single():
			return one(assemblies, s.host.Ledger, ref)
		}
		return assemblies.Read(s.host.Ledger, in.Query, nil)
	})
	ToolPropose.Handle(r, func(call op.Call, in ProposeInput) (*Assembly, error) {
		draft, err := in.parse()
		if err != nil {
			return nil, err
		}
		return s.save(call, draft)
	})
	ToolPropose.Explain(r, s.explain)
}

// explain pins the sources that it shows, so that what is saved is what was approved.
func (s *Service) explain(call op.Call, in *ProposeInput) (preview op.Preview, err error) {
	draft, err := in.parse()
	if err != nil {
		return preview, err
	} else if draft.Content, err = s.pinned(call, draft.Content); err != nil {
		return preview, err
	}
	in.JSON = string(jsonx.Raw(draft))
	preview = op.Preview{Title: "Save the assembly " + draft.Title + " as a draft", Parts: s.parts(call, draft.Content)}
	if draft.ID == "" {
		return preview, nil
	}
	old, err := one(assemblies, s.host.Ledger, Ref{draft.ID, draft.Revision})
	if err != nil {
		return preview, err
	}
	for i, part := range s.parts(call, old.Content) {
		if part.Text != preview.Parts[i].Text {
			preview.Parts[i].Before = &part.Text
		}
	}
	return preview, nil
}

func (s *Service) parts(call op.Call, c Content) []op.Part {
	width, height := page.Page{Size: c.Layout.Size}.Millimetres()
	lines := []string{fmt.Sprintf("page: %d×%d pixels, %.4g × %.4g mm", c.Layout.Width, c.Layout.Height, width, height)}
	for i, p := range c.Layout.Panels {
		source, _ := s.open(call, p.Origin)
		lines = append(lines, fmt.Sprintf("%s: %d×%d at %d, %d: %s (%.8s)", page.Name(i, p.Label), p.Width, p.Height, p.X, p.Y, source.Title, p.SHA256))
	}
	return []op.Part{{Label: "Title", Text: c.Title}, {Label: "Caption", Text: c.Caption}, {Label: "Layout", Text: strings.Join(lines, "\n")}}
}
