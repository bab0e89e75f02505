package cells

import (
	"slices"
	"strings"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/notebook/document"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// sharers names the other notebooks that have run on a kernel.
func (n *Notebook) sharers(status execution.KernelStatus) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(status.Notebooks), func(path string) bool { return path == n.Name() }), ", ")
}

func (n *Notebook) stateWord(status execution.KernelStatus) string {
	switch {
	case status.Place.Queued():
		return n.env.T("waiting %s", status.Place.Waited())
	case status.Starting:
		return n.env.T("starting")
	case status.State == execution.Busy:
		return n.env.T("busy")
	case status.State == execution.Ready:
		return n.env.T("idle")
	}
	return n.env.T("not started")
}

// KernelLine describes the notebook's kernel for the status bar.
func (n *Notebook) KernelLine() string {
	status, styles := n.env.Kernel(n.Heading.Kernel), n.env.Theme
	muted := func(text string) string { return n.env.Paint(theme.Aside, render.Plain(text, 40)) }
	state := muted(n.stateWord(status))
	if status.State == execution.Busy {
		state = styles.Running.Render(styles.Running.Symbol + " " + n.stateWord(status))
	}
	parts := []string{muted(strings.TrimSpace(n.Heading.Language.Title() + " " + status.Version)), state}
	if at := n.running(); at >= 0 && n.States[n.Cells[at].ID].Asking {
		parts[1] = styles.Badge.Render(n.env.T("waiting for input"))
	}
	if at := n.Index(n.failed()); at >= 0 && status.State != execution.Busy {
		parts[1] += " " + styles.Failed.Render(styles.Failed.Symbol+" "+n.env.T("cell %d", at+1))
	}
	switch {
	case pane.NearLimit(status):
		parts = append(parts, styles.Error.Render("! "+human.Bytes(status.UsedBytes)+" / "+human.Bytes(status.LimitBytes)))
	case status.LimitBytes > 0:
		parts = append(parts, muted(human.Bytes(status.MemoryBytes)+" / "+human.Bytes(status.LimitBytes)))
	}
	if place := n.placeLine(status); place != "" {
		parts = append(parts, place)
	}
	if n.Heading.Kernel != n.Name() || n.sharers(status) != "" {
		parts = append(parts, muted(n.env.T("shared")))
	}
	return strings.Join(parts, muted(" · "))
}

func (n *Notebook) pickKernel() {
	pane.Ask(n.env, execution.OpProfiles, op.None{}, n.pickKernelOr)
}

func (n *Notebook) pickKernelOr(profiles []execution.Profile) {
	pane.Ask(n.env, execution.OpInstalled, struct{}{}, func(installed []execution.InstalledKernel) {
		items := []dialog.Item{n.kernelItem(n.env.T("This notebook's own kernel"), n.Name())}
		project := string(n.Heading.Language)
		items = append(items, n.kernelItem(n.env.T("The project's kernel"), project))
		for _, other := range n.env.Kernels.Kernels {
			if other.Language == n.Heading.Language && other.Name != n.Name() && other.Name != project {
				items = append(items, n.kernelItem(n.env.T("The kernel of %s", other.Name), other.Name))
			}
		}
		items = append(items, n.profileItems(profiles)...)
		for _, spec := range installed {
			items = append(items, dialog.Item{
				Mark: "  ", Label: spec.DisplayName, Alias: spec.Name, Detail: spec.Name, Note: n.env.T("An installed Jupyter kernel. Its name is saved in the notebook."),
				Pick: func() { n.useKernel(document.KernelInput{Kernelspec: &spec}) },
			})
		}
		dialog.Pick(n.env, n.env.T("Kernel for %s", n.Name()), items)
	})
}

func (n *Notebook) kernelItem(label, name string) dialog.Item {
	status := n.env.Kernel(name)
	item := dialog.Item{Mark: "  ", Label: label, Detail: n.stateWord(status), Note: n.env.T("No other notebook has run on it.")}
	if name == n.Heading.Kernel {
		item.Mark = n.env.Paint(theme.Marker, "● ")
	}
	if others := n.sharers(status); others != "" {
		item.Note = n.env.T("It is shared with %s.", others)
	}
	if status.MemoryBytes > 0 {
		item.Detail += " · " + human.Bytes(status.MemoryBytes)
		item.Note += " " + status.Executable
	}
	if name == n.Name() {
		name = ""
	}
	item.Pick = func() { n.useKernel(document.KernelInput{Share: name}) }
	return item
}

func (n *Notebook) useKernel(in document.KernelInput) {
	in.ID = n.Heading.ID
	pane.Ask(n.env, document.OpUseKernel, in, func(heading document.Heading) {
		if n.Heading.Kernel = heading.Kernel; in.Kernelspec != nil {
			n.restart(func() {})
		}
	})
}
