package svg

import (
	"image"
	"image/color"
	"math"

	"omicos/figures/svg/shape"
)

// shadeCost is how many plain pixels take as long as one of a gradient or image.
const shadeCost = 8

// ink is a colour or, if shade is set, a colour for each position on the target.
type ink struct {
	color   color.RGBA
	shade   func(shape.Point) color.RGBA
	samples int // that shade takes for a pixel
	opacity float64
}

func (i ink) isNone() bool { return i.opacity == 0 || i.shade == nil && i.color.A == 0 }

func premultiplied(c color.NRGBA) color.RGBA {
	a := uint32(c.A)
	return color.RGBA{times(c.R, a), times(c.G, a), times(c.B, a), c.A}
}

// times multiplies two levels, for which 255 stands for one.
func times(a uint8, b uint32) uint8 { return uint8((uint32(a)*b + 127) / 255) }

func (r *renderer) paintPath(path shape.Path, at place, s *style) {
	if len(path) == 0 || s.invisible {
		return
	} else if r.tracer != nil {
		r.tracePath(path, at, s)
		return
	}
	if at.clipping {
		r.fill(path, at, ink{color: premultiplied(white), opacity: 1}, s.clipEvenOdd)
		return
	}
	if s.fill.url != "" || s.stroke.url != "" {
		r.handOverPath()
	}
	fill, stroke := r.inkFor(s.fill, s.fillOpacity, path, at, s), r.inkFor(s.stroke, s.strokeOpacity, path, at, s)
	stroked := s.pen.Width > 0 && !stroke.isNone()
	if box, ok := path.AsBox(at.matrix); ok && !stroked && !at.reused {
		path, at.matrix = snapped(box).Path(), shape.Identity()
	}
	if !s.strokeFirst {
		r.fill(path, at, fill, s.evenOdd)
	}
	if stroked && r.aim(at) {
		r.coverage.Stroke(path, at.matrix, s.pen)
		r.sweep(at, stroke, false)
	}
	if s.strokeFirst {
		r.fill(path, at, fill, s.evenOdd)
	}
}

// snapped moves each pair of sides to whole pixels, unless the box would vanish.
// Neighbours that each half cover a pixel would let the background through.
func snapped(b shape.Box) shape.Box {
	if left, right := math.Round(b.Min.X), math.Round(b.Max.X); left < right {
		b.Min.X, b.Max.X = left, right
	}
	if top, bottom := math.Round(b.Min.Y), math.Round(b.Max.Y); top < bottom {
		b.Min.Y, b.Max.Y = top, bottom
	}
	return b
}

func (r *renderer) inkFor(p paint, opacity float64, path shape.Path, at place, s *style) ink {
	if p.current {
		p.color = s.color
	}
	if p.url == "" {
		return ink{color: premultiplied(p.color), opacity: opacity}
	}
	switch n := r.find(p.url, "pattern", "linearGradient", "radialGradient"); {
	case n == nil:
		return ink{}
	case n.name == "pattern":
		return ink{shade: r.pattern(r.withTemplates(n), at), opacity: opacity}
	default:
		return ink{shade: r.gradient(r.withTemplates(n), path, at), opacity: opacity}
	}
}

func (r *renderer) fill(path shape.Path, at place, with ink, evenOdd bool) {
	if !with.isNone() && r.aim(at) {
		r.coverage.Fill(path, at.matrix)
		r.sweep(at, with, evenOdd)
	}
}

// aim prepares for an outline, and reports whether any of it could be seen.
func (r *renderer) aim(at place) bool {
	r.coverage.Clip = at.clip.box
	return r.spend(0) && !at.clip.box.Empty()
}

func (r *renderer) sweep(at place, with ink, evenOdd bool) {
	target, stencil, full := at.target, at.clip.stencil, float32(with.opacity*255)
	r.coverage.Sweep(evenOdd, func(x, y int, shares []float32) {
		if with.shade != nil && !r.spend((shadeCost+with.samples)*len(shares)) {
			return
		}
		target.painted = target.painted.Union(image.Rect(x, y, x+len(shares), y+1))
		row, c := target.Pix[target.PixOffset(x, y):], with.color
		for i, share := range shares {
			level := uint32(share*full + 0.5)
			if level != 0 && stencil != nil {
				level = uint32(times(stencil.RGBAAt(x+i, y).A, level))
			}
			if level == 0 {
				continue
			}
			if with.shade != nil {
				c = with.shade(shape.Point{X: float64(x+i) + 0.5, Y: float64(y) + 0.5})
			}
			blend(row[4*i:], c, level)
		}
	})
}

// blend lays c, weakened to level, over a pixel.
func blend(pixel []uint8, c color.RGBA, level uint32) {
	pixel = pixel[:4]
	if level == 0xff && c.A == 0xff {
		pixel[0], pixel[1], pixel[2], pixel[3] = c.R, c.G, c.B, c.A
		return
	}
	const one = 255 * 255
	level *= 255
	rest := one - uint32(c.A)*level/255
	mix := func(over, under uint8) uint8 { return uint8((uint32(over)*level + uint32(under)*rest + one/2) / one) }
	pixel[0], pixel[1], pixel[2], pixel[3] = mix(c.R, pixel[0]), mix(c.G, pixel[1]), mix(c.B, pixel[2]), mix(c.A, pixel[3])
}
