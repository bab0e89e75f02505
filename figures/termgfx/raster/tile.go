package raster

import (
	"image"
	"image/color"
	"math"
)

// tile is the part of an image that one coloured block or one dot stands for.
type tile struct {
	img  *image.RGBA
	area image.Rectangle
}

// tileOf cuts img into a grid, and returns the tile at x and y.
func tileOf(img *image.RGBA, grid image.Point, x, y int) tile {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	left, top := x*w/grid.X, y*h/grid.Y
	return tile{img, image.Rect(left, top, max(left+1, (x+1)*w/grid.X), max(top+1, (y+1)*h/grid.Y))}
}

func (t tile) pixels(yield func(color.RGBA) bool) {
	for y := t.area.Min.Y; y < t.area.Max.Y; y++ {
		row := t.img.Pix[y*t.img.Stride:]
		for x := t.area.Min.X; x < t.area.Max.X; x++ {
			if !yield(color.RGBA{row[4*x], row[4*x+1], row[4*x+2], 0xff}) {
				return
			}
		}
	}
}

func (t tile) size() int { return t.area.Dx() * t.area.Dy() }

func (t tile) mean() color.RGBA {
	var r, g, b int
	for c := range t.pixels {
		r, g, b = r+int(c.R), g+int(c.G), b+int(c.B)
	}
	n := t.size()
	return color.RGBA{uint8(r / n), uint8(g / n), uint8(b / n), 0xff}
}

// majority is the colour of more than half of the pixels, if there is one (Boyer and Moore's vote).
func (t tile) majority() (leader color.RGBA) {
	lead := 0
	for c := range t.pixels {
		switch {
		case lead == 0:
			leader, lead = c, 1
		case c == leader:
			lead++
		default:
			lead--
		}
	}
	return leader
}

// emphasized is the mean, but with more weight for small marks on a plain ground.
// The mean alone would turn a plot of points and thin lines into a blank.
func (t tile) emphasized() color.RGBA {
	ground := t.majority()
	var r, g, b, sum, squares int
	for c := range t.pixels {
		dr, dg, db := int(c.R)-int(ground.R), int(c.G)-int(ground.G), int(c.B)-int(ground.B)
		distance := max(dr, -dr, dg, -dg, db, -db)
		r, g, b, sum, squares = r+dr, g+dg, b+db, sum+distance, squares+distance*distance
	}
	if sum == 0 {
		return ground
	}
	// The share of the tile that is marked, in which a mark's soft edge counts for little.
	n := float64(t.size())
	marked := float64(sum) / float64(squares) * float64(sum) / n
	gain := max(1, math.Pow(0.5/marked, 0.8))
	shift := func(ground uint8, by int) uint8 { return uint8(min(255, max(0, float64(ground)+gain*float64(by)/n))) }
	return color.RGBA{shift(ground.R, r), shift(ground.G, g), shift(ground.B, b), 0xff}
}
