package raster

import (
	"image"
	"math"

	"golang.org/x/image/draw"
)

// maxFilterRatio bounds how far the smooth filter shrinks, since its time and
// memory grow with the source.
const maxFilterRatio = 4

// Canvas draws the part crop of src, over white and with its aspect kept, on an
// opaque image of exactly cells.X×cells.Y terminal cells of the given size.
func Canvas(src image.Image, crop image.Rectangle, cells, cell image.Point) *image.RGBA {
	canvas := image.NewRGBA(image.Rect(0, 0, cells.X*cell.X, cells.Y*cell.Y))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)

	area := image.Rectangle{Max: crop.Size()}
	if slack := canvas.Rect.Max.Sub(area.Max); slack.In(image.Rectangle{Max: cell}) {
		// Stretching by less than a cell would only blur the labels.
		draw.Draw(canvas, area, src, crop.Min, draw.Over)
	} else {
		area.Max = Scaled(crop.Size(), FitScale(crop.Size(), canvas.Rect.Max))
		resample(canvas, area, src, crop)
	}

	// Pad in the figure's own background, so a dark figure gets no white edge.
	padding := image.NewUniform(canvas.At(0, 0))
	right, below := canvas.Rect, canvas.Rect
	right.Min.X, below.Min.Y = area.Max.X, area.Max.Y
	draw.Draw(canvas, right, padding, image.Point{}, draw.Src)
	draw.Draw(canvas, below, padding, image.Point{}, draw.Src)
	return canvas
}

// FitScale returns the largest factor by which size still fits in room.
func FitScale(size, room image.Point) float64 {
	return min(float64(room.X)/float64(size.X), float64(room.Y)/float64(size.Y))
}

// Scaled multiplies size by factor, keeping at least one pixel each way.
func Scaled(size image.Point, factor float64) image.Point {
	scale := func(n int) int { return max(1, int(math.Round(float64(n)*factor))) }
	return image.Pt(scale(size.X), scale(size.Y))
}

func resample(dst *image.RGBA, area image.Rectangle, src image.Image, crop image.Rectangle) {
	if limit := area.Size().Mul(maxFilterRatio); crop.Dx() > limit.X && crop.Dy() > limit.Y {
		smaller := image.NewRGBA(image.Rectangle{Max: limit})
		draw.ApproxBiLinear.Scale(smaller, smaller.Rect, src, crop, draw.Src, nil)
		src, crop = smaller, smaller.Rect
	}
	draw.CatmullRom.Scale(dst, area, src, crop, draw.Over, nil)
}
