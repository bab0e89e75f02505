package drafts

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"omicos/draft"
	"omicos/ui/diff"
	"omicos/ui/form"
	"omicos/ui/pane"
)

// typed is the content of a form. It implements Restorer.
type typed struct {
	env    *pane.Env
	title  string
	fields []*form.Field
	keeper *Keeper
	kept   []string
}

// Form opens a form whose content the host keeps until it closes. What a lost terminal left is offered
// when the form of the same subject is opened again.
func Form(env *pane.Env, subject, title, verb string, fields []*form.Field, submit func(*form.Form)) *form.Form {
	const gap = 200 * time.Millisecond
	f := form.Open(env, title, verb, fields, submit)
	f.Guarded = true
	t := &typed{env: env, title: title, fields: fields, keeper: NewKeeper(env, "form:"+subject)}
	t.kept = t.values()
	var follow func()
	follow = func() {
		if !env.Showing(f) {
			t.keeper.Keep(nil)
			return
		}
		t.keep()
		env.After(gap, follow)
	}
	follow()
	t.keeper.Others(t, func(others []*draft.Draft) {
		if len(others) > 0 && env.Showing(f) {
			t.keeper.Offer(t, others[0])
		}
	})
	return f
}

func (t *typed) keep() {
	if now := t.values(); !slices.Equal(now, t.kept) {
		t.kept = now
		t.keeper.Keep(now)
	}
}

func (t *typed) values() (values []string) {
	for _, field := range t.fields {
		values = append(values, field.Value())
	}
	return values
}

func (t *typed) read(d *draft.Draft) (values []string, err error) {
	if err = json.Unmarshal(d.Content, &values); err == nil && len(values) != len(t.fields) {
		err = errors.New(t.env.T("This draft is of another form."))
	}
	return values, err
}

func (t *typed) Name() string { return t.title }

func (t *typed) Lacks(d *draft.Draft) bool {
	values, _ := t.read(d)
	return !slices.Equal(values, t.values())
}

func (t *typed) Compare(d *draft.Draft) ([]string, error) {
	lines := func(values []string) []string { return strings.Split(strings.Join(values, "\n"), "\n") }
	values, err := t.read(d)
	return diff.Show(t.env.Theme, lines(t.values()), lines(values)), err
}

func (t *typed) Restore(d *draft.Draft) error {
	values, err := t.read(d)
	if err != nil {
		return err
	}
	for i, value := range values {
		t.fields[i].Set(value)
	}
	t.keep()
	return nil
}
