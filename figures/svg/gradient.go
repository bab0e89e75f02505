package svg

import (
	"image/color"
	"math"
	"slices"
	"sort"

	"omicos/figures/svg/shape"
)

// Gradient goes along the line From To or, if Radial, from a circle round one to a circle round the other.
type Gradient struct {
	From, To     shape.Point
	Radial       bool
	Inner, Outer float64
	// Stops are in order, and there is at least one.
	Stops  []Stop
	spread string
}

// Stop is a colour at some way along a Gradient, from 0 to 1.
type Stop struct {
	Offset float64
	Color  color.NRGBA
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

// readGradient gives nil for one that paints nothing.
func (r *renderer) readGradient(n *node, path shape.Path, at place) (*Gradient, shape.Matrix) {
	s, m, whole := r.styleInPlace(n), at.matrix, r.viewport
	if n.get("gradientUnits") != "userSpaceOnUse" {
		r.spend(100 * shadeCost * len(path))
		box := path.Bounds()
		if box.Empty() {
			return nil, m
		}
		m = m.Mul(shape.Translate(box.Min.X, box.Min.Y)).Mul(shape.Scale(box.Size().X, box.Size().Y))
		whole = shape.Point{X: 1, Y: 1}
	}
	g := &Gradient{Radial: n.name == "radialGradient", Stops: r.stops(n, &s), spread: n.get("spreadMethod")}
	if len(g.Stops) == 0 {
		return nil, m
	}
	point := func(x, y string, fallback shape.Point) shape.Point {
		return shape.Point{X: r.length(n, x, &s, whole.X, fallback.X), Y: r.length(n, y, &s, whole.Y, fallback.Y)}
	}
	if diagonal := whole.Length() / math.Sqrt2; g.Radial {
		g.To, g.Outer = point("cx", "cy", whole.Mul(0.5)), r.length(n, "r", &s, diagonal, diagonal/2)
		g.From, g.Inner = point("fx", "fy", g.To), r.length(n, "fr", &s, diagonal, 0)
		if g.To.Sub(g.From).Length() >= math.Abs(g.Outer-g.Inner) {
			r.fail(unsupported("a gradient whose focus is outside its circle"))
		}
	} else {
		g.From, g.To = point("x1", "y1", shape.Point{}), point("x2", "y2", shape.Point{X: whole.X})
	}
	return g, m.Mul(r.transform(n, "gradientTransform"))
}

func (r *renderer) gradient(n *node, path shape.Path, at place) func(shape.Point) color.RGBA {
	g, m := r.readGradient(n, path, at)
	if g == nil {
		return nil
	}
	inverse := m.Inverse()
	return func(p shape.Point) color.RGBA {
		t := g.progress(inverse.Apply(p))
		switch g.spread {
		case "repeat":
			t -= math.Floor(t)
		case "reflect":
			t = math.Abs(math.Remainder(t, 2))
		}
		return colorAt(g.Stops, t)
	}
}

// progress returns how far along the gradient a point is, from 0 to 1 between its ends.
func (g *Gradient) progress(p shape.Point) float64 {
	p, along := p.Sub(g.From), g.To.Sub(g.From)
	if !g.Radial {
		return p.Dot(along) / along.Dot(along)
	}
	// This solves for the circle, between the focal and the outer one, that p is on.
	growth := g.Outer - g.Inner
	a, b := growth*growth-along.Dot(along), p.Dot(along)+g.Inner*growth
	return (math.Sqrt(b*b+a*(p.Dot(p)-g.Inner*g.Inner)) - b) / a
}

func (r *renderer) stops(n *node, inherited *style) (stops []Stop) {
	offset := 0.0
	for _, child := range n.children {
		if r.spend(100); child.name == "stop" && r.err == nil {
			s := r.styleOf(child, inherited)
			offset = max(offset, min(1, r.length(child, "offset", &s, 1, 0)))
			s.stopColor.A = uint8(float64(s.stopColor.A)*s.stopOpacity + 0.5)
			stops = append(stops, Stop{offset, s.stopColor})
		}
	}
	return stops
}

func colorAt(stops []Stop, t float64) color.RGBA {
	i := sort.Search(len(stops), func(i int) bool { return stops[i].Offset > t })
	if i == 0 || i == len(stops) {
		return premultiplied(stops[max(0, i-1)].Color)
	}
	a, b := stops[i-1].Color, stops[i].Color
	t = (t - stops[i-1].Offset) / (stops[i].Offset - stops[i-1].Offset)
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-t) + float64(b)*t + 0.5) }
	return premultiplied(color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), mix(a.A, b.A)})
}
