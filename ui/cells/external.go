package cells

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"omicos/notebook/document"
	"omicos/ui/pane"
	"omicos/ui/syntax"
)

// editOutside hands the terminal to the user's editor, with the cell in a private file.
func (n *Notebook) editOutside() {
	cell := n.Cells[n.cursor]
	extension := map[syntax.Language]string{syntax.Python: ".py", syntax.R: ".R", syntax.Markdown: ".md", syntax.Shell: ".sh"}[n.language(cell)]
	pane.Go(n.env, func() (string, error) {
		file, err := os.CreateTemp("", "cell-*"+cmp.Or(extension, ".txt"))
		if err != nil {
			return "", err
		}
		_, err = file.WriteString(cell.Source + "\n")
		return file.Name(), errors.Join(err, file.Close())
	}, pane.Shown(n.env, func(path string) {
		program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
		command := exec.Command("/bin/sh", "-c", program+` "$1"`, "sh", path)
		command.Stdout = os.Stdout // the program's own output is a wrapper, which an editor would get as a pipe
		n.env.Do(tea.ExecProcess(command, func(failure error) tea.Msg {
			edited, err := os.ReadFile(path)
			err = errors.Join(failure, err, os.Remove(path))
			return pane.Resume(func() {
				if err != nil {
					n.env.Warn("%s failed, and the cell is unchanged: %v", program, err)
					return
				}
				n.takeBack(cell, strings.TrimSuffix(string(edited), "\n"))
			})
		}))
	}))
}

// takeBack puts edited text in its cell, or in a new one if that has changed meanwhile.
func (n *Notebook) takeBack(cell document.Cell, source string) {
	switch at := n.Index(cell.ID); {
	case source == cell.Source:
	case at >= 0 && n.Cells[at].Source == cell.Source:
		cells := slices.Clone(n.Cells)
		cells[at].Source = source
		n.apply(cells)
	default:
		_, below := n.selection()
		n.splice(below, below, newCell(cell.Kind, source))
	}
}
