package ui

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// The smallest screen that can be laid out.
const leastWidth, leastHeight = 40, 12

func (a *app) draw() (screen draw.Block) {
	if a.width < leastWidth || a.height < leastHeight {
		if a.width > 0 {
			screen.Add(draw.Wrap(a.env.T("The terminal is too small."), a.width)...)
		}
		return screen
	}
	screen = a.drawTabs()
	for _, text := range []string{a.monitor.problem, a.env.Kernels.Paused, a.monitor.warning} {
		if len(screen.Rows) == 1 {
			screen.Add(a.env.Banner(text, a.width)...)
		}
	}
	top := len(screen.Rows)
	height := a.height - top - 1
	screen.Below(a.env.Panes[a.env.Current].Draw(a.width, height))
	for _, dialog := range a.env.Dialogs {
		box := dialog.Draw(a.width, height)
		screen.Cursor, screen.Zones = nil, nil
		x, y := (a.width-box.Width())/2, top+max(0, height-len(box.Rows))/3
		if x <= 3 { // too little would show beside it to make sense
			screen.Cover(0, y, draw.Block{Rows: slices.Repeat([]string{draw.Spaces(a.width)}, len(box.Rows))})
		}
		screen.Cover(x, y, box)
	}
	screen.Below(a.drawFooter())
	a.coverWithNotice(&screen)
	return screen
}

// tabLabels are as long as fits: with room between them, without, or only the digits of those not shown.
func (a *app) tabLabels() (labels []string) {
	const roomy, tight, digits = 0, 1, 2
	for form := roomy; form <= digits; form++ {
		labels = nil
		for i, k := range kinds() {
			digit, name := strconv.Itoa(i+1), a.env.T(k.title)
			label := a.env.Theme.Tab.UnsetPadding().Render([]string{" " + digit + " " + name + " ", " " + digit + " " + name, " " + digit}[form])
			switch occasional := i >= len(tabbed()); {
			case i == a.env.Current && occasional:
				label = a.env.Theme.ActiveTab.Render(name)
			case i == a.env.Current:
				label = a.env.Theme.ActiveTab.Render(digit + " " + name)
			case occasional:
				label = ""
			}
			if badged, ok := a.env.Panes[i].(pane.Badged); ok && badged.Badge() > 0 {
				label += a.env.Theme.Warning.Render("●"+strconv.Itoa(badged.Badge())) + " "
			}
			labels = append(labels, label)
		}
		if ansi.StringWidth(strings.Join(labels, "")) < a.width {
			break
		}
	}
	return labels
}

func (a *app) drawTabs() (bar draw.Block) {
	row := " "
	for i, label := range a.tabLabels() {
		bar.OnClick(ansi.StringWidth(row), 0, ansi.StringWidth(label), func() { a.env.Current = i })
		row += label
	}
	place := ""
	if room := a.width - ansi.StringWidth(row) - 3; room > 8 {
		place = a.env.Paint(theme.Aside, render.Plain(a.workspace.Project.Name()+" · "+a.machine, room)) + " "
		bar.OnClick(a.width-ansi.StringWidth(place), 0, ansi.StringWidth(place), a.pickProject)
	}
	bar.Add(draw.Spread(row, place, a.width))
	return bar
}

type hint struct {
	text   string
	action keys.Action
}

// hints are the footer's entries for some scopes: actions that can run now, each key once.
func (a *app) hints(scopes []keys.Scope) (hints []hint) {
	var taken []string
	for _, scope := range scopes {
		for _, action := range scope.Actions {
			if action.Hint != "" && len(action.Keys) > 0 && !slices.Contains(taken, action.Keys[0]) && action.WhyNot() == "" {
				taken = append(taken, action.Keys...)
				text := a.env.Paint(theme.Heading, keys.Short(action.Keys[0])) + " " + a.env.Paint(theme.Aside, a.env.T(action.Hint))
				hints = append(hints, hint{text, action})
			}
		}
	}
	return hints
}

// fitting drops hints from the end until the rest fit, but last of all those that lead out of what is on screen.
func fitting(hints []hint, width int) []hint {
	for _, h := range hints {
		width -= ansi.StringWidth(h.text) + 2
	}
	for i := len(hints) - 1; i > 0 && width < 0; i-- {
		if h := hints[i]; h.action.Verb != keys.Back.Word && h.action.Hint != "section" {
			hints, width = slices.Delete(hints, i, i+1), width+ansi.StringWidth(h.text)+2
		}
	}
	return hints
}

// drawFooter keeps the frame's own keys on the right, and fits as many others as it can on the left.
func (a *app) drawFooter() (footer draw.Block) {
	scopes := a.focus().Scopes
	last := len(scopes) - 1
	left, right := a.hints(scopes[:last]), a.hints(scopes[last:])
	if at := len(left) - 1; len(a.env.Dialogs) > 0 && at >= 0 { // the way out of a dialog is never dropped
		left, right = left[:at], append(right, left[at])
	}
	if a.pending != "" {
		left = []hint{{text: a.env.Paint(theme.Heading, keys.Short(a.pending)+" …"), action: keys.Action{Run: func() {}}}}
	}
	lay := func(hints []hint, x, end int) (row string) {
		for _, h := range hints {
			width := ansi.StringWidth(h.text)
			if x+width+2 > end {
				break
			}
			footer.OnClick(x+1, 0, width, func() { a.perform(h.action) })
			row, x = row+" "+h.text+" ", x+width+2
		}
		return row
	}
	split := a.width
	for _, h := range right {
		split -= ansi.StringWidth(h.text) + 2
	}
	split = max(split, 0)
	left = fitting(left, split)
	footer.Add(draw.Pad(lay(left, 0, split), split) + lay(right, split, a.width))
	return footer
}

// coverWithNotice puts the notice in the footer's place, growing upwards if it must.
func (a *app) coverWithNotice(screen *draw.Block) {
	notice := a.env.Notice
	if notice.Text == "" {
		return
	}
	style := a.env.Theme.Accent
	if notice.Problem {
		style = a.env.Theme.Error
	}
	rows := draw.Paragraph("", notice.Text, a.width)
	rows = rows[:min(len(rows), a.height/3)]
	for i, row := range rows {
		screen.Rows[len(screen.Rows)-len(rows)+i] = style.Render(row)
	}
	screen.On(0, a.height-len(rows), a.width, len(rows), func(draw.Mouse) {})
}
