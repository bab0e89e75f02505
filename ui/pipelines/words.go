package pipelines

import (
	"cmp"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/pipeline"
	"omicos/ui/draw"
	"omicos/ui/output"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// mark is the symbol of the state of a run, a step or an attempt, and the state in a word.
func mark(env *pane.Env, state pipeline.State) (symbol, word string) {
	running, _ := output.Mark(env, execution.Running)
	switch state {
	case pipeline.Pending:
		return env.Paint(theme.Aside, "·"), ""
	case pipeline.Waiting:
		return env.Theme.Warning.Render("◆"), env.T("at a gate")
	case pipeline.Reused:
		return env.Theme.OK.Render("↺"), env.T("reused")
	case pipeline.Preparing, pipeline.Reserved:
		return running, env.T("preparing")
	case pipeline.Cancelling:
		return running, env.T("stopping")
	}
	return output.Mark(env, execution.State(state))
}

func recoverable(state pipeline.State) bool {
	return state == pipeline.Waiting || state == pipeline.Failed || state == pipeline.Canceled || state == pipeline.Interrupted
}

// took is the time so far, in whole seconds while it is still counting.
func took(started, ended time.Time) string {
	switch {
	case started.IsZero():
		return ""
	case ended.IsZero():
		return strings.Replace(human.Duration(max(time.Since(started).Truncate(time.Second), time.Second)), ".0 s", " s", 1)
	}
	return human.Duration(ended.Sub(started))
}

func memory(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return human.Bytes(bytes)
}

func alignRight(text string, width int) string {
	return draw.Spaces(width-ansi.StringWidth(text)) + text
}

// titled is a box whose title need not be safe.
func titled(env *pane.Env, title string, width, height int, active bool) draw.Box {
	return draw.Box{Title: env.Paint(theme.Heading, render.Plain(title, width)), Width: width, Height: height, Active: active}
}

// source says in a word or a path what a step runs.
func source(env *pane.Env, step pipeline.Step) string {
	if step.Language == pipeline.Bash && step.File == "" {
		return env.T("shell")
	}
	return cmp.Or(step.File, step.Notebook, step.Language.Title())
}
