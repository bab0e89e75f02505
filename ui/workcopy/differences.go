package workcopy

import (
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/lcs"
	"omicos/notebook/document"
	"omicos/ui/diff"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// Differences shows, cell by cell, how one version of a notebook becomes another.
func Differences(env *pane.Env, from, to []document.Cell) (lines []string) {
	old, now := document.ByID(from), document.ByID(to)
	for _, step := range lcs.Steps(IDs(from), IDs(to)) {
		before, existed := old[step.Text]
		after, exists := now[step.Text]
		var title string
		switch number := indexOf(to, step.Text) + 1; {
		case !exists:
			title = env.T("Cell %d is removed", indexOf(from, step.Text)+1)
		case !existed:
			title = env.T("Cell %d is added", number)
		case step.Change == lcs.Added:
			title = env.T("Cell %d is moved", number)
		case step.Change == lcs.Kept && !before.Equal(after):
			title = env.T("Cell %d is changed", number)
		default:
			continue
		}
		lines = slices.Concat(lines, []string{env.Paint(theme.Heading, title)}, CellDifferences(env, before, after), []string{""})
	}
	if lines == nil {
		return []string{env.T("There is no difference.")}
	}
	return lines
}

// CellDifferences shows how one version of a cell becomes another. Either may be the zero Cell.
func CellDifferences(env *pane.Env, from, to document.Cell) []string {
	describe := from.ID != "" && to.ID != "" && (from.Kind != to.Kind || !slices.Equal(from.Tags, to.Tags))
	linesOf := func(cell document.Cell) (lines []string) {
		if describe {
			lines = append(lines, human.Text("("+strings.Join(append([]string{string(cell.Kind)}, cell.Tags...), ", ")+")"))
		}
		if cell.Source != "" {
			lines = append(lines, strings.Split(human.Text(cell.Source), "\n")...)
		}
		return lines
	}
	return diff.Show(env.Theme, linesOf(from), linesOf(to))
}
