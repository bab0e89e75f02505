package termgfx

import (
	"image"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"

	"omicos/figures/termgfx/detect"
	"omicos/figures/termgfx/raster"
)

const (
	// A placeholder names its image by its colour. Only the indexed colours from
	// 16 up come through tmux and every colour profile unchanged.
	firstKittyColor = 16
	kittyIDCount    = 256 - firstKittyColor
	// maxKittyImages is how many stay in the terminal, for scrolling back.
	maxKittyImages = 32
	// silent stops kitty from replying, even with an error.
	silent = 2
)

// kittyID takes its top byte from the process, because all tmux panes share the
// terminal's images.
func kittyID(serial int) int {
	return (1+os.Getpid()%100)<<24 | (firstKittyColor + serial%kittyIDCount)
}

func kittyPlaceholders(id int, cells image.Point) [][]raster.Cell {
	style := ansi.Style{}.ForegroundColor(ansi.IndexedColor(id & 0xff)).String()
	return raster.Grid(cells, func(x, y int) raster.Cell {
		glyph := []rune{kitty.Placeholder, kitty.Diacritic(y), kitty.Diacritic(x), kitty.Diacritic(id >> 24)}
		return raster.Cell{Style: style, Glyph: string(glyph)}
	})
}

// A kittyImage identifies a patch that was sent, without keeping its pixels alive.
type kittyImage struct {
	id     int
	serial int
	area   image.Rectangle
	first  image.Point
}

func kittyImageOf(p patch) kittyImage {
	img := kittyImage{id: p.picture.kittyID, serial: p.picture.serial, area: p.area, first: p.first}
	if !p.area.Empty() {
		// Each directly placed patch is an image, since old versions of kitty
		// free an image's data when its placement is scrolled or cleared away.
		img.id = 1<<24 | p.area.Min.Y<<12 | p.area.Min.X
	}
	return img
}

func (l look) kittyUpload(id int, pixels image.Image, cells image.Point) string {
	var out strings.Builder
	// Only an empty image fails to encode, and no picture or patch is empty.
	_ = kitty.EncodeGraphics(&out, pixels, &kitty.Options{
		Action:           kitty.TransmitAndPut,
		ID:               id,
		Quiet:            silent,
		Transmission:     kitty.Direct,
		Format:           kitty.PNG,
		Chunk:            true,
		ChunkFormatter:   l.passThrough,
		Columns:          cells.X,
		Rows:             cells.Y,
		VirtualPlacement: l.method == detect.Kitty,
		DoNotMoveCursor:  l.method == detect.KittyDirect,
	})
	return out.String()
}

// kittyStore lists the images that the terminal holds for us, oldest first.
// Unlike sixel, they outlast the text around them and must be deleted.
type kittyStore struct {
	images []kittyImage
}

func (k *kittyStore) has(p patch) bool { return slices.Contains(k.images, kittyImageOf(p)) }

func (k *kittyStore) add(p patch) {
	if m := p.picture.look.method; m == detect.Kitty || m == detect.KittyDirect {
		added := kittyImageOf(p)
		k.images = append(slices.DeleteFunc(k.images, func(img kittyImage) bool { return img.id == added.id }), added)
	}
}

// upload returns the images that next's placeholders name and the terminal lacks.
func (k *kittyStore) upload(next *scene) string {
	var out strings.Builder
	for _, p := range next.patches {
		if p.picture.upload != "" && !k.has(p) {
			k.add(p)
			out.WriteString(p.picture.upload)
		}
	}
	return out.String()
}

// prune returns what deletes the images, sent under s, that next has no use for.
func (k *kittyStore) prune(s setup, next *scene) string {
	var out strings.Builder
	surplus := len(k.images) - maxKittyImages
	k.images = slices.DeleteFunc(k.images, func(img kittyImage) bool {
		shown := slices.ContainsFunc(next.patches, func(p patch) bool { return kittyImageOf(p) == img })
		if s == next.setup && (shown || s.method == detect.Kitty && surplus <= 0) {
			return false
		}
		surplus--
		options := kitty.Options{Action: kitty.Delete, Delete: kitty.DeleteID, DeleteResources: true, ID: img.id, Quiet: silent}
		out.WriteString(s.passThrough(ansi.KittyGraphics(nil, options.Options()...)))
		return true
	})
	return out.String()
}
