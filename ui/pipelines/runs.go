package pipelines

import (
	"fmt"
	"slices"

	"omicos/pipeline"
	"omicos/ui/draw"
	"omicos/ui/form"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// runs is the list of runs, as far as it has been paged through.
type runs struct {
	items  []pipeline.RunSummary
	next   string
	total  int
	filter pipeline.ListInput
	list   draw.List
	// wanted is a run to show that the list may not have yet.
	wanted         string
	loaded, paging bool
	refresh        refresher
}

func (r *runs) selected() string {
	if r.wanted != "" || len(r.items) == 0 {
		return r.wanted
	}
	return r.items[r.list.Index].ID
}

// set replaces the items, and keeps the selection on its run.
func (r *runs) set(items []pipeline.RunSummary) {
	selected := r.selected()
	if at := slices.IndexFunc(items, func(run pipeline.RunSummary) bool { return run.ID == selected }); at >= 0 {
		r.list.Index, r.wanted = at, ""
	}
	r.items = items
	r.list.SetCount(len(items))
}

func (p *Pane) openRun(id string) {
	p.setFilter(pipeline.ListInput{})
	p.onRuns, p.inSteps, p.runs.wanted = true, true, id
}

// loadRuns reads the first page again. The later ones stay, if they still follow on.
func (p *Pane) loadRuns() {
	r := &p.runs
	r.refresh.request(p.env, func(done func()) {
		filter := r.filter
		pane.Call(p.env, pipeline.OpRuns, filter, func(page pipeline.List[pipeline.RunSummary], err error) {
			if done(); err != nil || filter != r.filter { // the frame reports a missing host
				return
			}
			if at := slices.IndexFunc(r.items, func(run pipeline.RunSummary) bool {
				return page.Next != "" && run.ID == page.Items[len(page.Items)-1].ID
			}); at >= 0 {
				page.Items, page.Next = append(page.Items, r.items[at+1:]...), r.next
			}
			if active := slices.IndexFunc(page.Items, func(run pipeline.RunSummary) bool { return run.State.Active() }); !r.loaded && active >= 0 && !p.inSteps && len(p.env.Dialogs) == 0 {
				p.onRuns, r.wanted = true, page.Items[active].ID // who comes back wants to see how it is going
			}
			r.next, r.total, r.loaded = page.Next, page.Total, true
			r.set(page.Items)
		})
	})
}

func (p *Pane) loadOlderRuns() {
	r, in := &p.runs, p.runs.filter
	if in.Before = r.next; r.paging || r.next == "" {
		return
	}
	r.paging = true
	filter := r.filter
	pane.Call(p.env, pipeline.OpRuns, in, func(page pipeline.List[pipeline.RunSummary], err error) {
		if r.paging = false; err != nil {
			p.env.Fail(err)
		}
		if filter == r.filter && in.Before == r.next {
			r.next = page.Next
			r.set(append(r.items, page.Items...))
		}
	})
}

func (p *Pane) setFilter(filter pipeline.ListInput) {
	p.runs.filter, p.runs.next, p.runs.wanted = filter, "", ""
	p.runs.set(nil)
	p.loadRuns()
}

func (p *Pane) askFilter() {
	env := p.env
	options := []form.Option{{Label: env.T("any")}}
	for _, state := range []pipeline.State{pipeline.Running, pipeline.Waiting, pipeline.Succeeded, pipeline.Failed, pipeline.Canceled, pipeline.Interrupted} {
		_, word := mark(env, state)
		options = append(options, form.Option{Value: string(state), Label: word})
	}
	query, state := form.Text(env.T("Title or ID"), p.runs.filter.Query), form.Choice(env.T("State"), string(p.runs.filter.State), options...)
	form.Open(env, env.T("Search the runs"), env.T("search"), []*form.Field{query, state}, func(f *form.Form) {
		f.Close()
		p.onRuns, p.inSteps = true, false
		p.setFilter(pipeline.ListInput{Query: query.Value(), State: pipeline.State(state.Value())})
	})
}

func (p *Pane) drawRuns(width, height int) draw.Block {
	env, r := p.env, &p.runs
	if r.list.Index >= len(r.items)-height/2 {
		p.loadOlderRuns()
	}
	var state string
	if r.filter.State != "" {
		_, state = mark(env, r.filter.State)
	}
	box := titled(env, pane.Dotted(env.T("Runs"), r.filter.Query, state), width, height, p.onRuns && !p.inSteps)
	content := r.list.Draw(env.Theme, width-2, height-2, p.onRuns, func(i, width int) string {
		run := r.items[i]
		symbol, _ := mark(env, run.State)
		return draw.Spread(symbol+" "+render.Plain(run.Title, width), env.Paint(theme.Aside, " "+pane.Lately(run.CreatedAt)), width)
	})
	switch {
	case len(r.items) > 0:
		box.Position = env.Paint(theme.Aside, fmt.Sprint(r.list.Index+1, "/", r.total))
	case r.filter != pipeline.ListInput{}:
		content.Add(env.Aside(env.T("No run matches."), width-2)...)
	case r.loaded:
		content.Add(env.Aside(env.T("None yet."), width-2)...)
	}
	return box.Around(env.Theme, content)
}
