package page

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"math"
	"slices"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"omicos/figures/svg/shape"
)

const maxRasterPixels = 100_000_000

func (p *Plan) png(ctx context.Context, notes *Notes) ([]byte, error) {
	scale := float64(p.Resolution) / p.dpi()
	if float64(p.Width*p.Height)*scale*scale > maxRasterPixels {
		return nil, fmt.Errorf("at %d pixels to the inch the PNG would have over 100 million; choose fewer", p.Resolution)
	}
	drawn := make([]image.Image, len(p.Panels))
	if err := p.each(ctx, func(i int, panel Panel) (err error) {
		drawn[i], err = p.pictures[i].draw(ctx, scaled(panel.fit(p.pictures[i].size), scale).Size(), draw.CatmullRom)
		return err
	}); err != nil {
		return nil, err
	}
	canvas, err := p.Paint(drawn, scale)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, canvas); err != nil {
		return nil, err
	}
	perMetre := binary.BigEndian.AppendUint32(nil, uint32(math.Round(float64(p.Resolution)/mmPerInch*1000)))
	extra := chunk("pHYs", slices.Concat(perMetre, perMetre, []byte{1}))
	if notes != nil {
		for _, entry := range [][2]string{{"Title", notes.Title}, {"Description", notes.Caption}, {"omicos", string(notes.Provenance)}} {
			extra = append(extra, chunk("iTXt", []byte(entry[0]+"\x00\x00\x00\x00\x00"+entry[1]))...)
		}
	}
	const afterHeader = 33
	return slices.Insert(file.Bytes(), afterHeader, extra...), nil
}

func chunk(kind string, content []byte) []byte {
	all := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(content))), []byte(kind), content)
	return binary.BigEndian.AppendUint32(all, crc32.ChecksumIEEE(all[4:]))
}

func scaled(box shape.Box, scale float64) image.Rectangle {
	round := func(v float64) int { return int(math.Round(v * scale)) }
	return image.Rect(round(box.Min.X), round(box.Min.Y), round(box.Max.X), round(box.Max.Y))
}

// draw gives the picture in just that size.
func (p picture) draw(ctx context.Context, size image.Point, filter draw.Scaler) (image.Image, error) {
	if p.drawing != nil {
		return p.drawing.Draw(image.Rectangle{Max: p.file.Size}, size)
	} else if p.format == PDF {
		return drawPDF(ctx, p.data, max(size.X, size.Y))
	}
	img, err := p.decode()
	if err != nil || img.Bounds().Size() == size {
		return img, err
	}
	resized := image.NewRGBA(image.Rectangle{Max: size})
	filter.Scale(resized, resized.Rect, img, img.Bounds(), draw.Src, nil)
	return resized, nil
}

// quickFilter is the cheapest that misses no pixel, for previews.
func quickFilter(fromWidth, toWidth int) draw.Scaler {
	if fromWidth <= 2*toWidth {
		return draw.ApproxBiLinear
	}
	return draw.BiLinear
}

// Paint draws the page at a scale, with these images in place of its panels' forms. One that is nil leaves its frame empty.
func (p Page) Paint(images []image.Image, scale float64) (*image.RGBA, error) {
	canvas := image.NewRGBA(scaled(shape.BoxAt(0, 0, float64(p.Width), float64(p.Height)), scale))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	face, err := opentype.NewFace(p.Face.Font, &opentype.FaceOptions{Size: labelSize * scale, DPI: pointsPerInch})
	if err != nil {
		return nil, err
	}
	for i, panel := range p.Panels {
		if img := images[i]; img != nil && !img.Bounds().Empty() {
			size := img.Bounds().Size()
			// An image that was drawn for this place differs from it only by rounding, and is not resampled again.
			if to := scaled(panel.fit(pointOf(size)), scale); to.Size().Sub(size).In(image.Rect(-1, -1, 2, 2)) {
				draw.Draw(canvas, img.Bounds().Add(to.Min), img, image.Point{}, draw.Over)
			} else {
				quickFilter(size.X, to.Dx()).Scale(canvas, to, img, img.Bounds(), draw.Over, nil)
			}
		}
		start := fixed.P(int(float64(panel.X)*scale), int(float64(panel.Y+labelBaseline)*scale))
		(&font.Drawer{Dst: canvas, Src: image.Black, Face: face, Dot: start}).DrawString(panel.Label)
	}
	return canvas, nil
}

// Thumbnail draws a picture as a PNG within a square of that side. One that is only a PDF needs poppler, and is a grey box without it.
func Thumbnail(ctx context.Context, forms map[Format][]byte, side int) ([]byte, error) {
	var file bytes.Buffer
	panel := Panel{Frame{Width: side, Height: side}, forms}
	err := Page{Panels: []Panel{panel}}.each(ctx, func(int, Panel) error {
		p, _, err := choose(ctx, panel, []Format{PNG, JPEG, SVG, PDF}, preview, 1)
		if err != nil {
			return err
		}
		size := scaled(panel.fit(p.size), 1).Size()
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		img, err := p.draw(ctx, size, quickFilter(p.bitmap.Width, size.X))
		if err != nil && p.format != PDF {
			return err
		} else if err != nil {
			img = &image.Gray{Pix: bytes.Repeat([]byte{0xdd}, size.X*size.Y), Stride: size.X, Rect: image.Rectangle{Max: size}}
		}
		return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img)
	})
	return file.Bytes(), errors.Unwrap(err)
}
