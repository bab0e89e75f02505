package output

import (
	"slices"

	"omicos/execution"
	"omicos/kernel"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/viewer"
)

// PageExecution opens a pager on some lines and then all that an execution has put out so far.
func PageExecution(env *pane.Env, title, id string, before []string) {
	PageOutputs(env, title, before, func() ([]kernel.Output, error) { return outputsOf(env, id) })
}

// PageOutputs opens a pager on some lines and then the outputs that read, in the background, returns.
func PageOutputs(env *pane.Env, title string, before []string, read func() ([]kernel.Output, error)) {
	type content struct {
		lines []string
		list  List
	}
	pane.Go(env, func() (c content, err error) {
		outputs, err := read()
		for _, output := range outputs {
			c.list.items = append(c.list.items, Decode(output, false))
		}
		c.lines = slices.Concat(before, PagerLines(outputs))
		return c, err
	}, pane.Shown(env, func(c content) {
		pager := dialog.Page(env, title, c.lines)
		if figures := c.list.Figures(); figures != nil {
			pager.Accept, pager.AcceptHint = func() { viewer.Open(env, figures) }, env.T("figure")
		}
	}))
}

func outputsOf(env *pane.Env, id string) ([]kernel.Output, error) {
	receipt, err := execution.OpGet.Call(env.Context, env.Client, execution.ID{ID: id})
	if err != nil || receipt.State.Active() {
		return []kernel.Output{{Type: kernel.Stream, Text: receipt.Output}}, err
	}
	all := kernel.Collector{Overflow: execution.OverflowNote(id)}
	_, err = execution.Follow(env.Context, env.Client, id, all.Add, func(string) {})
	return all.Outputs(), err
}
