package plan

import (
	"omicos/feature"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/store"
)

// Draft is a new plan, or an edit, which makes a draft of it again and clears its assessments.
type Draft struct {
	record.Edit
	Definition Definition `json:"definition"`
}

// ProposeInput is the arguments of omicos_research_plan_propose.
type ProposeInput struct {
	Plan string `json:"plan_json" jsonschema:"{operationId, id?, revision?, definition: {title, objective, steps: [{id, title, inputs[], outputs[], methods[], risk, acceptance}]}}"`
}

// The operations.
var (
	Kind = review.NewKind(record.NewShelf("plan", (*Plan).text, "title", "objective", "risk", "acceptance", "note"), record.Draft, Approved, Rejected)

	OpSave   = op.Def[Draft, *Plan]{Name: "plan.save", Class: op.Approval}
	OpAssess = op.Def[AssessInput, *Plan]{Name: "plan.assess", Class: op.HumanOnly}

	ToolState = op.Def[record.Query, any]{
		Name: "omicos_research_plan_state", Class: op.Read, Tool: true, Toolset: review.Toolset,
		Summary: "List the research plans, or read one with its steps, the owner's decisions and their evidence.",
	}
	ToolPropose = op.Def[ProposeInput, *Plan]{
		Name: "omicos_research_plan_propose", Class: op.Approval, Tool: true, Toolset: review.Toolset,
		Summary: "Propose a research plan, or a change to one. Only the owner approves it and assesses its steps; an approved plan permits no tool call.",
	}
)

// Service is the package's part of a host.
type Service struct{ *review.Desk[*Plan] }

// New returns the service.
func New(host feature.Host) *Service {
	return &Service{&review.Desk[*Plan]{Kind: Kind, Host: host, Allow: allow, Apply: pinDefinition}}
}

func allow(_ op.Call, p *Plan, state string) error {
	if state != review.Withdrawn && p.State != record.Draft {
		return op.Errorf(op.Conflict, "only a draft can be %s, and this plan is %s; editing it makes it a draft again", state, p.State)
	}
	return nil
}

func pinDefinition(_ store.Tx, p *Plan) error {
	canonical, err := jsonx.Canonical(p.Definition)
	if p.State == Approved {
		p.DefinitionSHA256 = store.Hash(canonical)
	}
	return err
}

// Register adds the package's operations and tools.
func (s *Service) Register(r op.Registry) {
	s.Serve(r)
	OpSave.Handle(r, s.save)
	OpAssess.Handle(r, s.assess)
	ToolState.Handle(r, func(_ op.Call, in record.Query) (any, error) {
		page, err := s.Find(review.Query{Query: in}, nil)
		return Kind.ForAgent(in, page), err
	})
	ToolPropose.Handle(r, func(call op.Call, in ProposeInput) (*Plan, error) {
		draft, err := in.draft()
		if err != nil {
			return nil, err
		}
		return s.save(call, draft)
	})
	ToolPropose.Explain(r, func(_ op.Call, in *ProposeInput) (op.Preview, error) {
		draft, err := in.draft()
		if err != nil {
			return op.Preview{}, err
		}
		return s.Proposal(draft.Edit, draft.Definition.Title, (&Plan{Definition: draft.Definition}).Parts())
	})
	evidence.Provide(r, evidence.Plan, s.cite)
}

func (in ProposeInput) draft() (Draft, error) {
	draft, err := review.Decode[Draft]("plan_json", in.Plan)
	if err != nil {
		return draft, err
	}
	return draft, draft.Definition.Check()
}

func (s *Service) save(call op.Call, in Draft) (*Plan, error) {
	return s.Propose(call, in.Edit, in.Definition, func(_ store.Tx, p *Plan) error {
		p.Definition, p.DefinitionSHA256, p.Assessments = in.Definition, "", nil
		return in.Definition.Check()
	})
}

func (s *Service) cite(_ op.Call, source evidence.Source) (evidence.Found, error) {
	p, err := s.One(source.ID, 0)
	if err != nil {
		return evidence.Found{}, err
	}
	canonical, err := jsonx.Canonical(p.Definition)
	return evidence.Found{
		Source: evidence.Source{Kind: evidence.Plan, ID: p.ID}, Title: p.Definition.Title, Scope: "the plan's definition and state, not its progress",
		Data: map[string]string{"title": p.Definition.Title, "definitionSha256": store.Hash(canonical), "state": p.State},
	}, err
}
