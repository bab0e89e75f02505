package raster

import (
	"image"
	"image/color"
	"image/draw"
	"testing"
)

func TestHalfBlocksKeepPointsAndTones(t *testing.T) {
	grey := color.RGBA{235, 235, 235, 255}
	for name, c := range map[string]struct {
		ground, mark color.RGBA
		area         image.Rectangle
		least, most  int
	}{
		"nothing":            {grey, black, image.Rectangle{}, 235, 235},
		"a point on white":   {white, black, image.Rect(4, 4, 6, 6), 150, 200},
		"a point on grey":    {grey, black, image.Rect(0, 0, 2, 2), 135, 185},
		"a point on black":   {black, white, image.Rect(8, 8, 10, 10), 55, 105},
		"a heat map's edges": {white, black, image.Rect(0, 0, 5, 10), 127, 128},
	} {
		img := image.NewRGBA(image.Rect(0, 0, 10, 10))
		draw.Draw(img, img.Rect, image.NewUniform(c.ground), image.Point{}, draw.Src)
		draw.Draw(img, c.area, image.NewUniform(c.mark), image.Point{}, draw.Src)
		if got := brightness(tileOf(img, image.Pt(1, 1), 0, 0).emphasized()); got < c.least || got > c.most {
			t.Errorf("%s has a brightness of %d, not %d to %d", name, got, c.least, c.most)
		}
	}
}
