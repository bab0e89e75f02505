package ui

import (
	"io"

	tea "charm.land/bubbletea/v2"

	"omicos/internal/reach"
	"omicos/ui/dialog"
	"omicos/ui/pane"
)

// offerLogin asks first, so that what is being typed into a cell never goes to a password prompt.
func (a *app) offerLogin(needed *reach.LoginError) {
	logIn := func() {
		a.env.Do(tea.Exec(onTerminal(needed.LogIn), func(err error) tea.Msg {
			return pane.Resume(func() {
				if err != nil {
					a.env.Fail(err)
					a.offerLogin(needed)
				}
			})
		}))
	}
	dialog.Choose(a.env, a.env.T("Log in to %s", needed.Node),
		a.env.T("This project's host runs there, and ssh needs a password or a second factor. Kernels and unsaved changes are kept."),
		dialog.Option{Key: "l", Label: a.env.T("Log in"), Run: logIn},
		dialog.Option{Key: "n", Label: a.env.T("Not now")},
	)
}

// onTerminal is a tea.ExecCommand that finds the terminal by itself.
type onTerminal func() error

func (run onTerminal) Run() error      { return run() }
func (onTerminal) SetStdin(io.Reader)  {}
func (onTerminal) SetStdout(io.Writer) {}
func (onTerminal) SetStderr(io.Writer) {}
