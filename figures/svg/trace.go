package svg

import (
	"image"
	"image/color"
	"slices"

	"omicos/figures/svg/shape"
)

// Tracer takes a drawing as shapes, in the order of painting. A path is lent only for the call.
type Tracer interface {
	// Paint fills a path or, given a pen, strokes it.
	Paint(path shape.Path, m shape.Matrix, within *Clip, ink color.NRGBA, pen *shape.Pen, evenOdd bool)
	// Image draws pixels that are one unit each under m.
	Image(img image.Image, m shape.Matrix, within *Clip)
	// Group fades what draw paints, as a whole.
	Group(opacity float64, draw func())
}

// Clip lets through what is inside its path and its Outer clip. Nil lets all through.
type Clip struct {
	// Path is in the units of the whole drawing.
	Path    shape.Path
	EvenOdd bool
	Outer   *Clip
}

// Trace gives the drawing to a Tracer, in a box of the given size. It refuses gradients, patterns and masks.
func (d *Document) Trace(size shape.Point, to Tracer) error {
	r := &renderer{
		Document: d, coverage: shape.NewCoverage(image.Pt(1, 1), maxWork), viewport: d.file.viewport,
		glyphs: map[glyphKey]glyph{}, tracer: to, outlines: map[keptKey]*Clip{},
	}
	whole := shape.Box{Max: size}.Path()
	to.Paint(whole, shape.Identity(), nil, r.styleInPlace(d.root).background, nil, false)
	initial := initialStyle()
	r.element(d.root, place{matrix: shape.Scale(size.X/r.viewport.X, size.Y/r.viewport.Y)}, &initial, nil)
	r.spend(0)
	return r.err
}

func (r *renderer) tracePath(path shape.Path, at place, s *style) {
	if at.clipping {
		if r.gathered.Path != nil {
			r.fail(unsupported("a clip of several shapes, as vectors"))
		}
		*r.gathered = *outlineOf(path, at)
		r.gathered.EvenOdd = s.clipEvenOdd
		return
	}
	paint := func(with paint, opacity float64, pen *shape.Pen) {
		if with.url != "" {
			r.fail(unsupported("a gradient or pattern, as vectors"))
		} else if with.current {
			with.color = s.color
		}
		if with.color.A = uint8(float64(with.color.A)*opacity + 0.5); pen == nil || pen.Width > 0 {
			r.tracer.Paint(path, at.matrix, at.clip.outline, with.color, pen, s.evenOdd)
		}
	}
	if s.strokeFirst {
		paint(s.stroke, s.strokeOpacity, &s.pen)
	}
	paint(s.fill, s.fillOpacity, nil)
	if !s.strokeFirst {
		paint(s.stroke, s.strokeOpacity, &s.pen)
	}
}

func outlineOf(path shape.Path, at place) *Clip {
	path, m := slices.Clone(path), at.matrix
	for i, s := range path {
		path[i] = shape.Segment{Verb: s.Verb, Control1: m.Apply(s.Control1), Control2: m.Apply(s.Control2), To: m.Apply(s.To)}
	}
	return &Clip{Path: path, Outer: at.clip.outline}
}

// traceClip gives the same Clip for each use of a clipPath in one place, so that a Tracer need set it only once.
func (r *renderer) traceClip(key keptKey, n *node, at place, s *style) clip {
	if r.outlines[key] == nil {
		outer := r.gathered
		r.gathered, at.clipping = &Clip{}, true
		r.children(n, at, s)
		r.outlines[key], r.gathered = r.gathered, outer
	}
	return clip{outline: r.outlines[key]}
}

func (r *renderer) traceGroup(at place, effects own, draw func(at place)) {
	if effects.mask != "" || effects.filter != "" {
		r.fail(unsupported("a mask or filter, as vectors"))
	}
	r.tracer.Group(effects.opacity, func() { draw(at) })
}
