package termgfx

import (
	"image"
	"math"

	"omicos/figures/termgfx/raster"
)

const maxZoom = 32

// Zoom is a viewer's magnification and position. The zero value shows the whole
// figure, as large as it fits.
type Zoom struct {
	extra float64 // the magnification, less one
	x, y  float64 // from -1 at the left or top edge to 1 at the other
}

// Factor returns the magnification, from 1 to 32.
func (z Zoom) Factor() float64 { return 1 + z.extra }

// Times returns z magnified by factor; a factor below one zooms out.
func (z Zoom) Times(factor float64) Zoom {
	if z.extra = min(z.Factor()*factor, maxZoom) - 1; z.extra > 1e-6 {
		return z
	}
	return Zoom{}
}

// Pan returns z moved right and down by about the given fractions of what is in
// view. It stops at the figure's edges.
func (z Zoom) Pan(right, down float64) Zoom {
	if z.extra > 0 {
		z.x = max(-1, min(1, z.x+2*right/z.extra))
		z.y = max(-1, min(1, z.y+2*down/z.extra))
	}
	return z
}

// Zoomed returns the rows of a figure as seen through a window of the given
// size, for a full-screen viewer. They may take less than the window, so the
// caller should centre them.
func (g *Graphics) Zoomed(key string, window Size, z Zoom) []string {
	f := g.figures[key]
	if f == nil || window.empty() {
		return nil
	}
	size, room := f.file.size, g.pixelsIn(window)
	scale := raster.FitScale(size, room) * z.Factor()
	seen := smaller(size, raster.Scaled(room, 1/scale))
	offset := func(slack int, position float64) int { return int(math.Round(float64(slack) * (position + 1) / 2)) }
	corner := image.Pt(offset(size.X-seen.X, z.x), offset(size.Y-seen.Y, z.y))
	cells := g.cellsFor(smaller(room, raster.Scaled(size, scale))).point()
	crop := image.Rectangle{Min: corner, Max: corner.Add(seen)}
	return g.views.rows(view{figure: f, crop: crop, cells: cells, zoomed: true}, 0, cells.Y)
}

func smaller(a, b image.Point) image.Point { return image.Pt(min(a.X, b.X), min(a.Y, b.Y)) }
