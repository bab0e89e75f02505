// Package diff shows how two lists of lines differ.
package diff

import (
	"omicos/internal/lcs"
	"omicos/ui/theme"
)

// Show marks each line of a comparison with a sign and a colour.
func Show(styles *theme.Theme, from, to []string) (lines []string) {
	for _, step := range lcs.Steps(from, to) {
		switch step.Change {
		case lcs.Removed:
			lines = append(lines, styles.Failed.UnsetBold().Render("- "+step.Text))
		case lcs.Added:
			lines = append(lines, styles.OK.Render("+ "+step.Text))
		default:
			lines = append(lines, "  "+step.Text)
		}
	}
	return lines
}
