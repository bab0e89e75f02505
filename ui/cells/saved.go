package cells

import (
	"strings"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/notebook/document"
	"omicos/ui/dialog"
	"omicos/ui/pane"
)

func (n *Notebook) notIdle() string {
	return n.env.Because(n.env.Kernel(n.Heading.Kernel).State != execution.Ready, "The kernel is busy, or has not started.")
}

func (n *Notebook) saveVariables() {
	n.env.Say("Saving the variables…")
	pane.Ask(n.env, execution.OpSaveVariables, n.Kernel(), func(saved execution.SavedVariables) {
		n.env.Say("Variables saved: %d (%s).", saved.Count, human.Bytes(saved.Bytes))
		n.warnAbout(saved)
	})
}

func (n *Notebook) restoreVariables() {
	restore := func() {
		n.env.Say("Restoring the variables…")
		pane.Ask(n.env, document.OpRestoreVariables, execution.ID{ID: n.Heading.ID}, func(saved execution.SavedVariables) {
			n.env.Say("Variables restored: %d, as of %s.", saved.Count, pane.When(saved.SavedAt))
			n.warnAbout(saved)
		})
	}
	if n.env.Kernel(n.Heading.Kernel).State == execution.Cold {
		restore()
		return
	}
	dialog.Confirm(n.env, n.env.T("Restore the saved variables?"), n.env.T("They replace the kernel's variables of the same names."),
		n.env.T("Restore them"), restore)
}

// warnAbout uses a dialog, since there is more to read than a status line holds.
func (n *Notebook) warnAbout(saved execution.SavedVariables) {
	var doubts string
	if saved.Left != "" {
		doubts = n.env.T("These do not come back as they were, and must be computed again: %s", human.Text(saved.Left)) + "\n"
	}
	if saved.OtherEnvironment {
		doubts += n.env.T("They were saved with other versions of the packages.")
	}
	if doubts != "" {
		dialog.Page(n.env, n.env.T("Variables"), dialog.Lines(strings.TrimSpace(doubts)))
	}
}
