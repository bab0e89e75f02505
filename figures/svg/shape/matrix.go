// Package shape turns paths into the share of each pixel that they cover.
package shape

import (
	"image"
	"math"
)

// Point is a position or a direction.
type Point struct{ X, Y float64 }

// Add returns p+q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p-q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Mul returns p×k.
func (p Point) Mul(k float64) Point { return Point{p.X * k, p.Y * k} }

// Dot returns the dot product.
func (p Point) Dot(q Point) float64 { return p.X*q.X + p.Y*q.Y }

// Length returns the distance from the origin.
func (p Point) Length() float64 { return math.Sqrt(p.Dot(p)) }

// Angle returns the direction in radians.
func (p Point) Angle() float64 { return math.Atan2(p.Y, p.X) }

func (p Point) cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }

func (p Point) normal() Point { return Point{p.Y, -p.X} }

// Box is an upright rectangle.
type Box struct{ Min, Max Point }

// BoxAt returns the box with that corner and size.
func BoxAt(x, y, width, height float64) Box { return Box{Point{x, y}, Point{x + width, y + height}} }

// Size returns the width and height.
func (b Box) Size() Point { return b.Max.Sub(b.Min) }

// Empty reports whether b has no area. A box with a NaN in it has none.
func (b Box) Empty() bool {
	hasArea := b.Min.X < b.Max.X && b.Min.Y < b.Max.Y
	return !hasArea
}

// Intersect returns what b and c share.
func (b Box) Intersect(c Box) Box {
	return Box{Point{max(b.Min.X, c.Min.X), max(b.Min.Y, c.Min.Y)}, Point{min(b.Max.X, c.Max.X), min(b.Max.Y, c.Max.Y)}}
}

// Pixels returns every pixel that b touches.
func (b Box) Pixels() image.Rectangle {
	if b.Empty() {
		return image.Rectangle{}
	}
	return image.Rect(int(math.Floor(b.Min.X)), int(math.Floor(b.Min.Y)), int(math.Ceil(b.Max.X)), int(math.Ceil(b.Max.Y)))
}

// Matrix maps (x, y) to (Ax+Cy+E, Bx+Dy+F).
type Matrix struct{ A, B, C, D, E, F float64 }

// Identity changes nothing.
func Identity() Matrix { return Scale(1, 1) }

// Translate moves.
func Translate(x, y float64) Matrix { return Matrix{1, 0, 0, 1, x, y} }

// Scale stretches about the origin.
func Scale(x, y float64) Matrix { return Matrix{x, 0, 0, y, 0, 0} }

// Rotate turns about the origin, from the x axis towards the y axis.
func Rotate(radians float64) Matrix {
	sin, cos := math.Sincos(radians)
	return Matrix{cos, sin, -sin, cos, 0, 0}
}

// Mul returns the matrix that applies n and then m.
func (m Matrix) Mul(n Matrix) Matrix {
	return Matrix{
		m.A*n.A + m.C*n.B, m.B*n.A + m.D*n.B,
		m.A*n.C + m.C*n.D, m.B*n.C + m.D*n.D,
		m.A*n.E + m.C*n.F + m.E, m.B*n.E + m.D*n.F + m.F,
	}
}

// Apply maps a point.
func (m Matrix) Apply(p Point) Point { return Point{m.A*p.X + m.C*p.Y + m.E, m.B*p.X + m.D*p.Y + m.F} }

// Inverse undoes m. It is not finite if m flattens the plane.
func (m Matrix) Inverse() Matrix {
	det := m.A*m.D - m.B*m.C
	return Matrix{m.D / det, -m.B / det, -m.C / det, m.A / det, (m.C*m.F - m.D*m.E) / det, (m.B*m.E - m.A*m.F) / det}
}

// Stretch returns how long the unit steps along x and y become.
func (m Matrix) Stretch() Point { return Point{Point{m.A, m.B}.Length(), Point{m.C, m.D}.Length()} }

func (m Matrix) magnification() float64 {
	stretch := m.Stretch()
	return max(stretch.X, stretch.Y)
}
