package cells

import (
	"fmt"
	"image"
	"strconv"
	"strings"
	"time"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/ui/draw"
	"omicos/ui/output"
	"omicos/ui/theme"
)

// title is the text in a cell's top edge: its number or kind, and its tags.
func (n *Notebook) title(index int) string {
	cell := n.Cells[index]
	title := string(cell.Kind)
	if state := n.States[cell.ID]; cell.Kind == notebook.Code {
		switch {
		case state.State.Active():
			title = "[*]"
		case state.Count > 0:
			title = "[" + strconv.Itoa(state.Count) + "]"
		default:
			title = "[ ]"
		}
	}
	return n.aside(strings.Join(append([]string{title}, cell.Tags...), " #"))
}

// verdict is the text in a cell's bottom edge: its state, time and memory.
func (n *Notebook) verdict(index int) string {
	if n.Cells[index].Kind != notebook.Code {
		return ""
	}
	state, styles := n.States[n.Cells[index].ID], n.env.Theme
	var parts []string
	switch n.staleness(index) {
	case document.SourceChanged:
		parts = append(parts, styles.Stale.Render(styles.Stale.Symbol+" "+n.env.T("stale: edited")))
	case document.UpstreamChanged:
		parts = append(parts, styles.Stale.Render(styles.Stale.Symbol+" "+n.env.T("stale: inputs changed")))
	}
	if state.Unverified {
		parts = append(parts, n.aside(n.env.T("unverified output")))
	}
	if state.State != "" {
		parts = append(parts, n.progress(state))
	}
	return strings.Join(parts, "  ")
}

func (n *Notebook) progress(state document.CellState) string {
	symbol, word := output.Mark(n.env, state.State)
	facts := []string{word}
	switch {
	case state.Stopping:
		facts[0] = n.env.T("stopping")
	case state.Asking:
		facts[0] = n.env.T("waiting for input")
	case state.State == execution.Succeeded:
		facts = nil
	}
	switch {
	case state.StartedAt.IsZero():
	case state.EndedAt.IsZero() && !state.Asking:
		n.tick()
		if elapsed := time.Since(state.StartedAt).Truncate(time.Second); elapsed >= time.Minute {
			facts = append(facts, human.Duration(elapsed))
		} else if elapsed > 0 {
			facts = append(facts, fmt.Sprintf("%.0f s", elapsed.Seconds()))
		}
	case !state.EndedAt.IsZero():
		facts = append(facts, human.Duration(state.EndedAt.Sub(state.StartedAt)))
	}
	if state.PeakBytes > 0 {
		facts = append(facts, human.Bytes(state.PeakBytes))
	}
	return symbol + " " + n.aside(strings.Join(facts, " · "))
}

// tick draws again in a second. Only a running clock in view asks for it.
func (n *Notebook) tick() {
	if !n.ticking {
		n.ticking = true
		n.env.After(time.Second, func() { n.ticking = false })
	}
}

// drawCell gives a cell's rows from one up to another, less the selection's bar.
func (n *Notebook) drawCell(index int, s shape, from, to int) (b draw.Block) {
	if from < s.framed {
		b = n.drawFrame(index, s.framed, from, min(to, s.framed))
	}
	at := s.framed
	for _, part := range [][]string{s.prose, s.results, s.notes} {
		for _, row := range part[min(max(from-at, 0), len(part)):min(max(to-at, 0), len(part))] {
			b.Add("  " + row)
		}
		at += len(part)
	}
	if s.field > 0 && to > at {
		b.Below(n.env.Field(n.env.Paint(theme.Marker, "  › "), n.answer.field, n.textWidth(), n.Active))
	}
	return b
}

func (n *Notebook) drawFrame(index, height, from, to int) (b draw.Block) {
	pen, e := n.env.Theme.Pen(theme.Rule), n.editor(index)
	typing := n.Active && n.mode == editing && index == n.cursor
	if typing {
		pen = n.env.Theme.Pen(theme.Marker)
	}
	if from == 0 {
		b.Add(pen.Paint("╭") + draw.Rule(pen, "─", n.title(index), "", n.width-3))
	}
	first := max(from-1, 0)
	if x, y := e.Cursor(); typing && y >= first && y+1 < to {
		b.Cursor = &image.Point{X: gutter - 1 + n.numbersWidth() + x, Y: y + 1 - from}
	}
	rows := e.Rows(first, min(to, height-1)-1, n.env.Theme)
	if len(rows) > 0 && e.Height() > height-2 {
		rows[0] += n.aside(" ⋯")
	} else if len(rows) > 0 && e.Text() == "" && len(n.Cells) == 1 {
		rows[0] = n.aside(n.env.T("Type code; %s runs it, %s stays here, %s adds a cell.", n.key("run"), n.key("run-here"), n.key("run-insert")))
	}
	for i, row := range rows {
		number := draw.Spaces(n.numbersWidth())
		if line, begins := e.LineAt(first + i); n.lineNumbers && begins {
			number = n.env.Paint(theme.Rule, fmt.Sprintf("%3d ", (line+1)%1000))
		}
		b.Add(pen.Paint("│") + " " + number + row)
	}
	if to == height {
		b.Add(pen.Paint("╰") + draw.Rule(pen, "─", "", n.verdict(index), n.width-3))
	}
	return b
}
