package pipelines

import (
	"fmt"
	"io"
	"strings"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/notebook/params"
	"omicos/pipeline"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/form"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

func (p *Pane) pageJournal() {
	phrase := p.env.Phrase // the language may change while the events are read
	env, in, dim := p.env, pipeline.EventsInput{RunID: p.run.ID}, p.env.Theme.Pen(theme.Aside)
	type line struct{ when, what string }
	pane.Go(env, func() (lines []line, _ error) {
		for {
			events, err := pipeline.OpEvents.Call(env.Context, env.Client, in)
			if len(events) == 0 {
				return lines, err
			}
			for _, event := range events {
				var facts []string
				data, _ := params.FromJSON(event.Data).(params.Map)
				for _, entry := range data {
					text := brief(entry.Value, in.RunID)
					if entry.Name == "by" || entry.Name == "reason" {
						text = phrase(text)
					}
					if text != "" {
						facts = append(facts, phrase(strings.TrimSuffix(entry.Name, "Id"))+" "+human.Headline(text, 200))
					}
				}
				lines, in.After = append(lines, line{pane.When(event.At) + "  ", phrase(event.Type) + "  " + dim.Paint(pane.Dotted(facts...))}), event.Seq
			}
		}
	}, pane.Shown(env, func(lines []line) {
		dialog.PageFitted(env, env.T("Journal"), func(width int) (rows []string) {
			for _, l := range lines {
				for _, row := range render.Stream(l.what, width-len(l.when)) {
					rows, l.when = append(rows, dim.Paint(l.when)+row), draw.Spaces(len(l.when))
				}
			}
			return rows
		})
	}))
}

// brief is a value of an event with its hashes and IDs cut short. The export has them whole.
func brief(value params.Value, run string) string {
	var parts []string
	switch value := value.(type) {
	case nil:
	case params.Map:
		for _, entry := range value {
			if _, isFlag := entry.Value.(bool); !isFlag { // without its name it would say nothing
				parts = append(parts, brief(entry.Value, run))
			}
		}
	case []params.Value:
		for _, item := range value {
			parts = append(parts, brief(item, run))
		}
	default:
		text := strings.TrimPrefix(params.Text(value), run+"/")
		if len(text) >= 32 && strings.Trim(text, "0123456789abcdef-") == "" {
			return text[:8]
		}
		return text
	}
	return strings.Join(parts, " ")
}

func (p *Pane) askExport() {
	env, id := p.env, p.run.ID
	form.SaveAs(env, env.T("Export the run"), fmt.Sprintf("run-%.8s.json", id), func(path string) error {
		run, err := pipeline.OpRun.Call(env.Context, env.Client, pipeline.ID{ID: id})
		if err != nil {
			return err
		}
		_, err = atomicfile.Write(path, atomicfile.Options{Expect: &atomicfile.Stamp{}}, func(w io.Writer) error {
			_, err := pipeline.Export(env.Context, env.Client, id, run.Revision, w)
			return err
		})
		return err
	}).Note = env.T("It holds the definition, the run and its journal, with code, parameters and paths unredacted. Data, images and full receipts are left out, so it is not a replayable bundle.")
}
