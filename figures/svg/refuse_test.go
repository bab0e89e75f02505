package svg

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func TestWhatCannotBeDrawnIsNamed(t *testing.T) {
	for body, want := range map[string]string{
		`<filter id="f"><feGaussianBlur/></filter><g filter="url(#f)"/>`: "a filter",
		`<text><textPath>a</textPath></text>`:                            "<textPath>",
		`<text>细</text>`:                                                 "U+7EC6",
		`<text writing-mode="tb">a</text>`:                               "writing-mode",
		`<rect><animate/></rect>`:                                        "<animate>",
		`<g style="mix-blend-mode: multiply"/>`:                          "mix-blend-mode",
		`<g style="transform: scale(2)"/>`:                               "transform in CSS",
		`<g fill="var(--ink)"/>`:                                         "var(--ink)",
		`<style>g:first-child { fill: red }</style>`:                     "first-child",
		`<style>@import "other.css";</style>`:                            "@import",
		`<image href="plot.png"/>`:                                       "plot.png",
		`<use href="other.svg#a"/>`:                                      "other.svg",
	} {
		if _, err := drawWhole(page(body)); !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", body, err)
		}
	}
}

func TestDamage(t *testing.T) {
	for text, want := range map[string]error{
		"": ErrFormat, "%PDF": ErrFormat, "<html/>": ErrFormat,
		`<svg width=1>`: ErrDamaged, `<svg width="0"/>`: ErrDamaged, `<svg><g>`: ErrDamaged,
		page(`<path d="M0 0L1"/>`): ErrDamaged, page(`<use href="#a"/>`): ErrDamaged,
		`<!DOCTYPE svg [<!ENTITY a SYSTEM "a.txt">]>` + page(`<text>&a;</text>`): ErrDamaged,
	} {
		if _, err := drawWhole(text); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	doubling := `<g id="g0"/>`
	for i := range 40 {
		doubling += fmt.Sprintf(`<g id="g%d"><use href="#g%d"/><use href="#g%[2]d"/></g>`, i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{page(`<use id="a" href="#a"/>`), "levels of references"},
		{page(`<linearGradient id="a" href="#a"/>` + band + `fill="url(#a)"/>`), "levels of references"},
		{page(`<clipPath id="a" clip-path="url(#a)"/><g clip-path="url(#a)"/>`), "levels of layers"},
		{page(`<mask id="a"><g mask="url(#a)"/></mask><g mask="url(#a)"/>`), "levels of layers"},
		{page(`<pattern id="a" patternUnits="userSpaceOnUse" width="9" height="9">` + band + `fill="url(#a)"/></pattern>` + band + `fill="url(#a)"/>`), "levels of layers"},
		{page(doubling), "elements to draw"},
		{page(strings.Repeat("<g>", maxDepth)), "levels of elements"},
		{page(strings.Repeat("<g/>", maxElements)), "500000 elements"},
		{page(`<text>` + strings.Repeat("a", maxCharacters+1) + `</text>`), "characters"},
		{page(`<style>` + strings.Repeat("g{}", maxSelectors+1) + `</style>`), "selectors"},
		{page(`<path d="M0 0H1e9" stroke="red" stroke-dasharray="1e-9"/>`), "too long"},
		{page(`<path d="M0 0L1e30 1V9"/>`), "out of range"},
		{page(strings.Repeat(" ", maxBytes)), "MiB"},
		{`<svg width="9000" height="9000"/>`, "pixels"},
	} {
		if _, err := drawWhole(c.text); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestAlteredDocumentsAreDrawnOrRefused(t *testing.T) {
	names, words := slices.Sorted(maps.Keys(features)), regexp.MustCompile(`[0-9.]+|[^0-9.]+`)
	odd := rapid.SampledFrom([]string{"0", "-7", "1e-320", "1e38", "-1e38", "1e5", ".001", "3.3", "50%", ""})
	wrappers := rapid.SampledFrom([]string{``, `transform="rotate(30)"`, `transform="scale(0)"`, `stroke="red" stroke-linejoin="round" stroke-width="9"`, `opacity=".5"`})
	rapid.Check(t, func(t *rapid.T) {
		parts := words.FindAllString(features[rapid.SampledFrom(names).Draw(t, "feature")].body, -1)
		for range rapid.IntRange(1, 3).Draw(t, "changes") {
			parts[rapid.IntRange(0, len(parts)/2-1).Draw(t, "number")*2+1] = odd.Draw(t, "value")
		}
		img, err := drawWhole(page("<g " + wrappers.Draw(t, "wrapper") + ">" + strings.Join(parts, "") + "</g>"))
		if (err == nil) == (img == nil) || err == nil && img.Rect != image.Rect(0, 0, 40, 10) {
			t.Fatalf("got %v and %v", img, err)
		}
	})
}
