package ui

import (
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/reach"
	"omicos/ui/pane"
	"omicos/ui/render"
)

// monitor is what is known of the host and its kernels over time.
type monitor struct {
	// problem says why there is no host, and warning what will end it early.
	problem, warning string
	busySince        map[string]time.Time
	// warnedAt is the memory in use when a kernel was last warned of.
	warnedAt map[string]int64
	// endingJobs are those whose end has been warned of.
	endingJobs map[string]bool
	// node is the host's, if that is another. offered is true once a new login to it has been.
	node    string
	offered bool
}

const defaultNotifyAfter = 20.0

func (a *app) watchKernels() {
	a.monitor.busySince, a.monitor.warnedAt = map[string]time.Time{}, map[string]int64{}
	a.monitor.endingJobs = map[string]bool{}
	here := a.machine
	pane.Watch(a.env, execution.OpWatchKernels,
		func() execution.WatchInput { return execution.WatchInput{Seen: a.env.Kernels.Version} },
		func(kernels execution.Kernels, err error) {
			a.env.Kernels, a.monitor.warning = kernels, a.host.warning()
			if err != nil {
				a.lose(err)
				return
			}
			if a.monitor.node, a.machine = a.host.node(), here; a.monitor.node != "" {
				a.machine += " → " + a.monitor.node
			}
			if a.monitor.problem != "" {
				a.monitor.problem, a.monitor.offered = "", false
				a.env.Say("Connected to the project's host again. Your unsaved changes are kept.")
			}
			for _, status := range kernels.Kernels {
				a.checkMemory(status)
				a.checkWork(status)
				a.checkTime(status)
			}
		})
}

func (a *app) lose(err error) {
	clear(a.monitor.busySince)
	if a.monitor.problem = err.Error(); op.CodeOf(err) == op.Gone {
		a.monitor.problem = a.env.T("The project's host has stopped, and its kernels with it. Connecting again…")
		if a.monitor.node != "" {
			a.monitor.problem = a.env.T("The connection to the host on %s has ended. Connecting again…", a.monitor.node)
		}
		a.env.After(pane.RetryGap/2, a.host.drop)
	}
	if login, needed := errors.AsType[*reach.LoginError](err); needed && !a.monitor.offered {
		a.monitor.offered = true
		a.offerLogin(login)
	}
}

// checkTime warns once for each job, whichever pane is on screen.
func (a *app) checkTime(now execution.KernelStatus) {
	if job := now.Place.Job; now.Place.EndsSoon() && !a.monitor.endingJobs[job] {
		a.monitor.endingJobs[job] = true
		a.env.Warn("Job %s ends in %s, and the kernel of %s with it.", job, now.Place.TimeLeft(), now.Name)
		a.notify()
	}
}

// checkMemory warns once, and again only after the use has clearly fallen.
func (a *app) checkMemory(now execution.KernelStatus) {
	switch last, warned := a.monitor.warnedAt[now.Name]; {
	case warned && now.UsedBytes < last-last/10:
		delete(a.monitor.warnedAt, now.Name)
	case !warned && pane.NearLimit(now):
		a.monitor.warnedAt[now.Name] = now.UsedBytes
		a.env.Warn("Memory is nearly full (%s of %s). The kernel of %s may be killed; free some variables.",
			human.Bytes(now.UsedBytes), human.Bytes(now.LimitBytes), now.Name)
		a.notify()
	}
}

func (a *app) checkWork(now execution.KernelStatus) {
	since, wasBusy := a.monitor.busySince[now.Name]
	switch isBusy := now.State == execution.Busy; {
	case isBusy && !wasBusy:
		a.monitor.busySince[now.Name] = time.Now()
	case wasBusy && !isBusy:
		delete(a.monitor.busySince, now.Name)
		limit := defaultNotifyAfter
		if own := a.env.Settings.NotifyAfter; own != nil {
			limit = *own
		}
		if took := time.Since(since); limit > 0 && took.Seconds() >= limit {
			if !a.env.Notice.Problem { // a failure says more
				a.env.Say("The work in %s ended after %s.", now.Name, human.Duration(took))
			}
			a.notify()
		}
	}
}

// notify rings the bell, and repeats the notice on the desktop where the terminal can.
func (a *app) notify() {
	a.env.Do(tea.Raw(ansi.Notify("omicos: "+render.Plain(a.env.Notice.Text, 200)) + "\a"))
}
