package svg

import (
	"image"
	"image/color"
	"slices"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

// layer is an image that knows which part of it has been painted.
type layer struct {
	*image.RGBA
	painted image.Rectangle
}

func newLayer(area image.Rectangle) *layer { return &layer{RGBA: image.NewRGBA(area)} }

// deeper counts one more layer, and reports whether there is room for it.
func (r *renderer) deeper(at *place) bool {
	at.layers++
	if at.layers > maxLayers || at.target != nil && at.layers*at.target.Rect.Dx()*at.target.Rect.Dy() > maxLayerPixels {
		r.fail(tooMany(at.layers-1, "levels of layers"))
	}
	return r.err == nil
}

// borrow lends a clear layer as large as the target. Since only its painted part
// is cleared afterwards, a translucent point costs no more than its own area.
func (r *renderer) borrow(at place, use func(at place)) {
	if !r.deeper(&at) {
		return
	}
	area := at.target.Rect
	if i := slices.IndexFunc(r.spareLayers, func(l *layer) bool { return l.Rect == area }); i >= 0 {
		at.target = r.spareLayers[i]
		r.spareLayers = slices.Delete(r.spareLayers, i, i+1)
	} else {
		r.spend(area.Dx() * area.Dy())
		at.target, r.spareLayers = newLayer(area), nil
	}
	use(at)
	l := at.target
	r.eachRow(l, func(_, _ int, row []uint8) { clear(row) })
	l.painted = image.Rectangle{}
	r.spareLayers = append(r.spareLayers, l)
}

func (r *renderer) eachRow(l *layer, visit func(x, y int, row []uint8)) {
	area := l.painted
	for y := area.Min.Y; y < area.Max.Y && r.spend(area.Dx()); y++ {
		visit(area.Min.X, y, l.Pix[l.PixOffset(area.Min.X, y):][:4*area.Dx()])
	}
}

// throughLayer draws apart, then filters, masks and fades the result as a whole.
func (r *renderer) throughLayer(at place, effects own, draw func(at place)) {
	if r.tracer != nil {
		r.traceGroup(at, effects, draw)
		return
	}
	r.borrow(at, func(inner place) {
		draw(inner)
		if effects.filter != "" {
			r.filter(inner.target, effects.filter)
		}
		if effects.mask != "" {
			r.mask(inner, effects.mask)
		}
		level := uint32(effects.opacity*255 + 0.5)
		r.eachRow(inner.target, func(x, y int, row []uint8) {
			under := at.target.Pix[at.target.PixOffset(x, y):]
			for i := 0; i < len(row); i += 4 {
				if row[i+3] != 0 {
					blend(under[i:], color.RGBA{row[i], row[i+1], row[i+2], row[i+3]}, level)
				}
			}
		})
		at.target.painted = at.target.painted.Union(inner.target.painted)
	})
}

// readMask gives a mask, if there is one, with its style and the place to draw it in.
func (r *renderer) readMask(at place, url string) (*node, style, place) {
	n := r.find(url, "mask")
	if n == nil {
		return nil, style{}, at
	}
	s := r.styleInPlace(n)
	at.clip.stencil = nil // the target has been through it already
	switch sized := n.get("width") != "" && n.get("height") != ""; {
	case n.get("maskContentUnits") == "objectBoundingBox", sized && n.get("maskUnits") != "userSpaceOnUse":
		r.fail(unsupported("a mask sized by a bounding box"))
	case sized:
		at.clip = r.clipToBox(r.box(n, &s, shape.Point{}), at)
	}
	return n, s, at
}

// mask weakens the target wherever the mask is not bright.
func (r *renderer) mask(at place, url string) {
	n, s, at := r.readMask(at, url)
	if n == nil {
		return
	}
	masked := at.target
	r.borrow(at, func(at place) {
		r.children(n, at, &s)
		r.eachRow(masked, func(x, y int, row []uint8) {
			mask := at.target.Pix[at.target.PixOffset(x, y):]
			for i := 0; i < len(row); i += 4 {
				level := (54*uint32(mask[i]) + 183*uint32(mask[i+1]) + 19*uint32(mask[i+2])) >> 8
				if s.alphaMask {
					level = uint32(mask[i+3])
				}
				for j := i; j < i+4; j++ {
					row[j] = times(row[j], level)
				}
			}
		})
	})
}

// readFilter gives the matrix of a filter with which cairo makes masks: those turn all
// colour white, and take opacity from what was opacity or brightness.
func (r *renderer) readFilter(url string) (v []float64) {
	n := r.find(url, "filter")
	if n != nil && len(n.children) == 1 && n.children[0].name == "feColorMatrix" {
		v, _ = syntax.Numbers(n.children[0].get("values"))
	}
	if len(v) != 20 || !slices.Equal(v[:15], slices.Repeat([]float64{0, 0, 0, 0, 1}, 3)) || v[19] != 0 {
		r.fail(unsupported("a filter"))
		return nil
	}
	return v
}

func (r *renderer) filter(l *layer, url string) {
	v := r.readFilter(url)
	if v == nil {
		return
	}
	r.eachRow(l, func(_, _ int, row []uint8) {
		for p := range slices.Chunk(row, 4) {
			if alpha := float64(p[3]); alpha > 0 {
				brightness := (v[15]*float64(p[0]) + v[16]*float64(p[1]) + v[17]*float64(p[2])) * 255 / alpha
				level := uint8(max(0, min(255, brightness+v[18]*alpha)) + 0.5)
				p[0], p[1], p[2], p[3] = level, level, level, level
			}
		}
	})
}
