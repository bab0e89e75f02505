package method

import (
	"cmp"
	"strconv"
	"strings"

	"omicos/agent/skills"
	"omicos/feature"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/store"
)

// ImportInput brings in a whole pack, as drafts. A method that is here already stays as it is.
type ImportInput struct {
	OperationID string `json:"operationId"`
	Pack        Pack   `json:"pack"`
}

// StateInput is the arguments of omicos_method_state.
type StateInput struct {
	review.Query
	Reference bool `json:"reference,omitzero" jsonschema:"with id, the reference that pins this published method in a pipeline"`
}

// ProposeInput is the arguments of omicos_method_propose.
type ProposeInput struct {
	Pack        string `json:"pack_json" jsonschema:"{schema: 'omicos.methods/1', methods: [{key, version, title, description, body, authors[], sources[], license: {id, text}}]}"`
	OperationID string `json:"operation_id" jsonschema:"your own ID for this call; a retry with the same ID does nothing twice"`
}

// The operations. Kind.OpRead also takes KEY@VERSION for an ID.
var (
	Kind = review.NewKind(record.NewShelf("method", (*Entry).text, "title", "key", "description", "body"), record.Draft, Published, review.Withdrawn)

	OpImport = op.Def[ImportInput, []*Entry]{Name: "method.import", Class: op.Approval}

	ToolState = op.Def[StateInput, any]{
		Name: "omicos_method_state", Class: op.Read, Tool: true, Toolset: review.Toolset,
		Summary: "List the project's written methods, read one by its ID or KEY@VERSION, or get the reference that pins it in a pipeline.",
	}
	ToolPropose = op.Def[ProposeInput, []*Entry]{
		Name: "omicos_method_propose", Class: op.Approval, Tool: true, Toolset: review.Toolset,
		Summary: "Propose 1 to 20 methods, as drafts. A changed method needs a new version. Only the owner publishes one.",
	}
)

// Checklists is the pack of the checklists among the built-in skills.
func Checklists() Pack {
	pack := Pack{Schema: Schema}
	for _, skill := range skills.Shipped() {
		if skill.Category != "checklist" {
			continue
		}
		title := skill.ID
		if heading, is := strings.CutPrefix(human.Headline(skill.Body, 200), "# "); is {
			title = heading
		}
		pack.Methods = append(pack.Methods, Method{
			Key: "builtin." + skill.ID, Version: "1.0.0", Title: title, Description: skill.Description, Body: skill.Body,
			Authors: []string{"The omicos authors"}, License: License{"MIT", "Part of omicos, under the terms in its LICENSE file."},
		})
	}
	return pack
}

// Service is the package's part of a host.
type Service struct{ *review.Desk[*Entry] }

// New returns the service.
func New(host feature.Host) *Service { return &Service{&review.Desk[*Entry]{Kind: Kind, Host: host}} }

// Register adds the package's operations and tools.
func (s *Service) Register(r op.Registry) {
	Kind.OpRead.Handle(r, func(_ op.Call, in review.Query) (store.Page[*Entry], error) { return s.read(in) })
	Kind.OpDecide.Handle(r, s.Decide)
	OpImport.Handle(r, s.importPack)
	ToolState.Handle(r, s.state)
	ToolPropose.Handle(r, func(call op.Call, in ProposeInput) ([]*Entry, error) {
		pack, err := review.Decode[Pack]("pack_json", in.Pack)
		if err != nil {
			return nil, err
		}
		return s.importPack(call, ImportInput{in.OperationID, pack})
	})
	ToolPropose.Explain(r, s.explain)
	evidence.Provide(r, evidence.Method, s.cite)
}

func (s *Service) read(query review.Query) (store.Page[*Entry], error) {
	if err := s.Host.Ledger.View(func(tx store.Tx) (err error) {
		query.ID, err = resolve(tx, query.ID)
		return err
	}); err != nil {
		return store.Page[*Entry]{}, err
	}
	return s.Find(query, nil)
}

func (s *Service) state(_ op.Call, in StateInput) (result any, err error) {
	if !in.Reference {
		page, err := s.read(in.Query)
		return Kind.ForAgent(in.Query.Query, page), err
	} else if in.ID == "" {
		return nil, op.Errorf(op.Invalid, "reference needs a method's id")
	}
	err = s.Host.Ledger.View(func(tx store.Tx) error {
		result, err = Pin(tx, in.ID)
		return err
	})
	return result, err
}

func (s *Service) importPack(call op.Call, in ImportInput) (entries []*Entry, err error) {
	if err := cmp.Or(store.CheckOperationID(in.OperationID, 150), in.Pack.Check()); err != nil {
		return nil, err
	}
	operation := store.Operation{Scope: "method import", ID: in.OperationID, Request: []any{call.Role, call.Session, in.Pack}}
	err = s.Host.Ledger.Update(func(tx store.Tx) error {
		if _, err := tx.Done(operation); err != nil {
			return err
		}
		for _, m := range in.Pack.Methods {
			e, err := add(tx, m, call.Actor())
			if err != nil {
				return err
			}
			entries = append(entries, e)
		}
		return tx.MarkDone(operation, entries[0].ID)
	})
	for i := 0; err == nil && i < len(entries); i++ {
		entries[i], err = s.AcceptIfNoted(call, entries[i])
	}
	s.Sync()
	return entries, err
}

func add(tx store.Tx, m Method, by op.Actor) (*Entry, error) {
	e := &Entry{Method: m}
	e.ID, e.Author, e.State = m.id(), by, record.Draft
	if Kind.Has(tx, e.ID) {
		return Kind.Get(tx, e.ID)
	} else if err := m.fits(tx); err != nil {
		return nil, err
	}
	return e, cmp.Or(names.Put(tx, &name{store.Header{ID: m.Name()}, e.ID}), Kind.Store(tx, e), Kind.Track(tx, e))
}

// fits refuses a method whose name another has.
func (m Method) fits(tx store.Tx) error {
	if names.Has(tx, m.Name()) && !Kind.Has(tx, m.id()) {
		return op.Errorf(op.Conflict, "%s is here already with other content; give this one a new version", m.Name())
	}
	return nil
}

func (s *Service) explain(_ op.Call, in *ProposeInput) (op.Preview, error) {
	pack, err := review.Decode[Pack]("pack_json", in.Pack)
	taken := s.Host.Ledger.View(func(tx store.Tx) (err error) {
		for _, m := range pack.Methods {
			err = cmp.Or(err, m.fits(tx))
		}
		return err
	})
	if err = cmp.Or(err, pack.Check(), taken); err != nil {
		return op.Preview{}, err
	}
	title, parts := pack.Methods[0].Title, (&Entry{Method: pack.Methods[0]}).Parts()
	for _, m := range pack.Methods[1:] {
		parts = append(append(parts, op.Part{Label: "next method", Text: m.Title}), (&Entry{Method: m}).Parts()...)
	}
	if others := len(pack.Methods) - 1; others > 0 {
		title += ", and " + strconv.Itoa(others) + " more"
	}
	return s.Proposal(record.Edit{OperationID: in.OperationID}, title, parts)
}

func (s *Service) cite(_ op.Call, source evidence.Source) (evidence.Found, error) {
	page, err := s.read(review.Query{Query: record.Query{ID: cmp.Or(source.ID, "?")}})
	if err != nil {
		return evidence.Found{}, err
	}
	e := page.Items[0]
	return evidence.Found{
		Source: evidence.Source{Kind: evidence.Method, ID: e.ID}, Title: e.Method.Title + " (" + e.Method.Name() + ")", Scope: "the method's text and state",
		Data: map[string]string{"key": e.Method.Key, "version": e.Method.Version, "sha256": e.ID, "state": e.State},
	}, nil
}
