package svg

import (
	"math"
	"slices"
	"strings"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

// markers draws the arrowheads and the like at the vertices of a path.
func (r *renderer) markers(n *node, path shape.Path, at place, s *style) {
	if s.markers == [3]string{} || s.invisible || at.clipping || n.name == "rect" || n.name == "circle" || n.name == "ellipse" {
		return
	}
	path = slices.Clone(path) // drawing a marker reuses the buffer
	for i, segment := range path {
		url := s.markers[1]
		if i == 0 {
			url = s.markers[0]
		} else if i == len(path)-1 {
			url = s.markers[2]
		}
		if url == "" || r.err != nil {
			continue
		}
		if marker := r.find(url, "marker"); marker != nil {
			here := at
			here.matrix = at.matrix.Mul(shape.Translate(segment.To.X, segment.To.Y)).Mul(shape.Rotate(r.markerAngle(marker, path, i)))
			r.marker(marker, here, s.pen.Width)
		}
	}
}

func (r *renderer) marker(n *node, at place, strokeWidth float64) {
	s := r.styleInPlace(n)
	if n.get("markerUnits") != "userSpaceOnUse" {
		at.matrix = at.matrix.Mul(shape.Scale(strokeWidth, strokeWidth))
	}
	frame := shape.BoxAt(0, 0, r.length(n, "markerWidth", &s, r.viewport.X, 3), r.length(n, "markerHeight", &s, r.viewport.Y, 3))
	anchor := shape.Point{X: r.across(n, "refX", &s), Y: r.down(n, "refY", &s)}
	if content, ok := viewBox(n); ok {
		anchor = fit(n, content, frame).Apply(anchor)
	}
	at.matrix, at.reused = at.matrix.Mul(shape.Translate(-anchor.X, -anchor.Y)), true
	r.framed(n, frame, at, &s)
}

func (r *renderer) markerAngle(marker *node, path shape.Path, i int) float64 {
	switch orient := marker.get("orient"); {
	case orient == "":
		return 0
	case orient == "auto-start-reverse" && i == 0:
		return heading(path, i) + math.Pi
	case strings.HasPrefix(orient, "auto"):
		return heading(path, i)
	default:
		degrees, ok := syntax.Length(strings.TrimSuffix(orient, "deg"), 0, 0)
		if !ok {
			r.fail(unreadable("orient", orient))
		}
		return degrees * math.Pi / 180
	}
}

// heading returns the direction midway between arriving at vertex i and leaving it.
func heading(path shape.Path, i int) float64 {
	at := path[i].To
	towards := func(verb shape.Verb, near, far, end shape.Point) shape.Point {
		for j, p := range []shape.Point{near, far, end} {
			if step := p.Sub(at); p != at && (verb == shape.Cubic || j == 2) {
				return step.Mul(1 / step.Length())
			}
		}
		return shape.Point{}
	}
	var sum shape.Point
	if in := path[i]; in.Verb != shape.Move {
		sum = towards(in.Verb, in.Control2, in.Control1, path[i-1].To).Mul(-1)
	}
	if i+1 < len(path) && path[i+1].Verb != shape.Move {
		out := path[i+1]
		sum = sum.Add(towards(out.Verb, out.Control1, out.Control2, out.To))
	}
	return sum.Angle()
}
