package page

import (
	"bytes"
	"image"
	"image/color"
	"slices"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"omicos/figures/page/pngfile"
	"omicos/figures/termgfx/raster"
)

// decode gives a bitmap's pixels.
func (p picture) decode() (image.Image, error) {
	file, err := raster.Open(p.data)
	if err != nil {
		return nil, err
	}
	return file.Decode()
}

// object is the picture as PDF draws it, in a unit square. No sample changes.
func (p picture) object() (*stream, error) {
	if p.form != nil {
		return p.form, nil
	}
	img, err := p.decode() // also of data that is copied, so that damage shows now and not in print
	b := p.bitmap
	switch {
	case err != nil:
		return nil, err
	case p.format == JPEG:
		entries := imageOf(img, 8, b.Colour)
		entries["Filter"] = name("DCTDecode")
		return &stream{entries, p.data}, nil
	case b.Plain != nil && (b.Colour.Channels == 3) != isGrey(img):
		const pngPredictors = 15
		entries := imageOf(img, b.Depth, b.Colour)
		entries["Filter"] = name("FlateDecode")
		entries["DecodeParms"] = dict{"Predictor": whole(pngPredictors), "Colors": whole(b.Colour.Channels), "BitsPerComponent": whole(b.Depth), "Columns": whole(b.Width)}
		return &stream{entries, b.Plain}, nil
	}
	return sampled(img, max(8, b.Depth), b.Colour), nil
}

func isGrey(img image.Image) bool {
	return slices.Contains([]color.Model{color.GrayModel, color.Gray16Model}, img.ColorModel())
}

// sampled parts an image into its colours and a soft mask.
func sampled(img image.Image, depth int, colour pngfile.Colour) *stream {
	size, width := img.Bounds().Size(), depth/8
	colours, alphas := make([]byte, 0, size.X*size.Y*width*colour.Channels), make([]byte, 0, size.X*size.Y*width)
	rowOf := straightRows(img, width)
	for y := range size.Y {
		for row := rowOf(y); len(row) > 0; row = row[4*width:] {
			if width == 1 && colour.Channels == 3 { // as matplotlib writes; this saves two calls a pixel
				colours, alphas = append(colours, row[0], row[1], row[2]), append(alphas, row[3])
			} else {
				colours, alphas = append(colours, row[:colour.Channels*width]...), append(alphas, row[3*width:4*width]...)
			}
		}
	}
	entries := imageOf(img, depth, colour)
	if bytes.Count(alphas, []byte{0xff}) != len(alphas) {
		entries["SMask"] = deflated(imageOf(img, depth, pngfile.Colour{Channels: 1}), alphas)
	}
	return deflated(entries, colours)
}

// straightRows gives rows of RGBA, of that many bytes to a sample, whose colours are not multiplied by alpha.
func straightRows(img image.Image, width int) func(y int) []byte {
	switch img := img.(type) {
	case *image.NRGBA:
		return func(y int) []byte { return img.Pix[y*img.Stride:][:4*img.Rect.Dx()] }
	case *image.NRGBA64:
		return func(y int) []byte { return img.Pix[y*img.Stride:][:8*img.Rect.Dx()] }
	}
	var row []byte
	return func(y int) []byte {
		row = row[:0]
		for x := range img.Bounds().Dx() {
			if width == 1 {
				c, _ := color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA)
				row = append(row, c.R, c.G, c.B, c.A)
			} else {
				r, g, b, a := img.At(x, y).RGBA() // opaque, or it would be an NRGBA64
				row = append(row, byte(r>>8), byte(r), byte(g>>8), byte(g), byte(b>>8), byte(b), byte(a>>8), byte(a))
			}
		}
		return row
	}
}

func imageOf(img image.Image, depth int, c pngfile.Colour) dict {
	var space types.Object = map[int]name{1: "DeviceGray", 3: "DeviceRGB"}[c.Channels]
	switch white := reals(c.White[:]...); {
	case c.Profile != nil:
		space = array{name("ICCBased"), deflated(dict{"N": whole(c.Channels), "Alternate": space}, c.Profile)}
	case c.Gamma != 0 && c.Channels == 1:
		space = array{name("CalGray"), dict{"WhitePoint": white, "Gamma": types.Float(c.Gamma)}}
	case c.Gamma != 0:
		space = array{name("CalRGB"), dict{"WhitePoint": white, "Gamma": reals(c.Gamma, c.Gamma, c.Gamma), "Matrix": reals(c.Primaries[:]...)}}
	}
	entries := dict{
		"Type": name("XObject"), "Subtype": name("Image"), "ColorSpace": space,
		"Width": whole(img.Bounds().Dx()), "Height": whole(img.Bounds().Dy()), "BitsPerComponent": whole(depth),
	}
	if c.Intent != "" {
		entries["Intent"] = name(c.Intent)
	}
	return entries
}
