package runtime

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"omicos/environment"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel/selection"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/syntax"
)

// install is what the keys work on.
type install struct {
	environment.Receipt
	selected bool
}

func scopeTitle(scope selection.Scope) string {
	return map[selection.Scope]string{selection.Python: "Python", selection.R: "R", selection.Base: basePython}[scope]
}

func standings(r shelf.Reader, p *shelf.Page) error {
	now, err := shelf.Get(r, environment.OpGlance, environment.StateInput{})
	p.Title = r.T("Interpreters")
	for _, scope := range []selection.Scope{selection.Python, selection.R} {
		standing := now.Of(scope)
		p.Heading(scopeTitle(scope))
		p.Warning(standing.Problem)
		p.Field(r.T("Running"), cmp.Or(strings.Join(standing.Current, ", "), r.T("no kernel")))
		p.Field(r.T("Next kernel"), standing.Next)
		p.Field(r.T("Chosen by"), r.Phrase(standing.Origin))
		if standing.Problem == "" && len(standing.Outdated()) > 0 {
			p.Aside(r.T("Restart the kernel to switch."))
		}
	}
	p.Heading(r.T(basePython))
	p.Warning(now.Base.Problem)
	p.Text(now.Base.Selection.Title)
	return err
}

func mark(state environment.State) shelf.Mark {
	switch {
	case state == environment.Ready:
		return shelf.Good
	case state.Active():
		return shelf.Active
	case state == environment.Removed, state == environment.Canceled:
		return shelf.Retired
	}
	return shelf.Bad
}

func (i install) status(r shelf.Reader) string {
	switch {
	case i.selected:
		return r.T("selected")
	case i.State == environment.Downloading:
		return r.T(string(i.State)) + " " + human.Bytes(i.Downloaded)
	}
	return r.T(string(i.State))
}

func installRows(r shelf.Reader, query shelf.Query, now environment.Overview, receipts []environment.Receipt) shelf.Listing {
	var rows []shelf.Row
	for _, receipt := range receipts {
		i := install{receipt, now.Selects(receipt)}
		rows = append(rows, shelf.Row{
			Key: i.ID, Mark: mark(i.State), Title: i.Title, Detail: i.status(r) + " · " + pane.When(i.CreatedAt), Value: i, Page: installPage(i.ID),
		})
	}
	return shelf.Matching(rows, query)
}

func listVenvs(r shelf.Reader, query shelf.Query) (shelf.Listing, error) {
	now, err := shelf.Get(r, environment.OpGlance, environment.StateInput{Before: query.Before})
	return shelf.Listing{Rows: installRows(r, query, now, now.Environments).Rows, Next: now.Next}, err
}

func listBases(r shelf.Reader, query shelf.Query) (shelf.Listing, error) {
	now, err := shelf.Get(r, environment.OpGlance, environment.StateInput{})
	return installRows(r, query, now, now.Runtimes), err
}

func installPage(id string) shelf.Loader {
	return func(r shelf.Reader, p *shelf.Page) error {
		now, err := shelf.Get(r, environment.OpGlance, environment.StateInput{ID: id})
		if err != nil {
			return err
		}
		detail := now.Environment
		i := install{detail.Receipt, now.Selects(detail.Receipt)}
		p.Title, p.Mark, p.Status, p.Value = i.Title, mark(i.State), i.status(r), i
		p.Warning(i.Error)
		p.Field("ID", i.ID)
		for _, fact := range i.Facts() {
			p.Field(r.T(fact[0]), fact[1])
		}
		p.Heading(r.T("Packages"))
		for _, name := range slices.Sorted(maps.Keys(i.Installed)) {
			p.Field(name, i.Installed[name])
		}
		p.Heading(r.T("Log"))
		if log := strings.Split(strings.TrimSpace(detail.Log), "\n"); i.State.Active() { // its end must be in view
			detail.Log = strings.Join(log[max(0, len(log)-8):], "\n")
		}
		p.Code(detail.Log, syntax.Plain)
		return nil
	}
}

func listFound(r shelf.Reader, query shelf.Query) (shelf.Listing, error) {
	all, err := shelf.Get(r, environment.OpFind, op.None{})
	var rows []shelf.Row
	for _, found := range all {
		version := strings.TrimSpace(found.Language.Title() + " " + found.Version)
		rows = append(rows, shelf.Row{
			Key: found.Name + found.Interpreter, Title: found.Name, Detail: version + " · " + found.Kind, Value: found,
			Page: func(r shelf.Reader, p *shelf.Page) error {
				p.Title, p.Status, p.Value = found.Name, found.Kind, found
				p.Field(r.T("Version"), version)
				p.Field(r.T("Interpreter"), found.Interpreter)
				return nil
			},
		})
	}
	return shelf.Matching(rows, query), err
}

func listSelections(r shelf.Reader, query shelf.Query) (shelf.Listing, error) {
	now, err := shelf.Get(r, environment.OpGlance, environment.StateInput{History: true, Before: query.Before})
	var rows []shelf.Row
	for _, made := range now.History {
		row := shelf.Row{
			Key: fmt.Sprint(made.Scope, made.Revision), Title: r.T(scopeTitle(made.Scope)) + ": " + cmp.Or(made.Title, r.T("rolled back")), Detail: pane.When(made.At),
		}
		if id := cmp.Or(made.EnvironmentID, made.RuntimeID); id != "" {
			row.Page = installPage(id)
		}
		rows = append(rows, row)
	}
	return shelf.Listing{Rows: shelf.Matching(rows, query).Rows, Next: now.Next}, err
}
