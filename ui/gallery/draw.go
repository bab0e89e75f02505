package gallery

import (
	"fmt"
	"os"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"omicos/figures/studio"
	"omicos/figures/termgfx"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/shelf"
	"omicos/ui/theme"
)

// The least size of a tile, in cells, and the rows of text under its image.
const tileWidth, tileHeight, captionRows = 26, 9, 2

// thumbnail is the image of a tile on screen.
type thumbnail struct {
	key     string
	problem string
}

// Draw implements pane.View.
func (g *grid) Draw(width, height int) draw.Block {
	env, inner := g.env, width-2
	box := draw.Box{Title: env.Paint(theme.Heading, env.T(g.title)), Width: width, Height: height, Active: true}
	if g.filter != "" {
		box.Title += " " + env.Paint(theme.Matched, worded(env.T, g.filter))
	}
	if len(g.marked) > 0 {
		box.Status = env.T("%d marked", len(g.marked))
	}
	content := draw.Block{Rows: env.Banner(g.problem, inner)}
	if g.searching != nil {
		content.Below(env.Field(" / ", g.searching, inner, true))
	} else if g.text != "" {
		content.Add(" / " + env.Paint(theme.Matched, human.Visible(g.text)))
	}
	room := height - 2 - len(content.Rows)
	mostColumns, mostRows := 5, 4
	if os.Getenv("TMUX") != "" { // some versions hold only nine images
		mostColumns, mostRows = 3, 3
	}
	g.columns, g.rows = max(1, min(inner/tileWidth, mostColumns)), max(1, min(room/tileHeight, mostRows))
	g.keep()
	content.Below(g.drawTiles(inner, room))

	if box.Position = fmt.Sprintf("%d/%d", g.index+1, len(g.tiles)); g.next != "" {
		box.Position += "+"
	}
	if box.Position = env.Paint(theme.Aside, box.Position); len(g.tiles) == 0 {
		box.Position, box.Status = "", ""
	}
	if note := env.T("Nothing matches."); len(g.tiles) == 0 && g.arrived && g.problem == "" {
		if g.text+g.filter == "" {
			note = g.empty(g)
		}
		content.Add("")
		content.Add(draw.Paragraph(env.Theme.Pen(theme.Aside), note, min(inner, 80))...)
	}
	return box.Around(env.Theme, content)
}

func (g *grid) drawTiles(width, height int) (all draw.Block) {
	row := g.index / g.columns
	g.top = max(0, min(g.top, row, (len(g.tiles)-1)/g.columns-g.rows+1), row-g.rows+1)
	first := min(g.top*g.columns, len(g.tiles))
	shown := g.tiles[first:min(first+g.rows*g.columns, len(g.tiles))]
	g.hold(shown)
	size := termgfx.Size{Cols: width / g.columns, Rows: max(captionRows+1, height/g.rows)}
	all.On(0, 0, width, height, g.scroll)
	for i, t := range shown {
		x, y := i%g.columns*size.Cols, i/g.columns*size.Rows
		if x == 0 {
			all.Add(make([]string, size.Rows)...)
		}
		// A tile that can spare it leaves its last row blank.
		for line, text := range g.drawTile(t, termgfx.Size{Cols: size.Cols, Rows: max(size.Rows-1, min(size.Rows, tileHeight))}, first+i == g.index) {
			all.Rows[y+line] += text
		}
		all.On(x, y, size.Cols, size.Rows, func(m draw.Mouse) {
			if g.scroll(m); m.Gesture == draw.Click || m.Gesture == draw.DoubleClick {
				if g.index = first + i; m.Gesture == draw.DoubleClick {
					g.open(t.ref)
				}
			}
		})
	}
	return all
}

func (g *grid) scroll(m draw.Mouse) {
	if m.Gesture == draw.Wheel {
		g.move(m.Steps * g.columns)
	}
}

// drawTile shows the selection only in the caption: tmux drops an image when other text on its rows changes.
func (g *grid) drawTile(t tile, size termgfx.Size, selected bool) (rows []string) {
	env, thumb, width := g.env, g.thumbnails[t.ref], size.Cols-2
	image := imageRows(env, thumb.key, thumb.problem, termgfx.Size{Cols: width, Rows: size.Rows - captionRows})
	rows = append(make([]string, size.Rows-captionRows-len(image)), image...)

	sign := ""
	if at := position(g.marked, t.ref.ID); at >= 0 {
		sign = env.Paint(theme.Matched, fmt.Sprintf("[%d]", at+1)) + " "
	} else if t.mark != shelf.None {
		sign = t.mark.Paint(env.Theme) + " "
	}
	title := sign + render.Plain(t.title, width-ansi.StringWidth(sign))
	if selected {
		title = env.Paint(theme.Selected, draw.Pad(ansi.Strip(title), width))
	}
	rows = append(rows, title, env.Paint(theme.Aside, render.Plain(t.detail, width)))
	for i, row := range rows {
		rows[i] = " " + draw.Pad(row, width+1)
	}
	return rows
}

// imageRows draws an image that Graphics holds, or why it cannot be shown, in at most some room.
func imageRows(env *pane.Env, key, problem string, room termgfx.Size) []string {
	if problem != "" {
		rows := draw.Paragraph(env.Theme.Pen(theme.Aside), human.Text(env.Phrase(problem)), room.Cols)
		return rows[:min(len(rows), room.Rows)]
	}
	size := env.Graphics.Fit(key, room)
	return env.Graphics.Rows(key, size, 0, size.Rows)
}

// hold fetches the images of some tiles, and lets go of all others.
func (g *grid) hold(shown []tile) {
	for ref, thumb := range g.thumbnails {
		if !slices.ContainsFunc(shown, func(t tile) bool { return t.ref == ref }) {
			g.env.Graphics.Remove(thumb.key)
			delete(g.thumbnails, ref)
		}
	}
	for _, t := range shown {
		if g.thumbnails[t.ref] != nil {
			continue
		}
		thumb := &thumbnail{key: fmt.Sprint("thumbnail ", g.title, t.ref)}
		g.thumbnails[t.ref] = thumb
		pane.Call(g.env, studio.OpContent, studio.ContentInput{Ref: t.ref}, func(data []byte, err error) {
			if g.thumbnails[t.ref] == thumb {
				thumb.problem = addImage(g.env, thumb.key, data, err)
			}
		})
	}
}

// addImage gives Graphics an image that has been fetched, and returns why it cannot be shown, if so.
func addImage(env *pane.Env, key string, data []byte, err error) string {
	if op.CodeOf(err) == op.Damaged {
		return env.T("Its file is missing or has changed.")
	} else if err == nil {
		err = env.Graphics.Add(key, termgfx.Image{Data: data})
	}
	if err != nil {
		return env.T("This figure cannot be drawn: %v", err)
	}
	return ""
}
