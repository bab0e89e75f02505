package cells

import (
	"maps"
	"slices"

	"omicos/kernel"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/ui/dialog"
	"omicos/ui/locale"
	"omicos/ui/output"
	"omicos/ui/pane"
	"omicos/ui/viewer"
)

const (
	// mostFetches lets the first figures push later cells off the screen before those are asked for.
	mostFetches = 2
	// keptBytes is how much is kept for cells that are out of view.
	keptBytes = 16 << 20
)

type fetched struct {
	document.Outputs
	items []*output.Item
}

// fetchOutputs brings the outputs of a cell that is in view up to date.
func (n *Notebook) fetchOutputs(index int) {
	id, v := n.Cells[index].ID, n.view(index)
	if n.Cells[index].Kind == notebook.Markdown && !n.showsCursor(index) {
		n.fetchImages(index)
		return
	}
	state := n.States[id]
	if n.Cells[index].Kind != notebook.Code || v.version >= state.OutputVersion || v.fetching || v.outputFolded {
		return
	}
	if !state.HasOutputs {
		n.release(v)
		v.version = state.OutputVersion
		return
	}
	if n.fetching == mostFetches || !n.Saved(id) {
		return
	}
	v.fetching = true
	n.fetching++
	env, known, interpreter := n.env, v.items, n.env.Kernel(n.Heading.Kernel).Executable
	catalog := env.Catalog
	in := document.OutputsInput{ID: n.Heading.ID, Cell: id, Brief: true, Known: slices.Collect(maps.Keys(known))}
	pane.Go(env, func() (got fetched, err error) {
		got.Outputs, err = document.OpOutputs.Call(env.Context, env.Client, in)
		for i, shown := range got.Outputs.Outputs {
			item := known[shown.Key]
			if shown.Output != nil {
				item = output.Decode(withAdvice(catalog, *shown.Output, interpreter), shown.OmittedBytes > 0)
			}
			got.items, got.Outputs.Outputs[i].Output = append(got.items, item), nil
		}
		return got, err
	}, func(got fetched, err error) {
		n.fetching--
		if err != nil {
			env.After(pane.RetryGap, func() { v.fetching = false })
			return
		}
		n.showOutputs(id, v, got)
		v.fetching, v.version = false, max(got.Version, state.OutputVersion)
	})
}

// withAdvice adds to a failed import, as it is shown, how to add the package. It translates the errors that omicos wrote.
func withAdvice(catalog locale.Catalog, shown kernel.Output, interpreter string) kernel.Output {
	if shown.ErrorName == "DeadKernelError" || shown.ErrorName == "Interrupted" {
		if why := catalog.Phrase(shown.ErrorValue); why != shown.ErrorValue {
			return kernel.ErrorOutput(shown.ErrorName, why)
		}
	} else if shown.Type == kernel.Error {
		if lack, found := kernel.Lacks(shown.ErrorName+": "+shown.ErrorValue, interpreter); found {
			advice := catalog.T("The environment of %s has no %s. Add it with: %s", lack.Interpreter, lack.Package, lack.Remedy)
			if len(shown.Traceback) == 0 {
				shown.Traceback = []string{shown.PlainText()}
			}
			shown.Traceback = append(slices.Clip(shown.Traceback), advice)
		}
	}
	return shown
}

func (n *Notebook) showOutputs(id string, v *view, got fetched) {
	// What has scrolled in from above grows upwards, so that the text being read stays put.
	index := n.top.Item
	holdsTop := v.version == 0 && n.top.Row > 0 && index < len(n.Cells) && n.Cells[index].ID == id
	if holdsTop {
		n.top.Row -= n.shape(index).height()
	}
	v.items, v.version = map[string]*output.Item{}, got.Version
	for i, item := range got.items {
		v.items[got.Outputs.Outputs[i].Key] = item
	}
	v.outputs.Set(n.env, got.items, got.Omitted > 0)
	if holdsTop {
		n.top.Row = max(0, n.top.Row+n.shape(index).height())
	}
	n.evict()
}

func (n *Notebook) release(v *view) {
	v.outputs.Set(n.env, nil, false)
	v.items, v.version, v.imagesOf, v.addresses = nil, 0, "", nil
}

// evict drops the outputs that were on screen longest ago.
func (n *Notebook) evict() {
	total := 0
	for _, v := range slices.SortedFunc(maps.Values(n.views), func(a, b *view) int { return b.drawnIn - a.drawnIn }) {
		if total += v.outputs.Bytes(); total > keptBytes && v.drawnIn != n.frame && v != n.upcoming && !v.fetching {
			n.release(v)
		}
	}
}

func (n *Notebook) pageOutput() {
	env, title := n.env, n.env.T("Output of cell %d", n.cursor+1)
	in := document.OutputsInput{ID: n.Heading.ID, Cell: n.Cells[n.cursor].ID}
	for key, item := range n.currentView().items {
		if item.IsFigure() {
			in.Known = append(in.Known, key)
		}
	}
	figure := kernel.Output{Type: kernel.Stream, Text: env.T("(a figure)") + "\n"}
	pane.Go(env, func() ([]string, error) {
		all, err := document.OpOutputs.Call(env.Context, env.Client, in)
		outputs := slices.Repeat([]kernel.Output{figure}, len(all.Outputs))
		for i, shown := range all.Outputs {
			if shown.Output != nil {
				outputs[i] = *shown.Output
			}
		}
		return output.PagerLines(outputs), err
	}, pane.Shown(env, func(lines []string) { dialog.Page(env, title, lines) }))
}

func (n *Notebook) showFigures() { viewer.Open(n.env, n.currentView().outputs.Figures()) }
