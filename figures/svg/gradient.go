package svg

import (
	"image/color"
	"math"
	"slices"
	"sort"

	"omicos/figures/svg/shape"
)

type stop struct {
	offset float64
	color  color.NRGBA
}

// withTemplates returns a gradient or pattern with what it takes from others by href.
func (r *renderer) withTemplates(n *node) *node {
	whole := *n
	whole.attributes = slices.Clip(whole.attributes)
	for depth := 0; n.get("href") != "" && r.spend(byteCost*len(whole.attributes)); depth++ {
		if depth == maxDepth {
			r.fail(tooMany(maxDepth, "levels of references"))
		}
		if n = r.find(n.get("href")); n == nil {
			break
		}
		whole.attributes = append(whole.attributes, n.attributes...)
		if len(whole.children) == 0 {
			whole.children = n.children
		}
	}
	return &whole
}

func (r *renderer) gradient(n *node, path shape.Path, at place) func(shape.Point) color.RGBA {
	s, m, whole := r.styleInPlace(n), at.matrix, r.viewport
	if n.get("gradientUnits") != "userSpaceOnUse" {
		r.spend(100 * shadeCost * len(path))
		box := path.Bounds()
		if box.Empty() {
			return nil
		}
		m = m.Mul(shape.Translate(box.Min.X, box.Min.Y)).Mul(shape.Scale(box.Size().X, box.Size().Y))
		whole = shape.Point{X: 1, Y: 1}
	}
	stops, progress := r.stops(n, &s), r.progress(n, &s, whole)
	if len(stops) == 0 {
		return nil
	}
	inverse, spread := m.Mul(r.transform(n, "gradientTransform")).Inverse(), n.get("spreadMethod")
	return func(p shape.Point) color.RGBA {
		t := progress(inverse.Apply(p))
		switch spread {
		case "repeat":
			t -= math.Floor(t)
		case "reflect":
			t = math.Abs(math.Remainder(t, 2))
		}
		return colorAt(stops, t)
	}
}

// progress returns how far along the gradient a point is, from 0 to 1 between its ends.
func (r *renderer) progress(n *node, s *style, whole shape.Point) func(shape.Point) float64 {
	point := func(x, y string, fallback shape.Point) shape.Point {
		return shape.Point{X: r.length(n, x, s, whole.X, fallback.X), Y: r.length(n, y, s, whole.Y, fallback.Y)}
	}
	if n.name == "linearGradient" {
		from := point("x1", "y1", shape.Point{})
		along := point("x2", "y2", shape.Point{X: whole.X}).Sub(from)
		return func(p shape.Point) float64 { return p.Sub(from).Dot(along) / along.Dot(along) }
	}
	diagonal, centre := whole.Length()/math.Sqrt2, point("cx", "cy", whole.Mul(0.5))
	focus, inner := point("fx", "fy", centre), r.length(n, "fr", s, diagonal, 0)
	drift, growth := centre.Sub(focus), r.length(n, "r", s, diagonal, diagonal/2)-inner
	a := growth*growth - drift.Dot(drift)
	if a <= 0 {
		r.fail(unsupported("a gradient whose focus is outside its circle"))
	}
	// This solves for the circle, between the focal and the outer one, that p is on.
	return func(p shape.Point) float64 {
		p = p.Sub(focus)
		b := p.Dot(drift) + inner*growth
		return (math.Sqrt(b*b+a*(p.Dot(p)-inner*inner)) - b) / a
	}
}

func (r *renderer) stops(n *node, inherited *style) (stops []stop) {
	offset := 0.0
	for _, child := range n.children {
		if r.spend(100); child.name == "stop" && r.err == nil {
			s := r.styleOf(child, inherited)
			offset = max(offset, min(1, r.length(child, "offset", &s, 1, 0)))
			s.stopColor.A = uint8(float64(s.stopColor.A)*s.stopOpacity + 0.5)
			stops = append(stops, stop{offset, s.stopColor})
		}
	}
	return stops
}

func colorAt(stops []stop, t float64) color.RGBA {
	i := sort.Search(len(stops), func(i int) bool { return stops[i].offset > t })
	if i == 0 || i == len(stops) {
		return premultiplied(stops[max(0, i-1)].color)
	}
	a, b := stops[i-1].color, stops[i].color
	t = (t - stops[i-1].offset) / (stops[i].offset - stops[i-1].offset)
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-t) + float64(b)*t + 0.5) }
	return premultiplied(color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), mix(a.A, b.A)})
}
