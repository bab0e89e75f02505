package show

import (
	"cmp"
	"fmt"
	"image"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"omicos/figures/termgfx/raster"
	"omicos/kernel"
)

// figure draws an output's image with half blocks, or names it where there are too few colours. It is nil without an image.
func (p *printer) figure(output kernel.Output) []string {
	for _, mime := range []string{"image/png", "image/jpeg", "image/gif", "image/svg+xml", "application/pdf"} {
		data, found := output.Data.Bytes(mime)
		if !found {
			continue
		}
		file, err := raster.Open(data)
		if err != nil {
			return p.aside("[figure: " + mime + "]")
		}
		if p.Profile >= colorprofile.ANSI256 {
			if pixels, err := file.Decode(); err == nil {
				return p.halfBlocks(pixels)
			}
		}
		return p.aside(fmt.Sprintf("[figure: %s, %d×%d]", mime, file.Size.X, file.Size.Y))
	}
	return nil
}

func (p *printer) halfBlocks(pixels image.Image) (rows []string) {
	const usualHeight = 40
	cell := image.Pt(4, 8)
	room := image.Pt(p.proseWidth()*cell.X, max(cmp.Or(p.Height, usualHeight)-2, 1)*cell.Y)
	fitted := raster.Scaled(pixels.Bounds().Size(), min(raster.FitScale(pixels.Bounds().Size(), room), 1))
	size := image.Pt(max(fitted.X/cell.X, 1), max(fitted.Y/cell.Y, 1))
	for _, cells := range raster.HalfBlocks(raster.Canvas(pixels, pixels.Bounds(), size, cell), size) {
		var row strings.Builder
		style := ""
		for _, c := range cells {
			if c.Style != style {
				style = c.Style
				row.WriteString(style)
			}
			row.WriteString(c.Glyph)
		}
		rows = append(rows, row.String()+ansi.ResetStyle)
	}
	return rows
}
