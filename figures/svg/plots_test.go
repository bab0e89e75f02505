package svg

import (
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

// Hinting and snapping move things in a PNG by a pixel or so. It is therefore
// made finer, and only the mean colours of tiles are compared, in levels out of 255.
const (
	fineness = 4
	tileSide = 16
)

func tolerances(name string) (worst, mean float64) {
	switch name {
	case "text.svg": // in another font
		return 45, 1.2
	case "points.svg", "raster.svg", "violins.svg": // ggplot2 lays out each device by its own text sizes
		return 50, 3.2
	case "bars.svg", "contours.svg", "base.svg": // hatches and edges are smoothed differently
		return 15, 2
	}
	return 5, 0.7
}

func TestMatplotlibFiguresMatchTheirPNG(t *testing.T) {
	compareFigures(t, testenv.Python(t, testenv.Full), "figures.py", 10)
}

func TestRFiguresMatchTheirPNG(t *testing.T) {
	compareFigures(t, testenv.Program(t, "Rscript"), "figures.R", 5)
}

func compareFigures(t *testing.T, interpreter, script string, count int) {
	t.Parallel()
	command := exec.Command(interpreter, filepath.Join(testenv.Root(), "figures", "svg", "testdata", script))
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "MPLBACKEND=agg")
	testenv.Finish(command).Expect(t, 0)
	paths, err := filepath.Glob(filepath.Join(command.Dir, "*.svg"))
	if err != nil || len(paths) != count {
		t.Fatalf("%s made %v, %v", script, paths, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			must(t, err)
			got, err := drawWhole(string(data))
			must(t, err)
			file, err := os.Open(strings.TrimSuffix(path, ".svg") + ".png")
			must(t, err)
			defer func() { must(t, file.Close()) }()
			want, err := png.Decode(file)
			must(t, err)
			if got.Rect.Max.Mul(fineness) != want.Bounds().Max {
				t.Fatalf("drew %v, want %v", got.Rect, want.Bounds())
			}
			worst, mean := difference(got, want)
			if mostWorst, mostMean := tolerances(filepath.Base(path)); worst > mostWorst || mean > mostMean {
				t.Errorf("differs from its PNG by %.1f in the worst tile and %.2f on average", worst, mean)
			}
		})
	}
}

func difference(got, fine image.Image) (worst, mean float64) {
	tiles := got.Bounds().Size().Div(tileSide)
	for i := range tiles.X * tiles.Y {
		tile := image.Pt(i%tiles.X, i/tiles.X)
		a, b := meanColor(got, tile, tileSide), meanColor(fine, tile, tileSide*fineness)
		gap := max(math.Abs(a[0]-b[0]), math.Abs(a[1]-b[1]), math.Abs(a[2]-b[2]))
		worst, mean = max(worst, gap), mean+gap/float64(tiles.X*tiles.Y)
	}
	return worst, mean
}

func meanColor(img image.Image, tile image.Point, side int) (mean [3]float64) {
	for i := range side * side {
		r, g, b, _ := img.At(tile.X*side+i%side, tile.Y*side+i/side).RGBA()
		for channel, level := range [3]uint32{r, g, b} {
			mean[channel] += float64(level) / float64(0x101*side*side)
		}
	}
	return mean
}
