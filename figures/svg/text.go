package svg

import (
	"unicode"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

// letterCost is how many painted pixels take as long as laying out a letter.
const letterCost = 200

// letter is a glyph with where it was asked to go.
type letter struct {
	glyph
	style        *style
	x, y, dx, dy optional
	rise         float64
	// widen stretches the glyph and its advance; extra only adds to the advance.
	widen, extra float64
	collapsible  bool
}

type optional struct {
	value float64
	given bool
}

func (l *letter) width() float64 {
	return (l.advance*l.style.font.matrix(l.glyph).A+l.style.font.spacing)*l.widen + l.extra
}

func (r *renderer) text(n *node, at place, s *style) {
	letters := r.letters(nil, n, s, 0)
	if last := len(letters) - 1; last >= 0 && letters[last].collapsible {
		letters = letters[:last]
	}
	at.reused = true
	var pen shape.Point
	for len(letters) > 0 && r.err == nil {
		// Each letter with a position starts a run, which is anchored by itself.
		count, width := 1, letters[0].width()
		for ; count < len(letters) && !letters[count].x.given && !letters[count].y.given; count++ {
			width += letters[count].dx.value + letters[count].width()
		}
		if letters[0].x.given {
			pen.X = letters[0].x.value
		}
		if letters[0].y.given {
			pen.Y = letters[0].y.value
		}
		shift := width * letters[0].style.font.anchor
		for _, l := range letters[:count] {
			pen = pen.Add(shape.Point{X: l.dx.value, Y: l.dy.value})
			r.paintLetter(l, shape.Point{X: pen.X - shift, Y: pen.Y}, at)
			pen.X += l.width()
		}
		letters = letters[count:]
	}
}

func (r *renderer) paintLetter(l letter, origin shape.Point, at place) {
	f := &l.style.font
	if l.style.fill.url != "" || l.style.stroke.url != "" {
		r.fail(unsupported("text painted with a gradient or pattern"))
	}
	m := shape.Translate(origin.X, origin.Y+f.drop*f.size-l.rise).Mul(shape.Scale(l.widen, 1)).Mul(f.matrix(l.glyph))
	r.spend(len(l.path))
	r.path = r.path[:0]
	for _, s := range l.path {
		r.path = append(r.path, shape.Segment{Verb: s.Verb, Control1: m.Apply(s.Control1), Control2: m.Apply(s.Control2), To: m.Apply(s.To)})
	}
	r.paintPath(r.path, at, l.style)
}

// letters appends those of a text or tspan element.
func (r *renderer) letters(all []letter, n *node, s *style, rise float64) []letter {
	first := len(all)
	rise += r.rise(s)
	for _, child := range n.children {
		switch child.name {
		case "":
			all = r.appendLetters(all, child.text, s, rise)
		case "tspan", "a":
			inner := r.styleOf(child, s)
			inner.fillOpacity, inner.strokeOpacity = inner.fillOpacity*inner.opacity, inner.strokeOpacity*inner.opacity
			if inner.clipPath+inner.mask+inner.filter != "" {
				r.fail(unsupported("a clip, mask or filter on part of a text"))
			}
			if r.spend(letterCost) && !inner.omitted {
				all = r.letters(all, child, &inner, rise)
			}
		default:
			r.fail(unsupported("<%.40s>", child.name))
		}
	}
	r.position(all[first:], n, s)
	return all
}

func (r *renderer) appendLetters(all []letter, text string, s *style, rise float64) []letter {
	r.spend(byteCost * len(text))
	for _, character := range text {
		collapsible := character <= ' ' && !s.font.keep
		if collapsible && (len(all) == 0 || all[len(all)-1].collapsible) {
			continue
		}
		if len(all) == maxCharacters {
			r.fail(tooMany(maxCharacters, "characters in a text"))
		}
		if !r.spend(letterCost) {
			break
		}
		if unicode.IsSpace(character) {
			character = ' '
		}
		all = append(all, letter{glyph: r.glyph(character, &s.font), style: s, rise: rise, widen: 1, collapsible: collapsible})
	}
	return all
}

func (r *renderer) rise(s *style) float64 {
	switch s.baselineShift {
	case "", "baseline":
		return 0
	case "super":
		return 0.4 * s.font.size
	case "sub":
		return -0.2 * s.font.size
	}
	rise, ok := syntax.Length(s.baselineShift, s.font.size, s.font.size)
	if !ok {
		r.fail(unreadable("baseline-shift", s.baselineShift))
	}
	return rise
}

// position applies the attributes of n to its letters, unless an inner element has.
func (r *renderer) position(letters []letter, n *node, s *style) {
	assign := func(name string, whole float64, field func(*letter) *optional) {
		values := syntax.Fields(n.get(name))
		for i, text := range values[:min(len(values), len(letters))] {
			value, ok := syntax.Length(text, whole, s.font.size)
			if !ok {
				r.fail(unreadable(name, text))
			} else if target := field(&letters[i]); !target.given {
				*target = optional{value, true}
			}
		}
	}
	assign("x", r.viewport.X, func(l *letter) *optional { return &l.x })
	assign("y", r.viewport.Y, func(l *letter) *optional { return &l.y })
	assign("dx", r.viewport.X, func(l *letter) *optional { return &l.dx })
	assign("dy", r.viewport.Y, func(l *letter) *optional { return &l.dy })

	if wanted := r.across(n, "textLength", s); wanted > 0 {
		stretch(letters, wanted, n.get("lengthAdjust") == "spacingAndGlyphs")
	}
}

func stretch(letters []letter, wanted float64, glyphsToo bool) {
	natural := 0.0
	for i := range letters {
		natural += letters[i].width()
	}
	for i := range letters {
		if glyphsToo && natural > 0 {
			letters[i].widen *= wanted / natural
		} else if i < len(letters)-1 {
			letters[i].extra += (wanted - natural) / float64(len(letters)-1)
		}
	}
}
