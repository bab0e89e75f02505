package cells

import (
	"omicos/execution"
	"omicos/internal/op"
	"omicos/notebook/document"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// answer is the line being typed to a running cell. It keeps the keys until the
// cell ends, so that typing ahead of a debugger's next prompt is not taken for commands.
type answer struct {
	cell   string
	field  *editor.Editor
	masked bool
	lines  pane.Queue
}

// StateChanged implements workcopy.Observer.
func (n *Notebook) StateChanged(id string, before, now document.CellState) {
	if now.State == execution.Failed && (before.State != now.State || before.ExecutionID != now.ExecutionID) {
		n.reportFailure(id)
	}
	ours := n.mode == answering && n.answer.cell == id
	switch {
	case ours && now.State != execution.Running:
		n.mode = commanding
	case ours && now.Asking && now.Password != n.answer.masked:
		n.newAnswer(id, n.answer.field.Text())
	case !ours && now.Asking && !before.Asking && (n.mode == commanding || n.mode == editing && !n.typing):
		n.answerRunning()
	}
}

func (n *Notebook) newAnswer(id, text string) {
	n.answer.cell, n.answer.masked = id, n.States[id].Password
	n.answer.field = n.env.NewEditor(text, editor.Options{SingleLine: true, Masked: n.answer.masked})
}

func (n *Notebook) answerRunning() {
	if at := n.running(); at >= 0 {
		n.selectCell(at)
		n.newAnswer(n.Cells[at].ID, "")
		n.mode, n.follow, n.view(at).outputFolded = answering, followEnd, false
	}
}

func (n *Notebook) answerScope() keys.Scope {
	return keys.Scope{Name: "input", Title: "Answering a running cell", Within: "notebook", Actions: []keys.Action{
		keys.Do("send", "Send the line", func() { n.send(false) }, "enter").Hinted("send"),
		keys.Do("end", "Send end-of-file", func() { n.send(true) }, "ctrl+d").Hinted("end of input"),
		keys.Do("leave", "Leave the cell waiting", func() { n.mode = commanding }, "esc").Hinted("cells"),
	}}
}

func (n *Notebook) send(end bool) {
	in := execution.AnswerInput{ID: n.States[n.answer.cell].ExecutionID, Line: n.answer.field.Text(), End: end}
	n.answer.field.Reset("")
	n.follow = followEnd
	pane.InTurn(n.env, &n.answer.lines, execution.OpAnswer, in, pane.Shown[op.None](n.env, nil))
}
