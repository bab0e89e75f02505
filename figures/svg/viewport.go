package svg

import (
	"math"
	"strings"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

// length reads an attribute, given what 100% is and what stands in for it.
func (r *renderer) length(n *node, name string, s *style, whole, fallback float64) float64 {
	text := n.get(name)
	if text == "" || text == "auto" {
		return fallback
	}
	length, ok := syntax.Length(text, whole, s.font.size)
	if !ok {
		r.fail(unreadable(name, text))
	}
	return length
}

func (r *renderer) across(n *node, name string, s *style) float64 {
	return r.length(n, name, s, r.viewport.X, 0)
}

func (r *renderer) down(n *node, name string, s *style) float64 {
	return r.length(n, name, s, r.viewport.Y, 0)
}

func (r *renderer) diagonal() float64 { return r.viewport.Length() / math.Sqrt2 }

// box reads x, y, width and height.
func (r *renderer) box(n *node, s *style, fallback shape.Point) shape.Box {
	return shape.BoxAt(r.across(n, "x", s), r.down(n, "y", s),
		r.length(n, "width", s, r.viewport.X, fallback.X), r.length(n, "height", s, r.viewport.Y, fallback.Y))
}

func viewBox(n *node) (shape.Box, bool) {
	v, ok := syntax.Numbers(n.get("viewBox"))
	if !ok || len(v) != 4 {
		return shape.Box{}, false
	}
	box := shape.BoxAt(v[0], v[1], v[2], v[3])
	return box, !box.Empty()
}

// fit maps content into frame, as the preserveAspectRatio of n asks.
func fit(n *node, content, frame shape.Box) shape.Matrix {
	how, from, to := n.get("preserveAspectRatio"), content.Size(), frame.Size()
	x, y := to.X/from.X, to.Y/from.Y
	switch {
	case strings.HasPrefix(how, "none"):
	case strings.HasSuffix(how, "slice"):
		x, y = max(x, y), max(x, y)
	default:
		x, y = min(x, y), min(x, y)
	}
	share := func(axis string) float64 {
		if strings.Contains(how, axis+"Min") {
			return 0
		} else if strings.Contains(how, axis+"Max") {
			return 1
		}
		return 0.5
	}
	return shape.Matrix{
		A: x, E: frame.Min.X - content.Min.X*x + (to.X-from.X*x)*share("x"),
		D: y, F: frame.Min.Y - content.Min.Y*y + (to.Y-from.Y*y)*share("Y"),
	}
}

// nested draws an svg or symbol element.
func (r *renderer) nested(n *node, at place, s *style, user *node) {
	frame := shape.Box{Max: r.viewport}
	if n != r.root {
		frame = r.box(n, s, r.viewport)
	}
	if size := frame.Size(); user != nil {
		frame = shape.BoxAt(frame.Min.X, frame.Min.Y, r.length(user, "width", s, r.viewport.X, size.X), r.length(user, "height", s, r.viewport.Y, size.Y))
	}
	r.framed(n, frame, at, s)
}

// framed draws the children of n with its view box fitted to frame.
func (r *renderer) framed(n *node, frame shape.Box, at place, s *style) {
	if frame.Empty() {
		return
	}
	if !s.overflows && n != r.root {
		at.clip = r.clipToBox(frame, at)
	}
	content, ok := viewBox(n)
	if !ok {
		content = shape.Box{Max: frame.Size()}
	}
	outer := r.viewport
	r.viewport, at.matrix = content.Size(), at.matrix.Mul(fit(n, content, frame))
	r.children(n, at, s)
	r.viewport = outer
}
