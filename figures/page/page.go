// Package page composes pictures into one lettered page, as SVG, PDF or PNG. It needs only bytes and a layout.
package page

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"omicos/figures/page/typeface"
)

// The limits of an export.
const (
	MinDPI, MaxDPI = 72, 1200
	maxInputBytes  = 256_000_000
	maxOutputBytes = 400_000_000
	maxPanelPixels = 25_000_000
	maxTotalPixels = 100_000_000
)

// Format is a kind of file, named by its usual extension.
type Format string

// The formats. JPEG is only read.
const (
	PDF  Format = "pdf"
	SVG  Format = "svg"
	PNG  Format = "png"
	JPEG Format = "jpg"
	// preview is what a thumbnail is read for.
	preview Format = "preview"
)

// Panel is a picture in its place.
type Panel struct {
	Frame
	// Forms are files of the same picture. Each format of export takes the one that serves it best.
	Forms map[Format][]byte
}

// Page is all that goes into an export.
type Page struct {
	Size
	Panels []Panel
	Face   *typeface.Face
	// DPI, if set, is used in place of the Size's.
	DPI int
	// Resolution is the pixels to an inch of a PNG.
	Resolution int
}

// Notes are what a file says about itself. Without them it has no metadata and no attachments.
type Notes struct {
	Title, Caption string
	// Date is in the form 20060102150405, in UTC.
	Date       string
	Provenance []byte
}

// Use is how an export takes one panel.
type Use struct {
	Label  string `json:"label"`
	Format Format `json:"format"`
	SHA256 string `json:"sha256"`
	// DPI is the effective resolution. It is zero for vectors.
	DPI    int    `json:"dpi,omitzero"`
	Colour string `json:"colour,omitempty"`
	// AddedFonts are the standard fonts that its PDF only names, and for which the bundled ones are used.
	AddedFonts []string `json:"addedFonts,omitempty"`
	// Passed says why a better form of the picture was not used.
	Passed string `json:"passed,omitempty"`
}

// Plan is an export whose panels have been read and checked.
type Plan struct {
	Page
	Uses     []Use
	format   Format
	pictures []picture
}

// Name is how messages call the panel with that index.
func Name(index int, label string) string { return "panel " + cmp.Or(label, strconv.Itoa(index+1)) }

func (p Page) dpi() float64 { return cmp.Or(float64(p.DPI), p.Size.DPI()) }

// Millimetres is the page's size in print.
func (p Page) Millimetres() (width, height float64) {
	return float64(p.Width) / p.dpi() * mmPerInch, float64(p.Height) / p.dpi() * mmPerInch
}

// Plan chooses each panel's form, and finds all that would keep the page from being exported in a format.
func (p Page) Plan(ctx context.Context, format Format) (*Plan, error) {
	order, known := map[Format][]Format{PDF: {PDF, SVG, PNG, JPEG}, SVG: {SVG, PDF, PNG, JPEG}, PNG: {SVG, PDF, PNG, JPEG}}[format]
	if !known {
		return nil, fmt.Errorf("a page is exported as pdf, svg or png, not %q", format)
	}
	plan := &Plan{Page: p, format: format, Uses: make([]Use, len(p.Panels)), pictures: make([]picture, len(p.Panels))}
	err := p.each(ctx, func(i int, panel Panel) (err error) {
		// An SVG names its labels' font, and leaves the glyphs to its viewer.
		if _, width, err := p.Face.Set(panel.Label); err != nil && format != SVG {
			return err
		} else if width*labelSize > float64(panel.Width) {
			return fmt.Errorf("its label is %.0f pixels wide, and the panel only %d; shorten it", width*labelSize, panel.Width)
		}
		plan.pictures[i], plan.Uses[i], err = choose(ctx, panel, order, format, p.dpi())
		return err
	})
	size, pixels := 0, 0
	for _, picture := range plan.pictures {
		size, pixels = size+len(picture.data), pixels+picture.pixels()
	}
	if err == nil && (size > maxInputBytes || pixels > maxTotalPixels) {
		err = errors.New("the panels come to over 256 MB or 100 million pixels; save the largest smaller")
	}
	return plan, err
}

// IsOf reports whether planning that page would give this plan.
func (p *Plan) IsOf(other Page, format Format) bool {
	return p.format == format && p.Size == other.Size && p.DPI == other.DPI && p.Resolution == other.Resolution &&
		p.Face.SHA256 == other.Face.SHA256 && p.Face.Licence == other.Face.Licence &&
		slices.EqualFunc(p.Panels, other.Panels, func(a, b Panel) bool { return a.Frame == b.Frame && maps.EqualFunc(a.Forms, b.Forms, bytes.Equal) })
}

// each works on the panels side by side, and gives the error of the first that has one.
func (p Page) each(ctx context.Context, work func(int, Panel) error) error {
	const mostAtOnce = 4 // a login node has many cores, and little memory to spare
	var group errgroup.Group
	group.SetLimit(min(mostAtOnce, runtime.GOMAXPROCS(0)))
	failures := make([]error, len(p.Panels))
	for i, panel := range p.Panels {
		group.Go(func() error {
			defer func() {
				// The readers are given users' files, and a host must outlive a bad one.
				if cause := recover(); cause != nil {
					failures[i] = fmt.Errorf("its file is damaged: %v", cause)
				}
			}()
			if failures[i] = ctx.Err(); failures[i] == nil {
				failures[i] = work(i, panel)
			}
			return nil
		})
	}
	_ = group.Wait() // the failures are kept in order
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return fmt.Errorf("%s: %w", Name(i, p.Panels[i].Label), failures[i])
	}
	return nil
}

// Export makes the file. notes may be nil. A Plan can be exported once.
func (p *Plan) Export(ctx context.Context, notes *Notes) (file []byte, err error) {
	switch p.format {
	case PDF:
		file, err = p.pdf(ctx, notes)
	case SVG:
		file, err = p.svg(ctx, notes)
	default:
		file, err = p.png(ctx, notes)
	}
	if len(file) > maxOutputBytes {
		return nil, errors.New("the file would be over 400 MB")
	}
	return file, cmp.Or(err, ctx.Err())
}

// numbers writes coordinates.
func numbers(values ...float64) string {
	var text []byte
	for _, value := range values {
		text = appendNumber(text, value)
	}
	return string(text)
}

// appendNumber writes up to six decimals and a space. It goes by integers, which is several times quicker.
func appendNumber(text []byte, value float64) []byte {
	const one = 1_000_000
	millionths := int64(min(math.Abs(value), math.MaxInt32)*one + 0.5)
	if value < 0 && millionths > 0 {
		text = append(text, '-')
	}
	if text = strconv.AppendInt(text, millionths/one, 10); millionths%one != 0 {
		point := len(text)
		text = bytes.TrimRight(strconv.AppendInt(text, one+millionths%one, 10), "0")
		text[point] = '.'
	}
	return append(text, ' ')
}
