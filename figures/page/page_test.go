package page

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/png"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/figures/page/typeface"
	"omicos/internal/testenv"
	_ "omicos/internal/testenv/seeded"
	"omicos/store"
)

const drawing = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="200" height="134" onload="x()">
<style>* {stroke-linejoin: round} .ink, #dot {fill: COLOUR}</style><metadata>made by ada</metadata>
<defs><circle id="dot" r="9"/><clipPath id="c"><path d="M0 0H150L90 130H0Z"/></clipPath></defs>
<g clip-path="url(#c)"><rect class="ink" x="60" y="10" width="130" height="40"/><use xlink:href="#dot" x="20" y="90"/></g>
<g opacity="0.5"><rect x="120" y="70" width="40" height="40"/><rect x="140" y="90" width="40" height="40"/></g>
<path d="M5 5V60H50" fill="none" stroke="green" stroke-width="6" stroke-dasharray="14 8"/><text x="40" y="125" font-size="24">Hi</text></svg>`

func asPNG(t *testing.T, p Page) *bytes.Reader { return bytes.NewReader(must(export(t, p, PNG, nil))) }

func TestVectorsLookTheSameInEveryFormat(t *testing.T) {
	t.Parallel()
	p := single("a", SVG, []byte(strings.Replace(drawing, "COLOUR", "red", 1)))
	p.Height, p.Panels = 600, append(p.Panels, Panel{Frame{Y: 300, Width: 400, Height: 300}, map[Format][]byte{SVG: []byte(strings.Replace(drawing, "COLOUR", "blue", 1))}})
	wanted, pdf := must(png.Decode(asPNG(t, p))), must(export(t, p, PDF, nil))
	alike(t, wanted, rendered(t, pdf))
	if bytes.Contains(pdf, []byte("/Image")) {
		t.Error("a vector panel became an image")
	}

	whole := func(format Format, file []byte) Page {
		again := single("", format, file)
		again.Height, again.Panels[0].Height = 600, 600
		return again
	}
	alike(t, wanted, rendered(t, must(export(t, whole(PDF, tool(t, pdf, "qpdf", "--object-streams=generate", "FILE", "-")), PDF, nil))))
	upsideDown := tool(t, must(export(t, whole(PDF, tool(t, pdf, "qpdf", "--rotate=90", "FILE", "-")), PDF, nil)), "qpdf", "--rotate=270", "FILE", "-")
	if r, _, b, _ := rendered(t, upsideDown).At(600, 200).RGBA(); r != 0xffff || b != 0xffff {
		t.Error("a turned page is not centred in its frame")
	}

	p.Panels[0].Label, p.Panels[0].Y, p.Panels[0].Height = "", LabelHeight, 300-LabelHeight
	inlined := must(export(t, p, SVG, nil))
	alike(t, must(png.Decode(asPNG(t, p))), must(png.Decode(asPNG(t, whole(SVG, inlined)))))
	if regexp.MustCompile("onload|ada|<image").Match(inlined) {
		t.Error("the SVG holds what it should not:", string(inlined))
	}
}

func TestNotesAreKeptAsTextOrLeftOut(t *testing.T) {
	t.Parallel()
	p, notes := single("<a>", PNG, plainPNG()), &Notes{Title: "T)</title>图", Caption: "n & m", Date: "20270102030405", Provenance: []byte(`{"x":"<"}`)}
	testenv.Contains(t, string(must(export(t, p, SVG, notes))), "<title>T)&lt;/title&gt;图</title>", "n &amp; m", "&lt;a&gt;</text>", base64.StdEncoding.EncodeToString(plainPNG()))
	pdf := must(export(t, p, PDF, notes))
	testenv.Contains(t, string(tool(t, pdf, "pdfinfo", "FILE")), notes.Title, notes.Caption, "2027")
	for name, content := range map[string]string{"panel-01.png": string(plainPNG()), "provenance.json": `{"x":"<"}`, "font-licence.txt": "SIL OPEN FONT LICENSE"} {
		testenv.Contains(t, string(tool(t, pdf, "qpdf", "--show-attachment="+name, "FILE")), content)
	}
	if found := regexp.MustCompile("/Info|Date|Title|EmbeddedFile").Find(must(export(t, p, PDF, nil))); found != nil {
		t.Errorf("a PDF without notes has %s", found)
	}
}

// patched is the bundled font with some bytes changed: in a table, or with a negative offset in its directory entry.
func patched(table string, offset int, with string) []byte {
	font := must(os.ReadFile("typeface/SourceSans3-Bold.ttf"))
	at := bytes.Index(font, []byte(table))
	if offset >= 0 {
		at = int(font[at+9])<<16 + int(font[at+10])<<8 + int(font[at+11]) + offset
	}
	copy(font[at:], with)
	return font
}

func TestLabelsAreDrawnWithTheRightGlyphs(t *testing.T) {
	t.Parallel()
	cff, err := os.ReadFile("/usr/share/fonts/opentype/urw-base35/NimbusSans-Bold.otf")
	if err != nil {
		testenv.Missing(t, "fonts-urw-base35")
	}
	for listed, font := range map[string][]byte{
		`[A-Z]{6}\+SourceSans3-Bold +CID TrueType .* yes yes yes`: patched("OS/2", 8, "\x00\x00"),
		`\nSourceSans3-Bold +CID TrueType .* yes no  yes`:         patched("OS/2", 8, "\x01\x00"),
		`\nNimbusSans-Bold +CID Type 0C \(OT\) .* yes no  yes`:    cff,
	} {
		p := single("a Éßñ µ β Ж", PNG, plainPNG())
		p.Face = must(typeface.Read(font, store.Hash(font), "ours"))
		pdf := must(export(t, p, PDF, nil))
		alike(t, must(png.Decode(asPNG(t, p))), rendered(t, pdf))
		testenv.Contains(t, string(tool(t, pdf, "pdftotext", "FILE", "-")), "a Éßñ µ β Ж")
		if fonts := tool(t, pdf, "pdffonts", "FILE"); !regexp.MustCompile(listed).Match(fonts) {
			t.Errorf("%s is not in\n%s", listed, fonts)
		}
		whole := false
		for _, s := range streams(t, pdf) {
			whole = whole || bytes.Equal(s.Data, font)
		}
		if whole == strings.HasPrefix(listed, "[") {
			t.Error(listed, "is embedded whole:", whole)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for says, font := range map[string][]byte{
		"collection": []byte("ttcf...."), "not a TTF": []byte("wOF2............"), "cut short": patched("OS/2", 8, "")[:9000],
		"variable": patched("GPOS", -1, "fvar"), "CFF2": patched("GPOS", -1, "CFF2"), "only bitmaps": patched("glyf", -1, "EBDT"),
		"forbids": patched("OS/2", 8, "\x00\x02"), "fsType": patched("OS/2", 8, "\x02\x00"),
	} {
		_, err := typeface.Read(font, store.Hash(font), "")
		testenv.Contains(t, fmt.Sprint(err), says)
	}
	_, err := typeface.Read(patched("OS/2", 8, ""), store.Hash(nil), "")
	testenv.Contains(t, fmt.Sprint(err), "not the one declared")

	pdf := must(export(t, single("a", PNG, plainPNG()), PDF, nil))
	for says, p := range map[string]Page{
		"has no '图'":              single("图", PNG, plainPNG()),
		"shorten it":              single(strings.Repeat("W", 40), PNG, plainPNG()),
		"has 2 pages":             single("", PDF, tool(t, pdf, "qpdf", "FILE", "--pages", ".", "1,1", "--", "-")),
		"does not embed the font": single("", PDF, bytes.Replace(pdf, []byte("FontFile2"), []byte("FontFile9"), 1)),
		"cannot be read":          single("", PDF, pdf[:40]),
		"gradient that repeats":   single("", SVG, []byte(`<svg><linearGradient id="g" spreadMethod="repeat"><stop/></linearGradient><rect width="9" height="9" fill="url(#g)"/></svg>`)),
	} {
		_, err := export(t, p, PDF, nil)
		testenv.Contains(t, fmt.Sprint(err), says)
	}
}

func TestAGridHasNoOverlapAndNoGapUnderALabel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Cell {
			return Cell{rapid.IntRange(0, 5).Draw(t, "span"), rapid.Float64Range(0.3, 0.6).Draw(t, "aspect")}
		}), 1, MaxPanels).Draw(t, "cells")
		width := rapid.IntRange(600, 1500).Draw(t, "width")
		frames, height := Grid(width, rapid.SampledFrom([]int{0, 7000}).Draw(t, "height"), rapid.IntRange(1, 4).Draw(t, "columns"), cells)
		for i, f := range frames {
			overlaps := slices.ContainsFunc(frames[:i], func(other Frame) bool { return other.Rectangle().Overlaps(f.Rectangle()) })
			if err := f.Check(Size{Width: width, Height: height}, frames[:i]); err != nil || overlaps || f.Height > max(MinPanel, LabelHeight+1+int(float64(f.Width)*cells[i].Aspect)) {
				t.Fatal(err, frames, height)
			}
		}
	})
}

// cidKeyed is a Python program that writes a font whose one letter, a box, is glyph 1 and CID 700.
const cidKeyed = `
import sys, io
from fontTools.cffLib import FDArrayIndex, FDSelect, FontDict
from fontTools.fontBuilder import FontBuilder
from fontTools.misc.psCharStrings import T2CharString
names = [".notdef", "cid00700"]
b = FontBuilder(1000, isTTF=False)
b.setupGlyphOrder(names); b.setupCharacterMap({ord("图"): names[1]})
box = [100, 0, "rmoveto", 700, 700, -700, "hlineto", "endchar"]
b.setupCFF("Keyed", {}, {names[0]: T2CharString(program=["endchar"]), names[1]: T2CharString(program=box)}, {})
top, part = b.font["CFF "].cff.topDictIndex[0], FontDict()
part.Private, top.ROS, top.FDArray, top.FDSelect = top.Private, ("Adobe", "Identity", 0), FDArrayIndex(), FDSelect()
top.FDArray.append(part); top.FDSelect.gidArray, top.FDSelect.format = [0, 0], 3
del top.Private
b.setupHorizontalMetrics({n: (1000, 100) for n in names}); b.setupHorizontalHeader(ascent=800, descent=-200)
b.setupNameTable({"familyName": "Keyed", "psName": "Keyed"}); b.setupOS2(fsType=0); b.setupPost()
out = io.BytesIO(); b.save(out); sys.stdout.buffer.write(out.getvalue())`

func TestACIDKeyedFontDrawsItsGlyphs(t *testing.T) {
	t.Parallel()
	font, p := tool(t, nil, testenv.Python(t, testenv.Plots), "-c", cidKeyed), single("图", PNG, plainPNG())
	if p.Face = must(typeface.Read(font, store.Hash(font), "ours")); !p.Face.KeyedByCID() {
		t.Fatal("the font is not CID-keyed")
	}
	alike(t, must(png.Decode(asPNG(t, p))), rendered(t, must(export(t, p, PDF, nil))))
}
