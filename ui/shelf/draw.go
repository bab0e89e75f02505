package shelf

import (
	"fmt"
	"slices"

	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/theme"
)

// sideBySide is the least width at which the page stands beside the list, and not under it.
const sideBySide = 110

// Draw implements pane.View.
func (v *View) Draw(width, height int) (screen draw.Block) {
	t := v.current
	if len(v.tabs) > 1 {
		screen, height = v.drawBar(width), height-1
	}
	if t.List != nil {
		t.list.keep(v.env, t.List)
		t.preview(v.env)
	}
	switch page := t.front(); {
	case page == nil:
		screen.Below(v.drawList(width, height))
	case t.List == nil || t.reading() && width < sideBySide:
		screen.Below(page.draw(width, height, true, v.follow))
	case width < sideBySide:
		rows := len(t.list.Rows) + 2
		if v.searching != nil || t.list.search != "" {
			rows++
		}
		rows = min(rows, max(4, height*2/5))
		screen.Below(v.drawList(width, rows))
		screen.Below(page.draw(width, height-rows, false, v.follow))
	default:
		both := v.drawList(min(width*2/5, 64), height)
		both.Beside(page.draw(width-both.Width(), height, t.reading(), v.follow))
		screen.Below(both)
	}
	return screen
}

func (v *View) drawBar(width int) draw.Block {
	var titles []string
	for _, t := range v.tabs {
		titles = append(titles, t.Title)
	}
	return v.env.Sections(titles, slices.Index(v.tabs, v.current), width, func(i int) { v.turnTo(v.tabs[i]) })
}

func (v *View) drawList(width, height int) draw.Block {
	env, t, inner := v.env, v.current, width-2
	l := &t.list
	box := draw.Box{Title: env.Paint(theme.Heading, env.T(t.Title)), Width: width, Height: height, Active: !t.reading()}
	content := draw.Block{Rows: env.Banner(l.problem, inner)}
	if v.searching != nil {
		content.Below(env.Field(" / ", v.searching, inner, true))
	} else if l.search != "" {
		content.Add(" / " + env.Paint(theme.Matched, human.Visible(l.search)))
	}
	note := ""
	switch {
	case len(l.Rows) > 0:
		position := fmt.Sprintf("%d/%d", l.Index+1, len(l.Rows))
		if l.Next != "" {
			position += "+"
		}
		box.Position = env.Paint(theme.Aside, position)
		content.Below(l.Draw(env.Theme, inner, max(1, height-2-len(content.Rows)), true, func(i, width int) string { return drawRow(env, l.Rows[i], false, width) }))
	case !l.arrived || l.problem != "":
	case l.search != "":
		note = env.T("Nothing matches.")
	case t.Empty != nil:
		note = t.Empty()
	}
	if note != "" {
		content.Add("")
		content.Add(draw.Paragraph(env.Theme.Pen(theme.Aside), human.Text(note), min(inner, 80))...)
	}
	return box.Around(env.Theme, content)
}
