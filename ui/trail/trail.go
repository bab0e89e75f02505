// Package trail shows where a file or a figure came from.
package trail

import (
	"cmp"
	"slices"

	"charm.land/lipgloss/v2"

	"omicos/provenance"
	"omicos/ui/dialog"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/shelf"
	"omicos/ui/theme"
)

// Part is one of several trails that are shown together. Its texts need not be safe.
type Part struct {
	Heading, Problem string
	Trail            *provenance.Trail
}

// Of traces a file or an execution.
func Of(r shelf.Reader, question provenance.Question) (*provenance.Trail, error) {
	found, err := shelf.Get(r, provenance.OpTrail, provenance.Request{Question: question})
	if err != nil {
		return nil, err
	}
	return &found, nil
}

// Open shows the trail of a file or an execution over the present pane, until the user closes it.
func Open(env *pane.Env, question provenance.Question) {
	OpenParts(env, cmp.Or(question.Path, env.T("execution %.8s", question.Execution)), func(r shelf.Reader) ([]Part, error) {
		found, err := Of(r, question)
		return []Part{{Trail: found}}, err
	})
}

// Why is the key that traces what is selected. selected returns no ID while that has no finished execution.
func Why(env *pane.Env, selected func() (executionID string)) keys.Action {
	return keys.Why.Do(keys.Why.Label, func() { Open(env, provenance.Question{Execution: selected()}) }).
		Unless(func() string { return env.Because(selected() == "", "Only what has finished has a trail.") })
}

// OpenParts is Open for a thing of several parts, which trace finds in the background.
func OpenParts(env *pane.Env, title string, trace func(shelf.Reader) ([]Part, error)) {
	env.Say("Tracing…")
	shelf.Fetch(env, trace, pane.Shown(env, func(parts []Part) {
		env.Notice = pane.Notice{}
		dialog.PageFitted(env, env.T("Why")+" · "+title, func(width int) (lines []string) {
			for _, part := range parts {
				lines = slices.Concat(lines, []string{""}, part.lines(env, width))
			}
			return lines[min(1, len(lines)):]
		})
	}))
}

func (p Part) lines(env *pane.Env, width int) (lines []string) {
	if p.Heading != "" {
		lines = append(lines, env.Paint(theme.Heading, render.Plain(p.Heading, width)))
	}
	if lines = append(lines, env.Banner(p.Problem, width)...); p.Trail == nil {
		return lines
	}
	return append(lines, p.Trail.Tree(provenance.Style{Width: width, T: env.T, Phrase: env.Phrase, Paint: Painter(env.Theme)})...)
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
