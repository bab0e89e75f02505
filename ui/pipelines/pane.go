// Package pipelines is the Pipelines pane: the project's pipeline files, their runs, and each step's output.
package pipelines

import (
	"time"

	"omicos/pipeline"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Pane implements pane.Pane and pane.Badged.
type Pane struct {
	env   *pane.Env
	files files
	runs  runs
	run   runView
	// onRuns says which list the right side follows, and inSteps that the right side has the keys.
	onRuns, inSteps bool
	// drawn is when the pane was last on screen, and ticking says that its clocks are due to move.
	drawn   time.Time
	ticking bool
}

// New returns the pane, which does nothing until it is first drawn.
func New(env *pane.Env) *Pane {
	p := &Pane{env: env}
	p.files.list.Pick = func() { p.onRuns, p.inSteps = false, false }
	p.runs.list.Pick = func() { p.onRuns, p.inSteps = true, false }
	p.files.steps.Pick = func() { p.inSteps = true }
	p.run.list.Pick = func() { p.inSteps = true }
	return p
}

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope {
	p := &Pane{}
	return []keys.Scope{p.scope(), p.fileScope(), p.editScope(), p.runScope(), p.listScope(new(draw.List))}
}

// Badge counts the runs that wait at a gate.
func (p *Pane) Badge() (waiting int) {
	for _, run := range p.runs.items {
		if run.State == pipeline.Waiting {
			waiting++
		}
	}
	return waiting
}

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus {
	scopes, list := []keys.Scope{p.fileScope()}, &p.files.list
	switch {
	case p.onRuns && p.inSteps:
		scopes, list = []keys.Scope{p.runScope()}, &p.run.list
	case p.onRuns:
		scopes, list = []keys.Scope{p.runScope()}, &p.runs.list
	case p.inSteps:
		scopes, list = append(scopes, p.editScope()), &p.files.steps
	}
	return pane.Focus{Scopes: append(scopes, p.scope(), p.listScope(list))}
}

func (p *Pane) scope() keys.Scope {
	other := "runs"
	if p.onRuns {
		other = "files"
	}
	return keys.Scope{Name: "pipelines", Title: "Pipelines", Within: "app", Actions: []keys.Action{
		keys.Do("steps", "Go to the steps", func() { p.inSteps = true }, "enter", "right", "l").Hinted("steps").Unless(func() string {
			return p.env.Because(p.inSteps || p.onRuns && p.run.ID == "" || !p.onRuns && p.files.opened.Definition.ID == "", "There are no steps to go to.")
		}),
		keys.Back.Do("Go back to the list, or end a search", p.back).On("esc", "backspace", "left", "h").Unless(func() string {
			return p.env.Because(!p.inSteps && p.runs.filter == pipeline.ListInput{}, "There is nothing to go back from.")
		}),
		keys.Do("other", "Switch between files and runs", p.switchList, "tab", "shift+tab").Hinted(other),
		keys.New.Do("New pipeline", func() { p.askName(nil) }),
		keys.Search.Do("Search the runs", p.askFilter),
		keys.Do("definitions", "Search the saved definitions", p.pickDefinition, "D"),
	}}
}

func (p *Pane) listScope(list *draw.List) keys.Scope {
	return keys.Scope{Name: "pipeline-lists", Title: "Lists of pipelines, runs and steps", Within: "pipelines", Actions: pane.ListActions(list)}
}

func (p *Pane) switchList() {
	if p.onRuns, p.inSteps = !p.onRuns, false; !p.onRuns {
		p.findFiles()
	}
}

func (p *Pane) back() {
	if !p.inSteps {
		p.setFilter(pipeline.ListInput{})
	}
	p.inSteps = false
}

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) (b draw.Block) {
	p.keepCurrent()
	// On a narrow screen the steps take all of it while they have the keys.
	side := min(max(width*3/10, 26), 44, width/2)
	if p.inSteps && width < 100 {
		side = 0
	}
	var right draw.Block
	if p.onRuns {
		right = p.drawRun(width-side, height)
	} else {
		right = p.drawFile(width-side, height)
	}
	if side == 0 {
		return right
	}
	upper := min(max(len(p.files.items), 1)+2, max(height/3, 3))
	b = p.drawFiles(side, upper)
	b.Below(p.drawRuns(side, height-upper))
	b.Beside(right)
	return b
}

// keepCurrent asks for what the selections need, and looks at the selected file again every second while the pane is on screen.
func (p *Pane) keepCurrent() {
	if time.Since(p.drawn) > 2*time.Second || time.Now().After(p.files.searchAgain) { // it has just come into view, or there may be new files
		p.findFiles()
	}
	if p.drawn = time.Now(); !p.inSteps { // the list has the keys, and so the say
		p.runs.wanted = ""
	}
	p.followSelectedRun()
	p.readSelectedFile(false)
	if !p.ticking {
		p.ticking = true
		p.env.After(time.Second, func() {
			if p.ticking = false; p.env.Panes[p.env.Current] == p && !p.onRuns {
				p.readSelectedFile(true)
			}
		})
	}
}

// refresher runs a load again and again on demand, one at a time and not too often.
type refresher struct{ busy, again bool }

// request starts load, which must call done, now or when the last has ended.
func (r *refresher) request(env *pane.Env, load func(done func())) {
	if r.again = r.busy; r.busy {
		return
	}
	r.busy = true
	load(func() {
		env.After(250*time.Millisecond, func() {
			if r.busy = false; r.again {
				r.request(env, load)
			}
		})
	})
}
