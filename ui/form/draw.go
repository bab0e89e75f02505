package form

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/internal/human"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/render"
	"omicos/ui/theme"
)

const (
	formWidth       = 76
	mostLongRows    = 8
	mostSuggestions = 6
)

// Draw implements pane.View.
func (f *Form) Draw(width, height int) draw.Block {
	box := draw.Box{Title: f.title, Width: min(width, max(formWidth, width*3/5))}
	inner := box.Width - 2
	var content draw.Block
	if f.Note != "" {
		note := draw.Paragraph("", human.Text(f.Note), inner)
		content.Add(note[:min(len(note), height/3)]...)
		content.Add("")
	}
	footing := f.drawFooting(inner, height/3)
	content.Below(f.drawFields(inner, max(1, height-2-len(content.Rows)-len(footing))))
	content.Add(footing...)
	if f.waiting {
		box.Position = f.env.Paint(theme.Aside, f.env.T("working…"))
	}
	return dialog.Frame(f.env, box, content)
}

// drawFooting says what is wrong, or else helps. If any field has help it keeps two rows, so that the form does not jump.
func (f *Form) drawFooting(width, most int) []string {
	if f.problem == "" && !slices.ContainsFunc(f.fields, func(field *Field) bool { return field.help != "" || field.problem != "" }) {
		return nil
	}
	rows := draw.Paragraph(f.env.Theme.Pen(theme.Aside), human.Text(f.current.help), width)
	if problem := cmp.Or(f.current.problem, f.problem); problem != "" {
		rows = draw.Paragraph("", problem, width-2)
		for i, row := range rows {
			rows[i] = f.env.Theme.Error.Render(map[bool]string{true: " !", false: "  "}[i == 0] + row)
		}
	}
	rows = append(rows, "", "")[:min(max(len(rows), 2), most)]
	return append([]string{f.env.Paint(theme.Rule, strings.Repeat("─", width))}, rows...)
}

// drawFields scrolls by whole fields, as little as shows the current one.
func (f *Form) drawFields(width, height int) (fields draw.Block) {
	shown, indent, current := f.shown(), 0, 0
	for _, field := range shown {
		indent = max(indent, min(ansi.StringWidth(field.label)+5, width/2))
	}
	blocks := make([]draw.Block, len(shown))
	for i, field := range shown {
		if blocks[i] = f.drawField(field, indent, width, height); field == f.current {
			current = i
		}
	}
	column := draw.Column{Count: len(blocks), Height: func(i int) int { return len(blocks[i].Rows) }}
	top := column.Reveal(column.Settle(draw.Place{Item: min(f.top, current)}, height), height, current, 0, len(blocks[current].Rows))
	f.top = min(current, top.Item+min(top.Row, 1))
	for _, block := range blocks[f.top:] {
		if len(fields.Rows)+len(block.Rows) > height {
			fields.Add(make([]string, height-len(fields.Rows))...)
			break
		}
		fields.Below(block)
	}
	return fields
}

func (f *Form) drawField(field *Field, indent, width, height int) (block draw.Block) {
	focused := field == f.current
	label := "   " + render.Plain(field.label, indent-4)
	if focused {
		label = f.env.Paint(theme.Marker, " › ") + f.env.Paint(theme.Strong, label[3:])
	}
	label = draw.Pad(label, indent)
	block.On(0, 0, width, 1, func(m draw.Mouse) {
		if m.Gesture == draw.Click || m.Gesture == draw.DoubleClick {
			if f.goTo(field); m.X >= indent {
				field.turn(1)
			}
		}
	})
	switch field.kind {
	case line:
		block.Below(f.env.Field(label, field.editor, width, focused))
		if focused {
			block.Below(f.drawSuggestions(indent-1, width, min(mostSuggestions, height-1)))
		}
	case long:
		block.Below(f.drawLong(field, label, width, min(mostLongRows, height), focused))
	case choice:
		block.Add(label + f.drawOptions(field, width-indent-1))
	case toggle:
		block.Add(label + map[bool]string{false: "[ ] " + f.env.T("no"), true: "[x] " + f.env.T("yes")}[field.On()])
	}
	return block
}

func (f *Form) drawSuggestions(indent, width, height int) (block draw.Block) {
	suggested := f.suggested()
	list := f.suggestions.Draw(f.env.Theme, width-indent-2, min(height, len(suggested)), true, func(i, width int) string {
		return render.Plain(suggested[i], width)
	})
	for _, row := range list.Rows {
		block.Add(draw.Spaces(indent) + f.env.Paint(theme.Rule, "│") + row)
	}
	block.Adopt(indent+1, 0, list)
	return block
}

func (f *Form) drawLong(field *Field, label string, width, height int, focused bool) (block draw.Block) {
	indent := ansi.StringWidth(label)
	field.editor.SetWidth(max(1, width-indent-2))
	x, y := field.editor.Cursor()
	field.top = max(0, min(field.top, y, field.editor.Height()-height), y-height+1)
	rows := field.editor.Rows(field.top, field.top+height, f.env.Theme)
	for _, row := range append(rows, "", "")[:min(height, max(len(rows), 3))] {
		block.Add(label + f.env.Paint(theme.Rule, "│") + row)
		label = draw.Spaces(indent)
	}
	if focused {
		block.Cursor = &image.Point{X: indent + 1 + x, Y: y - field.top}
	}
	return block
}

// drawOptions shows them all if they fit, and otherwise the chosen one with its place.
func (f *Form) drawOptions(field *Field, width int) string {
	var all []string
	chosen := ""
	for _, option := range field.options {
		name := render.Plain(cmp.Or(option.Label, option.Value), width-12)
		if option.Value == field.value {
			chosen = name
			all = append(all, f.env.Paint(theme.Marker, "● ")+name)
		} else {
			all = append(all, f.env.Paint(theme.Aside, "○ "+name))
		}
	}
	if row := strings.Join(all, "  "); ansi.StringWidth(row) <= width {
		return row
	}
	return "‹ " + chosen + " › " + f.env.Paint(theme.Aside, fmt.Sprintf("%d/%d", field.chosen()+1, len(all)))
}
