package sixel

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	xsixel "github.com/charmbracelet/x/ansi/sixel"
	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func TestCropsSurviveAnIndependentDecoder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Multiples of 51 are whole percentages, which sixel holds exactly.
		level := rapid.Map(rapid.IntRange(0, 5), func(n int) uint8 { return uint8(51 * n) })
		img := image.NewRGBA(image.Rect(0, 0, rapid.IntRange(1, 20).Draw(t, "w"), rapid.IntRange(1, 14).Draw(t, "h")))
		var c color.RGBA
		for i := range len(img.Pix) / 4 {
			if i == 0 || rapid.IntRange(0, 4).Draw(t, "run") == 4 {
				c = color.RGBA{level.Draw(t, "r"), level.Draw(t, "g"), level.Draw(t, "b"), 0xff}
			}
			img.SetRGBA(i%img.Rect.Dx(), i/img.Rect.Dx(), c)
		}
		crop := img.Rect
		crop.Min = image.Pt(rapid.IntRange(0, crop.Max.X-1).Draw(t, "x"), rapid.IntRange(0, crop.Max.Y-1).Draw(t, "y"))

		_, payload, _ := strings.Cut(Encode(Quantize(img, MaxColors).SubImage(crop).(*image.Paletted)), "q")
		got, err := new(xsixel.Decoder).Decode(strings.NewReader(expandRepeats(strings.TrimSuffix(payload, "\x1b\\"))))
		if err != nil || got.Bounds().Size() != crop.Size() {
			t.Fatalf("decoding %q: %v", payload, err)
		}
		for y := range crop.Dy() {
			for x := range crop.Dx() {
				if want := img.At(crop.Min.X+x, crop.Min.Y+y); color.RGBAModel.Convert(got.At(x, y)) != want {
					t.Fatalf("pixel %d,%d is %v, want %v", x, y, got.At(x, y), want)
				}
			}
		}
	})
}

// expandRepeats spares the decoder, which loses the dots that follow a repeat.
func expandRepeats(payload string) string {
	return regexp.MustCompile(`![0-9]+.`).ReplaceAllStringFunc(payload, func(repeat string) string {
		count, _ := strconv.Atoi(repeat[1 : len(repeat)-1])
		return strings.Repeat(repeat[len(repeat)-1:], count)
	})
}

func gradient() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, 256, 256))
	for i := range 256 * 256 {
		img.SetRGBA(i%256, i/256, color.RGBA{uint8(i % 256), uint8(i / 256), 90, 0xff})
	}
	return img
}

func TestQuantizeStaysCloseWithinTheLimit(t *testing.T) {
	for limit, tolerance := range map[int]int{16: 40, 256: 12} {
		src := gradient()
		got := Quantize(src, limit)
		if len(got.Palette) != limit {
			t.Errorf("%d colours, want %d", len(got.Palette), limit)
		}
		for i, index := range got.Pix {
			c := got.Palette[index].(color.RGBA)
			red, green := int(c.R)-int(src.Pix[4*i]), int(c.G)-int(src.Pix[4*i+1])
			if max(red, -red, green, -green) > tolerance {
				t.Fatalf("with %d colours, %v became %v", limit, src.Pix[4*i:][:3], c)
			}
		}
	}
}

func TestACropLeavesNoGapInThePalette(t *testing.T) {
	sequence := Encode(Quantize(gradient(), 16).SubImage(image.Rect(0, 0, 2, 2)).(*image.Paletted))
	for i := range 16 {
		if !strings.Contains(sequence, fmt.Sprintf("#%d;2;", i)) {
			t.Errorf("colour %d is not defined", i)
		}
	}
}

// BenchmarkScatterPlot compares this package with x/ansi's encoder.
func BenchmarkScatterPlot(b *testing.B) {
	img := image.NewRGBA(image.Rect(0, 0, 1000, 700))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 5000 {
		dot := image.Rect(0, 0, 4, 4).Add(image.Pt(random.IntN(1000), random.IntN(700)))
		ink := color.NRGBA{uint8(i % 6 * 50), uint8(i % 3 * 90), 160, 150}
		draw.Draw(img, dot, image.NewUniform(ink), image.Point{}, draw.Over)
	}
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			Encode(Quantize(img, MaxColors))
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			if err := new(xsixel.Encoder).Encode(io.Discard, img); err != nil {
				b.Fatal(err)
			}
		}
	})
}
