package browser

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) draw.Block {
	if !p.drawn {
		p.drawn = true
		p.tree.read(p.tree.top)
		p.imports.watch(func() { p.tree.due = true })
	}
	p.inImports = p.inImports && len(p.imports.Receipts) > 0
	importsHeight := p.imports.height(height, p.inImports)
	height -= importsHeight
	treeWidth := min(max(width*3/10, 32), 56, width/2+4)
	screen := p.drawTree(treeWidth, height)
	screen.Beside(p.drawPreview(width-treeWidth, height))
	if importsHeight > 0 {
		p.imports.list.Pick = func() { p.inImports = true }
		screen.Below(p.imports.draw(width, importsHeight, p.inImports, p.env.Key(p.scope(), "switch")))
	}
	p.tree.refresh()
	return screen
}

// heading is a box's title, which keeps its end if it is too long.
func heading(env *pane.Env, text string, width int, active bool) string {
	if text = render.Plain(text, 4096); ansi.StringWidth(text) > width {
		text = ansi.TruncateLeft(text, ansi.StringWidth(text)-width+1, "…")
	}
	if active {
		return env.Paint(theme.Heading, text)
	}
	return text
}

func aside(env *pane.Env, text string, width int) draw.Block {
	return draw.Block{Rows: env.Aside(text, width)}
}

// cause is an error without the path, which is on screen already.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (p *Pane) drawTree(width, height int) draw.Block {
	t, env := &p.tree, p.env
	title := p.short(t.top.path)
	if !filepath.IsAbs(title) {
		title = filepath.Join(filepath.Base(env.Root), title)
	}
	box := draw.Box{Title: heading(env, title, width-5, !p.inImports), Width: width, Height: height, Active: !p.inImports}
	t.inView = t.inView[:0]
	switch {
	case t.top.err != nil:
		return box.Around(env.Theme, aside(env, env.T("It cannot be read: %s.", cause(t.top.err)), width-2))
	case !t.top.read:
		return box.Around(env.Theme, aside(env, env.T("Reading…"), width-2))
	case len(t.rows) == 0:
		return box.Around(env.Theme, aside(env, env.T("This folder is empty."), width-2))
	}
	box.Position = env.Paint(theme.Aside, fmt.Sprintf("%d/%d", t.list.Index+1, len(t.rows)))
	before := t.list.Index
	t.list.Pick = func() {
		if r, _ := t.selected(); r.Folder || t.list.Index == before && !p.inImports {
			p.open()
		}
		p.inImports = false
	}
	return box.Around(env.Theme, t.list.Draw(env.Theme, width-2, height-2, !p.inImports, t.drawRow))
}

func (t *tree) drawRow(i, width int) string {
	r := t.rows[i]
	t.inView = append(t.inView, r.path())
	info, known := t.infos[r.path()]
	mark, detail, pen := "  ", "", theme.Text
	switch {
	case r.Folder && r.in.open[r.Name.Name] != nil:
		mark, pen = "▾ ", theme.Function
	case r.Folder:
		mark, pen = "▸ ", theme.Function
	case info != nil:
		detail = human.Bytes(info.Size())
	case known:
		detail, pen = t.env.T("missing"), theme.Aside
	}
	if r.Link {
		detail = strings.TrimSpace("→ " + detail)
	}
	lead := draw.Spaces(min(2*r.in.depth, width/3)) + mark
	name := shorten(r.Name.Name, width-ansi.StringWidth(lead+detail)-1)
	return draw.Spread(t.env.Paint(theme.Aside, lead)+t.env.Paint(pen, name), t.env.Paint(theme.Aside, detail), width)
}

// shorten cuts the middle out of a name, since data files often differ only near their ends.
func shorten(name string, width int) string {
	name = render.Plain(name, 4096)
	excess := ansi.StringWidth(name) - width
	if excess <= 0 || width < 8 {
		return render.Plain(name, width)
	}
	head := width * 2 / 5
	return ansi.Truncate(name, head, "") + ansi.TruncateLeft(name, head+excess+1, "…")
}

func (p *Pane) drawPreview(width, height int) draw.Block {
	env, box := p.env, draw.Box{Width: width, Height: height}
	r, ok := p.tree.selected()
	if !ok {
		return box.Around(env.Theme, p.drawWelcome(width-2))
	}
	p.refreshPreview(r.path())
	shown := p.preview
	if shown == nil {
		return box.Around(env.Theme, draw.Block{})
	}
	box.Title = heading(env, filepath.Base(shown.path), width-5, false)
	if info := shown.info; info != nil {
		facts := pane.When(info.ModTime())
		if !info.IsDir() {
			facts = human.Bytes(info.Size()) + " · " + facts
		}
		box.Status = env.Paint(theme.Aside, facts)
	}
	if shown.link != "" {
		box.Title += env.Paint(theme.Aside, " → "+render.Plain(shown.link, width))
	}
	return box.Around(env.Theme, shown.draw(width-2, height-2))
}

func (p *Pane) drawWelcome(width int) (b draw.Block) {
	if !p.tree.top.read {
		return b
	}
	b = aside(p.env, p.env.T("Bring data in, or look for it elsewhere:"), width)
	b.Add("")
	for _, scope := range p.Focus().Scopes {
		for _, action := range scope.Actions {
			if id := action.ID; id == "import" || id == "download" || id == "go" {
				b.Add(" " + p.env.Theme.Key.Render(p.env.Key(scope, id)) + "  " + p.env.T(action.Label))
			}
		}
	}
	return b
}
