package shelf

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/figures/termgfx"
	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/render"
	"omicos/ui/show"
	"omicos/ui/theme"
)

// layout is a page's rows at one size.
type layout struct {
	width, height, look int
	rows                []string
	// links are the rows of the links.
	links []int
}

func (s *sheet) lay(width int) {
	if l := s.layout; l.width == width && l.height == s.height && l.look == s.env.Look {
		return
	}
	laid, parts, figures := layout{width: width, height: s.height, look: s.env.Look}, s.page.parts, 0
	labelWidth := 0
	for i, p := range parts {
		if i == 0 || parts[i-1].kind != field {
			labelWidth = min(widestLabel(parts[i:]), width/3)
		}
		if i > 0 && !joined(parts[i-1].kind, p.kind) {
			laid.rows = append(laid.rows, "")
		}
		if p.kind == link {
			laid.links = append(laid.links, len(laid.rows))
		}
		for _, row := range s.drawPart(p, width-2, labelWidth, figures) {
			laid.rows = append(laid.rows, " "+row)
		}
		if p.kind == figure {
			figures++
		}
	}
	s.layout = laid
}

func widestLabel(parts []part) (width int) {
	for i := 0; i < len(parts) && parts[i].kind == field; i++ {
		width = max(width, ansi.StringWidth(parts[i].label))
	}
	return width
}

// joined reports whether no blank row parts two neighbours.
func joined(above, below partKind) bool {
	switch below {
	case heading:
		return false
	case aside, gap:
		return true
	case field, link, warning:
		return above == heading || above == field || above == link || above == warning || above == aside && below == link
	}
	return above == heading
}

func (s *sheet) drawPart(p part, width, labelWidth, nthFigure int) (rows []string) {
	env := s.env
	paragraph := func(paint func(string) string, text string, width int) []string {
		rows := draw.Wrap(human.Text(strings.ReplaceAll(strings.TrimRight(text, " \n"), "\t", "    ")), width)
		for i, row := range rows {
			rows[i] = paint(row)
		}
		return rows
	}
	pen := func(token theme.Token) func(string) string { return env.Theme.Pen(token).Paint }
	switch p.kind {
	case heading:
		return paragraph(pen(theme.Heading), p.text, width)
	case field:
		label := env.Paint(theme.Aside, draw.Pad(render.Plain(p.label, labelWidth), labelWidth+2))
		for _, row := range paragraph(pen(theme.Text), p.text, width-labelWidth-2) {
			rows, label = append(rows, label+row), draw.Spaces(labelWidth+2)
		}
		return rows
	case aside:
		return paragraph(pen(theme.Aside), p.text, width)
	case warning:
		return paragraph(func(row string) string { return env.Theme.Warning.Render(row) }, "! "+env.Phrase(p.text), width)
	case markdown:
		return render.Markdown(p.text, width, env.Theme)
	case code:
		for _, row := range render.Stream(show.Highlight(p.text, p.language, env.Theme), width-2) {
			rows = append(rows, env.Paint(theme.Rule, "│")+" "+row)
		}
		return rows
	case figure:
		if err := s.refused[nthFigure]; err != nil {
			return paragraph(pen(theme.Aside), env.T("This figure cannot be drawn: %v", err), width)
		}
		size := env.Graphics.Fit(s.figureKey(nthFigure), termgfx.Size{Cols: width, Rows: s.height})
		return env.Graphics.Rows(s.figureKey(nthFigure), size, 0, size.Rows)
	case gap:
		return nil
	case link:
		return []string{drawRow(env, p.row, p.row.leads(), width)}
	}
	return paragraph(pen(theme.Text), p.text, width)
}

func (s *sheet) box(width, height int, active bool) draw.Box {
	box := draw.Box{Width: width, Height: height, Active: active}
	if s.page.Title != "" {
		box.Title = s.env.Paint(theme.Heading, render.Plain(s.page.Title, width))
	}
	if box.Status = render.Plain(s.page.Status, width); s.page.Mark != None {
		box.Status = s.page.Mark.Paint(s.env.Theme) + " " + box.Status
	}
	if total := len(s.layout.rows); total > s.height {
		box.Position = s.env.Paint(theme.Aside, fmt.Sprintf("%d%%", 100*(s.top+s.height)/total))
	}
	return box
}
