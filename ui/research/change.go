package research

import (
	"github.com/google/uuid"

	"omicos/internal/op"
	"omicos/record"
	"omicos/research/review"
	"omicos/ui/dialog"
	"omicos/ui/drafts"
	"omicos/ui/form"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/syntax"
)

// request is an operation with its input, ready to be sent from the background.
type request[Out any] func(shelf.Reader) (Out, error)

func ask[In, Out any](def op.Def[In, Out], in In) request[Out] {
	return func(r shelf.Reader) (Out, error) { return shelf.Get(r, def, in) }
}

// change opens a form that makes the next revision of a record, or the first of a blank one.
// If somebody else has changed it meanwhile, the form stays, and can be applied to their revision.
func (k kind[R]) change(seen R, subject, title, verb string, fields []*form.Field, build func(R, record.Edit) request[R]) *form.Form {
	env, operationID, id := k.p.env, uuid.NewString(), seen.Head().ID
	var submit func(*form.Form)
	submit = func(f *form.Form) {
		then := form.Then(f, k.saved)
		shelf.Fetch(env, build(seen, seen.Head().Edit(operationID)), func(saved R, err error) {
			if then(saved, err); op.CodeOf(err) != op.Conflict || id == "" {
				return
			}
			shelf.Fetch(env, func(r shelf.Reader) (R, error) { return k.one(r, id, 0) }, pane.Shown(env, func(latest R) {
				if latest.Head().Revision != seen.Head().Revision && k.p.env.Showing(f) {
					k.offerLatest(seen, latest, func() { seen = latest; submit(f) })
				}
			}))
		})
	}
	return drafts.Form(k.p.env, k.Kind.Kind+":"+id+":"+subject, title, verb, fields, submit)
}

func (k kind[R]) offerLatest(seen, latest R, apply func()) {
	env, from, to := k.p.env, seen.Head(), latest.Head()
	dialog.Choose(env, env.T("It has changed meanwhile"), env.T("You began from revision %d, and it is at revision %d now. What you wrote is still in the form.", from.Revision, to.Revision),
		dialog.Option{Key: "v", Label: env.T("See what changed"), Run: func() {
			k.offerLatest(seen, latest, apply)
			shelf.Compare(env, env.T("It has changed meanwhile"), k.page(from.ID, from.Revision), k.page(to.ID, to.Revision))
		}},
		dialog.Option{Key: "a", Label: env.T("Apply mine to the new revision"), Run: apply},
		dialog.Option{Key: "k", Label: env.T("Keep editing")})
}

func (k kind[R]) saved(entry R) {
	s := k.Summarize(entry)
	if k.p.view.Refresh(); s.Revision == 1 && k.p.onScreen() {
		k.p.view.Show(sectionOf(s.Kind), s.ID)
	}
	k.p.env.Say("Saved: %s (%s).", s.Title, k.p.env.T(s.State))
}

// decide asks for the owner's note, and gives a record a state.
func (k kind[R]) decide(state, title, verb string) func(R) {
	return func(entry R) {
		env, note := k.p.env, k.p.noteField().Required()
		k.change(entry, state, env.T(title), verb, []*form.Field{note}, func(_ R, edit record.Edit) request[R] {
			return ask(k.OpDecide, record.Decision{Edit: edit, State: state, Note: note.Value()})
		}).Note = k.naming(entry)
	}
}

func (k kind[R]) naming(entry R) string {
	title, _ := entry.Heading()
	return pane.Dotted(title, k.p.env.T("revision %d", entry.Head().Revision))
}

// undoes warns that an edit costs a record its review.
func (k kind[R]) undoes(entry R) string {
	if state := entry.Head().State; state != "" && state != k.Proposed {
		return k.p.env.T("This is %s. Once it is changed it needs your review again.", k.p.env.T(state))
	}
	return ""
}

func (k kind[R]) waits(entry R) bool { return entry.Head().State == k.Proposed }

func (kind[R]) stands(entry R) bool { return entry.Head().State != review.Withdrawn }

func (p *Pane) noteField() *form.Field {
	return form.Text(p.env.T("Note"), "").Help(p.env.T("Why. It is kept with the decision."))
}

func prose(label, text string) *form.Field { return form.Long(label, text, syntax.Markdown) }

func (p *Pane) choice(label, value string, words ...string) *form.Field {
	return form.Choice(label, value, p.words(words...)...)
}

// words offers some of the record's own words, translated.
func (p *Pane) words(words ...string) []form.Option {
	options := form.Options(words...)
	for i, word := range words {
		options[i].Label = p.env.Word(word)
	}
	return options
}
