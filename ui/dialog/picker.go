package dialog

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// Item is one line of a Picker. Only Mark must be safe already.
type Item struct {
	Mark, Label, Detail string
	// Alias is more text to find it by.
	Alias string
	// Note is shown under the list while the item is selected.
	Note string
	Dim  bool
	Pick func()
}

// Picker is a list that typing narrows.
type Picker struct {
	// Empty is shown when no item is left.
	Empty string
	// Search, if set, gets each new query in place of the fuzzy filter, and should call SetItems.
	Search func(query string)
	// More, if set, is called once when the selection reaches the last item.
	More func()
	// Extra, if set, makes items out of the query itself, which come last.
	Extra func(query string) []Item
	// Stay keeps the picker open under whatever an item opens.
	Stay bool

	env          *pane.Env
	title        string
	field        *editor.Editor
	items, shown []Item
	list         draw.List
}

// Pick opens a Picker.
func Pick(env *pane.Env, title string, items []Item) *Picker {
	p := &Picker{env: env, title: title, field: env.NewField("", env.T("type to search")), Empty: env.T("Nothing matches.")}
	p.list.Pick = p.pick
	p.SetItems(items)
	env.Open(p)
	return p
}

// SetItems replaces the items. A selection that the user has moved stays on its item.
func (p *Picker) SetItems(items []Item) {
	if p.list.Index > 0 && p.Search == nil {
		selected := p.shown[p.list.Index]
		same := func(item Item) bool { return item.Label == selected.Label && item.Detail == selected.Detail }
		defer func() { p.list.Index = max(0, slices.IndexFunc(p.shown, same)) }()
	}
	p.items, p.shown = items, items
	query := strings.TrimSpace(p.field.Text())
	if p.Search == nil {
		p.shown = rank(items, query)
	}
	if p.Extra != nil && query != "" {
		p.shown = slices.Concat(p.shown, p.Extra(query))
	}
	p.list.SetCount(len(p.shown))
}

func (p *Picker) pick() {
	if len(p.shown) == 0 {
		return
	}
	if !p.Stay {
		p.env.Close(p)
	}
	p.shown[p.list.Index].Pick()
}

func (p *Picker) scope() keys.Scope {
	return keys.Scope{Name: "picker", Title: "Lists that you can search", Actions: append(pane.ListActions(&p.list),
		keys.Do("pick", "Choose", p.pick, "enter").Hinted("choose"), Dismiss(p.env, p, "close"))}
}

// Focus implements pane.View.
func (p *Picker) Focus() pane.Focus {
	return pane.Focus{Scopes: []keys.Scope{p.scope()}, Type: func(msg tea.Msg) bool {
		result := p.env.Type(p.field, msg)
		if result.Changed {
			p.list.Index = 0
			if p.SetItems(p.items); p.Search != nil {
				p.Search(strings.TrimSpace(p.field.Text()))
			}
		}
		return result.Handled
	}}
}

// Draw implements pane.View.
func (p *Picker) Draw(width, height int) draw.Block {
	if more := p.More; more != nil && p.list.Index == len(p.shown)-1 {
		p.More = nil
		more()
	}
	const chrome, noteRows = 4, 3
	box := draw.Box{Title: p.title, Width: min(width, max(dialogWidth, width*3/5))}
	inner, aside := box.Width-2, p.env.Theme.Pen(theme.Aside)
	rows := min(max(len(p.items)+1, 6), 20, height-chrome-3)
	hasNotes := slices.ContainsFunc(p.items, func(item Item) bool { return item.Note != "" })
	if box.Height = rows + chrome; hasNotes {
		rows = min(rows, max(1, height-chrome-3-noteRows))
		box.Height = rows + chrome + noteRows
	}
	rule := p.env.Paint(theme.Rule, strings.Repeat("─", inner))
	content := p.env.Field(p.env.Paint(theme.Marker, " › "), p.field, inner, true)
	content.Add(rule)
	content.Below(p.list.Draw(p.env.Theme, inner, rows, true, p.row))
	if len(p.shown) == 0 {
		content.Add(draw.Paragraph(aside, p.Empty, inner)...)
		return Frame(p.env, box, content)
	}
	if hasNotes {
		content.Add(make([]string, max(0, rows+2-len(content.Rows)))...)
		content.Add(rule)
		content.Add(draw.Paragraph(aside, render.Plain(p.shown[p.list.Index].Note, 2*inner), inner)...)
	}
	box.Position = aside.Paint(fmt.Sprintf("%d/%d", p.list.Index+1, len(p.shown)))
	return Frame(p.env, box, content)
}

func (p *Picker) row(i, width int) string {
	item := p.shown[i]
	detail := render.Plain(item.Detail, width/2)
	label := render.Plain(item.Label, width-ansi.StringWidth(item.Mark+detail)-1)
	if item.Dim {
		label = p.env.Paint(theme.Aside, label)
	}
	return draw.Spread(item.Mark+label, p.env.Paint(theme.Aside, detail), width)
}
