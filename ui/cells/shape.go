package cells

import (
	"strings"

	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/ui/output"
	"omicos/ui/render"
	"omicos/ui/theme"
	"omicos/ui/workcopy"
)

// gutter is the columns left of a cell's text: the selection's bar, the cell's edge and a space.
const gutter = 3

func (n *Notebook) textWidth() int { return max(10, n.width-gutter-1) }

func (n *Notebook) numbersWidth() int {
	if n.lineNumbers {
		return 4
	}
	return 0
}

// shape is a cell's rows, from the top down. Those of its source are drawn only when in view.
type shape struct {
	// framed is the rows of a framed source, its two edges included.
	framed int
	prose  []string
	// results are outputs, and notes say what else there is to know.
	results, notes []string
	// field is 1 for the line being typed to the cell.
	field int
}

func (s shape) height() int { return s.framed + len(s.prose) + len(s.results) + len(s.notes) + s.field }

type proseKey struct {
	source      string
	width, look int
}

// showsCursor reports whether a cell has the cursor or the current match, and so shows all its source.
func (n *Notebook) showsCursor(index int) bool {
	if index != n.cursor || n.mode != editing && n.mode != finding {
		return false
	}
	return n.mode == editing || n.search.query.Matches(n.Cells[index].Source) != nil
}

func (n *Notebook) shape(index int) (s shape) {
	if n.isHidden(index) {
		return s
	}
	cell, v := n.Cells[index], n.view(index)
	switch {
	case n.showsCursor(index):
		s.framed = n.editor(index).Height() + 2
	case cell.Kind == notebook.Markdown && strings.TrimSpace(cell.Source) != "":
		if s.prose = n.prose(index); v.addresses != nil && !v.sourceFolded {
			s.results = v.outputs.Rows(n.env, n.look())
		}
	case v.sourceFolded:
		s.framed = 3
	default:
		s.framed = n.editor(index).Height() + 2
	}
	if cell.Kind == notebook.Code {
		state := n.States[cell.ID]
		s.results = n.results(index)
		s.notes = v.outputs.Aftermath(n.env, state.State, !state.StartedAt.IsZero(), state.Reason, n.textWidth())
		if n.mode == answering && n.answer.cell == cell.ID {
			s.field = 1
		}
	}
	if theirs, conflicted := n.Conflicts[cell.ID]; conflicted {
		s.results = append(n.conflictRows(cell, theirs), s.results...)
	}
	return s
}

func (n *Notebook) aside(text string) string {
	return n.env.Paint(theme.Aside, render.Plain(text, n.textWidth()))
}

func (n *Notebook) prose(index int) []string {
	v := n.view(index)
	if key := (proseKey{n.Cells[index].Source, n.textWidth(), n.env.Look}); key != v.proseOf {
		v.proseOf, v.prose = key, render.Markdown(key.source, key.width, n.env.Theme)
		if len(v.prose) == 0 {
			v.prose = []string{n.aside(key.source)}
		}
		v.prose = append([]string{""}, v.prose...)
	}
	if !v.sourceFolded {
		return v.prose
	}
	note := n.env.T("⋯ folded")
	if inside := n.sectionEnd(index) - index - 1; inside > 0 {
		note = n.env.T("⋯ cells folded: %d", inside)
	}
	return []string{"", v.prose[1], n.aside(note)}
}

func (n *Notebook) results(index int) []string {
	v := n.view(index)
	switch {
	case !n.States[n.Cells[index].ID].HasOutputs:
		return nil
	case v.outputFolded:
		return []string{n.aside(n.env.T("⋯ output folded"))}
	case v.version == 0:
		return []string{n.aside("⋯")}
	}
	look := n.look()
	look.Dim = n.staleness(index) == document.SourceChanged
	return v.outputs.Rows(n.env, look)
}

func (n *Notebook) look() output.Look {
	return output.Look{Width: n.textWidth(), FigureHeight: max(4, n.room-5), PagerKey: n.pagerKey}
}

func (n *Notebook) conflictRows(mine document.Cell, theirs *document.Cell) []string {
	text, other := n.env.T("Conflict: this cell was deleted elsewhere."), mine
	if theirs != nil {
		text, other = n.env.T("Conflict: this cell was changed elsewhere (- theirs, + yours)."), *theirs
	}
	rows := []string{n.env.Theme.Error.Render(render.Plain(text, n.textWidth()))}
	if theirs != nil {
		rows = append(rows, render.Stream(strings.Join(workcopy.CellDifferences(n.env, other, mine), "\n"), n.textWidth())...)
	}
	return append(rows, n.aside(n.env.T("%s resolves it.", n.key("resolve"))))
}
