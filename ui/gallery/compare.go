package gallery

import (
	"fmt"
	"math"
	"strings"

	"omicos/figures/studio"
	"omicos/figures/termgfx"
	"omicos/internal/human"
	"omicos/ui/dialog"
	"omicos/ui/diff"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/shelf"
	"omicos/ui/theme"
)

// comparison is two figures or revisions side by side, above how their code differs.
type comparison struct {
	env      *pane.Env
	sides    [2]fetched
	problems [2]string
	code     []string
	top      int
}

func compare(env *pane.Env, left, right studio.Ref) {
	shelf.Fetch(env, func(r shelf.Reader) (sides [2]fetched, err error) {
		if sides[0], err = fetch(r, left); err == nil {
			sides[1], err = fetch(r, right)
		}
		return sides, err
	}, pane.Shown(env, func(sides [2]fetched) {
		c := &comparison{env: env, sides: sides}
		for i, side := range sides {
			if c.problems[i] = side.Problem; side.Problem == "" {
				c.problems[i] = addImage(env, comparedKey(i), side.image, nil)
			}
		}
		if from, to := sides[0].Figure.Execution.Code, sides[1].Figure.Execution.Code; from != to {
			c.code = diff.Show(env.Theme, strings.Split(human.Visible(from), "\n"), strings.Split(human.Visible(to), "\n"))
		}
		env.Open(c)
	}))
}

func (p *Pane) compareRevisions() {
	env, shown := p.env, p.figure().ref
	shelf.Pick(env, env.T("Compare with another revision"), env.T("Nothing matches."), revisionsOf(shown.ID), func(row shelf.Row) {
		compare(env, row.Value.(tile).ref, shown)
	})
}

func comparedKey(side int) string { return fmt.Sprint("compared ", side) }

func (c *comparison) scope() keys.Scope {
	dismiss := dialog.Dismiss(c.env, c, "close")
	dismiss.Run = func() {
		c.env.Close(c)
		c.env.Graphics.Remove(comparedKey(0))
		c.env.Graphics.Remove(comparedKey(1))
	}
	scroll := func(rows int) func(int) { return func(direction int) { c.top += direction * rows } }
	moves := keys.Reading(scroll(1), scroll(10), scroll(math.MaxInt32))
	return keys.Scope{Name: "gallery-comparison", Title: "Two figures side by side", Actions: append(moves, dismiss)}
}

func (c *comparison) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{c.scope()}} }

func (c *comparison) Draw(width, height int) draw.Block {
	env, half := c.env, max(4, (width-5)/2)
	var rows []string
	pair := func(of func(i int) []string) {
		left, right := of(0), of(1)
		for row := range max(len(left), len(right)) {
			left, right = append(left, ""), append(right, "")
			rows = append(rows, " "+draw.Pad(left[row], half)+"  "+right[row])
		}
	}
	// What differs is in full ink, and what is the same is faint.
	texts := func(label string, both [2]string) {
		pen := theme.Text
		if both[0] == both[1] {
			pen = theme.Aside
		}
		pair(func(i int) (wrapped []string) {
			for row := range strings.SplitSeq(both[i], "\n") {
				if row != "" {
					wrapped = append(wrapped, draw.Wrap(env.Paint(pen, human.Text(label+row)), half)...)
				}
			}
			return wrapped
		})
	}
	pair(func(i int) []string {
		f := c.sides[i].Figure
		name := f.Name()
		if f.Revision > 0 {
			name = env.T("Revision %d", f.Revision) + ": " + name
		}
		image := imageRows(env, comparedKey(i), c.problems[i], termgfx.Size{Cols: half, Rows: max(3, height*3/5)})
		return append([]string{env.Paint(theme.Heading, render.Plain(name, half))}, image...)
	})
	texts("", [2]string{c.sides[0].Figure.Caption, c.sides[1].Figure.Caption})
	left, right := facts(env.Catalog, c.sides[0].Detail), facts(env.Catalog, c.sides[1].Detail)
	for i := range left {
		texts(left[i][0]+": ", [2]string{left[i][1], right[i][1]})
	}
	if c.code == nil {
		rows = append(rows, "", " "+env.Paint(theme.Aside, env.T("The same code drew both.")))
	} else {
		rows = append(rows, "", " "+env.Paint(theme.Heading, env.T("The code, from left to right")))
	}
	rows = append(rows, c.code...)
	c.top = max(0, min(c.top, len(rows)-height+2))
	content := draw.Block{Rows: rows[c.top:min(len(rows), c.top+max(0, height-2))]}
	content.On(0, 0, width, height, func(m draw.Mouse) { c.top += 3 * m.Steps })
	position := fmt.Sprintf("%d%%", 100*(c.top+len(content.Rows))/len(rows))
	return dialog.Frame(env, draw.Box{Title: env.T("Two figures side by side"), Width: width, Height: height, Position: env.Paint(theme.Aside, position)}, content)
}
