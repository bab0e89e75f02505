package termgfx

import (
	"errors"
	"image"

	"omicos/figures/termgfx/raster"
)

// maxCells is the most columns or rows of a figure: kitty can number no more.
const maxCells = 297

// Errors from [Graphics.Add].
var (
	// ErrFormat means that the data is not PNG, JPEG, GIF or SVG.
	ErrFormat = errors.New("not a PNG, JPEG, GIF or SVG image")
	// ErrTooLarge means more than 50 megapixels, or 32,768 on a side; or more
	// than 64 MiB of SVG.
	ErrTooLarge = raster.ErrTooLarge
)

// Image is a figure as a notebook holds it.
type Image struct {
	// Data is a PNG, JPEG, GIF or SVG file. It is kept, so it must not change.
	Data []byte
	// Width and Height are the optional display size in pixels. The aspect is
	// always kept, so one of them is enough.
	Width, Height int
}

// Size is an extent in terminal cells.
type Size struct{ Cols, Rows int }

type figure struct {
	file    source
	scale   float64 // from the file's pixels to the display size
	removed bool
}

// Add stores a figure under key, in place of any other. It reads only the
// header; damage further on, and anything in an SVG that cannot be drawn, is
// reported where the figure would be.
func (g *Graphics) Add(key string, img Image) error {
	g.Remove(key)
	file, err := openSource(img.Data)
	if err != nil {
		return err
	}
	g.figures[key] = &figure{file: file, scale: img.displayScale(file.size)}
	return nil
}

func (img Image) displayScale(size image.Point) float64 {
	switch {
	case img.Width > 0 && img.Height > 0:
		return raster.FitScale(size, image.Pt(img.Width, img.Height))
	case img.Width > 0:
		return float64(img.Width) / float64(size.X)
	case img.Height > 0:
		return float64(img.Height) / float64(size.Y)
	}
	return 1
}

// Remove forgets a figure and frees its memory. Its rows become blank.
func (g *Graphics) Remove(key string) {
	if f := g.figures[key]; f != nil {
		*f = figure{removed: true} // old views still point to it
		g.pictures.forget(f)
		delete(g.figures, key)
	}
}

// Fit returns the cells that a figure takes at its display size, shrunk if need
// be to stay within limit. It is zero for an unknown key or an empty limit.
func (g *Graphics) Fit(key string, limit Size) Size {
	f := g.figures[key]
	if f == nil || limit.empty() {
		return Size{}
	}
	scale := min(f.scale, raster.FitScale(f.file.size, g.pixelsIn(limit)))
	return g.cellsFor(raster.Scaled(f.file.size, scale))
}

// Rows returns rows from up to, but not including, to of a figure drawn at the
// size that [Graphics.Fit] gave. Each is size.Cols wide. The range is clipped to
// the figure. The rows may be cached until the key is added again or removed.
func (g *Graphics) Rows(key string, size Size, from, to int) []string {
	f := g.figures[key]
	if f == nil || size.empty() {
		return nil
	}
	return g.views.rows(view{figure: f, crop: image.Rectangle{Max: f.file.size}, cells: size.point()}, from, to)
}

func (s Size) empty() bool { return s.Cols <= 0 || s.Rows <= 0 }

func (s Size) point() image.Point { return image.Pt(min(s.Cols, maxCells), min(s.Rows, maxCells)) }

func (g *Graphics) pixelsIn(s Size) image.Point { return inPixels(s.point(), g.setup.cell) }

func (g *Graphics) cellsFor(pixels image.Point) Size {
	cell := g.setup.cell
	return Size{Cols: (pixels.X + cell.X - 1) / cell.X, Rows: (pixels.Y + cell.Y - 1) / cell.Y}
}

func inPixels(cells, cell image.Point) image.Point { return image.Pt(cells.X*cell.X, cells.Y*cell.Y) }
