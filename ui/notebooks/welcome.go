package notebooks

import (
	"slices"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// welcome fills the pane while no notebook is open.
type welcome struct {
	asked, loaded bool
	paths         []string
	items         []dialog.Item
	list          draw.List
}

const mostRecent = 8

func (w *welcome) pick() {
	if w.items != nil {
		w.items[w.list.Index].Pick()
	}
}

func (p *Pane) welcomeScope() keys.Scope {
	return keys.Scope{Name: "welcome", Title: "The welcome screen", Within: "notebooks", Actions: append(pane.ListActions(&p.welcome.list),
		keys.Do("pick", "Choose", p.welcome.pick, "enter").Hinted("choose"))}
}

// loadRecent lists the notebooks last worked on, and fills up with others in the project.
func (p *Pane) loadRecent() {
	env := p.env
	p.welcome.asked = true
	kept := ""
	pane.Go(env, func() (paths []string, err error) {
		recent, err := document.OpRecent.Call(env.Context, env.Client, op.None{})
		for _, heading := range recent {
			if paths = append(paths, heading.Path); heading.Kept && kept == "" {
				kept = heading.Path
			}
		}
		if len(paths) < mostRecent {
			for _, f := range findNotebooks(env.Root, quickSearch) {
				if len(paths) < mostRecent && !notebook.IsText(f.path) && !slices.Contains(paths, f.path) {
					paths = append(paths, f.path)
				}
			}
		}
		return paths[:min(len(paths), mostRecent)], err
	}, func(paths []string, _ error) { // the frame reports a missing host
		if kept != "" && p.fresh {
			p.open(kept, "")
		}
		p.welcome.paths, p.welcome.loaded, p.fresh = paths, true, false
	})
}

func (p *Pane) welcomeItems() (items []dialog.Item) {
	for _, path := range p.welcome.paths {
		item := dialog.Item{Mark: "› ", Label: path, Pick: func() { p.open(path, "") }}
		switch p.env.Kernel(path).State {
		case execution.Busy:
			item.Detail = p.env.T("running")
		case execution.Ready:
			item.Detail = p.env.T("kernel alive")
		}
		items = append(items, item)
	}
	return append(items,
		dialog.Item{Mark: "+ ", Label: p.env.T("New Python notebook"), Pick: func() { p.askName(kernel.Python) }},
		dialog.Item{Mark: "+ ", Label: p.env.T("New R notebook"), Pick: func() { p.askName(kernel.R) }},
		dialog.Item{Mark: "… ", Label: p.env.T("Open a notebook"), Detail: p.env.Key(p.scope(), "open"), Pick: p.pickFile},
	)
}

func (p *Pane) drawWelcome(width, height int) draw.Block {
	box, w := draw.Box{Width: width, Height: height, Active: true}, &p.welcome
	if p.opening > 0 {
		return box.Around(p.env.Theme, draw.Block{Rows: []string{"", "  " + p.env.Paint(theme.Aside, p.env.T("Opening…"))}})
	}
	if !w.asked {
		p.loadRecent()
	}
	inner, aside := min(width-2, 64), p.env.Theme.Pen(theme.Aside)
	var card draw.Block
	card.Add(" " + p.env.Paint(theme.Heading, "omicos"))
	card.Add(draw.Paragraph("", p.env.T("Notebooks whose kernels outlive your connection."), inner)...)
	card.Add("")
	note := draw.Paragraph(aside, p.env.T("Code runs with your own permissions. omicos is not a sandbox."), inner)
	if w.loaded {
		w.items = p.welcomeItems()
		w.list.SetCount(len(w.items))
		card.Below(w.list.Draw(p.env.Theme, inner, max(1, height-6-len(note)), true, func(i, width int) string {
			item := w.items[i]
			return draw.Spread(p.env.Paint(theme.Marker, item.Mark)+render.Plain(item.Label, width), aside.Paint(item.Detail), width)
		}))
		card.Add("")
		card.Add(note...)
	}
	left, top := (width-2-inner)/2, max(0, (height-2-mostRecent-8)/2)
	content := draw.Block{Rows: make([]string, top)}
	for _, row := range card.Rows {
		content.Add(draw.Spaces(left) + row)
	}
	content.Adopt(left, top, card)
	return box.Around(p.env.Theme, content)
}
