package cells

import (
	"fmt"

	"omicos/execution"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/theme"
)

// follow is what is kept in view while outputs arrive and the screen changes.
type follow uint8

const (
	followNothing follow = iota
	followCell
	// followEnd prefers the end of a cell that is taller than the screen.
	followEnd
	// followStart shows only the top of the cell, and leaves the rest of the screen to the output above it.
	followStart
)

func (n *Notebook) column() draw.Column {
	return draw.Column{Count: len(n.Cells), Height: func(index int) int { return n.shape(index).height() }}
}

func (n *Notebook) reveal() {
	s := n.shape(n.cursor)
	from, to := 0, s.height()
	switch {
	case n.follow == followStart:
		to = min(to, 4)
	case to <= n.height:
	case n.showsCursor(n.cursor):
		_, y := n.editor(n.cursor).Cursor()
		from, to = y, y+3
	case n.follow == followEnd:
		from = to - n.height
	default:
		to = n.height
	}
	n.top = n.column().Reveal(n.top, n.height, n.cursor, from, to)
}

// step goes to the next cell up or down. At the notebook's end it scrolls through what is left.
func (n *Notebook) step(direction int) {
	if next := n.neighbour(direction); next != n.cursor {
		n.selectCell(next)
		return
	}
	n.anchor = n.cursor
	n.scroll(3 * direction)
}

// read is step, once all of the cell in that direction has been seen.
func (n *Notebook) read(direction int) {
	end, first := n.column().Move(n.top, n.height), draw.Place{Item: n.cursor}
	switch {
	case direction > 0 && end.Item == n.cursor && end.Row > 0, direction < 0 && n.top.Item == n.cursor && first.Before(n.top):
		n.scroll(direction * n.height / 3)
	case direction < 0 && n.neighbour(-1) != n.cursor:
		n.step(-1)
		n.follow = followEnd
	default:
		n.step(direction)
	}
}

// scroll never goes further down than to show the last row.
func (n *Notebook) scroll(rows int) {
	column := n.column()
	top := column.Move(n.top, rows)
	if rows > 0 {
		top = column.Settle(top, n.height)
	}
	if rows < 0 || n.top.Before(top) {
		n.top = top
	}
	n.follow, n.watching = followNothing, false
}

// page scrolls by a screen and takes the selection along.
func (n *Notebook) page(direction int) {
	before := n.top
	n.scroll(direction * max(1, n.height-2))
	first, last := n.top.Item, n.column().Move(n.top, n.height-1).Item
	if before == n.top {
		n.selectCell(first + max(direction, 0)*(last-first))
	} else {
		n.selectCell(min(max(n.cursor, first), last))
	}
	n.follow = followNothing
}

// Draw implements pane.View.
func (n *Notebook) Draw(width, height int) (b draw.Block) {
	var bar draw.Block
	if n.mode == finding {
		bar = n.drawSearch(width)
	} else {
		n.search.query = editor.Query{}
	}
	b.Add(n.banners(width)...)
	n.width, n.room, n.height = width, height, max(1, height-len(bar.Rows)-len(b.Rows))
	n.frame++
	b.Below(n.drawCells())
	b.Below(bar)
	return b
}

func (n *Notebook) drawCells() (b draw.Block) {
	if len(n.Cells) == 0 {
		b.Add("", "  "+n.aside(n.env.T("This notebook has no cells; %s adds one.", n.env.Key(n.commandScope(), "edit"))))
	}
	b.On(0, 0, n.width, n.height, n.wheel)
	// While outputs come and go, some room is left past the end, so that the screen does not jump.
	filled := n.height
	if n.fetching > 0 || n.env.Kernel(n.Heading.Kernel).State == execution.Busy || n.running() >= 0 {
		filled = min(3, n.height)
	}
	n.top = n.column().Settle(n.top, filled)
	if n.follow != followNothing && len(n.Cells) > 0 {
		n.reveal()
	}
	from, to := n.selection()
	last := n.top.Item
	for index, skip := n.top.Item, n.top.Row; index < len(n.Cells) && len(b.Rows) < n.height; index, skip = index+1, 0 {
		last = index
		if n.isHidden(index) {
			continue
		}
		n.fetchOutputs(index)
		n.view(index).drawnIn = n.frame
		s, y := n.shape(index), len(b.Rows)
		cell := n.drawCell(index, s, skip, min(s.height(), skip+n.height-y))
		for i, row := range cell.Rows {
			isGap := s.prose != nil && skip+i == 0 && index == from
			b.Add(n.bar(from <= index && index < to && !isGap) + row)
		}
		b.Adopt(1, y, cell)
		b.On(0, y, n.width, len(cell.Rows), func(m draw.Mouse) { m.Y += skip; n.mouse(index, s, m) })
	}
	// The next cell is made ready, so that scrolling knows its height.
	if last+1 < len(n.Cells) && n.fetching == 0 {
		n.upcoming = n.view(last + 1)
		n.fetchOutputs(last + 1)
	}
	b.Add(make([]string, max(0, n.height-len(b.Rows)))...)
	return b
}

func (n *Notebook) bar(selected bool) string {
	switch {
	case !selected:
		return " "
	case n.Active:
		return n.env.Paint(theme.Marker, "▌")
	}
	return n.env.Paint(theme.Rule, "▌")
}

// banners say what is wrong with the file or the kernel, for as long as it is.
func (n *Notebook) banners(width int) (rows []string) {
	status := n.env.Kernel(n.Heading.Kernel)
	texts := []string{n.Heading.Problem, status.Mismatch, n.endingBanner()}
	if status.Generation == "" && !status.Starting && status.LastEnd != "" {
		texts = append(texts, n.env.T("The kernel ended, and its variables are gone: %s", n.env.Phrase(status.LastEnd)))
	}
	if n.draftWaits {
		texts = append(texts, n.env.T("There are unsaved changes from another terminal; %s shows them.", n.key("draft")))
	}
	for _, text := range texts {
		rows = append(rows, n.env.Banner(text, width)...)
	}
	return rows
}

func (n *Notebook) wheel(m draw.Mouse) {
	if m.Gesture == draw.Wheel && !m.Shift {
		n.scroll(3 * m.Steps)
	}
}

// mouse handles a gesture on a cell, whose rows are counted from its top.
func (n *Notebook) mouse(index int, s shape, m draw.Mouse) {
	if index >= len(n.Cells) {
		return
	}
	x, y := m.X-gutter-n.numbersWidth(), m.Y-1
	inSource, editingIt := m.Y > 0 && m.Y < s.framed-1, n.mode == editing && index == n.cursor
	switch {
	case m.Gesture == draw.WheelSideways, m.Gesture == draw.Wheel && m.Shift:
		n.view(index).outputs.Scroll(m.Steps)
		return
	case m.Gesture == draw.Wheel:
		n.wheel(m)
		return
	case editingIt && (m.Gesture == draw.Drag || m.Shift):
		n.editor(index).Drag(x, y)
	case m.Gesture == draw.Drag:
	case m.Shift:
		n.mode, n.cursor = commanding, index
	case inSource && editingIt && m.Gesture == draw.DoubleClick:
		n.editor(index).DoubleClick(x, y)
	case inSource, s.prose != nil && m.Gesture == draw.DoubleClick:
		n.selectCell(index)
		n.edit()
		n.editor(index).Click(x, y)
	default:
		n.mode = commanding
		if n.selectCell(index); m.Gesture == draw.DoubleClick && n.noFigure() == "" {
			n.showFigures()
		} else if m.Gesture == draw.DoubleClick && n.noOutput() == "" {
			n.pageOutput()
		}
	}
	n.follow = followNothing
}

// Position says where the cursor is, and in which mode.
func (n *Notebook) Position() string {
	position := fmt.Sprintf("%d/%d", min(n.cursor+1, len(n.Cells)), len(n.Cells))
	switch e := n.Editor(); {
	case e != nil && n.env.Settings.Vi:
		return e.Mode().String() + " · " + position
	case e != nil:
		return n.env.T("editing") + " · " + position
	}
	return position
}
