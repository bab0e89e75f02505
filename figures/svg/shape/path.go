package shape

import "math"

const (
	// tolerance is how far, in pixels, a chord may stray from its curve.
	tolerance = 0.05
	maxChords = 256
)

// Verb is the kind of a [Segment].
type Verb uint8

// The verbs.
const (
	Move Verb = iota
	Line
	Cubic
	Close
)

// Segment goes from the end of the one before it to To. Only a Cubic has controls.
type Segment struct {
	Verb                   Verb
	Control1, Control2, To Point
}

// Path is a list of segments that starts with a Move.
type Path []Segment

// MoveTo starts a contour.
func (p *Path) MoveTo(to Point) { *p = append(*p, Segment{Verb: Move, To: to}) }

// LineTo adds a straight line.
func (p *Path) LineTo(to Point) { *p = append(*p, Segment{Verb: Line, To: to}) }

// CubicTo adds a cubic Bézier curve.
func (p *Path) CubicTo(control1, control2, to Point) {
	*p = append(*p, Segment{Cubic, control1, control2, to})
}

// QuadTo adds a quadratic Bézier curve.
func (p *Path) QuadTo(control, to Point) {
	p.CubicTo(between(p.End(), control, 2.0/3), between(to, control, 2.0/3), to)
}

// CloseAt closes the contour that began at start.
func (p *Path) CloseAt(start Point) { *p = append(*p, Segment{Verb: Close, To: start}) }

// ArcTo adds part of an ellipse, chosen as SVG's A command does.
func (p *Path) ArcTo(radii Point, tilt float64, large, sweep bool, to Point) {
	from := p.End()
	if radii.X == 0 || radii.Y == 0 || from == to {
		p.LineTo(to)
		return
	}
	// Work where the ellipse is a circle about the origin.
	frame := Rotate(tilt).Mul(Scale(math.Abs(radii.X), math.Abs(radii.Y)))
	a, b := frame.Inverse().Apply(from), frame.Inverse().Apply(to)
	half := b.Sub(a).Length() / 2
	radius := max(1, half)
	rise := math.Sqrt(radius*radius-half*half) / (2 * half)
	if large != sweep {
		rise = -rise
	}
	centre := between(a, b, 0.5).Add(b.Sub(a).normal().Mul(rise))
	frame = frame.Mul(Translate(centre.X, centre.Y))
	turn := 2 * math.Asin(half/radius)
	if large {
		turn = 2*math.Pi - turn
	}
	if !sweep {
		turn = -turn
	}
	const pieces = 4
	handle, step := 4.0/3*math.Tan(turn/pieces/4), Rotate(turn/pieces)
	spoke := a.Sub(centre)
	for range pieces {
		next := step.Apply(spoke)
		p.CubicTo(frame.Apply(spoke.Sub(spoke.normal().Mul(handle))), frame.Apply(next.Add(next.normal().Mul(handle))), frame.Apply(next))
		spoke = next
	}
	(*p)[len(*p)-1].To = to
}

// End returns the current point.
func (p *Path) End() Point {
	if len(*p) == 0 {
		return Point{}
	}
	return (*p)[len(*p)-1].To
}

// Path returns the outline of b.
func (b Box) Path() Path {
	return Path{
		{Verb: Move, To: b.Min}, {Verb: Line, To: Point{b.Max.X, b.Min.Y}}, {Verb: Line, To: b.Max},
		{Verb: Line, To: Point{b.Min.X, b.Max.Y}}, {Verb: Close, To: b.Min},
	}
}

// AsBox returns the upright rectangle that p is under m, if it is one.
func (p *Path) AsBox(m Matrix) (Box, bool) {
	if len(*p) < 4 || len(*p) > 7 {
		return Box{}, false
	}
	var corners [4]Point
	for i, s := range *p {
		if s.Verb == Cubic || i > 0 && i < 4 && s.Verb != Line || i >= 4 && s.To != (*p)[0].To {
			return Box{}, false
		} else if i < 4 {
			corners[i] = m.Apply(s.To)
		}
	}
	a, c := corners[0], corners[2]
	across, down := Point{c.X, a.Y}, Point{a.X, c.Y}
	upright := corners[1] == across && corners[3] == down || corners[1] == down && corners[3] == across
	return Box{a, a}.including(c), upright
}

// Bounds returns the smallest box around p.
func (p *Path) Bounds() Box {
	box := Box{p.End(), p.End()}
	p.contours(math.Inf(1), nil, func(points []Point, _ bool) bool {
		for _, point := range points {
			box = box.including(point)
		}
		return true
	})
	return box
}

func (b Box) including(p Point) Box {
	return Box{Point{min(b.Min.X, p.X), min(b.Min.Y, p.Y)}, Point{max(b.Max.X, p.X), max(b.Max.Y, p.Y)}}
}

// contours visits each contour as chords of non-zero length, until visit returns
// false. It returns its buffer for reuse.
func (p *Path) contours(magnification float64, points []Point, visit func(points []Point, closed bool) bool) []Point {
	points = points[:0]
	add := func(to Point) {
		if len(points) == 0 || points[len(points)-1] != to {
			points = append(points, to)
		}
	}
	// Sharing out the chords bounds the memory that a long path takes.
	mostChords := float64(max(4, min(maxChords, 4_000_000/(len(*p)+1))))
	for i, s := range *p {
		if s.Verb == Cubic {
			from := points[len(points)-1]
			bend := max(from.Add(s.Control2).Sub(s.Control1.Mul(2)).Length(), s.Control1.Add(s.To).Sub(s.Control2.Mul(2)).Length())
			chords := min(math.Ceil(math.Sqrt(0.75*bend*magnification/tolerance)), mostChords)
			for step := 1.0; step < chords; step++ {
				t := step / chords
				middle := between(s.Control1, s.Control2, t)
				add(between(between(between(from, s.Control1, t), middle, t), between(middle, between(s.Control2, s.To, t), t), t))
			}
		}
		add(s.To)
		if last := i+1 == len(*p) || (*p)[i+1].Verb == Move; last || s.Verb == Close {
			if s.Verb != Move && !visit(points, s.Verb == Close) {
				break
			}
			if points = points[:0]; !last {
				add(s.To)
			}
		}
	}
	return points
}

func between(a, b Point, t float64) Point { return a.Add(b.Sub(a).Mul(t)) }
