package svg

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

var (
	black = color.NRGBA{A: 0xff}
	white = color.NRGBA{0xff, 0xff, 0xff, 0xff}
)

type style struct {
	own
	fill, stroke               paint
	fillOpacity, strokeOpacity float64
	color                      color.NRGBA
	pen                        shape.Pen
	evenOdd, clipEvenOdd       bool
	invisible, strokeFirst     bool
	markers                    [3]string // start, middle and end
	font                       font
}

// own holds the properties that children do not inherit.
type own struct {
	opacity, stopOpacity   float64
	stopColor, background  color.NRGBA
	clipPath, mask, filter string
	baselineShift          string
	omitted, overflows     bool
	alphaMask              bool
}

// paint is a colour, the current colour, or a gradient or pattern. Zero is none.
type paint struct {
	color   color.NRGBA
	current bool
	url     string
}

func initialStyle() style {
	return style{
		fill: paint{color: black}, fillOpacity: 1, strokeOpacity: 1, color: black,
		pen:  shape.Pen{Width: 1, MiterLimit: 4, Join: shape.Sharp},
		font: font{size: defaultFontSize},
	}
}

// set applies one property. It passes over names that do not bear on a still picture.
func (r *renderer) set(s, inherited *style, d syntax.Declaration) {
	v, ok := d.Value, true
	if v == "inherit" || v == "" {
		return
	}
	switch d.Name {
	case "fill":
		s.fill, ok = paintOf(v)
	case "stroke":
		s.stroke, ok = paintOf(v)
	case "color":
		s.color, ok = syntax.Color(v)
	case "stop-color":
		s.stopColor, ok = syntax.Color(v)
	case "background", "background-color":
		s.background, ok = syntax.Color(v)
		ok = ok || v == "none"
	case "opacity":
		s.opacity, ok = shareOf(v)
	case "fill-opacity":
		s.fillOpacity, ok = shareOf(v)
	case "stroke-opacity":
		s.strokeOpacity, ok = shareOf(v)
	case "stop-opacity":
		s.stopOpacity, ok = shareOf(v)
	case "fill-rule":
		s.evenOdd = v == "evenodd"
	case "clip-rule":
		s.clipEvenOdd = v == "evenodd"
	case "stroke-width":
		s.pen.Width, ok = syntax.Length(v, r.diagonal(), s.font.size)
	case "stroke-miterlimit":
		s.pen.MiterLimit, ok = syntax.Length(v, 0, 0)
	case "stroke-linecap":
		s.pen.Cap, ok = finishOf(v, "butt", "round", "square")
	case "stroke-linejoin":
		s.pen.Join, ok = finishOf(v, "bevel", "round", "miter")
	case "stroke-dasharray":
		s.pen.Dashes, ok = dashesOf(v, r.diagonal(), s.font.size)
	case "stroke-dashoffset":
		s.pen.DashOffset, ok = syntax.Length(v, r.diagonal(), s.font.size)
	case "paint-order":
		s.strokeFirst = strings.HasPrefix(v, "stroke")
	case "display":
		s.omitted = v == "none"
	case "visibility":
		s.invisible = v != "visible"
	case "overflow":
		s.overflows = v == "visible" || v == "auto"
	case "mask-type":
		s.alphaMask = v == "alpha"
	case "clip-path":
		s.clipPath, ok = urlOf(v)
	case "mask":
		s.mask, ok = urlOf(v)
	case "filter":
		s.filter, ok = urlOf(v)
	case "marker":
		s.markers[0], ok = urlOf(v)
		s.markers[1], s.markers[2] = s.markers[0], s.markers[0]
	case "marker-start":
		s.markers[0], ok = urlOf(v)
	case "marker-mid":
		s.markers[1], ok = urlOf(v)
	case "marker-end":
		s.markers[2], ok = urlOf(v)
	case "baseline-shift":
		s.baselineShift = v
	case "mix-blend-mode", "vector-effect", "transform-origin", "transform-box", "pathLength", "rotate",
		"writing-mode", "direction", "text-decoration", "text-transform", "word-spacing":
		ok = slices.Contains([]string{"none", "normal", "0", "0px", "0 0", "view-box", "ltr", "lr", "lr-tb", "horizontal-tb"}, v)
	default:
		ok = s.font.set(d.Name, v, inherited.font.size)
	}
	if !ok {
		r.fail(unreadable(d.Name, v))
	}
}

func paintOf(text string) (p paint, ok bool) {
	switch {
	case text == "none" || strings.EqualFold(text, "currentColor"):
		return paint{current: text != "none"}, true
	case strings.HasPrefix(text, "url("):
		p.url, ok = urlOf(text)
	default:
		p.color, ok = syntax.Color(text)
	}
	return p, ok
}

func urlOf(text string) (string, bool) {
	if text == "none" {
		return "", true
	}
	rest, opened := strings.CutPrefix(text, "url(")
	url, _, closed := strings.Cut(rest, ")")
	return strings.Trim(url, `"' `), opened && closed
}

func shareOf(text string) (float64, bool) {
	share, ok := syntax.Length(text, 1, 0)
	return max(0, min(1, share)), ok
}

func finishOf(text string, names ...string) (shape.Finish, bool) {
	i := slices.Index(names, text)
	return shape.Finish(i), i >= 0
}

func dashesOf(text string, whole, em float64) (dashes []float64, ok bool) {
	if text == "none" {
		return nil, true
	}
	period := 0.0
	for _, field := range syntax.Fields(text) {
		length, ok := syntax.Length(field, whole, em)
		if !ok || length < 0 {
			return nil, false
		}
		dashes, period = append(dashes, length), period+length
	}
	if period == 0 {
		return nil, true
	}
	return slices.Repeat(dashes, 1+len(dashes)%2), !math.IsInf(period, 0)
}
