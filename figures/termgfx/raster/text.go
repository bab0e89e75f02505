package raster

import (
	"image"
	"image/color"

	"github.com/charmbracelet/x/ansi"
)

// Cell is one terminal cell of a figure drawn with text.
type Cell struct {
	// Style is the SGR sequence that the glyph needs, if any.
	Style string
	Glyph string
}

// Grid makes the rows of a drawing of size.X×size.Y cells.
func Grid(size image.Point, cellAt func(x, y int) Cell) [][]Cell {
	rows := make([][]Cell, size.Y)
	for y := range rows {
		rows[y] = make([]Cell, size.X)
		for x := range rows[y] {
			rows[y][x] = cellAt(x, y)
		}
	}
	return rows
}

// HalfBlocks draws a canvas with two coloured pixels to a cell.
func HalfBlocks(canvas *image.RGBA, size image.Point) [][]Cell {
	grid := image.Pt(size.X, 2*size.Y)
	return Grid(size, func(x, y int) Cell {
		upper, lower := tileOf(canvas, grid, x, 2*y).emphasized(), tileOf(canvas, grid, x, 2*y+1).emphasized()
		style := ansi.Style{}.ForegroundColor(upper).BackgroundColor(lower).String()
		if upper == lower {
			// Many fonts leave hairlines around a block. A plain space would be
			// sent as an erase, which loses its colour in GNU screen.
			return Cell{Style: style, Glyph: "\u00a0"}
		}
		return Cell{Style: style, Glyph: "▀"}
	})
}

// Braille draws a canvas without colour, with eight dots to a cell. A dot marks
// ink, so the drawing reads the same on light and dark terminals.
func Braille(canvas *image.RGBA, size image.Point) [][]Cell {
	dotBit := [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	// Dithering keeps the tones of a heat map. Most thresholds are low, so that
	// a thin line, which covers little of a dot, still shows.
	threshold := [4][2]int{{20, 100}, {140, 36}, {50, 76}, {180, 28}}
	grid := image.Pt(2*size.X, 4*size.Y)
	paper := brightness(canvas.RGBAAt(0, 0))
	return Grid(size, func(x, y int) Cell {
		glyph := '\u2800'
		for dy := range 4 {
			for dx := range 2 {
				ink := brightness(tileOf(canvas, grid, 2*x+dx, 4*y+dy).mean()) - paper
				if max(ink, -ink) > threshold[dy][dx] {
					glyph |= dotBit[dy][dx]
				}
			}
		}
		return Cell{Glyph: string(glyph)}
	})
}

func brightness(c color.RGBA) int { return (30*int(c.R) + 59*int(c.G) + 11*int(c.B)) / 100 }
