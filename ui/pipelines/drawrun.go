package pipelines

import (
	"fmt"
	"strings"

	"omicos/internal/human"
	"omicos/pipeline"
	"omicos/ui/draw"
	"omicos/ui/output"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

func (p *Pane) drawRun(width, height int) (b draw.Block) {
	env, v := p.env, &p.run
	v.log.follow(env, v.selected().ExecutionID)
	if len(v.rows) == 0 {
		var content draw.Block
		if v.watched == "" && p.runs.filter == (pipeline.ListInput{}) {
			content.Add("")
			content.Add(env.Aside(env.T("Runs show here. To start one, go to the files with %s, and press %s.", env.Key(p.scope(), "other"), env.Key(p.fileScope(), "run")), width-2)...)
		}
		return draw.Box{Width: width, Height: height}.Around(env.Theme, content)
	}
	content := draw.Block{Rows: p.advice(width - 2)}
	content.Rows = content.Rows[:min(len(content.Rows), height/4)]
	listed := max(1, min(len(v.rows), height/2-2-len(content.Rows)/2))
	content.Below(v.list.Draw(env.Theme, width-2, listed, p.inSteps, func(i, width int) string { return p.drawRow(v.rows[i], width) }))

	box := titled(env, v.Title, width, len(content.Rows)+2, p.inSteps)
	symbol, word := mark(env, v.State)
	box.Status, box.Position = symbol+" "+word, env.Paint(theme.Aside, pane.Dotted(fmt.Sprintf("%.8s", v.ID), pane.Lately(v.CreatedAt)))
	b = box.Around(env.Theme, content)
	b.Below(p.drawOutput(width, height-box.Height))
	return b
}

// advice says why the run stands still, and which key moves it on.
func (p *Pane) advice(width int) (rows []string) {
	env, v := p.env, &p.run
	key := func(id string) string { return env.Key(p.runScope(), id) }
	if v.State == pipeline.Waiting {
		return draw.Paragraph("", env.Theme.Warning.Render(env.T("%s waits for your word. Press %s to answer.", human.Headline(v.nextTitle(), 60), key("review"))), width)
	}
	if v.Reason != "" {
		rows = draw.Paragraph("", human.Headline(env.Phrase(v.Reason), 3*(width-10)), width)
	}
	if recoverable(v.State) {
		rows = append(rows, env.Aside(env.T("Press %s to run it again with your edits, or %s to recover it as it was.", key("run"), key("recover")), width)...)
	}
	return rows
}

func (p *Pane) drawRow(r row, width int) string {
	env := p.env
	symbol, word := mark(env, r.State)
	left, detail, span := symbol+" "+render.Plain(r.Title, width), "", took(r.StartedAt, r.EndedAt)
	switch {
	case r.sample:
		left = "  " + left
	case r.Samples != nil:
		detail = fmt.Sprint(r.Samples.Succeeded+r.Samples.Reused, "/", r.Samples.Total)
		if r.Samples.Failed > 0 {
			detail = pane.Dotted(detail, env.T("%d failed", r.Samples.Failed))
		}
		if r.Samples.Running > 0 {
			detail = pane.Dotted(detail, env.T("%d running", r.Samples.Running))
		}
	}
	if r.Gate && r.State == pipeline.Pending {
		detail = pane.Dotted(detail, env.T("asks first"))
	}
	if r.sample && r.State != pipeline.Succeeded && r.Note != "queued" {
		detail = pane.Dotted(detail, env.Phrase(r.Note))
	}
	if span == "" || r.State == pipeline.Reused || r.State == pipeline.Queued {
		span = word
	}
	figures := env.Paint(theme.Aside, " "+alignRight(span, 10)+alignRight(memory(r.PeakBytes), 8))
	return draw.Spread(left+"  "+env.Paint(theme.Aside, render.Plain(detail, width)), figures, width)
}

// drawOutput shows the end of the selected row's output, under what there is to say about it.
func (p *Pane) drawOutput(width, height int) draw.Block {
	env, v, r := p.env, &p.run, p.run.selected()
	box := titled(env, r.Title, width, height, false)
	if r.Job != "" {
		box.Status = env.Paint(theme.Aside, render.Plain(env.T("job %s", r.Job), width))
	}
	var content draw.Block
	if (r.State == pipeline.Pending || r.State == pipeline.Waiting || r.State == pipeline.Running && r.Job == "") && r.Note != "" && !r.sample {
		r.Note = env.T("It runs because %s.", env.Phrase(r.Note))
	}
	if r.Note != "" && !strings.Contains(v.Reason, r.Note) {
		note := env.Aside(env.Phrase(r.Note), width-2)
		content.Add(note[:min(len(note), 3)]...)
	}
	room := max(1, height-2-len(content.Rows))
	rows := v.log.outputs.Rows(env, output.Look{Width: width - 4, FigureHeight: max(3, room), PagerKey: env.Key(p.runScope(), "pager")})
	v.log.back = max(0, min(v.log.back, len(rows)-room))
	for _, row := range rows[max(0, len(rows)-v.log.back-room) : len(rows)-v.log.back] {
		content.Add(" " + row)
	}
	if above := len(rows) - v.log.back - room; above > 0 {
		box.Position = env.Paint(theme.Aside, fmt.Sprint("↑ ", above))
	}
	switch {
	case v.log.problem != nil:
		content.Add(env.Aside(env.Explain(v.log.problem), width-2)...)
	case len(rows) == 0 && v.log.ended && (!r.StartedAt.IsZero() || r.State == pipeline.Reused):
		content.Add(env.Aside(env.T("It printed nothing."), width-2)...)
	case len(content.Rows) == 0 && r.StartedAt.IsZero() && (r.State == pipeline.Pending || r.State == pipeline.Canceled):
		content.Add(env.Aside(env.T("It has not run."), width-2)...)
	}
	content.On(0, 0, width-2, height-2, func(m draw.Mouse) {
		if m.Gesture == draw.Wheel {
			v.log.back -= 3 * m.Steps
		}
	})
	return box.Around(env.Theme, content)
}
