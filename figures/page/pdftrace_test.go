package page

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

const (
	stops   = `<stop offset=".2" stop-color="red"/><stop offset=".5"/><stop offset=".5" stop-color="cyan"/><stop offset="1" stop-color="blue"/>`
	sheetOf = `<rect x="40" y="40" width="320" height="200" `
	whiten  = `<feColorMatrix values="0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 `
)

func drawingOf(content string) []byte {
	return []byte(`<svg width="400" height="300">` + content + `</svg>`)
}

func TestInksAndMasksLookTheSameAsVectors(t *testing.T) {
	t.Parallel()
	for kind, content := range map[string]string{
		"hatching": `<pattern id="p" patternUnits="userSpaceOnUse" width="72" height="72"><rect width="73" height="73" fill="red"/>
			<path d="M-36 36 36-36M0 72 72 0M36 108 108 36" stroke="blue" stroke-width="12"/></pattern>` +
			sheetOf + `fill="url(#p)"/><g opacity=".5" transform="translate(0 250) scale(.5)"><rect width="600" height="80" fill="url(#p)"/></g>`,
		"linear": `<linearGradient id="g" y2="1">` + stops + `</linearGradient>` + sheetOf + `fill="url(#g)" stroke="url(#g)" stroke-width="20"/>`,
		"radial": `<radialGradient id="g" fx=".3">` + stops + `</radialGradient>` + sheetOf + `fill="url(#g)"/>`,
		"fading": `<linearGradient id="g"><stop/><stop offset="1" stop-opacity="0"/></linearGradient>` + sheetOf + `fill="url(#g)"/>`,
		"mask":   `<mask id="m"><circle cx="200" cy="150" r="120" fill="#bbb"/></mask>` + sheetOf + `mask="url(#m)"/>`,
		"cairo's mask": `<filter id="a">` + whiten + `0 0 0 1 0"/></filter><filter id="b">` + whiten + `.2126 .7152 .0722 0 0"/></filter>
			<mask id="m"><g filter="url(#a)"><circle cx="90" cy="90" r="70" fill-opacity=".8"/><circle cx="280" cy="150" r="70" fill="#999" filter="url(#b)"/></g></mask>` + sheetOf + `mask="url(#m)"/>`,
		"inks and pens that change between clips, groups and patterns": `<clipPath id="c"><rect width="400" height="150"/></clipPath><linearGradient id="g">` + stops + `</linearGradient>
			<g fill="red" fill-opacity=".5" stroke="blue" stroke-width="16"><rect x="20" y="20" width="60" height="60"/><rect x="110" y="20" width="60" height="60" clip-path="url(#c)"/>
			<rect x="200" y="20" width="60" height="60" fill="url(#g)"/><rect x="290" y="20" width="60" height="60" stroke-width="4" stroke-opacity=".5"/>
			<rect x="20" y="180" width="60" height="60" opacity=".9" fill-opacity="1"/><rect x="110" y="180" width="60" height="60"/></g>`,
		"markers": `<defs><path id="m" d="M-20 0C-20-40 20-40 20 0L0 30Z" stroke-width="8"/></defs><use href="#m" x="50" y="99" fill="red" stroke="blue"/>
			<use href="#m" x="150" y="99" fill="blue" stroke="red"/><use href="#m" x="250" y="99" fill-opacity=".4" stroke="black" stroke-dasharray="9"/>`,
	} {
		t.Run(kind, func(t *testing.T) {
			p := single("", SVG, drawingOf(content))
			pdf := must(export(t, p, PDF, nil))
			drawn := rendered(t, pdf)
			if kind == "hatching" { // pdftoppm rounds each tile up to whole pixels
				drawn = must(png.Decode(bytes.NewReader(tool(t, pdf, "pdftocairo", "-png", "-singlefile", "-r", "144", "FILE", "-"))))
			}
			alike(t, drawn, must(png.Decode(bytes.NewReader(must(export(t, p, PNG, nil))))))
		})
	}
}

func TestAPanelThatIsOnlyAPDFGoesIntoEveryFormat(t *testing.T) {
	t.Parallel()
	pdf := must(export(t, single("", SVG, drawingOf(sheetOf+`fill="blue"/>`)), PDF, nil))
	asSVG := must(export(t, single("", PDF, pdf), SVG, nil))
	for _, drawn := range [][]byte{
		must(Thumbnail(t.Context(), map[Format][]byte{PDF: pdf}, 800)), must(export(t, single("", PDF, pdf), PNG, nil)), must(export(t, single("", SVG, asSVG), PNG, nil)),
	} {
		alike(t, rendered(t, pdf), must(png.Decode(bytes.NewReader(drawn))))
	}
}

func TestWithoutPopplerAPDFPanelSaysWhatItNeeds(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	pdf := must(export(t, single("", PNG, plainPNG()), PDF, nil))
	for _, format := range []Format{SVG, PNG} {
		_, err := export(t, single("b", PDF, pdf), format, nil)
		testenv.Contains(t, fmt.Sprint(err), "panel b", "install poppler")
	}
}

func TestAnSVGPanelKeepsItsFontsAndNothingThatLeadsOutside(t *testing.T) {
	t.Parallel()
	const font = "url(data:font/woff;base64,AAAA)"
	panel := drawingOf(`<style>@font-face{font-family:a;src:` + font + `} @font-face{src:url(https://example.org/a)}</style>
		<g style="cursor: URL( 'https://example.org/b' )" clip-path='url( "#c" )'/>`)
	file := string(must(export(t, single("", SVG, append(panel, "<script>example()</script>"...)), SVG, nil)))
	if testenv.Contains(t, file, font, "url(#panel1-c)"); strings.Contains(file, "example") {
		t.Error(file)
	}
}

func TestNumbersHaveSixDecimalsAtMost(t *testing.T) {
	t.Parallel()
	if got := numbers(0, -1e-9, 100, -0.05, 1.9999999, 12.3456784); got != "0 0 100 -0.05 2 12.345678 " {
		t.Error(got)
	}
}
