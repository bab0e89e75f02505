package termgfx

import (
	"image"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Frame turns the stand-ins on a finished screen into figures. Call it last in
// every View, on the whole screen, whether or not that holds a figure.
func (g *Graphics) Frame(screen string) string {
	g.pictures.onScreen = map[*picture]bool{}
	f := frame{Graphics: g, next: &scene{setup: g.setup}}
	if strings.IndexByte(screen, standInLead) >= 0 {
		lines := strings.Split(screen, "\n")
		for y, line := range lines {
			lines[y] = f.fillLine(line, y)
		}
		screen = strings.Join(lines, "\n")
	}
	if f.missing != nil {
		g.worker.request(f.missing)
	}

	if !f.next.equal(g.scene) {
		f.next.serial = g.scene.serial + 1
		g.scene = f.next
		g.output.expect(g.scene)
	}
	if g.scene.serial == 0 {
		return screen
	}
	if screen == "" {
		screen = " " // a marker needs a cell to ride on
	}
	return sceneMarker(g.scene.serial) + screen
}

// frame is the state of one call to Frame.
type frame struct {
	*Graphics
	next    *scene
	missing *picture // the first one that has yet to be drawn
}

func (f *frame) fillLine(line string, y int) string {
	before, r, rest, found := f.views.cutRun(line)
	if !found {
		return line
	}
	var out strings.Builder
	var pen string
	at := image.Pt(0, y)
	for found {
		out.WriteString(before)
		pen = penAfter(pen, before)
		at.X += f.widths.StringWidth(before)
		out.WriteString(ansi.ResetStyle)
		f.fillRun(&out, r, at, line)
		out.WriteString(ansi.ResetStyle + pen)
		at.X += r.width
		before, r, rest, found = f.views.cutRun(rest)
	}
	out.WriteString(before)
	return out.String()
}

func (f *frame) fillRun(out *strings.Builder, r run, at image.Point, line string) {
	p := f.pictureOf(r.view)
	if p == nil {
		out.WriteString(strings.Repeat(" ", r.width))
		return
	}
	marker := f.place(p, r, at, line)
	style := ""
	for _, cell := range p.text[r.first.Y][r.first.X:][:r.width] {
		if cell.Style != style {
			style = cell.Style
			out.WriteString(style)
		}
		out.WriteString(marker)
		out.WriteString(cell.Glyph)
	}
}

func (f *frame) pictureOf(v view) *picture {
	if v.figure.removed {
		return nil
	}
	p, exact := f.pictures.find(v, f.setup.look)
	if !exact && f.missing == nil {
		f.missing = f.pictures.blank(v, f.setup.look)
	}
	return p
}

// place adds a run to the scene, and returns the marker for its cells, if any.
func (f *frame) place(p *picture, r run, at image.Point, line string) string {
	if p.upload != "" {
		f.next.addWhole(p)
	}
	if p.pixels == nil {
		return ""
	}
	// An image that touches the last row would scroll the screen.
	paintable := image.Rect(0, 0, f.screen.X, max(0, f.screen.Y-1))
	area := image.Rect(at.X, at.Y, at.X+r.width, at.Y+1).Intersect(paintable)
	if area.Empty() {
		return ""
	}
	f.next.addRow(patch{picture: p, area: area, first: r.first}, line)
	return cellMarker(at, p.serial, r.first)
}

// penAfter returns the SGR sequences in force after text, given those before it.
func penAfter(pen, text string) string {
	var state byte
	for strings.Contains(text, "\x1b[") {
		seq, _, n, next := ansi.DecodeSequence(text, state, nil)
		switch {
		case seq == ansi.ResetStyle || seq == "\x1b[0m":
			pen = ""
		case ansi.HasCsiPrefix(seq) && strings.HasSuffix(seq, "m"):
			pen += seq
		}
		text, state = text[max(n, 1):], next
	}
	return pen
}
