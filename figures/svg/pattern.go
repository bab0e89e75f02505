package svg

import (
	"image"
	"image/color"
	"math"

	"omicos/figures/svg/shape"
)

// maxTileSide bounds memory when a pattern is greatly enlarged.
const maxTileSide = 2048

func (r *renderer) readPattern(n *node, at place) (style, shape.Box, shape.Matrix) {
	if n.get("patternUnits") != "userSpaceOnUse" || n.get("patternContentUnits") == "objectBoundingBox" {
		r.fail(unsupported("a pattern sized by a bounding box"))
	}
	s := r.styleInPlace(n)
	return s, r.box(n, &s, shape.Point{}), at.matrix.Mul(r.transform(n, "patternTransform"))
}

func (r *renderer) pattern(n *node, at place) func(shape.Point) color.RGBA {
	s, frame, m := r.readPattern(n, at)
	stretch, size := m.Stretch(), frame.Size()
	pixels := shape.BoxAt(0, 0, min(maxTileSide, size.X*stretch.X), min(maxTileSide, size.Y*stretch.Y)).Pixels()
	if pixels.Empty() || !r.deeper(&at) {
		return nil
	}
	toTile := shape.Scale(float64(pixels.Dx())/size.X, float64(pixels.Dy())/size.Y).Mul(shape.Translate(-frame.Min.X, -frame.Min.Y))

	key := keptKey{url: "pattern " + n.get("id"), matrix: toTile}
	tile := r.kept.layers[key]
	if tile == nil {
		tile = newLayer(pixels)
		inner := placeOn(tile)
		inner.matrix, inner.layers = toTile, at.layers
		outer := r.coverage
		r.coverage = shape.NewCoverage(pixels.Max, outer.Budget-int64(len(tile.Pix)))
		r.framed(n, frame, inner, &s)
		outer.Budget, outer.Overflowed = r.coverage.Budget, outer.Overflowed || r.coverage.Overflowed
		r.coverage = outer
		r.kept.add(key, tile)
	}
	return sampler(tile.RGBA, toTile.Mul(m.Inverse()), image.Pt(2, 2), func(v float64, size int) int {
		return (int(math.Floor(v))%size + size) % size
	})
}
