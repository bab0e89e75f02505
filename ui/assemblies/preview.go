package assemblies

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"sync"

	"golang.org/x/sync/errgroup"

	"omicos/figures/assembly"
	"omicos/figures/page"
	"omicos/figures/page/typeface"
	"omicos/ui/shelf"
)

const previewSide, thumbnailSide = 1100, 560

// atOnce is how many sources the host draws at a time, which bounds its memory.
const atOnce = 4

// thickness is enough for an outline to show in half blocks.
const thickness = 8

// gallery draws previews, and keeps the pictures that it has fetched. It is for background work.
type gallery struct {
	sync.Mutex
	pictures map[assembly.Origin]picture
	// last is the latest preview, and drawn what it shows.
	last  []byte
	drawn string
}

type picture struct {
	assembly.Picture
	image image.Image
}

func (g *gallery) fetch(r shelf.Reader, origin assembly.Origin) (p picture, err error) {
	g.Lock()
	p, kept := g.pictures[origin]
	if g.Unlock(); kept {
		return p, nil
	}
	if p.Picture, err = shelf.Get(r, assembly.OpPicture, assembly.PictureInput{Origin: origin, Side: thumbnailSide}); err != nil {
		return p, err
	} else if p.image, err = png.Decode(bytes.NewReader(p.Thumbnail)); err != nil {
		return p, err
	}
	g.Lock()
	defer g.Unlock()
	if g.pictures == nil || len(g.pictures) > 2*page.MaxPanels {
		g.pictures = map[assembly.Origin]picture{}
	}
	p.Thumbnail = nil
	g.pictures[p.Origin] = p
	return p, nil
}

// paint draws a layout as a PNG, with a line round the panel of that index. A source that is unavailable leaves its frame empty.
func (g *gallery) paint(r shelf.Reader, layout assembly.Layout, selected int) (file []byte, err error) {
	sheet, images, failures := page.Page{Size: layout.Size}, make([]image.Image, len(layout.Panels)), make([]error, len(layout.Panels))
	var fetching errgroup.Group
	fetching.SetLimit(atOnce)
	for i, panel := range layout.Panels {
		sheet.Panels = append(sheet.Panels, page.Panel{Frame: panel.Frame})
		fetching.Go(func() error {
			p, err := g.fetch(r, panel.Origin)
			images[i], failures[i] = p.image, err
			return nil
		})
	}
	_ = fetching.Wait() // each panel keeps its own failure
	shows := fmt.Sprint(layout, selected, failures)
	g.Lock()
	defer g.Unlock()
	if shows == g.drawn {
		return g.last, nil
	} else if sheet.Face, err = typeface.Bundled(); err != nil {
		return nil, err
	}
	longest := max(layout.Width, layout.Height)
	painted, err := sheet.Paint(images, previewSide/float64(longest))
	if err != nil {
		return nil, err
	}
	// The margin keeps the outline off the labels, and off the corner, whose colour fills the rest of the last cells.
	canvas := image.NewRGBA(painted.Rect.Inset(-2 * thickness))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(canvas, painted.Rect, painted, image.Point{}, draw.Src)
	if selected >= 0 && selected < len(images) {
		frame := layout.Panels[selected].Rectangle()
		outline(canvas, image.Rectangle{frame.Min.Mul(previewSide).Div(longest), frame.Max.Mul(previewSide).Div(longest)})
	}
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, canvas); err != nil {
		return nil, err
	}
	g.last, g.drawn = encoded.Bytes(), shows
	return g.last, nil
}

func outline(canvas *image.RGBA, in image.Rectangle) {
	frame := in.Inset(-thickness)
	for _, side := range []image.Rectangle{
		{frame.Min, image.Pt(frame.Max.X, in.Min.Y)}, {image.Pt(frame.Min.X, in.Max.Y), frame.Max},
		image.Rect(frame.Min.X, in.Min.Y, in.Min.X, in.Max.Y), image.Rect(in.Max.X, in.Min.Y, frame.Max.X, in.Max.Y),
	} {
		draw.Draw(canvas, side, image.NewUniform(color.NRGBA{0x00, 0x5f, 0xff, 0xa0}), image.Point{}, draw.Over)
	}
}
