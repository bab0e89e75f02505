package notebooks

import (
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/execution"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// roomyWidth is the width from which side panels stay open. Below it, one shows only while it has the keys.
const roomyWidth = 120

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) draw.Block {
	if len(p.tabs) == 0 {
		return p.drawWelcome(width, height)
	}
	t := p.tab()
	t.Active, t.console.Active = p.focus == inNotebook, p.focus == inConsole
	p.variables.Active, p.variables.Kernel = p.focus == inVariables, t.Kernel()

	sideWidth := min(max(width/4+4, 40), 56, width/2)
	side := p.drawSide(sideWidth, height, width >= roomyWidth)
	if side.Rows != nil {
		width -= sideWidth
	}
	consoleHeight := 0
	if p.shown[inConsole] {
		consoleHeight = max(height*2/5, 4)
	}
	title, offsets := p.tabTitles(width - 4)
	box := draw.Box{Title: title, Status: t.KernelLine(), Position: p.env.Paint(theme.Aside, t.Position()), Width: width, Height: height - consoleHeight}
	screen := p.frame(inNotebook, box, t.Draw)
	for i := range p.tabs {
		screen.OnClick(2+offsets[i], 0, offsets[i+1]-offsets[i], func() { p.current = i })
	}
	if consoleHeight > 0 {
		screen.Below(p.frame(inConsole, draw.Box{Title: p.title(inConsole, p.env.T("Console")), Width: width, Height: consoleHeight}, t.console.Draw))
	}
	if p.focus == inConsole {
		t.console.Assistant.Cover(&screen)
	} else {
		t.Assistant.Cover(&screen)
	}
	screen.Beside(side)
	return screen
}

func (p *Pane) drawSide(width, height int, roomy bool) (side draw.Block) {
	headings, _ := p.tab().Outline()
	withVariables := p.focus == inVariables || roomy && p.shown[inVariables]
	outlineHeight := 0
	switch {
	case p.focus != inOutline && (!roomy || !p.shown[inOutline] || headings == nil):
	case withVariables:
		outlineHeight = min(max(len(headings), 2)+2, height/2)
	default:
		outlineHeight = height
	}
	if withVariables {
		side = p.frame(inVariables, draw.Box{Title: p.title(inVariables, p.env.T("Variables")), Width: width, Height: height - outlineHeight}, p.variables.Draw)
	}
	if outlineHeight > 0 {
		side.Below(p.frame(inOutline, draw.Box{Title: p.title(inOutline, p.env.T("Outline")), Width: width, Height: outlineHeight}, p.drawOutline))
	}
	return side
}

func (p *Pane) title(which part, text string) string {
	if p.focus == which {
		return p.env.Paint(theme.Heading, text)
	}
	return text
}

// frame boxes a part, and lets a click anywhere in it take the keys.
func (p *Pane) frame(which part, box draw.Box, content func(width, height int) draw.Block) draw.Block {
	box.Active = p.focus == which
	var framed draw.Block
	framed.On(0, 0, box.Width, box.Height, func(draw.Mouse) {})
	framed.Below(box.Around(p.env.Theme, content(box.Width-2, box.Height-2)))
	for i, zone := range framed.Zones {
		framed.Zones[i].On = func(m draw.Mouse) {
			if m.Gesture == draw.Click {
				p.enter(which)
			}
			zone.On(m)
		}
	}
	return framed
}

// tabTitles names the open notebooks, dropping earlier ones until the current one fits. offsets has where each begins, and the end.
func (p *Pane) tabTitles(width int) (title string, offsets []int) {
	separator := p.env.Paint(theme.Rule, " │ ")
	names := make([]string, len(p.tabs))
	for i, t := range p.tabs {
		names[i] = p.env.Paint(theme.Aside, render.Plain(filepath.Base(t.Name()), 24))
		if i == p.current {
			names[i] = p.env.Paint(theme.Heading, render.Plain(t.Name(), width-4))
		} else if p.env.Kernel(t.Heading.Kernel).State == execution.Busy {
			names[i] += " " + p.env.Theme.Running.Render(p.env.Theme.Running.Symbol)
		}
		if t.Changed() {
			names[i] += p.env.Theme.Badge.Render(" *")
		}
	}
	first := 0
	for first < p.current && ansi.StringWidth(strings.Join(names[first:p.current+1], separator)) > width {
		first++
	}
	offsets = make([]int, len(names)+1)
	for i := first; i < len(names); i++ {
		offsets[i+1] = min(width, offsets[i]+ansi.StringWidth(names[i]+separator))
	}
	return strings.Join(names[first:], separator), offsets
}

func (p *Pane) outlineScope() keys.Scope {
	return keys.Scope{Name: "outline", Title: "The outline", Within: "notebooks", Actions: append(pane.ListActions(&p.outline),
		keys.Do("go", "Go to the heading", p.jump, "enter").Hinted("go"))}
}

func (p *Pane) jump() {
	if headings, _ := p.tab().Outline(); p.outline.Index < len(headings) {
		p.tab().GoTo(headings[p.outline.Index].Cell)
	}
	p.focus = inNotebook
}

func (p *Pane) drawOutline(width, height int) draw.Block {
	headings, current := p.tab().Outline()
	if p.focus != inOutline {
		p.outline.Index = current
	}
	if p.outline.SetCount(len(headings)); headings == nil {
		return draw.Block{Rows: draw.Paragraph(p.env.Theme.Pen(theme.Aside), p.env.T("The headings of Markdown cells appear here."), width)}
	}
	return p.outline.Draw(p.env.Theme, width, height, p.focus == inOutline, func(i, width int) string {
		text := render.Plain(draw.Spaces(2*headings[i].Level-2)+headings[i].Text, width)
		if i == current {
			return p.env.Paint(theme.Marker, text)
		}
		return text
	})
}
