package cells

import (
	"strings"

	"omicos/notebook"
	"omicos/notebook/document"
)

// Heading is a line of the outline.
type Heading struct {
	Cell, Level int
	Text        string
}

func headingsOf(cell document.Cell, index int) (headings []Heading) {
	if cell.Kind != notebook.Markdown {
		return nil
	}
	fenced := false
	for line := range strings.Lines(cell.Source) {
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			fenced = !fenced
		}
		text := strings.TrimLeft(line, "#")
		if level := len(line) - len(text); !fenced && level >= 1 && level <= 6 && strings.HasPrefix(text, " ") {
			headings = append(headings, Heading{index, level, strings.TrimSpace(text)})
		}
	}
	return headings
}

// Outline lists the headings, and which of them the selected cell is under, or -1.
func (n *Notebook) Outline() (headings []Heading, current int) {
	for i, cell := range n.Cells {
		if headings = append(headings, headingsOf(cell, i)...); i == n.cursor {
			current = len(headings)
		}
	}
	return headings, current - 1
}

// sectionEnd is the cell after those under a cell's first heading, or just the next one if it has none.
func (n *Notebook) sectionEnd(index int) int {
	own := headingsOf(n.Cells[index], index)
	end := index + 1
	for ; own != nil && end < len(n.Cells); end++ {
		if other := headingsOf(n.Cells[end], end); other != nil && other[0].Level <= own[0].Level {
			break
		}
	}
	return end
}

func (n *Notebook) isHidden(index int) bool { return n.hidden != nil && n.hidden[index] }

func (n *Notebook) refold() {
	n.hidden = nil
	for i, cell := range n.Cells {
		if v := n.views[cell.ID]; v == nil || !v.sourceFolded {
			continue
		}
		if n.hidden == nil {
			n.hidden = make([]bool, len(n.Cells))
		}
		for inside, end := i+1, n.sectionEnd(i); inside < end; inside++ {
			n.hidden[inside] = true
		}
	}
}

// unfoldTo opens the sections that hide a cell.
func (n *Notebook) unfoldTo(index int) {
	if len(n.Cells) == 0 || !n.isHidden(index) {
		return
	}
	for i, cell := range n.Cells[:index] {
		if v := n.views[cell.ID]; v != nil && v.sourceFolded && n.sectionEnd(i) > index {
			v.sourceFolded = false
		}
	}
	n.refold()
}

func (n *Notebook) foldSource() {
	folded := !n.currentView().sourceFolded
	from, to := n.selection()
	for i := from; i < to; i++ {
		n.view(i).sourceFolded = folded
	}
	if n.refold(); n.isHidden(n.cursor) {
		n.selectCell(from)
	}
	n.follow = followCell
}

func (n *Notebook) foldOutput() {
	folded := !n.currentView().outputFolded
	for i, to := n.selection(); i < to; i++ {
		n.view(i).outputFolded = folded
	}
	n.follow = followCell
}
