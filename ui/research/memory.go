package research

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/memory"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/syntax"
)

func (p *Pane) memoryRows(r shelf.Reader, in memory.TreeInput) (listing shelf.Listing, err error) {
	page, err := shelf.Get(r, memory.OpNodes, in)
	for _, node := range page.Items {
		row := p.memory.row(r, node.Entry)
		if node.Why != "" && node.State == memory.Confirmed {
			row.Mark = shelf.Stale
		}
		listing.Rows = append(listing.Rows, row)
	}
	listing.Next = page.Next
	return listing, err
}

func (p *Pane) listMemory(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
	return p.memoryRows(r, memory.TreeInput{Query: record.Query{Query: q.Text, Before: q.Before}})
}

func (p *Pane) memoryPage(r shelf.Reader, page *shelf.Page, e *memory.Entry) error {
	nodes, err := shelf.Get(r, memory.OpNodes, memory.TreeInput{Query: record.Query{ID: e.ID}})
	if err != nil {
		return err
	}
	if now := nodes.Items[0]; now.Why != "" && now.State == memory.Confirmed {
		page.Warning(r.T("Agents are not told of it: %s", r.Phrase(now.Why)))
	}
	page.Markdown(e.Text)
	page.Field(r.T("Kind"), r.T(e.Kind))
	page.Field(r.T("Scope"), pane.Dotted(r.T(e.Scope), e.SessionID))
	link := func(id string, revision int, relation string) {
		row := shelf.Row{Title: id}
		if other, err := p.memory.one(r, id, revision); err == nil {
			row = p.memory.row(r, other)
		}
		// Keys stay with the entry that is being read.
		row.Value, row.Detail, row.Page = nil, relation, p.memory.page(id, revision)
		page.Link(row)
	}
	if e.ParentID != "" {
		link(e.ParentID, 0, r.T("its topic"))
	}
	if e.SupersededBy != "" {
		link(e.SupersededBy, 0, r.T("takes its place"))
	}
	page.Heading(r.T("Sources"))
	for _, source := range e.Sources {
		row := shelf.Row{Title: pane.Dotted(source.Ref, source.Note), Detail: pane.Dotted(r.Phrase(source.Kind), r.Word(source.Verification))}
		switch source.Kind {
		case "memory":
			link(source.Ref, source.Revision, r.T("revision %d", source.Revision))
			continue
		case "execution":
			row.Page = p.sourcePage(evidence.Source{Kind: evidence.Execution, ID: source.Ref})
		case "file":
			row.Go = p.fileRow(source.Ref, "").Go
		}
		page.Link(row)
	}
	if e.Kind != memory.Topic {
		return nil
	}
	children, err := p.memoryRows(r, memory.TreeInput{ParentID: e.ID})
	page.Heading(r.T("Under this topic"))
	for _, row := range children.Rows {
		row.Value = nil
		page.Link(row)
	}
	return err
}

func (p *Pane) memoryActions() []keys.Action {
	k, v := p.memory, p.view
	return []keys.Action{
		shelf.Act(v, "confirm-memory", "Confirm the memory, for agents to rely on", p.transition(memory.Confirm, "Confirm the memory, for agents to rely on", "confirm"), k.waits).As(keys.Review).Hinted("confirm"),
		shelf.Act(v, "edit-memory", "Edit the memory", p.editMemory).As(keys.Edit),
		shelf.Act(v, "move-memory", "Move the memory to another topic", p.moveMemory).On("m").Hinted("move"),
		shelf.Act(v, "withdraw-memory", "Withdraw the memory", p.transition(memory.Withdraw, "Withdraw the memory", "withdraw"), k.stands).As(keys.Withdraw).Hinted(""),
		shelf.Act(v, "summarize-memory", "Write a summary that has this memory as a source", func(e *memory.Entry) {
			p.editMemory(&memory.Entry{Content: memory.Content{Kind: memory.Summary, Sources: []memory.Source{{Kind: "memory", Ref: e.ID}}}})
		}).On("S"),
		shelf.Act(v, "source-memory", "Add another memory to the sources", func(e *memory.Entry) {
			shelf.Pick(p.env, p.env.T("Sources"), p.env.T("Nothing matches."), p.listMemory, func(row shelf.Row) {
				more := *e
				more.Sources = append(slices.Clone(e.Sources), memory.Source{Kind: "memory", Ref: row.Key})
				p.editMemory(&more)
			})
		}).On("+"),
	}
}

func (p *Pane) transition(action, title, verb string) func(*memory.Entry) {
	return func(e *memory.Entry) {
		t, confirming := p.env.T, action == memory.Confirm
		reason := p.noteField()
		supersede := form.Toggle(t("Retire its sources"), false).When(func() bool { return confirming && e.Kind == memory.Summary })
		share := form.Toggle(t("Share it"), false).When(func() bool { return confirming && e.SharesSession }).Help(t("It holds what was noted for one session, which all would then see."))
		p.memory.change(e, action, t(title), verb, []*form.Field{reason, supersede, share}, func(_ *memory.Entry, edit record.Edit) request[*memory.Entry] {
			return ask(memory.ToolTransition, memory.TransitionInput{
				ID: edit.ID, Revision: edit.Revision, OperationID: edit.OperationID, Action: action, Reason: reason.Value(), SupersedeSources: supersede.On(), AllowScopePromotion: share.On(),
			})
		}).Note = p.memory.naming(e)
	}
}

func (p *Pane) moveMemory(e *memory.Entry) {
	topics := func(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
		listing, err := p.listMemory(r, q)
		listing.Rows = slices.DeleteFunc(listing.Rows, func(row shelf.Row) bool { return row.Value.(*memory.Entry).Kind != memory.Topic || row.Key == e.ID })
		if q.Before == "" && e.ParentID != "" {
			listing.Rows = slices.Insert(listing.Rows, 0, shelf.Row{Title: r.T("No topic")})
		}
		return listing, err
	}
	shelf.Pick(p.env, p.env.T("Move the memory to another topic"), p.env.T("There is no topic. A new memory can be one."), topics, func(row shelf.Row) {
		in := memory.TransitionInput{ID: e.ID, Revision: e.Revision, OperationID: uuid.NewString(), Action: memory.Move, ParentID: row.Key}
		pane.Ask(p.env, memory.ToolTransition, in, p.memory.saved)
	})
}

func (p *Pane) editMemory(e *memory.Entry) {
	t := p.env.T
	scopes := []string{memory.Project, memory.Longterm}
	if e.SessionID != "" {
		scopes = append(scopes, memory.Session)
	}
	title, text := form.Text(t("Title"), e.Title).Required(), prose(t("Text"), e.Text)
	kind, scope := p.choice(t("Kind"), e.Kind, memory.Fact, memory.Summary, memory.Topic), p.choice(t("Scope"), e.Scope, scopes...)
	kind.Help(t("A summary stands for the entries that it cites. A topic holds others."))
	known, lines := map[string]memory.Source{}, []string{}
	for _, source := range e.Sources {
		line := strings.ReplaceAll(source.Kind+":"+source.Ref, "\n", " ")
		source.Revision, source.Digest = 0, "" // to pin it as it is now
		known[line], lines = source, append(lines, line)
	}
	sources := form.Long(t("Sources"), strings.Join(lines, "\n"), syntax.Plain).Help(t("One on each line: who said so, a URL, file:PATH or execution:ID. A topic needs none."))
	p.memory.change(e, "edit", t("Memory"), "save", []*form.Field{title, text, kind, scope, sources}, func(base *memory.Entry, edit record.Edit) request[*memory.Entry] {
		content := memory.Content{Title: title.Value(), Text: text.Value(), Kind: kind.Value(), Scope: scope.Value(), SessionID: e.SessionID, ParentID: base.ParentID}
		for _, line := range sources.Lines() {
			content.Sources = append(content.Sources, cmp.Or(known[line], memory.ParseSource(line)))
		}
		return ask(memory.OpSave, memory.Draft{Edit: edit, Content: content})
	}).Note = p.memory.undoes(e)
}
