package termgfx

import (
	"errors"
	"image"

	"omicos/figures/svg"
	"omicos/figures/termgfx/raster"
)

// source is a figure's file, of which only the size has been read.
type source struct {
	size image.Point
	load func() (painter, error) // slow
}

// A painter draws part of a figure on a canvas, as [raster.Canvas] does.
type painter func(crop image.Rectangle, cells, cell image.Point) (*image.RGBA, error)

func openSource(data []byte) (source, error) {
	if file, err := raster.Open(data); !errors.Is(err, raster.ErrFormat) {
		return source{file.Size, func() (painter, error) { return loadRaster(file) }}, err
	}
	if file, err := svg.Open(data); !errors.Is(err, svg.ErrFormat) {
		return source{file.Size, func() (painter, error) { return loadSVG(file) }}, err
	}
	return source{}, ErrFormat
}

func loadRaster(file raster.File) (painter, error) {
	img, err := file.Decode()
	if err != nil {
		return nil, err
	}
	return func(crop image.Rectangle, cells, cell image.Point) (*image.RGBA, error) {
		return raster.Canvas(img, crop, cells, cell), nil
	}, nil
}

// loadSVG draws afresh for each view, so a figure is sharp at any zoom.
func loadSVG(file svg.File) (painter, error) {
	document, err := file.Parse()
	if err != nil {
		return nil, err
	}
	return func(crop image.Rectangle, cells, cell image.Point) (*image.RGBA, error) {
		size := raster.Scaled(crop.Size(), raster.FitScale(crop.Size(), inPixels(cells, cell)))
		img, err := document.Draw(crop, size)
		if errors.Is(err, svg.ErrTooSlow) && crop.Size() != file.Size {
			// Zooming into a dense cloud of points paints each pixel hundreds of times.
			img, err = document.Draw(crop, raster.Scaled(size, 1.0/3))
		}
		if err != nil {
			return nil, err
		}
		return raster.Canvas(img, img.Rect, cells, cell), nil
	}, nil
}
