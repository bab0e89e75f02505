package raster

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

var white, black = color.RGBA{0xff, 0xff, 0xff, 0xff}, color.RGBA{A: 0xff}

func samples(t *testing.T) [][]byte {
	img := image.NewRGBA(image.Rect(0, 0, 12, 7))
	var p, j, g bytes.Buffer
	if err := errors.Join(png.Encode(&p, img), jpeg.Encode(&j, img, nil), gif.Encode(&g, img, nil)); err != nil {
		t.Fatal(err)
	}
	return [][]byte{p.Bytes(), j.Bytes(), g.Bytes()}
}

func TestEachFormatIsRead(t *testing.T) {
	for _, data := range samples(t) {
		file, err := Open(data)
		if err != nil || file.Size != image.Pt(12, 7) {
			t.Fatalf("%q: size %v, %v", data[:4], file.Size, err)
		}
		if _, err := file.Decode(); err != nil {
			t.Error(err)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	for data, want := range map[string]error{
		"":                                   ErrFormat,
		"<svg/>":                             ErrFormat,
		"GIF89a\xff\xff\x01\x00\x00\x00\x00": ErrTooLarge,
		"GIF89a\x00\x20\x00\x20\x00\x00\x00": ErrTooLarge,
	} {
		if _, err := Open([]byte(data)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", data, err, want)
		}
	}
}

func TestDamagedFilesFailOrKeepToTheirHeader(t *testing.T) {
	files := samples(t)
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Clone(rapid.SampledFrom(files).Draw(t, "file"))
		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		file, err := Open(data[:len(data)-rapid.IntRange(0, 20).Draw(t, "cut")])
		if err != nil {
			return
		}
		if img, err := file.Decode(); err == nil && !img.Bounds().In(image.Rectangle{Max: file.Size}) {
			t.Fatalf("decoded %v from a header of %v", img.Bounds(), file.Size)
		}
	})
}

func TestTransparencyBecomesWhite(t *testing.T) {
	src := image.NewNRGBA(image.Rect(0, 0, 400, 400))
	for _, cells := range []image.Point{{40, 20}, {20, 10}, {2, 1}, {80, 40}} {
		if got := Canvas(src, src.Rect, cells, image.Pt(10, 20)).RGBAAt(5, 5); got != white {
			t.Errorf("at %v cells: %v", cells, got)
		}
	}
}

// halfDark is a square with a black lower half.
func halfDark() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, 40, 40))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(img, image.Rect(0, 20, 40, 40), image.Black, image.Point{}, draw.Src)
	return img
}

func TestCanvasKeepsTheAspect(t *testing.T) {
	src := halfDark()
	canvas := Canvas(src, src.Rect, image.Pt(4, 1), image.Pt(10, 20))
	if inside, beside := canvas.RGBAAt(18, 18), canvas.RGBAAt(22, 18); inside != black || beside != white {
		t.Errorf("inside %v, beside %v", inside, beside)
	}
}

func TestTextDrawings(t *testing.T) {
	one := image.Pt(1, 1)
	if got, want := HalfBlocks(halfDark(), one)[0][0], (Cell{"\x1b[38;2;255;255;255;48;2;0;0;0m", "▀"}); got != want {
		t.Errorf("half blocks: %q", got)
	}
	if got := Braille(halfDark(), one)[0][0]; got != (Cell{Glyph: "⣤"}) {
		t.Errorf("braille: %q", got)
	}
}
