package shape

import (
	"math"
	"slices"
)

// Finish is how a stroke ends or turns a corner.
type Finish uint8

// As a cap, Flat is SVG's butt and Sharp its square. As a join, they are bevel and miter.
const (
	Flat Finish = iota
	Round
	Sharp
)

// Pen describes a stroke.
type Pen struct {
	Width, MiterLimit float64
	Cap, Join         Finish
	// Dashes is empty, or an even number of lengths, on and off, with a positive sum.
	Dashes     []float64
	DashOffset float64
}

// Stroke adds the line along a path. It must be swept with the non-zero rule.
func (c *Coverage) Stroke(p Path, m Matrix, pen Pen) {
	magnification := m.magnification()
	if c.misses(p, m, pen.Width*magnification*max(1, pen.MiterLimit)) {
		return
	}
	s := stroker{coverage: c, Pen: pen, matrix: m, radius: pen.Width / 2, slack: tolerance / magnification}
	c.points = p.contours(magnification, c.points, func(points []Point, closed bool) bool {
		if len(pen.Dashes) > 0 && len(points) > 1 {
			s.dashed(points)
		} else {
			s.solid(points, closed)
		}
		return c.Budget >= 0
	})
}

type stroker struct {
	Pen
	coverage      *Coverage
	matrix        Matrix
	radius, slack float64
	first, last   Point // of the outline so far, in pixels
	started       bool
}

func (s *stroker) dashed(points []Point) {
	c, period := s.coverage, 0.0
	for _, length := range s.Dashes {
		period += length
	}
	c.Budget -= int64(len(s.Dashes))
	index, left := 0, s.Dashes[0]-math.Mod(math.Mod(s.DashOffset, period)+period, period)
	for left < 0 {
		index = (index + 1) % len(s.Dashes)
		left += s.Dashes[index]
	}
	c.dash = append(c.dash[:0], points[0])
	for i, to := range points[1:] {
		length, done := to.Sub(points[i]).Length(), 0.0
		for ; done+left < length && c.Budget >= 0; c.Budget -= 4 * edgeCost {
			done += left
			at := between(points[i], to, done/length)
			if index%2 == 0 {
				s.solid(slices.Compact(append(c.dash, at)), false)
			}
			index = (index + 1) % len(s.Dashes)
			c.dash, left = append(c.dash[:0], at), s.Dashes[index]
		}
		c.dash, left = append(c.dash, to), left-(length-done)
	}
	if index%2 == 0 {
		s.solid(slices.Compact(c.dash), false)
	}
}

// solid goes out along one side and back along the other. It reverses points.
func (s *stroker) solid(points []Point, closed bool) {
	if len(points) == 1 {
		s.cap(points[0], Point{1, 0})
		s.cap(points[0], Point{-1, 0})
		s.closeOutline()
		return
	}
	for range 2 {
		last := len(points) - 1
		in := legOf(points[0], points[1])
		opening := in
		for i := 1; i < last; i++ {
			out := legOf(points[i], points[i+1])
			s.join(points[i], in, out)
			in = out
		}
		if closed {
			s.join(points[last], in, opening)
			s.closeOutline()
		} else {
			s.cap(points[last], in.direction)
		}
		slices.Reverse(points)
	}
	s.closeOutline()
}

type leg struct {
	direction Point
	length    float64
}

func legOf(from, to Point) leg {
	length := to.Sub(from).Length()
	if length == 0 {
		return leg{direction: Point{1, 0}}
	}
	return leg{to.Sub(from).Mul(1 / length), length}
}

func (s *stroker) join(at Point, in, out leg) {
	a, b := in.direction.normal().Mul(s.radius), out.direction.normal().Mul(s.radius)
	sin, cos := in.direction.cross(out.direction), in.direction.Dot(out.direction)
	miterRatio := math.Sqrt(2 / (1 + cos))
	miter := at.Add(a.Add(b).Mul(1 / (1 + cos)))
	switch inner := sin < 0; {
	case inner && cos > 0 && -sin*s.radius < min(in.length, out.length),
		!inner && (s.radius*(miterRatio-1) < s.slack || s.Join == Sharp && miterRatio <= s.MiterLimit):
		s.lineTo(miter)
	case inner:
		// Passing through the corner keeps short, wide legs from leaving holes.
		s.lineTo(at.Add(a))
		s.lineTo(at)
		s.lineTo(at.Add(b))
	case s.Join == Round:
		s.arc(at, a, math.Atan2(math.Abs(sin), cos))
	default:
		s.lineTo(at.Add(a))
		s.lineTo(at.Add(b))
	}
}

func (s *stroker) cap(at, direction Point) {
	side := direction.normal().Mul(s.radius)
	switch s.Cap {
	case Round:
		s.arc(at, side, math.Pi)
		return
	case Sharp:
		at = at.Add(direction.Mul(s.radius))
	}
	s.lineTo(at.Add(side))
	s.lineTo(at.Sub(side))
}

func (s *stroker) arc(centre, spoke Point, turn float64) {
	chords := min(math.Ceil(turn*math.Sqrt(s.radius/(8*s.slack)))+1, maxChords)
	step := Rotate(turn / chords)
	for i := 0.0; i <= chords; i++ {
		s.lineTo(centre.Add(spoke))
		spoke = step.Apply(spoke)
	}
}

func (s *stroker) lineTo(p Point) {
	p = s.matrix.Apply(p)
	if s.started {
		s.coverage.edge(s.last, p)
	} else {
		s.first, s.started = p, true
	}
	s.last = p
}

func (s *stroker) closeOutline() {
	if s.started {
		s.coverage.edge(s.last, s.first)
	}
	s.started = false
}
