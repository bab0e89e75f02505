package cells

import (
	"cmp"

	"omicos/execution"
	"omicos/internal/config"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/ui/dialog"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

func (n *Notebook) place() kernel.Place { return n.env.Kernel(n.Heading.Kernel).Place }

// placeLine is where the kernel runs or will, for the status bar. It is empty for here.
func (n *Notebook) placeLine(status execution.KernelStatus) string {
	var text string
	place := status.Place
	switch {
	case status.State == execution.Cold:
		text = n.env.Kernels.ProfileOf(status.Name)
	case place.Job == "" && place.Node != "":
		text = n.env.T("%s on %s", place.Profile, place.Node)
	case place.Job == "":
		text = place.Profile
	case place.Queued() && place.Why != "":
		text = n.env.T("job %s", place.Job) + ": " + n.env.Phrase(place.Why)
	case place.EndsAt.IsZero():
		text = n.env.T("job %s", place.Job)
	default:
		if text = n.env.T("job %s, %s left", place.Job, place.TimeLeft()); place.EndsSoon() {
			return n.env.Theme.Error.Render(render.Plain("! "+text, 40))
		}
	}
	if text == "" {
		return ""
	}
	return n.env.Paint(theme.Aside, render.Plain(text, 100))
}

// inHostsJob reports whether the kernel's time is that of the job that holds the host, which a new kernel would share.
func (n *Notebook) inHostsJob() bool { return n.place().Job == n.env.Kernels.Place.Job }

// endingBanner tells how to keep the variables of a kernel whose job is about to end.
func (n *Notebook) endingBanner() string {
	switch place := n.place(); {
	case !place.EndsSoon():
		return ""
	case n.inHostsJob():
		return n.env.T("Job %s ends in %s, and the host with it. %s saves the variables.", place.Job, place.TimeLeft(), n.key("renew"))
	default:
		return n.env.T("Job %s ends in %s. %s moves the variables to a new job.", place.Job, place.TimeLeft(), n.key("renew"))
	}
}

func (n *Notebook) renewAction() keys.Action {
	action := keys.Do("renew", "Move the variables to a new Slurm job", n.renew, "alt+n").Unless(func() string {
		return n.env.Because(n.place().Job == "" || n.place().Queued(), "The kernel is not in a Slurm job.")
	})
	if n.env != nil && n.place().EndsSoon() {
		return action.Hinted("renew")
	}
	return action
}

func (n *Notebook) renew() {
	switch {
	case n.notIdle() != "":
		n.env.Warn("Variables cannot be saved while code runs; %s interrupts it.", n.key("interrupt"))
	case n.inHostsJob():
		n.saveVariables()
	default:
		n.moveKernel(n.place().Profile, false)
	}
}

func (n *Notebook) moveKernel(profile string, partly bool) {
	n.env.Say("Moving the variables…")
	in := execution.MoveInput{ProfileInput: execution.ProfileInput{Kernel: n.Heading.Kernel, Profile: profile}, Partly: partly}
	pane.Ask(n.env, execution.OpMove, in, func(moved execution.Moved) {
		if moved.Done {
			n.env.Say("Variables moved to the new kernel: %d (%s).", moved.Count, human.Bytes(moved.Bytes))
			n.warnAbout(execution.SavedVariables{OtherEnvironment: moved.OtherEnvironment})
			return
		}
		n.env.Notice = pane.Notice{}
		dialog.Confirm(n.env, n.env.T("Move the other variables?"),
			n.env.T("These do not come back as they were, and must be computed again: %s", human.Text(moved.Left)),
			n.env.T("Move the others"), func() { n.moveKernel(profile, true) })
	})
}

// profileItems offer the places where the notebook's kernel can start.
func (n *Notebook) profileItems(profiles []execution.Profile) (items []dialog.Item) {
	chosen := cmp.Or(n.env.Kernels.ProfileOf(n.Heading.Kernel), config.LocalProfile)
	if profiles == nil && chosen == config.LocalProfile {
		return nil
	}
	for _, profile := range append([]execution.Profile{{Name: config.LocalProfile, Summary: n.env.T("where the host runs")}}, profiles...) {
		item := dialog.Item{
			Mark: "  ", Label: n.env.T("Profile %s", profile.Name), Detail: profile.Summary,
			Note: n.env.T("The kernel starts there from now on: %s.", profile.Summary), Pick: func() { n.useProfile(profile.Name) },
		}
		if profile.Name == chosen {
			item.Mark = n.env.Paint(theme.Marker, "● ")
		}
		items = append(items, item)
	}
	return items
}

func (n *Notebook) useProfile(name string) {
	pane.Ask(n.env, execution.OpUseProfile, execution.ProfileInput{Kernel: n.Heading.Kernel, Profile: name}, func(op.None) {
		switch state := n.env.Kernel(n.Heading.Kernel).State; {
		case state != execution.Cold && cmp.Or(n.place().Profile, config.LocalProfile) == name:
		case state != execution.Ready:
			n.restart(func() {})
		default:
			dialog.Choose(n.env, n.env.T("Start the kernel in %s now?", name), n.env.T("Its variables can be saved here and restored there."),
				dialog.Option{Key: "m", Label: n.env.T("Move the variables"), Run: func() { n.moveKernel(name, false) }},
				dialog.Option{Key: "r", Label: n.env.T("Restart without them"), Run: func() { n.stopKernel(func() {}) }},
				dialog.Option{Key: "n", Label: n.env.T("Keep this kernel")},
			)
		}
	})
}
