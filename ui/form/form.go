// Package form is the dialog that asks for several things at once.
package form

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"omicos/internal/human"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Form is an open form. It stays open, with all that was typed, until it is closed.
type Form struct {
	// Note, if set, stands above the fields.
	Note string
	// Guarded makes leaving ask about one-line text too, not only about long text.
	Guarded bool

	env         *pane.Env
	title, verb string
	fields      []*Field
	submit      func(*Form)
	current     *Field
	problem     string
	waiting     bool

	// suggesting opens the list of completions; picked says that the user has moved in it.
	suggesting, picked bool
	suggestions        draw.List
	top                int
}

// Open shows a form. verb is what submitting does, such as "import". submit
// ends with Close, Fail or Refuse, or hands Then to an operation.
func Open(env *pane.Env, title, verb string, fields []*Field, submit func(*Form)) *Form {
	f := &Form{env: env, title: title, verb: verb, fields: fields, submit: submit}
	for _, field := range fields {
		if field.editor == nil && (field.kind == line || field.kind == long) {
			blank := "…"
			if field.example != "" {
				blank = env.T("such as %s", field.example)
			} else if field.required {
				blank = env.T("needed")
			}
			if field.several {
				field.help = cmp.Or(field.help, env.T("Put commas between several."))
			}
			field.editor = env.NewEditor(field.value, editor.Options{SingleLine: field.kind == line, Placeholder: cmp.Or(field.placeholder, blank), Language: field.language})
			if field.suggested {
				dialog.SelectName(field.editor)
			}
		}
	}
	f.suggestions.Pick = f.complete
	f.current = f.shown()[0]
	env.Open(f)
	return f
}

// Close removes the form.
func (f *Form) Close() { f.env.Close(f) }

// Fail shows an error in the form.
func (f *Form) Fail(err error) { f.problem = f.env.Explain(err) }

// Refuse goes to a field and says what is wrong with it.
func (f *Form) Refuse(field *Field, problem string) {
	f.goTo(field)
	field.problem = human.Text(problem)
}

// Int reads a whole number, zero if the field is empty, or refuses the field.
func (f *Form) Int(field *Field) (int, bool) {
	return read(f, field, strconv.Atoi, f.env.T("This must be a whole number."))
}

// Float reads a number, zero if the field is empty, or refuses the field.
func (f *Form) Float(field *Field) (float64, bool) {
	return read(f, field, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }, f.env.T("This must be a number."))
}

func read[T any](f *Form, field *Field, parse func(string) (T, error), problem string) (value T, ok bool) {
	if field.Value() == "" {
		return value, true
	}
	value, err := parse(field.Value())
	if err != nil {
		f.Refuse(field, problem)
	}
	return value, err == nil
}

// Then makes the continuation of the operation that a form submits: an error shows in the form,
// and success closes it and calls then, which may be nil. The form cannot be submitted meanwhile.
func Then[T any](f *Form, then func(T)) func(T, error) {
	f.waiting = true
	return func(result T, err error) {
		f.waiting = false
		if err != nil && f.env.Showing(f) {
			f.Fail(err)
			return
		}
		f.Close()
		pane.Shown(f.env, then)(result, err)
	}
}

func (f *Form) shown() []*Field {
	return slices.DeleteFunc(slices.Clone(f.fields), func(field *Field) bool { return !field.shown() })
}

func (f *Form) goTo(field *Field) { f.current, f.suggesting = field, false }

func (f *Form) move(by int) {
	shown := f.shown()
	f.goTo(shown[(slices.Index(shown, f.current)+by+len(shown))%len(shown)])
}

func (f *Form) send() {
	f.problem, f.suggesting = "", false
	for _, field := range f.shown() {
		if field.problem = ""; field.required && strings.TrimSpace(field.Value()) == "" {
			f.Refuse(field, f.env.T("This is needed."))
			return
		}
	}
	f.submit(f)
}

func (f *Form) cancel() {
	written := func(field *Field) bool {
		return (field.kind == long || field.kind == line && f.Guarded) && field.Value() != field.first
	}
	if !slices.ContainsFunc(f.fields, written) {
		f.Close()
		return
	}
	dialog.Unsaved(f.env, f.env.T("What you wrote here will be lost."), nil, f.Close, nil)
}

func (f *Form) suggested() []string {
	if !f.suggesting {
		return nil
	}
	suggested := f.current.suggestions()
	f.suggestions.SetCount(len(suggested))
	return suggested
}

func (f *Form) suggest() { f.suggesting, f.picked, f.suggestions.Index = true, false, 0 }

// complete takes the selected suggestion. A folder's name leads on to more.
func (f *Form) complete() {
	taken, text := f.suggested()[f.suggestions.Index], f.current.editor
	if taken == text.Text()[f.current.word():] && !f.picked {
		f.move(1)
		return
	}
	text.Replace(f.current.word(), len(text.Text()), taken)
	f.suggest()
	f.suggesting = strings.HasSuffix(taken, "/")
}

// Scopes lists the keys of any form.
func Scopes() []keys.Scope { return new(Form).scopes() }

func (f *Form) scopes() []keys.Scope {
	only := func(applies func() bool) func() string {
		return func() string { return f.env.Because(!applies(), "Not in this field.") }
	}
	listed := only(func() bool { return len(f.suggested()) > 0 })
	turns := only(func() bool { return f.current.editor == nil })
	pick := func(by int) func() { return func() { f.picked = true; f.suggestions.Move(by) } }
	submit := keys.Do("submit", "Submit the form", f.send, "enter", "ctrl+s").Hinted(f.verb).Unless(func() string {
		return f.env.Because(f.waiting, "It has been sent; wait for the answer.")
	})
	if f.current != nil && f.current.kind == long {
		submit.Keys = submit.Keys[1:]
	}
	return []keys.Scope{{Name: "suggestions", Title: "Suggestions in a form", Eager: true, Actions: []keys.Action{
		keys.Do("take", "Take the suggestion", f.complete, "tab").Hinted("complete").Unless(listed),
		keys.Do("take-picked", "Take the suggestion that you moved to", f.complete, "enter").Unless(only(func() bool { return f.picked && len(f.suggested()) > 0 })),
		keys.Do("down", "Next item", pick(1), "down").Unless(listed),
		keys.Do("up", "Previous item", pick(-1), "up").Unless(listed),
		keys.Do("hide", "Hide the suggestions", func() { f.suggesting = false }, "esc").Unless(listed),
	}}, {Name: "form", Title: "Forms", Actions: []keys.Action{
		submit,
		keys.Do("next", "Next field", func() { f.move(1) }, "tab", "down").Hinted("next field").
			Unless(func() string { return f.env.Because(len(f.shown()) < 2, "There is no other field.") }),
		keys.Do("previous", "Previous field", func() { f.move(-1) }, "shift+tab", "up"),
		keys.Do("show", "Show suggestions", f.suggest, "ctrl+space", "ctrl+n").Hinted("suggest").Unless(only(func() bool { return f.current.suggest != nil && !f.suggesting })),
		keys.Do("editor", "Write it in your own editor", func() { f.env.EditText(f.current.Value(), f.current.language, f.current.Set) }, "ctrl+o").
			Hinted("editor").Unless(only(func() bool { return f.current.kind == long })),
		keys.Do("next-option", "Next option", func() { f.current.turn(1) }, "space", "right", "l").Hinted("change").Unless(turns),
		keys.Do("previous-option", "Previous option", func() { f.current.turn(-1) }, "left", "h").Unless(turns),
		keys.Do("close", "Close", f.cancel, "esc", "ctrl+c", "ctrl+q").Hinted("cancel"),
	}}}
}

// Focus implements pane.View.
func (f *Form) Focus() pane.Focus {
	focus := pane.Focus{Scopes: f.scopes()}
	if f.current.editor != nil {
		focus.Type = f.typeIn
	}
	return focus
}

func (f *Form) typeIn(msg tea.Msg) bool {
	if key, ok := msg.(tea.KeyPressMsg); ok && key.Code == tea.KeyTab {
		return false
	}
	typeInto := (*pane.Env).Type
	if f.current.suggested {
		typeInto = dialog.TypeName
	}
	result := typeInto(f.env, f.current.editor, msg)
	if result.Changed {
		f.current.problem = ""
		f.suggest()
	}
	return result.Handled
}
