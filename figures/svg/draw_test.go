package svg

import (
	"image"
	"image/color"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func drawWhole(text string) (*image.RGBA, error) {
	file, err := Open([]byte(text))
	if err != nil {
		return nil, err
	}
	document, err := file.Parse()
	if err != nil {
		return nil, err
	}
	return document.Draw(image.Rectangle{Max: file.Size}, file.Size)
}

func page(body string) string { return `<svg width="40" height="10">` + body + `</svg>` }

// strips draws a page and names the colour in the middle of each of its four squares.
func strips(t *testing.T, body string) (names string) {
	img, err := drawWhole(page(body))
	must(t, err)
	for x := 5; x < 40; x += 10 {
		name, ok := map[color.RGBA]string{{}: ".", {A: 255}: "k", {R: 255, A: 255}: "r", {B: 255, A: 255}: "b", {A: 128}: "h"}[img.RGBAAt(x, 5)]
		if !ok {
			name = "?"
		}
		names += name
	}
	return names
}

const (
	band   = `<rect width="40" height="10" `
	square = `<rect width="10" height="10" `
	// redBlue is a PNG of two pixels.
	redBlue = `data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAIAAAB7QOjdAAAAD0lEQVR4nGP4z8DAwPAfAAcAAf9+CLHQAAAAAElFTkSuQmCC`
)

var features = map[string]struct{ body, want string }{
	"shapes":        {`<circle cx="5" cy="5" r="3"/><ellipse cx="15" cy="5" rx="4" ry="2" fill="red"/><polygon points="20,0 30,5 20,10"/>`, "krk."},
	"round corners": {`<rect x="4" y="3" width="33" height="40" rx="12"/>`, ".kk."},
	"arcs":          {`<path d="M0 9a10 10 0 0120 0zM20 9a10 10 0 0020 0z"/>`, "kk.."},
	"even-odd":      {`<path fill-rule="evenodd" d="M0 0h30v10H0zM10 0h30v10H10z"/>`, "k..k"},
	"non-zero":      {`<path d="M0 0h30v10H0zM10 0h30v10H10z"/>`, "kkkk"},
	"dashes":        {`<line y1="5" x2="40" y2="5" stroke="red" stroke-width="4" stroke-dasharray="10" stroke-dashoffset="10"/>`, ".r.r"},
	"group opacity": {`<g opacity=".5">` + square + `/><rect width="20" height="10"/></g>`, "hh.."},
	"hidden":        {square + `display="none"/><g visibility="hidden">` + square + `x="10"/>` + square + `x="20" visibility="visible"/></g>`, "..k."},
	"symbol":        {`<symbol id="s" viewBox="0 0 1 1"><rect width="9" height="1"/></symbol><use href="#s" x="10" width="10" height="10" fill="red"/>`, ".r.."},
	"current color": {`<g color="blue">` + square + `fill="currentColor"/></g>`, "b..."},
	"nested clips":  {`<clipPath id="a"><circle cx="10" cy="5" r="19"/></clipPath><clipPath id="b">` + band + `x="10"/></clipPath><g clip-path="url(#a)">` + band + `clip-path="url(#b)"/></g>`, ".kk."},
	"mask":          {`<mask id="m">` + square + `fill="#fff"/>` + square + `x="10" fill="gray"/>` + square + `x="20"/></mask>` + band + `mask="url(#m)"/>`, "kh.."},
	"gradient":      {`<linearGradient id="a"><stop offset="50%" stop-color="red"/><stop offset=".5" stop-color="blue"/></linearGradient><linearGradient id="b" href="#a" x1="1" x2="0"/>` + band + `fill="url(#b)"/>`, "bbrr"},
	"pattern":       {`<pattern id="p" patternUnits="userSpaceOnUse" x="10" width="20" height="10">` + square + `/></pattern>` + band + `fill="url(#p)"/>`, ".k.k"},
	"marker":        {`<marker id="m" orient="auto" overflow="visible"><rect x="10" y="-3" width="10" height="6" fill="red"/></marker><path d="M40 5H30" marker-end="url(#m)"/>`, ".r.."},
	"image":         {`<image width="40" height="10" preserveAspectRatio="none" href="` + redBlue + `"/>`, "rrbb"},
	"fitted image":  {`<image width="40" height="10" href="` + redBlue + `"/>`, ".rb."},
	"switch":        {`<switch><foreignObject/>` + square + `/>` + band + `/></switch>`, "k..."},
	"style sheet": {`<style><![CDATA[ .a rect, .a line { fill: red } rect { fill: none } g > #c { fill: blue !important } ]]></style><g class="z a">` +
		square + `fill="blue"/>` + square + `x="10" style="fill: black"/>` + square + `x="20" id="c" style="fill: red"/></g>` + square + `x="30"/>`, "rkb."},
	"anchored text":  {`<text x="40" y="9" font-size="14" text-anchor="end">█<tspan fill="red">█</tspan></text>`, "..kr"},
	"stretched text": {`<text y="9" style="font: bold 14px Arial" textLength="30px" lengthAdjust="spacingAndGlyphs">█</text>`, "kkk."},
	"placed letters": {`<text x="0 30" y="9" font-size="14"> ██ </text>`, "k..k"},
}

func TestFeatures(t *testing.T) {
	for name, c := range features {
		t.Run(name, func(t *testing.T) {
			if got := strips(t, c.body); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestSizeComesFromTheRootAlone(t *testing.T) {
	for root, want := range map[string]image.Point{
		`<svg width="72pt" height="1in">`:                        {96, 96},
		"\ufeff<?xml version='1.0'?><!-- a --><svg>":             {300, 150},
		`<svg width="100%" height="100%" viewBox="0 0 2 1">`:     {640, 320},
		`<svg height="50" viewBox="0 0 2 1">`:                    {100, 50},
		`<svg width="1e6" height="5e5">`:                         {32768, 16384},
		`<s:svg xmlns:s="http://www.w3.org/2000/svg" width="9">`: {9, 150},
	} {
		if file, err := Open([]byte(root + "<<<")); err != nil || file.Size != want {
			t.Errorf("%s: %v, %v", root, file.Size, err)
		}
	}
}
