package page

import (
	"slices"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"omicos/figures/svg"
)

// pattern names an ink that is not a plain colour.
func (t *tracer) pattern(ink svg.Ink) string {
	m := ink.Matrix
	switch {
	case ink.Gradient != nil:
		const shading = 2
		return enter(t.patterns, &stream{Object: dict{"PatternType": whole(shading), "Matrix": reals(m.A, m.B, m.C, m.D, m.E, m.F), "Shading": shadingOf(ink.Gradient)}})
	case ink.Tile != nil:
		box, step := boxOf(ink.Tile.Box), ink.Tile.Box.Size()
		if t.tiles[ink.Tile] == nil {
			t.tiles[ink.Tile] = t.apart(box, ink.Tile.Draw)
		}
		return enter(t.patterns, deflated(dict{
			"PatternType": whole(1), "PaintType": whole(1), "TilingType": whole(1), "Resources": t.resources,
			"BBox": box, "XStep": types.Float(step.X), "YStep": types.Float(step.Y), "Matrix": reals(m.A, m.B, m.C, m.D, m.E, m.F),
		}, t.tiles[ink.Tile]))
	}
	return ""
}

func shadingOf(g *svg.Gradient) dict {
	const axial, radial, blend, stitched = 2, 3, 2, 3
	rgb := func(s svg.Stop) array {
		return reals(float64(s.Color.R)/255, float64(s.Color.G)/255, float64(s.Color.B)/255)
	}
	stops := slices.Concat([]svg.Stop{{Color: g.Stops[0].Color}}, g.Stops, []svg.Stop{{Offset: 1, Color: g.Stops[len(g.Stops)-1].Color}})
	var parts, ends, encode array
	for i, to := range stops[1:] {
		if from := stops[i]; from.Offset < to.Offset {
			parts = append(parts, dict{"FunctionType": whole(blend), "Domain": reals(0, 1), "N": whole(1), "C0": rgb(from), "C1": rgb(to)})
			ends, encode = append(ends, types.Float(to.Offset)), append(encode, whole(0), whole(1))
		}
	}
	shading := dict{
		"ShadingType": whole(axial), "Coords": reals(g.From.X, g.From.Y, g.To.X, g.To.Y),
		"ColorSpace": name("DeviceRGB"), "Extend": array{types.Boolean(true), types.Boolean(true)},
		"Function": dict{"FunctionType": whole(stitched), "Domain": reals(0, 1), "Functions": parts, "Bounds": ends[:len(ends)-1], "Encode": encode},
	}
	if g.Radial {
		shading["ShadingType"], shading["Coords"] = whole(radial), reals(g.From.X, g.From.Y, g.Inner, g.To.X, g.To.Y, g.Outer)
	}
	return shading
}
