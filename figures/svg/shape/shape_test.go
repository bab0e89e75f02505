package shape

import (
	"image"
	"math"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func area(c *Coverage) (sum float64) {
	c.Sweep(false, func(_, _ int, shares []float32) {
		for _, share := range shares {
			sum += float64(share)
		}
	})
	return sum
}

func blank() *Coverage { return NewCoverage(image.Pt(100, 100), math.MaxInt64) }

func TestClippedPartsOfATriangleAddUpToItsArea(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		point := func() Point {
			return Point{rapid.Float64Range(0, 100).Draw(t, "x"), rapid.Float64Range(0, 100).Draw(t, "y")}
		}
		a, b, c, cut := point(), point(), point(), point()
		coverage, got := blank(), 0.0
		for _, part := range []Box{{Max: cut}, {cut, Point{100, 100}}, {Point{cut.X, 0}, Point{100, cut.Y}}, {Point{0, cut.Y}, Point{cut.X, 100}}} {
			coverage.Clip = part
			coverage.Fill(Path{{Verb: Move, To: a}, {Verb: Line, To: b}, {Verb: Line, To: c}}, Identity())
			got += area(coverage)
		}
		if want := math.Abs(b.Sub(a).cross(c.Sub(a))) / 2; math.Abs(got-want) > 0.01 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestStrokeAreas(t *testing.T) {
	line, square := Path{{Verb: Move, To: Point{20, 50}}, {Verb: Line, To: Point{80, 50}}}, BoxAt(30, 30, 40, 40).Path()
	var circle Path
	circle.MoveTo(Point{50, 30})
	circle.ArcTo(Point{20, 20}, 0, true, true, Point{30, 50})
	circle.ArcTo(Point{20, 20}, 0, false, true, Point{50, 30})
	circle.CloseAt(Point{50, 30})
	for name, c := range map[string]struct {
		path Path
		pen  Pen
		want float64
	}{
		"butt":        {line, Pen{}, 600},
		"square cap":  {line, Pen{Cap: Sharp}, 700},
		"round cap":   {line, Pen{Cap: Round}, 600 + 25*math.Pi},
		"dots":        {line, Pen{Cap: Round, Dashes: []float64{0, 25}}, 75 * math.Pi},
		"dashes":      {line, Pen{Dashes: []float64{10, 15}, DashOffset: 5}, 250},
		"miter":       {square, Pen{Join: Sharp, MiterLimit: 4}, 1600},
		"miter limit": {square, Pen{Join: Sharp, MiterLimit: 1.2}, 1550},
		"round join":  {square, Pen{Join: Round}, 1500 + 25*math.Pi},
		"ring":        {circle, Pen{}, 400 * math.Pi},
	} {
		coverage := blank()
		c.pen.Width = 10
		coverage.Stroke(c.path, Identity(), c.pen)
		if got := area(coverage); math.Abs(got-c.want) > 4 {
			t.Errorf("%s: got %.1f, want %.1f", name, got, c.want)
		}
	}
}
