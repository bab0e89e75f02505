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
	Paint(path shape.Path, m shape.Matrix, within *Clip, ink Ink, pen *shape.Pen, evenOdd bool)
	// Image draws pixels that are one unit each under m.
	Image(img image.Image, m shape.Matrix, within *Clip)
	// Group fades what draw paints, as a whole.
	Group(opacity float64, draw func())
	// Mask keeps what draw paints as far as what mask paints is bright or, if byAlpha, opaque.
	Mask(byAlpha bool, mask, draw func())
}

// Ink is a colour, or a Gradient or a Tile with that colour's opacity.
type Ink struct {
	color.NRGBA
	Gradient *Gradient
	Tile     *Tile
	// Matrix takes the Gradient or the Tile to the units of the whole drawing, or of the Tile that is being drawn.
	Matrix shape.Matrix
}

// Tile is what a pattern repeats. Each use of a pattern gives the same one.
type Tile struct {
	Box  shape.Box
	Draw func()
}

// Clip lets through what is inside its path and its Outer clip. Nil lets all through.
type Clip struct {
	// Path is in the units of the whole drawing.
	Path    shape.Path
	EvenOdd bool
	Outer   *Clip
}

// Trace gives the drawing to a Tracer, in a box of the given size.
func (d *Document) Trace(size shape.Point, to Tracer) error {
	r := &renderer{
		Document: d, coverage: shape.NewCoverage(image.Pt(1, 1), maxWork), viewport: d.file.viewport,
		glyphs: map[glyphKey]glyph{}, tracer: to, outlines: map[keptKey]*Clip{}, tiles: map[string]*Tile{},
	}
	whole := shape.Box{Max: size}.Path()
	to.Paint(whole, shape.Identity(), nil, Ink{NRGBA: r.styleInPlace(d.root).background}, nil, false)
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
	if s.fill.url != "" || s.stroke.url != "" {
		r.handOverPath()
	}
	paint := func(with paint, opacity float64, pen *shape.Pen) {
		if pen != nil && pen.Width <= 0 {
			return
		}
		ink := r.tracedInk(with, path, at, s)
		if ink.A = uint8(float64(ink.A)*opacity + 0.5); ink.A == 0 {
			return
		}
		if ink.Gradient == nil || !slices.ContainsFunc(ink.Gradient.Stops, func(s Stop) bool { return s.Color.A < 0xff }) {
			r.tracer.Paint(path, at.matrix, at.clip.outline, ink, pen, s.evenOdd)
			return
		}
		r.tracer.Mask(false,
			func() { r.tracer.Paint(everywhere(), shape.Identity(), nil, opacityOf(ink), nil, false) },
			func() { r.tracer.Paint(path, at.matrix, at.clip.outline, ink, pen, s.evenOdd) })
	}
	if s.strokeFirst {
		paint(s.stroke, s.strokeOpacity, &s.pen)
	}
	paint(s.fill, s.fillOpacity, nil)
	if !s.strokeFirst {
		paint(s.stroke, s.strokeOpacity, &s.pen)
	}
}

func (r *renderer) tracedInk(with paint, path shape.Path, at place, s *style) Ink {
	if with.current {
		return Ink{NRGBA: s.color}
	} else if with.url == "" {
		return Ink{NRGBA: with.color}
	}
	n := r.find(with.url, "pattern", "linearGradient", "radialGradient")
	if n == nil {
		return Ink{}
	} else if n = r.withTemplates(n); n.name != "pattern" {
		g, m := r.readGradient(n, path, at)
		if g == nil {
			return Ink{}
		} else if g.spread == "repeat" || g.spread == "reflect" {
			r.fail(unsupported("a gradient that repeats, as vectors"))
		}
		return Ink{NRGBA: white, Gradient: g, Matrix: m}
	}
	own, frame, m := r.readPattern(n, at)
	if frame.Empty() || !r.deeper(&at) {
		return Ink{}
	}
	if r.tiles[with.url] == nil {
		r.tiles[with.url] = &Tile{frame, func() { r.framed(n, frame, place{matrix: shape.Identity(), layers: at.layers}, &own) }}
	}
	return Ink{NRGBA: white, Tile: r.tiles[with.url], Matrix: m}
}

// opacityOf shows a gradient's opacity as brightness.
func opacityOf(ink Ink) Ink {
	grey := *ink.Gradient
	grey.Stops = slices.Clone(grey.Stops)
	for i, s := range grey.Stops {
		grey.Stops[i].Color = color.NRGBA{s.Color.A, s.Color.A, s.Color.A, 0xff}
	}
	return Ink{NRGBA: white, Gradient: &grey, Matrix: ink.Matrix}
}

func everywhere() shape.Path { return shape.BoxAt(-maxSide, -maxSide, 2*maxSide, 2*maxSide).Path() }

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
	switch rest := effects; {
	case effects.opacity < 1:
		rest.opacity = 1
		r.tracer.Group(effects.opacity, func() { r.traceGroup(at, rest, draw) })
	case effects.mask != "":
		rest.mask = ""
		if n, s, within := r.readMask(at, effects.mask); n != nil && r.deeper(&within) {
			r.tracer.Mask(s.alphaMask, func() { r.children(n, within, &s) }, func() { r.traceGroup(at, rest, draw) })
		}
	case effects.filter != "":
		if v := r.readFilter(effects.filter); v != nil {
			r.tracer.Mask(v[18] != 0, func() { draw(at) }, func() { r.tracer.Paint(everywhere(), shape.Identity(), nil, Ink{NRGBA: white}, nil, false) })
		}
	default:
		draw(at)
	}
}
