// Package runtime is the Runtime pane: which interpreters kernels get, and how to get others.
package runtime

import (
	"github.com/google/uuid"

	"omicos/environment"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/kernel/selection"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

const (
	inUse        = "In use"
	environments = "Environments"
	basePython   = "Base Python"
)

// Pane implements pane.Pane.
type Pane struct {
	env  *pane.Env
	view *shelf.View
}

// New returns the pane.
func New(env *pane.Env) *Pane {
	p := &Pane{env: env}
	p.view = shelf.New(env,
		shelf.Section{Title: inUse, Page: standings},
		shelf.Section{Title: environments, List: listVenvs, Empty: func() string {
			return env.T("Press %s to make an environment from package names, or %s to rebuild one from a lock.", p.key("new"), p.key("rebuild"))
		}},
		shelf.Section{Title: "Found", List: listFound, Empty: func() string { return env.T("No conda environment, venv, kernelspec or R was found.") }},
		shelf.Section{Title: basePython, List: listBases, Empty: func() string {
			return env.T("If this machine's Python is too old, press %s to install one of your own. It needs no root.", p.key("python"))
		}},
		shelf.Section{Title: "Selections", List: listSelections, Empty: func() string { return env.T("Nothing has been selected yet.") }},
	)
	return p
}

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope { return []keys.Scope{new(Pane).scope()} }

func (p *Pane) key(id string) string { return p.env.Key(p.scope(), id) }

func (p *Pane) scope() keys.Scope {
	return keys.Scope{Name: "runtime", Title: "Runtime", Within: "shelf", Actions: []keys.Action{
		shelf.Act(p.view, "use", "Select it for the next kernels", p.use, func(r install) bool { return r.State == environment.Ready && !r.selected }).On("s").Hinted("select"),
		shelf.Act(p.view, "use-found", "Select it for the next kernels", func(found kernel.Installation) {
			in := environment.SelectInput{Scope: selection.Scope(found.Language), Target: found.Interpreter}
			if in.Kernelspec = found.Kind == "kernelspec"; in.Kernelspec {
				in.Target = found.Name
			}
			p.choose(in)
		}).On("s").Hinted("select"),
		shelf.Act(p.view, "stop", "Stop the install", func(r install) { p.do(environment.OpCancel, r) }, func(r install) bool { return r.State.Active() }).As(keys.Stop),
		shelf.Act(p.view, "delete", "Delete its files", p.remove, func(r install) bool {
			return r.State.Unfinished() || r.State == environment.Ready && r.Spec == nil && !r.selected
		}).As(keys.Delete),
		keys.New.Do("New environment from package names", func() { p.askPackages(false) }),
		keys.Do("add", "New environment with more packages", func() { p.askPackages(true) }, "+").Hinted("add"),
		keys.Do("rollback", "Roll a selection back", p.rollBack).As(keys.Undo).Hinted("roll back"),
		keys.Do("rebuild", "Rebuild an environment from a lock", p.askLock, "b"),
		keys.Do("python", "Install a base Python", p.askBase, "p"),
		keys.Do("disk", "Show the disk space, and prune", p.showDisk, "S").Hinted("disk"),
	}}
}

func (p *Pane) use(r install) { p.choose(environment.SelectInput{Scope: r.Scope(), Target: r.ID}) }

func (p *Pane) choose(in environment.SelectInput) {
	pane.Ask(p.env, environment.OpGlance, environment.StateInput{}, func(now environment.Overview) {
		in.Revision = now.Of(in.Scope).Selection.Revision
		p.send(in)
	})
}

func (p *Pane) send(in environment.SelectInput) {
	in.OperationID = uuid.NewString()
	pane.Ask(p.env, environment.OpSelect, in, func(selection.Selection) {
		p.view.Show(inUse, "")
		p.env.Say("Kernels that start from now on follow this. Running ones keep their variables.")
	})
}

func (p *Pane) rollBack() {
	pane.Ask(p.env, environment.OpGlance, environment.StateInput{}, func(now environment.Overview) {
		var options []dialog.Option
		for _, scope := range []selection.Scope{selection.Python, selection.R, selection.Base} {
			// One that is damaged, or was left behind by a move, has only a problem.
			if chosen := now.Of(scope).Selection; !chosen.None() || chosen.Format == 0 && now.Of(scope).Problem != "" {
				options = append(options, dialog.Option{Key: string(scope[:1]), Label: p.env.T(scopeTitle(scope)) + ": " + chosen.Title, Run: func() {
					p.send(environment.SelectInput{Scope: scope, Revision: chosen.Revision})
				}})
			}
		}
		if len(options) == 0 {
			p.env.Say("Nothing is selected, so there is nothing to roll back.")
			return
		}
		dialog.Choose(p.env, p.env.T("Roll back which selection?"), p.env.T("Your settings and PATH then decide again. Nothing is deleted."), options...)
	})
}

func (p *Pane) remove(r install) {
	dialog.Confirm(p.env, p.env.T("Delete the files of %s?", r.Title), p.env.T("Its receipt stays."),
		p.env.T("Delete its files"), func() { p.do(environment.OpRemove, r) })
}

func (p *Pane) do(def op.Def[environment.ID, environment.Receipt], r install) {
	pane.Ask(p.env, def, environment.ID{Name: r.ID}, func(environment.Receipt) { p.view.Refresh() })
}

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) draw.Block { return p.view.Draw(width, height) }

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus { return p.view.FocusWith(p.scope()) }
