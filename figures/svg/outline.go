package svg

import (
	"fmt"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

// outline returns the path of a shape, which lasts until the next call.
func (r *renderer) outline(n *node, s *style) shape.Path {
	switch n.name {
	case "path":
		return r.pathData(n.get("d"))
	case "polyline", "polygon":
		points := n.get("points")
		if points == "" {
			return nil
		} else if n.name == "polygon" {
			points += "Z"
		}
		return r.pathData("M" + points)
	case "line":
		return shape.Path{
			{Verb: shape.Move, To: shape.Point{X: r.across(n, "x1", s), Y: r.down(n, "y1", s)}},
			{Verb: shape.Line, To: shape.Point{X: r.across(n, "x2", s), Y: r.down(n, "y2", s)}},
		}
	case "rect":
		box, radii := r.box(n, s, shape.Point{}), r.radii(n, s)
		if box.Empty() {
			return nil
		} else if radii.X <= 0 || radii.Y <= 0 {
			return box.Path()
		}
		return r.rounded(box, shape.Point{X: min(radii.X, box.Size().X/2), Y: min(radii.Y, box.Size().Y/2)})
	case "circle", "ellipse":
		centre, radii := shape.Point{X: r.across(n, "cx", s), Y: r.down(n, "cy", s)}, r.radii(n, s)
		if radii.X <= 0 || radii.Y <= 0 {
			return nil
		}
		return r.ellipse(centre, radii)
	}
	r.fail(unsupported("<%.40s>", n.name))
	return nil
}

func (r *renderer) pathData(data string) shape.Path {
	if data == r.lastData {
		return r.lastPath
	}
	path, ok := syntax.Path(data, r.lastPath)
	if r.lastData, r.lastPath = data, path; ok {
		return path
	}
	if len(path) > syntax.MaxSegments {
		r.fail(tooMany(syntax.MaxSegments, "segments in a path"))
	}
	r.fail(fmt.Errorf("%w: bad path %.40q", ErrDamaged, data))
	return nil
}

func (r *renderer) radii(n *node, s *style) shape.Point {
	if n.name == "circle" {
		radius := r.length(n, "r", s, r.diagonal(), 0)
		return shape.Point{X: radius, Y: radius}
	}
	return shape.Point{X: r.length(n, "rx", s, r.viewport.X, r.down(n, "ry", s)), Y: r.length(n, "ry", s, r.viewport.Y, r.across(n, "rx", s))}
}

func (r *renderer) ellipse(centre, radii shape.Point) shape.Path {
	x, y := shape.Point{X: radii.X}, shape.Point{Y: radii.Y}
	r.path = r.path[:0]
	r.path.MoveTo(centre.Add(x))
	for range 4 {
		r.roundCorner(centre.Add(x).Add(y), centre.Add(y))
		x, y = y, x.Mul(-1)
	}
	r.path.CloseAt(r.path[0].To)
	return r.path
}

func (r *renderer) rounded(box shape.Box, radii shape.Point) shape.Path {
	in, out := shape.Point{X: radii.X}, shape.Point{Y: radii.Y}
	r.path = r.path[:0]
	r.path.MoveTo(box.Min.Add(in))
	for _, corner := range box.Path()[1:] {
		r.path.LineTo(corner.To.Sub(in))
		r.roundCorner(corner.To, corner.To.Add(out))
		in, out = out, in.Mul(-1)
	}
	r.path.CloseAt(r.path[0].To)
	return r.path
}

// roundCorner adds the quarter of an ellipse that cuts off corner.
func (r *renderer) roundCorner(corner, to shape.Point) {
	const handle = 0.5523 // puts the middle of the curve on the ellipse
	from := r.path.End()
	r.path.CubicTo(from.Add(corner.Sub(from).Mul(handle)), to.Add(corner.Sub(to).Mul(handle)), to)
}

// handOverPath keeps the next outline, as of a pattern or a marker, from overwriting the one in use.
func (r *renderer) handOverPath() { r.path, r.lastData, r.lastPath = nil, "", nil }
