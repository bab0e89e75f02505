package svg

import (
	"fmt"
	"image"
	"image/draw"
	"strings"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

// renderer is the state of one drawing. Its first error ends the work.
type renderer struct {
	*Document
	err           error
	coverage      *shape.Coverage
	viewport      shape.Point // what percentages refer to
	visits, depth int
	path          shape.Path // a buffer
	lastData      string     // of lastPath, which each point of a plot uses again
	lastPath      shape.Path
	spareLayers   []*layer
	kept          keptLayers
	glyphs        map[glyphKey]glyph

	// tracer, if set, gets shapes in place of the pixels of a layer.
	tracer   Tracer
	outlines map[keptKey]*Clip
	tiles    map[string]*Tile
	gathered *Clip // the clipPath that is being read
}

// place says where, and through what, an element is drawn.
type place struct {
	target *layer
	matrix shape.Matrix
	clip   clip
	layers int
	// clipping means that only geometry counts, as inside a clipPath.
	clipping bool
	// reused means that a shape may be a glyph or marker, which must not snap.
	reused bool
}

// Draw returns the part crop of the figure, in the units of [File.Size], as an
// image of the given size. What the figure leaves bare is transparent.
func (d *Document) Draw(crop image.Rectangle, size image.Point) (*image.RGBA, error) {
	if size.X > maxPixels || size.Y > maxPixels || size.X*size.Y > maxPixels {
		return nil, tooMany(maxPixels, "pixels")
	} else if crop.Empty() || size.X <= 0 || size.Y <= 0 {
		return &image.RGBA{}, nil
	}
	r := &renderer{Document: d, coverage: shape.NewCoverage(size, maxWork), viewport: d.file.viewport, glyphs: map[glyphKey]glyph{}}
	at := placeOn(newLayer(image.Rectangle{Max: size}))
	at.matrix = shape.Scale(float64(size.X)/float64(crop.Dx()), float64(size.Y)/float64(crop.Dy())).
		Mul(shape.Translate(float64(-crop.Min.X), float64(-crop.Min.Y))).
		Mul(shape.Scale(float64(d.file.Size.X)/r.viewport.X, float64(d.file.Size.Y)/r.viewport.Y))

	draw.Draw(at.target.RGBA, at.target.Rect, image.NewUniform(r.styleInPlace(d.root).background), image.Point{}, draw.Src)
	initial := initialStyle()
	r.element(d.root, at, &initial, nil)
	if r.coverage.Overflowed {
		r.fail(fmt.Errorf("%w: a coordinate is out of range", ErrTooLarge))
	}
	if !r.spend(0) {
		return nil, r.err
	}
	return at.target.RGBA, nil
}

func placeOn(l *layer) place {
	return place{target: l, matrix: shape.Identity(), clip: clip{box: shape.BoxAt(0, 0, float64(l.Rect.Dx()), float64(l.Rect.Dy()))}}
}

func (r *renderer) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// spend counts work, in painted pixels, and reports whether to go on.
func (r *renderer) spend(work int) bool {
	if r.coverage.Budget -= int64(work); r.coverage.Budget < 0 && r.err == nil {
		r.err = ErrTooSlow
	}
	return r.err == nil
}

// element draws n. If a use element refers to n, that is user.
func (r *renderer) element(n *node, at place, inherited *style, user *node) {
	if r.visits++; r.visits > maxVisits {
		r.fail(tooMany(maxVisits, "elements to draw"))
	} else if r.depth >= maxDepth {
		r.fail(tooMany(maxDepth, "levels of references"))
	}
	if r.err != nil || isDefinition(n.name) || n.name == "symbol" && user == nil {
		return
	}
	s := r.styleOf(n, inherited)
	if s.omitted {
		return
	}
	r.depth++
	at.matrix = at.matrix.Mul(r.transform(n, "transform"))
	if n.name == "use" {
		at.matrix = at.matrix.Mul(shape.Translate(r.across(n, "x", &s), r.down(n, "y", &s)))
	}
	if s.clipPath != "" {
		at.clip = r.clipBy(s.clipPath, at)
	}
	if at.clipping || s.opacity == 1 && s.mask == "" && s.filter == "" {
		r.content(n, at, &s, user)
	} else {
		r.throughLayer(at, s.own, func(at place) { r.content(n, at, &s, user) })
	}
	r.depth--
}

func isDefinition(name string) bool {
	switch name {
	case "", "defs", "style", "clipPath", "mask", "pattern", "marker", "linearGradient", "radialGradient", "filter", "view":
		return true
	}
	return false
}

func (r *renderer) content(n *node, at place, s *style, user *node) {
	switch n.name {
	case "g", "a":
		r.children(n, at, s)
	case "svg", "symbol":
		r.nested(n, at, s, user)
	case "switch":
		r.firstChoice(n, at, s)
	case "use":
		if target := r.find(n.get("href")); target != nil {
			at.reused = true
			r.element(target, at, s, n)
		}
	case "image":
		r.image(n, at, s)
	case "text":
		r.text(n, at, s)
	default:
		path := r.outline(n, s)
		r.paintPath(path, at, s)
		r.markers(n, path, at, s)
	}
}

func (r *renderer) children(n *node, at place, s *style) {
	for _, child := range n.children {
		r.element(child, at, s, nil)
	}
}

func (r *renderer) firstChoice(n *node, at place, s *style) {
	for _, child := range n.children {
		language := child.get("systemLanguage")
		if child.name != "foreignObject" && child.get("requiredExtensions") == "" && (language == "" || strings.Contains(language, "en")) {
			r.element(child, at, s, nil)
			return
		}
	}
	if len(n.children) > 0 {
		r.fail(unsupported("<switch> with no fallback"))
	}
}

// find follows a reference, which must be to one of these kinds, if any is given.
func (r *renderer) find(url string, kinds ...string) *node {
	id, local := strings.CutPrefix(url, "#")
	if !local {
		r.fail(unsupported("something outside itself, %.40q", url))
		return nil
	}
	n := r.ids[id]
	fits := n != nil && len(kinds) == 0
	for _, kind := range kinds {
		fits = fits || n != nil && n.name == kind
	}
	if !fits {
		r.fail(fmt.Errorf("%w: %.40q is missing", ErrDamaged, url))
		return nil
	}
	return n
}

func (r *renderer) transform(n *node, name string) shape.Matrix {
	m, ok := syntax.Transform(n.get(name))
	if !ok {
		r.fail(unreadable(name, n.get(name)))
	}
	return m
}
