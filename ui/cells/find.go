package cells

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/theme"
)

// search is the find bar. The current match is the selection in the current cell's editor.
type search struct {
	find, replace *editor.Editor
	replacing     bool
	query         editor.Query
}

type match struct {
	cell int
	editor.Range
}

func (n *Notebook) findScope() keys.Scope {
	nothing := func() string { return n.env.Because(n.matches() == nil, "Nothing matches.") }
	accept, previous, other := "next", "previous", "replace"
	if n.search.replacing {
		accept, previous, other = "replace", "", ""
	}
	return keys.Scope{Name: "find", Title: "Searching and replacing", Within: "notebook", Actions: []keys.Action{
		keys.Do("accept", "Next match, or replace this one", n.acceptMatch, "enter").Hinted(accept).Unless(nothing),
		keys.Do("next", "Next match", func() { n.seek(1) }, "down").Unless(nothing),
		keys.Do("previous", "Previous match", func() { n.seek(-1) }, "up").Hinted(previous).Unless(nothing),
		keys.Do("switch", "Switch between search and replace", func() { n.search.replacing = !n.search.replacing }, "tab", "shift+tab").Hinted(other),
		keys.Do("replace-all", "Replace all matches", n.replaceAll, "alt+a").Hinted("replace all").Unless(func() string {
			return n.env.Because(!n.search.replacing || n.matches() == nil, "Type what to find and what to put in its place first.")
		}),
		keys.Do("close", "Close", n.closeSearch, "esc").Hinted("close"),
	}}
}

func (n *Notebook) openSearch() {
	if n.search.find == nil {
		n.search.find, n.search.replace = n.env.NewField("", ""), n.env.NewField("", "")
	}
	find := n.search.find
	if e := n.Editor(); e != nil {
		if start, end := e.Selection(); start < end && !strings.Contains(e.Text()[start:end], "\n") {
			find.Reset(e.Text()[start:end])
		}
	}
	find.Select(0, len(find.Text()))
	n.mode, n.search.replacing, n.search.query = finding, false, editor.NewQuery(find.Text())
}

// closeSearch leaves the cursor on the match, if there is one.
func (n *Notebook) closeSearch() {
	n.mode = commanding
	if n.currentMatch(n.matches()) >= 0 {
		n.edit()
	}
}

func (n *Notebook) typeInSearch(msg tea.Msg) bool {
	if n.search.replacing {
		return n.env.Type(n.search.replace, msg).Handled
	}
	result := n.env.Type(n.search.find, msg)
	if result.Changed {
		n.search.query = editor.NewQuery(n.search.find.Text())
		n.seek(0)
	}
	return result.Handled
}

func (n *Notebook) matches() (all []match) {
	for i, cell := range n.Cells {
		for _, found := range n.search.query.Matches(cell.Source) {
			all = append(all, match{i, found})
		}
	}
	return all
}

func (n *Notebook) currentMatch(all []match) int {
	if len(all) == 0 {
		return -1
	}
	start, end := n.editor(n.cursor).Selection()
	return slices.Index(all, match{n.cursor, editor.Range{Start: start, End: end}})
}

// seek selects the match after or before the current one, or for 0 the first from here on. It goes round the ends.
func (n *Notebook) seek(direction int) {
	all := n.matches()
	if len(all) == 0 {
		return
	}
	start, _ := n.editor(n.cursor).Selection()
	at := max(0, slices.IndexFunc(all, func(m match) bool { return m.cell > n.cursor || m.cell == n.cursor && m.Start >= start }))
	if direction < 0 || n.currentMatch(all) >= 0 {
		at += direction
	}
	found := all[(at+len(all))%len(all)]
	n.selectCell(found.cell)
	n.editor(found.cell).Select(found.Start, found.End)
}

func (n *Notebook) acceptMatch() {
	if n.search.replacing && n.editor(n.cursor).ReplaceMatch(n.search.replace.Text()) {
		n.Edited()
	}
	n.seek(1)
}

func (n *Notebook) replaceAll() {
	cells, all := slices.Clone(n.Cells), n.matches()
	for _, found := range slices.Backward(all) {
		cell := &cells[found.cell]
		cell.Source = cell.Source[:found.Start] + n.search.replace.Text() + cell.Source[found.End:]
		n.view(found.cell) // so that the edit counts towards staleness
	}
	n.apply(cells)
	n.mode = commanding
	n.env.Say("Replaced %d; %s undoes it.", len(all), n.env.Key(n.commandScope(), "undo"))
}

func (n *Notebook) drawSearch(width int) (bar draw.Block) {
	all, count := n.matches(), ""
	if n.search.find.Text() != "" {
		count = n.env.T("%d of %d", n.currentMatch(all)+1, len(all))
	}
	bar.Add(draw.Rule(n.env.Theme.Pen(theme.Rule), "─", "", n.env.Paint(theme.Aside, count), width))
	find, replace := n.env.T("Search"), n.env.T("Replace")
	label := func(text string) string {
		return " " + n.env.Paint(theme.Marker, draw.Pad(text, max(ansi.StringWidth(find), ansi.StringWidth(replace)))+" › ")
	}
	bar.Below(n.env.Field(label(find), n.search.find, width, !n.search.replacing))
	if n.search.replacing {
		bar.Below(n.env.Field(label(replace), n.search.replace, width, true))
	}
	return bar
}
