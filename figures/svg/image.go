package svg

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"

	"omicos/figures/svg/shape"
	"omicos/figures/termgfx/raster"
)

// maxSamples is the most points, each way, that one pixel averages.
const maxSamples = 12

func (r *renderer) image(n *node, at place, s *style) {
	img, err := r.decoded(n)
	if err != nil {
		r.fail(err)
		return
	}
	content := shape.BoxAt(0, 0, float64(img.Rect.Dx()), float64(img.Rect.Dy()))
	frame := r.box(n, s, content.Size())
	if s.invisible || at.clipping || frame.Empty() {
		return
	}
	placed := fit(n, content, frame)
	if r.tracer != nil {
		r.tracer.Image(img, at.matrix.Mul(placed), outlineOf(frame.Path(), at))
		return
	}
	toImage := at.matrix.Mul(placed).Inverse()
	samples := func(stretch float64) int { return max(1, int(min(maxSamples, math.Ceil(3*stretch)))) }
	grid := image.Pt(samples(toImage.Stretch().X), samples(toImage.Stretch().Y))
	shade := sampler(img, toImage, grid, func(v float64, size int) int { return max(0, min(size-1, int(v))) })
	shown := frame.Intersect(shape.Box{Min: placed.Apply(content.Min), Max: placed.Apply(content.Max)})
	r.fill(shown.Path(), at, ink{shade: shade, samples: grid.X * grid.Y, opacity: 1}, false)
}

// sampler averages a grid of points in each pixel. inside brings a coordinate into img.
func sampler(img *image.RGBA, toImage shape.Matrix, grid image.Point, inside func(v float64, size int) int) func(shape.Point) color.RGBA {
	var offsets []shape.Point
	for i := range grid.X * grid.Y {
		within := shape.Point{X: (float64(i%grid.X)+0.5)/float64(grid.X) - 0.5, Y: (float64(i/grid.X)+0.5)/float64(grid.Y) - 0.5}
		offsets = append(offsets, toImage.Apply(within).Sub(toImage.Apply(shape.Point{})))
	}
	size, count := img.Rect.Size(), uint32(len(offsets))
	return func(p shape.Point) color.RGBA {
		var r, g, b, a uint32
		p = toImage.Apply(p)
		for _, offset := range offsets {
			c := img.Pix[inside(p.Y+offset.Y, size.Y)*img.Stride+4*inside(p.X+offset.X, size.X):][:4]
			r, g, b, a = r+uint32(c[0]), g+uint32(c[1]), b+uint32(c[2]), a+uint32(c[3])
		}
		return color.RGBA{uint8(r / count), uint8(g / count), uint8(b / count), uint8(a / count)}
	}
}

func (d *Document) decoded(n *node) (*image.RGBA, error) {
	if img := d.images[n]; img != nil {
		return img, nil
	}
	data, err := dataIn(n.get("href"))
	if err != nil {
		return nil, err
	}
	file, err := raster.Open(data)
	if errors.Is(err, raster.ErrFormat) {
		return nil, unsupported("an image that is not PNG, JPEG or GIF")
	} else if err != nil {
		return nil, err
	} else if d.imagePixels+file.Size.X*file.Size.Y > maxImagePixels {
		return nil, tooMany(maxImagePixels, "pixels of images")
	}
	src, err := file.Decode()
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(image.Rectangle{Max: file.Size})
	draw.Draw(img, img.Rect, src, image.Point{}, draw.Src)
	d.images[n], d.imagePixels = img, d.imagePixels+file.Size.X*file.Size.Y
	return img, nil
}
