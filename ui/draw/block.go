// Package draw puts a screen together from blocks of rows, and carries the
// cursor and the places that answer the mouse along with them.
package draw

import (
	"image"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Gesture is what a mouse did.
type Gesture uint8

// The gestures.
const (
	Click Gesture = iota
	DoubleClick
	Drag
	Wheel
	WheelSideways
)

// Mouse is a gesture, placed from the corner of the zone that gets it.
type Mouse struct {
	Gesture Gesture
	X, Y    int
	// Steps is how far a wheel turned, down or right.
	Steps int
	Shift bool
}

// Zone is an area that answers the mouse. Later zones cover earlier ones.
type Zone struct {
	Area image.Rectangle
	On   func(Mouse)
}

// Block is part of a screen. Its rows are safe to send to a terminal.
type Block struct {
	Rows   []string
	Cursor *image.Point
	Zones  []Zone
}

// Add appends rows.
func (b *Block) Add(rows ...string) { b.Rows = append(b.Rows, rows...) }

// On makes an area answer the mouse.
func (b *Block) On(x, y, width, height int, on func(Mouse)) {
	b.Zones = append(b.Zones, Zone{image.Rect(x, y, x+width, y+height), on})
}

// OnClick makes part of one row a button.
func (b *Block) OnClick(x, y, width int, run func()) {
	b.On(x, y, width, 1, func(m Mouse) {
		if m.Gesture == Click || m.Gesture == DoubleClick {
			run()
		}
	})
}

// Width is that of the first row, which in a box is that of all.
func (b *Block) Width() int {
	if len(b.Rows) == 0 {
		return 0
	}
	return ansi.StringWidth(b.Rows[0])
}

// Adopt takes over the cursor and zones of a block whose rows lie at x, y.
func (b *Block) Adopt(x, y int, other Block) {
	corner := image.Pt(x, y)
	if other.Cursor != nil {
		b.Cursor = new(other.Cursor.Add(corner))
	}
	for _, zone := range other.Zones {
		b.Zones = append(b.Zones, Zone{zone.Area.Add(corner), zone.On})
	}
}

// Below appends another block's rows.
func (b *Block) Below(other Block) {
	b.Adopt(0, len(b.Rows), other)
	b.Add(other.Rows...)
}

// Beside appends a block to the right of a box.
func (b *Block) Beside(other Block) {
	b.Adopt(b.Width(), 0, other)
	for y := range min(len(b.Rows), len(other.Rows)) {
		b.Rows[y] += other.Rows[y]
	}
}

// Cover lays a box over the block.
func (b *Block) Cover(x, y int, top Block) {
	b.Adopt(x, y, top)
	end := x + top.Width()
	for i, row := range top.Rows {
		if y+i < 0 || y+i >= len(b.Rows) {
			continue
		}
		under := b.Rows[y+i]
		right := ansi.TruncateLeft(under, end, "")
		if ansi.StringWidth(right) > max(0, ansi.StringWidth(under)-end) { // a wide character is half covered
			right = " " + ansi.TruncateLeft(under, end+1, "")
		}
		b.Rows[y+i] = Pad(ansi.Truncate(under, x, ""), x) + ansi.ResetStyle + row + right
	}
}

// Pad fills or cuts a row to exactly a width.
func Pad(row string, width int) string {
	width = max(width, 0)
	used := ansi.StringWidth(row)
	if used > width {
		row = ansi.Truncate(row, width, "…")
		used = ansi.StringWidth(row)
	}
	return row + Spaces(width-used)
}

// Spread puts two texts at the ends of a row. The left one gives way.
func Spread(left, right string, width int) string {
	if right == "" {
		return Pad(left, width)
	}
	return Pad(Pad(left, width-ansi.StringWidth(right)-1)+" "+right, width)
}

// Spaces returns that many spaces, or none.
func Spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }
