package termgfx

import (
	"image"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"omicos/figures/termgfx/detect"
	"omicos/figures/termgfx/raster"
	"omicos/figures/termgfx/sixel"
)

const (
	maxCacheBytes = 32 << 20
	// maxPictures stays below the number of kitty image ids, so each has its own.
	maxPictures   = 128
	textCellBytes = 80
	// maxCanvasPixels is more than an 8K screen holds.
	maxCanvasPixels = 40_000_000
)

// A picture is a view drawn for one look. It never changes once it is cached.
type picture struct {
	view view
	look look
	// text goes into the frame. Under a painted image it is a rough copy, seen
	// while scrolling and whenever the terminal has lost the image.
	text [][]raster.Cell
	// upload is the image that the text names, if that is kitty placeholders.
	upload string
	// pixels is set if an image is to be painted over the text.
	pixels interface {
		image.Image
		SubImage(image.Rectangle) image.Image
	}
	serial  int
	kittyID int
	bytes   int
}

// draw fills in the text and pixels.
func (p *picture) draw(paint painter) {
	cells := p.view.cells
	if size := inPixels(cells, p.look.cell); size.X*size.Y > maxCanvasPixels {
		p.explain(ErrTooLarge)
		return
	}
	canvas, err := paint(p.view.crop, cells, p.look.cell)
	if err != nil {
		p.explain(err)
		return
	}
	switch {
	case p.look.method == detect.Kitty:
		p.text = kittyPlaceholders(p.kittyID, cells)
	case p.look.colorless:
		p.text = raster.Braille(canvas, cells)
	default:
		p.text = raster.HalfBlocks(canvas, cells)
	}

	p.bytes = cells.X * cells.Y * textCellBytes
	switch p.look.method {
	case detect.Blocks:
	case detect.Kitty:
		p.upload = p.look.kittyUpload(p.kittyID, canvas, cells)
		p.bytes += len(p.upload)
	case detect.Sixel:
		paletted := sixel.Quantize(canvas, p.look.sixelColors)
		p.pixels, p.bytes = paletted, p.bytes+len(paletted.Pix)
	default:
		p.pixels, p.bytes = canvas, p.bytes+len(canvas.Pix)
	}
}

// explain puts the reason for a failure where the figure would be.
func (p *picture) explain(err error) {
	message, width := []rune(ansi.Strip(err.Error())), p.view.cells.X
	p.bytes = width * p.view.cells.Y * textCellBytes
	p.text = raster.Grid(p.view.cells, func(x, y int) raster.Cell {
		if i := y*width + x; i < len(message) && message[i] > ' ' && message[i] <= '~' {
			return raster.Cell{Glyph: string(message[i])}
		}
		return raster.Cell{Glyph: " "}
	})
}

// pictureCache keeps recent pictures within a bound on memory.
type pictureCache struct {
	pictures []*picture // the most recently shown come last
	onScreen map[*picture]bool
	serial   int
}

// find returns the picture of v. While that is missing it returns another of the
// same figure and size, if there is one, so that panning does not flicker.
func (c *pictureCache) find(v view, l look) (p *picture, exact bool) {
	best := -1
	for i, candidate := range c.pictures {
		if candidate.look == l && candidate.view.figure == v.figure && candidate.view.cells == v.cells {
			if best, exact = i, candidate.view == v; exact {
				break
			}
		}
	}
	if best < 0 {
		return nil, false
	}
	p = c.pictures[best]
	c.pictures = append(slices.Delete(c.pictures, best, best+1), p)
	c.onScreen[p] = true
	return p, exact
}

// blank returns a picture of v that is ready to be drawn.
func (c *pictureCache) blank(v view, l look) *picture {
	for {
		c.serial++
		id := kittyID(c.serial)
		taken := slices.ContainsFunc(c.pictures, func(p *picture) bool { return p.kittyID == id })
		if !taken || len(c.pictures) >= kittyIDCount {
			return &picture{view: v, look: l, serial: c.serial, kittyID: id}
		}
	}
}

// add spares the pictures on screen, which would only be drawn again and again.
func (c *pictureCache) add(added *picture) {
	if added.view.figure.removed {
		return
	}
	total, count := added.bytes, len(c.pictures)+1
	for _, p := range c.pictures {
		total += p.bytes
	}
	c.pictures = slices.DeleteFunc(c.pictures, func(p *picture) bool {
		evict := (total > maxCacheBytes || count > maxPictures) && !c.onScreen[p]
		if evict {
			total, count = total-p.bytes, count-1
		}
		return evict
	})
	c.pictures = append(c.pictures, added)
}

func (c *pictureCache) forget(f *figure) {
	c.pictures = slices.DeleteFunc(c.pictures, func(p *picture) bool { return p.view.figure == f })
}
