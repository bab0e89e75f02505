package runtime

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/space"
	"omicos/ui/dialog"
	"omicos/ui/pane"
)

// showDisk is no section of the pane, which would read every folder again and again.
func (p *Pane) showDisk() {
	t := p.env.T
	pane.Ask(p.env, space.OpSizes, op.None{}, func(sizes space.Sizes) {
		lines := append(p.sizeLines(t("This project"), sizes.Project), "")
		pager := dialog.Page(p.env, t("Disk space"), append(append(lines, p.sizeLines(t("Outside your projects"), sizes.User)...),
			"", t("Pruning removes only what no record of this project cites.")))
		pager.AcceptHint, pager.Accept = "prune", func() {
			pane.Ask(p.env, space.OpPrune, space.Request{}, func(freed space.Freed) {
				p.env.Say("Freed %s. %s", human.Bytes(freed.Parts.Total().Bytes), p.env.Phrase(freed.Note))
			})
		}
	})
}

func (p *Pane) sizeLines(title string, parts space.Parts) []string {
	line := func(name string, part space.Part) string {
		return fmt.Sprintf("%s%*s", name, 36-ansi.StringWidth(name), human.Bytes(part.Bytes))
	}
	lines := []string{line(title, parts.Total())}
	for _, part := range parts {
		lines = append(lines, line("  "+p.env.T(part.Name), part))
	}
	return lines
}
