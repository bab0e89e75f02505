package draw

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/ui/theme"
)

// Box is a frame with texts in its edges. The texts must be safe already.
type Box struct {
	Title, Status, Position string
	Width, Height           int
	Active                  bool
}

// Around frames content, which gets all but two rows and two columns.
func (box Box) Around(styles *theme.Theme, content Block) Block {
	pen, edges := styles.Pen(theme.Rule), styles.Pane.GetBorderStyle()
	if box.Active {
		pen, edges = styles.Pen(theme.Marker), styles.ActivePane.GetBorderStyle()
	}
	inner, side := box.Width-2, pen.Paint(edges.Left)
	var framed Block
	framed.Add(pen.Paint(edges.TopLeft) + Rule(pen, edges.Top, box.Title, "", inner) + pen.Paint(edges.TopRight))
	for y := range box.Height - 2 {
		row := ""
		if y < len(content.Rows) {
			row = content.Rows[y]
		}
		framed.Add(side + Pad(row, inner) + side)
	}
	framed.Add(pen.Paint(edges.BottomLeft) + Rule(pen, edges.Bottom, box.Status, box.Position, inner) + pen.Paint(edges.BottomRight))
	framed.Adopt(1, 1, content)
	return framed
}

// Rule is a line with a text set into each end. The right one gives way.
func Rule(pen theme.Pen, line, left, right string, width int) string {
	inset := func(text string, room int) string {
		if text == "" || room < 4 {
			return ""
		}
		return " " + ansi.Truncate(text, room-2, "…") + " "
	}
	left = inset(left, width)
	width -= ansi.StringWidth(left)
	right = inset(right, width-1)
	return left + pen.Paint(strings.Repeat(line, max(0, width-ansi.StringWidth(right)))) + right
}

// Wrap breaks safe text into rows, between words where it can.
func Wrap(text string, width int) []string {
	if !strings.ContainsFunc(text, isChinese) {
		return strings.Split(ansi.Wrap(text, max(width, 1), ""), "\n")
	}
	return strings.Split(strings.ReplaceAll(ansi.Wrap(markBreaks(text), max(width, 1), mayBreak), mayBreak, ""), "\n")
}

// Paragraph is Wrap in one pen, with a margin of one column on both sides.
func Paragraph(pen theme.Pen, text string, width int) []string {
	rows := Wrap(text, width-2)
	for i, row := range rows {
		rows[i] = " " + pen.Paint(row)
	}
	return rows
}
