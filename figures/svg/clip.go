package svg

import "omicos/figures/svg/shape"

// maxKeptPixels bounds the stencils and tiles that are kept for reuse.
const maxKeptPixels = 16_000_000

// clip lets through what is in box and, if there is a stencil, where that is opaque.
type clip struct {
	box     shape.Box
	stencil *layer
	outline *Clip // takes the place of both in a trace
}

// keptLayers saves drawing a clip or a tile again for each point of a plot.
type keptLayers struct {
	layers map[keptKey]*layer
	pixels int
}

type keptKey struct {
	url    string
	matrix shape.Matrix
	within clip
}

func (k *keptLayers) add(key keptKey, l *layer) {
	if k.layers == nil || k.pixels > maxKeptPixels {
		*k = keptLayers{layers: map[keptKey]*layer{}}
	}
	k.layers[key] = l
	k.pixels += len(l.Pix)/4 + 100 // an empty one takes memory too
}

func (r *renderer) clipBy(url string, at place) clip {
	n := r.find(url, "clipPath")
	if n == nil {
		return clip{}
	} else if n.get("clipPathUnits") == "objectBoundingBox" {
		r.fail(unsupported("a clip sized by a bounding box"))
	}
	key := keptKey{url, at.matrix, at.clip}
	if stencil := r.kept.layers[key]; stencil != nil {
		return clip{box: at.clip.box, stencil: stencil}
	}
	s := r.styleInPlace(n)
	if outer := at; s.clipPath != "" && r.deeper(&outer) {
		at.clip = r.clipBy(s.clipPath, outer)
	}
	at.matrix = at.matrix.Mul(r.transform(n, "transform"))
	if r.tracer != nil {
		return r.traceClip(key, n, at, &s)
	} else if box, ok := r.soleBox(n, at, &s); ok {
		return clip{box: at.clip.box.Intersect(box), stencil: at.clip.stencil}
	}
	c := r.stencil(at, func(at place) { r.children(n, at, &s) })
	if c.stencil != nil {
		r.kept.add(key, c.stencil)
	}
	return c
}

// soleBox returns the upright rectangle that a clipPath holds, if that is all.
func (r *renderer) soleBox(n *node, at place, inherited *style) (shape.Box, bool) {
	if len(n.children) != 1 || n.children[0].name != "rect" && n.children[0].name != "path" {
		return shape.Box{}, false
	}
	child := n.children[0]
	s := r.styleOf(child, inherited)
	path := r.outline(child, &s)
	box, ok := path.AsBox(at.matrix.Mul(r.transform(child, "transform")))
	return box, ok && s.clipPath == "" && !s.omitted && !s.invisible
}

func (r *renderer) clipToBox(box shape.Box, at place) clip {
	path := box.Path()
	if r.tracer != nil {
		return clip{outline: outlineOf(path, at)}
	} else if upright, ok := path.AsBox(at.matrix); ok {
		return clip{box: at.clip.box.Intersect(upright), stencil: at.clip.stencil}
	}
	// Only the part near the box needs a stencil, which matters for a small marker.
	for i := range path {
		path[i].To = at.matrix.Apply(path[i].To)
	}
	at.clip.box, at.matrix = at.clip.box.Intersect(path.Bounds()), shape.Identity()
	return r.stencil(at, func(at place) { r.paintPath(path, at, &style{}) })
}

// stencil returns the clip to whatever draw covers.
func (r *renderer) stencil(at place, draw func(at place)) clip {
	area := at.clip.box.Pixels()
	if !r.deeper(&at) || !r.spend(area.Dx()*area.Dy()) {
		return clip{}
	}
	at.target, at.clipping = newLayer(area), true
	draw(at)
	return clip{box: at.clip.box, stencil: at.target}
}
