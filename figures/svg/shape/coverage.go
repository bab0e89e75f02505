package shape

import (
	"image"
	"math"
)

// edgeCost is about how many pixels could be painted in the time that an edge takes.
const edgeCost = 12

// Coverage collects outlines, and gives the share of each pixel inside them.
//
// It stands in for x/image/vector, which has no even-odd rule, no clipping to a
// fraction of a pixel, and takes time for the whole box around a slanted line.
type Coverage struct {
	// Clip bounds what is added. It must lie within the size given to [NewCoverage].
	Clip Box
	// Budget falls with the work done. Once it is negative, outlines are cut short.
	Budget int64
	// Overflowed is set by a coordinate that is too large to be placed.
	Overflowed bool

	// changes holds, for each pixel, its coverage less that of the one to its left.
	changes      []float32
	stride       int
	touched      []span // by row
	rows         span
	points, dash []Point
}

type span struct{ from, to int }

func noSpan() span { return span{from: math.MaxInt} }

func (s *span) include(from, to int) { s.from, s.to = min(s.from, from), max(s.to, to) }

// NewCoverage returns an empty Coverage for an image of that size.
func NewCoverage(size image.Point, budget int64) *Coverage {
	c := &Coverage{Clip: BoxAt(0, 0, float64(size.X), float64(size.Y)), Budget: budget, stride: size.X + 2, rows: noSpan()}
	c.changes, c.touched = make([]float32, c.stride*size.Y), make([]span, size.Y)
	for y := range c.touched {
		c.touched[y] = noSpan()
	}
	return c
}

// Fill adds the inside of a path.
func (c *Coverage) Fill(p Path, m Matrix) {
	if c.misses(p, m, 0) {
		return
	}
	c.points = p.contours(m.magnification(), c.points, func(points []Point, _ bool) bool {
		from := m.Apply(points[len(points)-1])
		for _, point := range points {
			to := m.Apply(point)
			c.edge(from, to)
			from = to
		}
		return c.Budget >= 0
	})
}

// misses reports whether p is further than margin beyond one side of the clip,
// as most points of a plot are when it is zoomed.
func (c *Coverage) misses(p Path, m Matrix, margin float64) bool {
	c.Budget -= int64(len(p))
	left, right, above, below := true, true, true, true
	beyond := func(point Point) bool {
		point = m.Apply(point)
		left, right = left && point.X+margin < c.Clip.Min.X, right && point.X-margin > c.Clip.Max.X
		above, below = above && point.Y+margin < c.Clip.Min.Y, below && point.Y-margin > c.Clip.Max.Y
		return left || right || above || below
	}
	for _, s := range p {
		if !beyond(s.To) || s.Verb == Cubic && (!beyond(s.Control1) || !beyond(s.Control2)) {
			return false
		}
	}
	return true
}

// Sweep passes each row's coverage, from 0 to 1, to paint, and empties c.
func (c *Coverage) Sweep(evenOdd bool, paint func(x, y int, shares []float32)) {
	right := int(math.Ceil(c.Clip.Max.X))
	for y := c.rows.from; y < c.rows.to; y++ {
		s := c.touched[y]
		if s.from >= s.to {
			continue
		}
		row := c.changes[y*c.stride:][s.from:s.to]
		var winding float32
		for i, change := range row {
			winding += change
			share := winding
			if share < 0 {
				share = -share
			}
			if share > 1 && evenOdd {
				share = 1 - float32(math.Abs(math.Mod(float64(share), 2)-1))
			} else if share > 1 {
				share = 1
			}
			row[i] = share
		}
		if s.from < right {
			paint(s.from, y, row[:min(s.to, right)-s.from])
		}
		clear(row)
		c.touched[y] = noSpan()
		c.Budget -= int64(len(row))
	}
	c.rows = noSpan()
}

func (c *Coverage) edge(a, b Point) {
	c.Budget -= edgeCost
	if placeable := math.Abs(a.X)+math.Abs(a.Y)+math.Abs(b.X)+math.Abs(b.Y) < 1e13; !placeable {
		c.Overflowed = true
		return
	}
	direction := 1.0
	if a.Y > b.Y {
		a, b, direction = b, a, -1
	}
	top, bottom := clamp(a.Y, c.Clip.Min.Y, c.Clip.Max.Y), clamp(b.Y, c.Clip.Min.Y, c.Clip.Max.Y)
	if bottom-top < 1e-9 || c.Budget < 0 {
		return
	}
	slope := (b.X - a.X) / (b.Y - a.Y)
	x, y := a.X+(top-a.Y)*slope, int(top)
	for c.rows.include(y, y); top < bottom; y++ {
		below := clamp(float64(y+1), top, bottom)
		next := x + (below-top)*slope
		c.crossRow(y, x, next, (below-top)*direction)
		x, top = next, below
	}
	c.rows.include(y, y)
}

// crossRow adds the part of an edge that is in one row, whose height is signed.
func (c *Coverage) crossRow(y int, x0, x1, height float64) {
	if x0 > x1 {
		x0, x1 = x1, x0
	}
	row := c.changes[y*c.stride:][:c.stride]
	put := func(x, height float64) {
		column := int(x)
		spill := height * (x - float64(column))
		row[column] += float32(height - spill)
		row[column+1] += float32(spill)
	}
	// What lies beyond a side of the clip still winds, so it is laid along that side.
	left, right := clamp(x0, c.Clip.Min.X, c.Clip.Max.X), clamp(x1, c.Clip.Min.X, c.Clip.Max.X)
	c.touched[y].include(int(left), int(right)+2)
	c.Budget -= int64(right-left) + 2
	if left == right || left == x0 && right == x1 && int(left) == int(right) {
		put((left+right)/2, height)
		return
	}
	density := height / (x1 - x0)
	put(left, (left-x0)*density)
	put(right, (x1-right)*density)
	for left < right {
		next := clamp(float64(int(left)+1), left, right)
		put((left+next)/2, (next-left)*density)
		left = next
	}
}

// clamp avoids the built-in min and max, which are slowed by their care for NaN.
func clamp(v, low, high float64) float64 {
	if v < low {
		return low
	} else if v > high {
		return high
	}
	return v
}
