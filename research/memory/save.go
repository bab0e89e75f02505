package memory

import (
	"cmp"
	"slices"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/store"
)

// complete fills in a content's defaults, and checks all that needs no transaction.
func (s *Service) complete(call op.Call, c Content) (Content, error) {
	c.Kind, c.Scope, c.Sources = cmp.Or(c.Kind, Fact), cmp.Or(c.Scope, Project), slices.Clone(c.Sources)
	if c.Scope != Session {
		c.SessionID = ""
	} else if c.SessionID = cmp.Or(c.SessionID, call.Session); call.Role != op.Owner && c.SessionID != call.Session {
		return c, op.Errorf(op.Denied, "you can write notes only for your own session; leave sessionId out")
	}
	if err := c.check(); err != nil {
		return c, err
	}
	for i, source := range c.Sources {
		if source.Kind == "execution" {
			pins, err := evidence.Capture(call, s.Host.Registry, []evidence.Source{{Kind: evidence.Execution, ID: source.Ref}})
			if err != nil {
				return c, err
			}
			c.Sources[i] = Source{Kind: source.Kind, Ref: pins[0].Source.ID, Note: source.Note, Digest: pins[0].SHA256, Verification: "local-receipt"}
		} else if source.Kind != "memory" {
			c.Sources[i].Verification = "declared"
		}
	}
	return c, nil
}

func (s *Service) save(call op.Call, in Draft) (*Entry, error) {
	content, invalid := s.complete(call, in.Content)
	return s.Propose(call, in.Edit, in.Content, func(tx store.Tx, e *Entry) error {
		if invalid != nil {
			return invalid
		}
		return newTree(tx, call).write(e, content)
	})
}

// write gives an entry, which may be blank, new content.
func (t *tree) write(e *Entry, content Content) error {
	if e.Revision > 0 && !t.visible(e) {
		return notFound(e.ID)
	}
	wider := func(other *Entry) bool {
		return other.Scope == Session && other.SessionID != content.SessionID || other.SharesSession && content.Scope != Session
	}
	wasTopic, shares := e.Kind == Topic, wider(e)
	for i := range content.Sources {
		pin := &content.Sources[i]
		if pin.Kind == "memory" {
			source, err := t.pin(pin, e)
			if err != nil {
				return err
			}
			shares = shares || wider(source)
		}
		if slices.ContainsFunc(content.Sources[:i], func(other Source) bool { return other.Kind == pin.Kind && other.Ref == pin.Ref }) {
			return op.Errorf(op.Invalid, "the source %s is named twice", pin)
		}
	}
	*e = Entry{Standing: e.Standing, Content: content, SharesSession: shares}
	return t.place(e, wasTopic)
}

func (t *tree) pin(pin *Source, e *Entry) (*Entry, error) {
	source, err := t.named(pin.Ref)
	if err != nil {
		return nil, err
	}
	retired := source.State == Superseded && source.SupersededBy == e.ID
	switch {
	case source.ID == e.ID:
		return nil, op.Errorf(op.Invalid, "an entry cannot be its own source")
	case !retired && (source.State == review.Withdrawn || source.State == Superseded):
		return nil, op.Errorf(op.Conflict, "the source %q is %s", source.Title, source.State)
	case !retired && (cmp.Or(pin.Revision, source.Revision) != source.Revision || cmp.Or(pin.Digest, source.Digest) != source.Digest):
		return nil, op.Errorf(op.Conflict, "the source %q has changed, and is at revision %d; read it again", source.Title, source.Revision)
	}
	*pin = Source{"memory", source.ID, pin.Note, source.Revision, source.Digest, "pinned-memory"}
	return source, nil
}

func (s *Service) explainSave(call op.Call, in *ProposeInput) (op.Preview, error) {
	draft, err := review.Decode[Draft]("entry_json", in.Entry)
	content, invalid := s.complete(call, draft.Content)
	if err = cmp.Or(err, invalid); err != nil {
		return op.Preview{}, err
	}
	e := &Entry{}
	if err := s.view(call, func(t *tree) error {
		if draft.ID != "" {
			old, err := t.named(draft.ID)
			if err != nil {
				return err
			}
			*e = *old
		}
		return t.write(e, content)
	}); err != nil {
		return op.Preview{}, err
	}
	preview, err := s.Proposal(draft.Edit, e.Title, e.Parts())
	if err == nil && e.SharesSession {
		preview.Note, preview.Parts[len(preview.Parts)-1].Text = "", "It is only proposed. Sharing it needs a confirmation of its own."
	}
	return preview, err
}

// WriteInput is the arguments of omicos_project_memory_write.
type WriteInput struct {
	ID     string `json:"id" jsonschema:"your own name for the fact, such as reference-genome; the same name replaces it"`
	Text   string `json:"text" jsonschema:"the fact; empty withdraws it"`
	Source string `json:"source" jsonschema:"where it comes from"`
}

// fact returns the revision that a write would store, and the text that it would replace.
func (t *tree) fact(call op.Call, in WriteInput) (e *Entry, before string, err error) {
	if err := cmp.Or(record.CheckText("id", in.ID, 1, 200), record.CheckText("source", in.Source, 1, 2000)); err != nil {
		return nil, "", err
	} else if human.Headline(in.ID, 1000) != in.ID {
		return nil, "", op.Errorf(op.Invalid, "an id is one line of plain text")
	}
	e, err = Kind.Get(t.tx, in.ID)
	switch {
	case op.CodeOf(err) == op.NotFound && in.Text != "":
		e = &Entry{Content: Content{Title: in.ID, Kind: Fact, Scope: Project}}
		e.ID = in.ID
	case err != nil:
		return nil, "", err
	case e.Kind != Fact || e.Scope != Project || e.SharesSession || !t.visible(e):
		return nil, "", op.Errorf(op.Conflict, "the id %q is taken by what is not a fact of the project; choose another", in.ID)
	}
	before, e.Review, e.SupersededBy = e.Text, nil, ""
	if in.Text == "" {
		e.State = review.Withdrawn
		return e, before, nil
	}
	e.Text, e.Sources = in.Text, []Source{{Kind: "legacy", Ref: in.Source, Verification: "declared"}}
	e.Author, e.State, e.ApprovedBy, e.ApprovedAt = call.Actor(), Confirmed, new(call.Actor()), time.Now().UTC()
	return e, before, e.check()
}

func (s *Service) writeFact(call op.Call, in WriteInput) (e *Entry, err error) {
	if err := mayDecide(call); err != nil {
		return nil, err
	}
	err = s.Host.Ledger.Update(func(tx store.Tx) error {
		if e, _, err = newTree(tx, call).fact(call, in); err != nil {
			return err
		}
		// With no operation ID, a retry is known by its changing nothing.
		if old, err := Kind.Get(tx, in.ID); err == nil && old.State == e.State && old.Text == e.Text && slices.Equal(old.Sources, e.Sources) {
			e = old
			return nil
		}
		return cmp.Or(Kind.Store(tx, e), Kind.Track(tx, e))
	})
	return e, err
}

func (s *Service) explainFact(call op.Call, in *WriteInput) (preview op.Preview, err error) {
	err = s.view(call, func(t *tree) error {
		_, before, err := t.fact(call, *in)
		preview = op.Preview{Title: "Remember for every agent: " + in.ID, Parts: []op.Part{{Label: "fact", Text: in.Text}, {Label: "source", Text: in.Source}}}
		if before != "" {
			preview.Parts[0].Before = &before
		}
		if in.Text == "" {
			preview.Title = "Withdraw the fact " + in.ID
		}
		return err
	})
	return preview, err
}
