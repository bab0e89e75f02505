package page

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math"

	"omicos/figures/page/pngfile"
	"omicos/figures/svg"
	"omicos/figures/svg/shape"
)

// picture is one form of a panel, read as far as a format needs.
type picture struct {
	format Format
	data   []byte
	size   shape.Point
	// bitmap describes a PNG or a JPEG.
	bitmap pngfile.File
	// drawing is an SVG, parsed.
	drawing *svg.Document
	file    svg.File
	// form is a PDF or an SVG, ready to be placed in a PDF as a unit square.
	form *stream
	// addedFonts are the standard fonts that a PDF only names, and that form embeds.
	addedFonts []string
}

func (p picture) pixels() int { return p.bitmap.Width * p.bitmap.Height }

// FormatOf tells a picture's format by its content.
func FormatOf(data []byte) (Format, error) {
	switch {
	case bytes.HasPrefix(data, []byte(pngfile.Signature)):
		return PNG, nil
	case bytes.HasPrefix(data, []byte("\xff\xd8\xff")):
		return JPEG, nil
	case bytes.HasPrefix(data, []byte("%PDF-")):
		return PDF, nil
	}
	if _, err := svg.Open(data); !errors.Is(err, svg.ErrFormat) {
		return SVG, err
	}
	return "", errors.New("it is not a PNG, JPEG, PDF or SVG file")
}

// Aspect is a picture's height over its width. It refuses a bitmap or a PDF that no export could use, but reads only the start of an SVG.
func Aspect(ctx context.Context, forms map[Format][]byte) (aspect float64, err error) {
	panel := Panel{Forms: forms}
	err = Page{Panels: []Panel{panel}}.each(ctx, func(int, Panel) error {
		p, _, err := choose(ctx, panel, []Format{PNG, JPEG, SVG, PDF}, "", 1)
		aspect = p.size.Y / p.size.X
		return err
	})
	return aspect, errors.Unwrap(err)
}

// choose takes the first form that can be used.
func choose(ctx context.Context, panel Panel, order []Format, export Format, dpi float64) (p picture, use Use, refused error) {
	for _, format := range order {
		if p = (picture{format: format, data: panel.Forms[format]}); p.data == nil {
			continue
		} else if err := p.read(ctx, export); err != nil {
			refused = cmp.Or(refused, err)
			continue
		}
		use = Use{Label: panel.Label, Format: format, SHA256: fmt.Sprintf("%x", sha256.Sum256(panel.Forms[format])), AddedFonts: p.addedFonts}
		if p.pixels() > 0 {
			use.DPI = int(math.Round(p.size.X / panel.fit(p.size).Size().X * dpi))
			if use.Colour = p.bitmap.Colour.String(); export == PNG {
				use.Colour = "unmanaged"
			}
		}
		if refused != nil {
			use.Passed = refused.Error()
		}
		return p, use, nil
	}
	return p, use, cmp.Or(refused, errors.New("it has no picture"))
}

// read prepares the picture for a format of export or, given none, only finds its size.
func (p *picture) read(ctx context.Context, export Format) (err error) {
	switch p.format {
	case PDF:
		if err = p.importPage(ctx); err == nil && export != PDF && export != "" && p.addedFonts != nil {
			p.data = p.alone() // poppler would take the system's fonts
		}
		if err == nil && export == PNG {
			_, err = drawPDF(ctx, p.data, 1)
		} else if err == nil && export == SVG {
			p.format = SVG
			if p.data, err = poppler(ctx, p.data, "-svg"); err == nil {
				err = p.read(ctx, export)
			}
		}
		return err
	case SVG:
		if p.file, err = svg.Open(p.data); err == nil && export != "" {
			p.drawing, err = p.file.Parse()
		}
		if p.size = pointOf(p.file.Size); err == nil && export == PDF {
			p.form, err = trace(p.drawing, p.size)
			p.drawing = nil
		} else if err == nil && export == PNG {
			_, err = p.drawing.Draw(image.Rectangle{Max: p.file.Size}, image.Pt(1, 1))
		}
		return err
	case PNG:
		p.bitmap, err = pngfile.Read(p.data)
	case JPEG:
		p.bitmap, err = readJPEG(p.data)
	}
	if p.size = pointOf(image.Pt(p.bitmap.Width, p.bitmap.Height)); err == nil && (p.size.X*p.size.Y > maxPanelPixels || p.pixels() == 0) {
		return fmt.Errorf("it is %d×%d pixels; the most is 25 million", p.bitmap.Width, p.bitmap.Height)
	}
	return err
}

func pointOf(p image.Point) shape.Point { return shape.Point{X: float64(p.X), Y: float64(p.Y)} }

func readJPEG(data []byte) (f pngfile.File, err error) {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return f, err
	} else if config.ColorModel == color.CMYKModel {
		return f, errors.New("it is a CMYK JPEG; save it as RGB")
	}
	f = pngfile.File{Width: config.Width, Height: config.Height, Depth: 8, Colour: pngfile.Colour{Channels: 3}}
	if config.ColorModel == color.GrayModel {
		f.Colour.Channels = 1
	}
	const startOfScan = 0xda
	for rest := data[2:]; err == nil && len(rest) > 4 && rest[1] != startOfScan; {
		end := min(len(rest), 2+max(2, int(binary.BigEndian.Uint16(rest[2:]))))
		if part, ok := bytes.CutPrefix(rest[4:end], []byte("ICC_PROFILE\x00")); ok && len(part) > 2 {
			f.Colour.Profile = append(f.Colour.Profile, part[2:]...)
		} else if bytes.HasPrefix(part, []byte("Exif\x00")) {
			err = pngfile.CheckExif(part)
		}
		rest = rest[end:]
	}
	if err == nil && f.Colour.Profile != nil {
		err = f.Colour.CheckProfile()
	}
	return f, err
}
