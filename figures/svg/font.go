package svg

import (
	"strconv"
	"strings"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

const defaultFontSize = 16

// font holds the properties of text.
type font struct {
	families           string
	size, spacing      float64
	anchor             float64 // the share of the text that lies before its position
	drop               float64 // from the chosen baseline to the alphabetic one, in ems
	bold, italic       bool
	mono, narrow, keep bool // keep is for white space
}

// set applies a property of text, and reports false if it cannot read the value.
func (f *font) set(name, v string, inheritedSize float64) (ok bool) {
	ok = true
	switch name {
	case "font":
		return f.setAll(v, inheritedSize)
	case "font-size":
		f.size, ok = fontSize(v, inheritedSize)
	case "font-weight":
		weight, _ := strconv.Atoi(v)
		f.bold = weight >= 600 || strings.HasPrefix(v, "bold")
	case "font-style":
		f.italic = v != "normal"
	case "font-family":
		first, _, _ := strings.Cut(strings.ToLower(v), ",")
		f.families = v
		f.mono = strings.Contains(first, "mono") || strings.Contains(first, "courier") || strings.HasSuffix(v, "monospace")
		f.narrow = strings.Contains(first, "times") || first == "serif"
	case "letter-spacing":
		f.spacing, ok = syntax.Length(strings.Replace(v, "normal", "0", 1), f.size, f.size)
	case "space", "white-space":
		f.keep = v == "preserve" || v == "pre" || v == "pre-wrap"
	case "text-anchor":
		f.anchor, ok = map[string]float64{"start": 0, "middle": 0.5, "end": 1}[v]
	case "dominant-baseline", "alignment-baseline":
		f.drop, ok = map[string]float64{
			"auto": 0, "baseline": 0, "alphabetic": 0, "middle": 0.27, "central": 0.35, "mathematical": 0.4, "hanging": 0.73,
			"text-before-edge": 0.93, "text-top": 0.93, "text-after-edge": -0.22, "text-bottom": -0.22, "ideographic": -0.22,
		}[v]
	}
	return ok
}

// setAll reads the shorthand: styles and weight, then size, then families.
func (f *font) setAll(v string, inheritedSize float64) bool {
	f.bold, f.italic = false, false
	words := strings.Fields(v)
	for i, word := range words {
		word, _, _ = strings.Cut(word, "/")
		_, err := strconv.Atoi(word)
		size, isSize := fontSize(word, inheritedSize)
		switch {
		case err == nil || word == "bold":
			f.set("font-weight", word, 0)
		case word == "italic" || word == "oblique":
			f.italic = true
		case isSize:
			f.size = size
			return f.set("font-family", strings.Join(words[i+1:], " "), 0)
		}
	}
	return false
}

func fontSize(text string, inherited float64) (float64, bool) {
	if size, ok := syntax.Length(text, inherited, inherited); ok {
		return size, size >= 0
	}
	size, ok := map[string]float64{
		"xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18, "x-large": 24, "xx-large": 32,
		"smaller": inherited / 1.2, "larger": inherited * 1.2,
	}[text]
	return size, ok
}

// matrix maps a glyph to its size and slant.
func (f *font) matrix(g glyph) shape.Matrix {
	m := shape.Scale(f.size, f.size)
	if f.narrow && !g.embedded {
		m.A *= 0.88 // so that text laid out for Times stays in its box
	}
	if f.italic && !g.slanted {
		m.C = -0.2 * f.size
	}
	return m
}

// glyph is one em in size, with its origin on the baseline.
type glyph struct {
	path              shape.Path
	advance           float64
	embedded, slanted bool
}

type glyphKey struct {
	character          rune
	families           string
	bold, italic, mono bool
}

func (r *renderer) glyph(character rune, f *font) glyph {
	key := glyphKey{character, f.families, f.bold, f.italic, f.mono}
	g, ok := r.glyphs[key]
	if !ok {
		if g, ok = r.embeddedGlyph(key); !ok {
			if g, ok = key.builtIn(); !ok {
				r.fail(unsupported("the character %U, which neither it nor the built-in fonts have", character))
			}
		}
		r.glyphs[key] = g
	}
	return g
}

func (k glyphKey) builtIn() (glyph, bool) {
	file := goregular.TTF
	if k.mono {
		file = gomono.TTF
	} else if k.bold {
		file = gobold.TTF
	}
	face, err := sfnt.Parse(file)
	if err != nil {
		return glyph{}, false
	}
	return glyphIn(face, k.character)
}

func glyphIn(face *sfnt.Font, character rune) (g glyph, ok bool) {
	em := fixed.Int26_6(face.UnitsPerEm())
	index, err := face.GlyphIndex(nil, character)
	if err != nil || index == 0 {
		return g, false
	}
	advance, err := face.GlyphAdvance(nil, index, em, 0)
	if err != nil {
		return g, false
	}
	g.advance = float64(advance) / float64(em)
	segments, err := face.LoadGlyph(nil, index, em, nil)
	for _, s := range segments {
		point := func(i int) shape.Point {
			return shape.Point{X: float64(s.Args[i].X), Y: float64(s.Args[i].Y)}.Mul(1 / float64(em))
		}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			g.path.MoveTo(point(0))
		case sfnt.SegmentOpLineTo:
			g.path.LineTo(point(0))
		case sfnt.SegmentOpQuadTo:
			g.path.QuadTo(point(0), point(1))
		case sfnt.SegmentOpCubeTo:
			g.path.CubicTo(point(0), point(1), point(2))
		}
	}
	return g, err == nil
}
