package page

import (
	"fmt"
	"image"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"omicos/figures/svg/shape"
)

// The limits of a layout, in its pixels.
const (
	MinSide, MaxSide = 200, 8000
	MinPanel         = 80
	MaxPanels        = 16
	maxPagePixels    = 32_000_000
	maxLabel         = 40
)

// A label takes the top of its panel.
const (
	LabelHeight   = 32
	labelSize     = 22
	labelBaseline = 24
)

// UsualDPI makes labels 8 points, as journals ask.
const UsualDPI = 200

const mmPerInch, pointsPerInch = 25.4, 72.0

// Size is a page in pixels.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
	// WidthMM, if set, is the exact width in print.
	WidthMM float64 `json:"widthMm,omitzero"`
}

// Column is a width that journals ask for.
type Column struct {
	Name string
	MM   float64
}

// Columns are the usual widths.
func Columns() []Column {
	return []Column{{"nature-single", 89}, {"nature-double", 183}, {"cell-single", 85}, {"cell-double", 174}}
}

// Pixels is a length in print at UsualDPI.
func Pixels(mm float64) int { return int(math.Round(mm / mmPerInch * UsualDPI)) }

// DPI is how many of the page's pixels make an inch, unless an export says otherwise.
func (s Size) DPI() float64 {
	if s.WidthMM == 0 {
		return UsualDPI
	}
	return float64(s.Width) / s.WidthMM * mmPerInch
}

// Check refuses a page that is too small or too large.
func (s Size) Check() error {
	switch {
	case min(s.Width, s.Height) < MinSide || max(s.Width, s.Height) > MaxSide:
		return fmt.Errorf("the page is %d×%d pixels; each side must be 200 to 8,000", s.Width, s.Height)
	case s.Width*s.Height > maxPagePixels:
		return fmt.Errorf("the page is %d×%d pixels, which is over 32 million", s.Width, s.Height)
	case !(s.DPI() >= MinDPI && s.DPI() <= MaxDPI):
		return fmt.Errorf("%d pixels in %g mm is %.0f dpi; it must be 72 to 1,200", s.Width, s.WidthMM, s.DPI())
	}
	return nil
}

// Frame is a panel's place on the page, from its top left corner.
type Frame struct {
	X      int    `json:"x"`
	Y      int    `json:"y"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Label  string `json:"label"`
}

// Check refuses a frame that does not fit a page, or has the label of an earlier one.
func (f Frame) Check(on Size, earlier []Frame) error {
	switch {
	case min(f.Width, f.Height) < MinPanel:
		return fmt.Errorf("it is %d×%d pixels; the least is 80×80", f.Width, f.Height)
	case min(f.X, f.Y) < 0 || f.X > on.Width-f.Width || f.Y > on.Height-f.Height:
		return fmt.Errorf("%d×%d at %d, %d is not wholly on the page of %d×%d", f.Width, f.Height, f.X, f.Y, on.Width, on.Height)
	case utf8.RuneCountInString(f.Label) > maxLabel || strings.ContainsFunc(f.Label, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }):
		return fmt.Errorf("its label must be one line of at most %d characters", maxLabel)
	}
	for _, other := range earlier {
		if f.Label != "" && f.Label == other.Label {
			return fmt.Errorf("another panel has the label %q", f.Label)
		}
	}
	return nil
}

// Rectangle is all of the frame.
func (f Frame) Rectangle() image.Rectangle { return image.Rect(f.X, f.Y, f.X+f.Width, f.Y+f.Height) }

// fit is where a picture of that size goes: centred under the label, with its aspect kept.
func (f Frame) fit(size shape.Point) shape.Box {
	top := 0
	if f.Label != "" {
		top = LabelHeight
	}
	room := shape.BoxAt(float64(f.X), float64(f.Y+top), float64(f.Width), float64(f.Height-top))
	size = size.Mul(min(room.Size().X/size.X, room.Size().Y/size.Y))
	corner := room.Min.Add(room.Size().Sub(size).Mul(0.5))
	return shape.Box{Min: corner, Max: corner.Add(size)}
}

// Gap is the space between the panels of a grid.
const Gap = 16

// Cell is a panel for Grid.
type Cell struct {
	// Span is how many columns it takes, and Aspect its picture's height over its width.
	Span   int
	Aspect float64
}

// Grid fills rows of that many columns with frames, which have no labels yet. Each row is as tall as its
// pictures need, or has that share of a height that is not zero. No frame is taller than its own picture
// needs, which so stays right under its label. It returns the height taken.
func Grid(width, height, columns int, cells []Cell) ([]Frame, int) {
	frames, rowOf := make([]Frame, len(cells)), make([]int, len(cells))
	var rows []int
	column, needed := columns, 0
	for i, cell := range cells {
		span := max(1, min(columns, cell.Span))
		if column+span > columns {
			column, rows = 0, append(rows, MinPanel)
		}
		left, right := column*(width+Gap)/columns, (column+span)*(width+Gap)/columns-Gap
		frames[i], rowOf[i], column = Frame{X: left, Width: right - left}, len(rows)-1, column+span
		frames[i].Height = max(MinPanel, LabelHeight+int(math.Ceil(float64(right-left)*cell.Aspect)))
		rows[rowOf[i]] = max(rows[rowOf[i]], frames[i].Height)
	}
	for _, row := range rows {
		needed += row
	}
	gaps := Gap * (len(rows) - 1)
	if height == 0 {
		height = max(MinSide, min(MaxSide, needed+gaps))
	}
	tops, above := []int{0}, 0
	for i, row := range rows {
		above += row
		tops = append(tops, above*(height-gaps)/needed+Gap*(i+1))
	}
	for i, row := range rowOf {
		frames[i].Y, frames[i].Height = tops[row], min(frames[i].Height, tops[row+1]-tops[row]-Gap)
	}
	return frames, height
}
