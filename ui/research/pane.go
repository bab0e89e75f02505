// Package research is the Research pane: what we ask, what we plan, what we found, and what shows it.
package research

import (
	"slices"
	"sync/atomic"

	"omicos/research/artifact"
	"omicos/research/dossier"
	"omicos/research/memory"
	"omicos/research/method"
	"omicos/research/plan"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// The titles of the sections.
const (
	overviewSection  = "Overview"
	loopSection      = "Loop"
	plansSection     = "Plans"
	methodsSection   = "Methods"
	memorySection    = "Memory"
	dossiersSection  = "Dossiers"
	artifactsSection = "Artifacts"
	atlasSection     = "Atlas"
	searchSection    = "Search"
)

func sectionOf(kind string) string {
	return map[string]string{"plan": plansSection, "method": methodsSection, "memory": memorySection, "dossier": dossiersSection}[kind]
}

// Pane implements pane.Pane. Its loaders run in the background, so they read only what New has set, and the atomic fields.
type Pane struct {
	// SwitchProject leaves for the project in another folder.
	SwitchProject func(root string)

	env  *pane.Env
	view *shelf.View

	plans    kind[*plan.Plan]
	methods  kind[*method.Entry]
	memory   kind[*memory.Entry]
	dossiers kind[*dossier.Entry]

	everywhere, private atomic.Bool
	staleness           staleness
}

// New returns the pane, which does nothing until it is first drawn.
func New(env *pane.Env) *Pane {
	p := &Pane{env: env}
	p.plans, p.methods = kind[*plan.Plan]{plan.Kind, p, p.planPage}, kind[*method.Entry]{method.Kind, p, methodPage}
	p.memory, p.dossiers = kind[*memory.Entry]{memory.Kind, p, p.memoryPage}, kind[*dossier.Entry]{dossier.Kind, p, p.dossierPage}
	t := func(text string) func() string {
		return func() string { return env.T(text, env.Key(p.scope(), "new")) }
	}
	p.view = shelf.New(env,
		shelf.Section{Title: overviewSection, Page: p.overviewPage},
		shelf.Section{Title: loopSection, List: p.listLoop, Empty: t("The loop goes from a question to hypotheses, experiments and findings. Press %s to begin.")},
		shelf.Section{Title: plansSection, List: p.plans.list, Empty: t("A plan says what you will do, and what would show that each step is done. Press %s to write one, or ask an agent to propose one.")},
		shelf.Section{Title: methodsSection, List: p.methods.list, Empty: t("A method is a written procedure that pipelines can pin. Press %s to write one.")},
		shelf.Section{Title: memorySection, List: p.listMemory, Empty: t("Memory is what every agent is told about this project, once you have confirmed it. Press %s to note a fact.")},
		shelf.Section{Title: dossiersSection, List: p.dossiers.list, Empty: t("A dossier is a finding with the evidence that shows it. Press %s to write one, or cite a cell, figure, import or run where you see it.")},
		shelf.Section{Title: artifactsSection, List: p.listArtifacts, Empty: t("An artifact keeps versions of result files, with how they were made. Press %s to save one.")},
		shelf.Section{Title: atlasSection, List: p.listTasks, Empty: t("The atlas hands long tasks from one agent to the next. Press %s to set one.")},
		shelf.Section{Title: searchSection, List: p.listHits, Empty: func() string {
			return env.T("Press %s to search records, notebooks and all that has run.", env.Key(shelf.Scopes()[0], "search"))
		}},
	)
	return p
}

// Scopes lists the keys of the pane and of all that is in it.
func Scopes() []keys.Scope {
	return append([]keys.Scope{New(new(pane.Env)).scope()}, shelf.Scopes()...)
}

func (p *Pane) scope() keys.Scope {
	newHint := "new"
	if p.view.Reading() { // the way back needs the room
		newHint = ""
	}
	return keys.Scope{Name: "research", Title: "Research", Within: "shelf", Actions: slices.Concat(
		p.planActions(), p.methodActions(), p.memoryActions(), p.dossierActions(), p.loopActions(), p.artifactActions(), p.atlasActions(), p.searchActions(),
		[]keys.Action{
			keys.New.Do("Write something new", p.create).Hinted(newHint).Unless(func() string {
				return p.env.Because(p.view.Section() == searchSection, "Not in this section.")
			}),
			shelf.Act(p.view, "export", "Export this revision as JSON", p.export).As(keys.Export).Hinted(""),
			p.only(overviewSection, keys.Do("report", "Write a report", p.writeReport).As(keys.Export).Hinted("report")),
			shelf.Cite(p.env, p.citable).Hinted(""),
		})}
}

// only keeps an action to one section.
func (p *Pane) only(section string, action keys.Action) keys.Action {
	return action.Unless(func() string { return p.env.Because(p.view.Section() != section, "Not in this section.") })
}

func (p *Pane) create() {
	switch p.view.Section() {
	case plansSection:
		p.editPlan(new(plan.Plan))
	case methodsSection:
		p.newMethod()
	case memorySection:
		p.editMemory(new(memory.Entry))
	case dossiersSection:
		p.supportDossier(new(dossier.Entry))
	case artifactsSection:
		p.saveArtifact(artifact.Shown{})
	case atlasSection:
		p.newTask()
	default:
		p.extendLoop()
	}
}

// recordPage is the page of a reviewed record of any kind, or nil for another kind.
func (p *Pane) recordPage(kind, id string) shelf.Loader {
	switch kind {
	case "plan":
		return p.plans.page(id, 0)
	case "method":
		return p.methods.page(id, 0)
	case "memory":
		return p.memory.page(id, 0)
	case "dossier":
		return p.dossiers.page(id, 0)
	}
	return nil
}

func (p *Pane) onScreen() bool { return p.env.Panes[p.env.Current] == p }

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) draw.Block {
	if section := p.view.Section(); section != searchSection && section != atlasSection {
		p.checkEvidence()
	}
	return p.view.Draw(width, height)
}

// Focus implements pane.View.
func (p *Pane) Focus() pane.Focus { return p.view.FocusWith(p.scope()) }
