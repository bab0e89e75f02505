// Package trail shows where a file or a figure came from.
package trail

import (
	"cmp"

	"charm.land/lipgloss/v2"

	"omicos/provenance"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// Open shows the trail of a file or an execution over the present pane, until the user closes it.
func Open(env *pane.Env, question provenance.Question) {
	env.Say("Tracing…")
	pane.Ask(env, provenance.OpTrail, provenance.Request{Question: question}, func(found provenance.Trail) {
		env.Notice = pane.Notice{}
		title := env.T("Why") + " · " + cmp.Or(question.Path, env.T("execution %.8s", question.Execution))
		dialog.PageFitted(env, title, func(width int) []string {
			return found.Tree(provenance.Style{Width: width, T: env.T, Paint: Painter(env.Theme)})
		})
	})
}

// Painter paints a tree in a theme's pens.
func Painter(look *theme.Theme) func(provenance.Role, string) string {
	styles := [...]lipgloss.Style{
		provenance.Name: lipgloss.NewStyle().Bold(true), provenance.Aside: look.Muted,
		provenance.Good: look.OK.Style, provenance.Doubtful: look.Warning, provenance.Bad: look.Error,
	}
	return func(role provenance.Role, text string) string {
		if text == "" {
			return ""
		}
		return styles[role].Render(text)
	}
}
