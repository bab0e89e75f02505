// Package cellbook is the Figures pane's section of reproducible cells.
package cellbook

import (
	"path/filepath"
	"strings"
	"sync/atomic"

	"omicos/internal/human"
	"omicos/research/cells"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/theme"
	"omicos/ui/trail"
)

// Title names the section.
const Title = "Reproducible cells"

// View implements pane.Pane.
type View struct {
	env   *pane.Env
	shelf *shelf.View
	// listed is the last listing, which the lister stores from the background.
	listed atomic.Pointer[cells.Listing]
}

// New returns the section.
func New(env *pane.Env) pane.Pane {
	v := &View{env: env}
	v.listed.Store(new(cells.Listing))
	v.shelf = shelf.New(env, shelf.Section{Title: Title, List: v.list, Empty: func() string {
		key := func(id string) string { return env.Key(v.scope(), id) }
		if v.project() == "" {
			return env.T("A reproducible cell is a script that runs in a fresh, seeded interpreter, and is kept with its figures and versions. Press %s to make a project for them, or %s to open one.",
				key("new-project"), key("project"))
		}
		return env.T("No cells yet. Press %s to write one, or run omicos cell run SCRIPT.", key("new"))
	}})
	return v
}

// Scopes lists the section's keys.
func Scopes() []keys.Scope { return []keys.Scope{new(View).scope()} }

func (v *View) project() string { return v.listed.Load().Name }

// Draw implements pane.View.
func (v *View) Draw(width, height int) (screen draw.Block) {
	if listed := v.listed.Load(); listed.Name != "" {
		screen.Add(draw.Pad("  "+v.env.Paint(theme.Aside, human.Headline(filepath.Join(strings.TrimPrefix(listed.ProjectsRoot, v.env.Root+"/"), listed.Name), width-2)), width))
		height--
	}
	screen.Below(v.shelf.Draw(width, height))
	return screen
}

// Focus implements pane.View.
func (v *View) Focus() pane.Focus { return v.shelf.FocusWith(v.scope()) }

func (v *View) scope() keys.Scope {
	running := func(brief cells.Brief) bool { return brief.State == cells.Running }
	ended := func(brief cells.Brief) bool { return !running(brief) }
	return keys.Scope{Name: "cellbook", Title: "Reproducible cells", Within: "shelf", Actions: []keys.Action{
		keys.New.Do("Write and run a new cell", v.newCell).
			Unless(func() string { return v.env.Because(v.project() == "", "Make or open a cell project first.") }),
		shelf.Act(v.shelf, "rerun", "Edit the code, and run it as a new version", v.rerun, ended).As(keys.Edit),
		shelf.Act(v.shelf, "feedback", "Add feedback on a figure or file", v.addFeedback, func(b cells.Brief) bool { return len(b.Cell.Artifacts) > 0 }).On("f").Hinted("feedback"),
		shelf.Act(v.shelf, "mark", "Give the final mark, or take it away", v.mark, ended).On("m").Hinted("final"),
		shelf.Act(v.shelf, "stop", "Stop the cell", v.stop, running).As(keys.Stop),
		shelf.Act(v.shelf, "delete", "Delete the cell", v.delete, ended).As(keys.Delete),
		keys.Do("project", "Open a cell project", v.pickProject, "p").Hinted("project"),
		keys.Do("new-project", "Make a cell project", v.newProject, "N"),
		keys.Do("folder", "Choose the folder of the cell projects", func() { v.pickFolder(v.env.Root) }, "o"),
		shelf.Cite(v.env, v.evidence),
		trail.Why(v.env, func() string { return v.evidence().ID }),
	}}
}

// evidence is the selected cell's execution, once that has ended.
func (v *View) evidence() shelf.Evidence {
	if brief, selected := shelf.Selected[cells.Brief](v.shelf); selected && !brief.Cell.Unfinished {
		return shelf.Evidence{Kind: "execution", ID: brief.Cell.ExecutionID, Title: brief.Cell.ID + " " + brief.Cell.Title}
	}
	return shelf.Evidence{}
}
