package research

import (
	"slices"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/research/lab"
	"omicos/research/loop"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

const longestTitle = 200

// when shows a time that a manifest holds as text.
func when(text string) string {
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return pane.When(moment)
	}
	return text
}

// loopMark is shelf.MarkOf where "proposed" waits for a test, not for the user.
func loopMark(status string) shelf.Mark {
	if status == "proposed" {
		return shelf.Open
	}
	return shelf.MarkOf(status)
}

func (p *Pane) hypothesisRow(r shelf.Reader, h loop.Hypothesis) shelf.Row {
	return shelf.Row{Key: h.ID, Mark: loopMark(h.Status), Title: h.ID + " " + human.Headline(h.Text, longestTitle), Detail: r.T(h.Status), Value: h, Page: p.hypothesisPage(h.ID)}
}

func (p *Pane) experimentRow(r shelf.Reader, e loop.Experiment) shelf.Row {
	row := shelf.Row{Key: e.ID, Mark: loopMark(e.Status), Title: e.ID + " " + e.Title, Detail: r.T(e.Status), Value: e, Page: p.experimentPage(e.ID)}
	if p.staleness.flagged(e.ID) {
		row.Mark = shelf.Stale
	}
	return row
}

func (p *Pane) reviewRow(r shelf.Reader, v loop.Review) shelf.Row {
	row := shelf.Row{Key: v.ID, Mark: loopMark(v.Verdict), Title: v.ID + " " + human.Headline(v.Target, longestTitle), Detail: r.Word(v.Verdict)}
	row.Page = func(r shelf.Reader, page *shelf.Page) error {
		page.Title, page.Mark, page.Status = row.Title, row.Mark, row.Detail
		notes(r, page, v.Report())
		return nil
	}
	return row
}

// notes adds a Markdown file of the project, or says why it cannot.
func notes(r shelf.Reader, page *shelf.Page, path string) {
	text, err := shelf.Get(r, loop.OpNotes, loop.NotesInput{Path: path})
	if page.Markdown(text); err != nil {
		page.Warning(err.Error())
	}
}

func (p *Pane) notesRow(title, path string) shelf.Row {
	return shelf.Row{Title: title, Detail: path, Value: notesFile(path), Page: func(r shelf.Reader, page *shelf.Page) error {
		page.Title, page.Value = path, notesFile(path)
		notes(r, page, path)
		return nil
	}}
}

// notesFile is a path from the loop's root.
type notesFile string

// loopRows has the experiments, the hypotheses and the reviews, each with the newest first.
func (p *Pane) loopRows(r shelf.Reader, m *loop.Manifest) (rows []shelf.Row) {
	if m == nil {
		return nil
	}
	for _, e := range slices.Backward(m.Experiments) {
		rows = append(rows, p.experimentRow(r, e))
	}
	for _, h := range slices.Backward(m.Hypotheses) {
		rows = append(rows, p.hypothesisRow(r, h))
	}
	for _, v := range slices.Backward(m.Reviews) {
		rows = append(rows, p.reviewRow(r, v))
	}
	return rows
}

func (p *Pane) listLoop(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
	m, err := shelf.Get(r, loop.OpManifest, lab.At{})
	return shelf.Matching(p.loopRows(r, m), q), err
}

// loopPage begins the page of an experiment or a hypothesis. fill returns the IDs that it leads to.
func loopPage[T any](p *Pane, id string, fill func(shelf.Reader, *shelf.Page, T) ([]string, error)) shelf.Loader {
	return func(r shelf.Reader, page *shelf.Page) error {
		m, err := shelf.Get(r, loop.OpManifest, lab.At{})
		if err != nil {
			return err
		}
		rows := p.loopRows(r, m)
		at := slices.IndexFunc(rows, func(row shelf.Row) bool {
			_, is := row.Value.(T)
			return is && row.Key == id
		})
		if at < 0 {
			return op.Errorf(op.NotFound, "research-manifest.json has no %s", id)
		}
		page.Title, page.Mark, page.Status, page.Value = rows[at].Title, rows[at].Mark, rows[at].Detail, rows[at].Value
		related, err := fill(r, page, rows[at].Value.(T))
		page.Heading(r.T("Related"))
		page.Link(slices.DeleteFunc(rows, func(row shelf.Row) bool { return !slices.Contains(related, row.Key) })...)
		return err
	}
}

func (p *Pane) hypothesisPage(id string) shelf.Loader {
	return loopPage(p, id, func(_ shelf.Reader, page *shelf.Page, h loop.Hypothesis) ([]string, error) {
		page.Markdown(h.Text)
		return slices.Concat(h.Experiments, h.Reviews), nil
	})
}

func (p *Pane) experimentPage(id string) shelf.Loader {
	return loopPage(p, id, func(r shelf.Reader, page *shelf.Page, e loop.Experiment) (related []string, _ error) {
		for i, finding := range slices.Backward(e.Findings) {
			page.Heading(pane.Dotted(r.T("Finding %d", i+1), r.T(finding.Standing()), when(finding.At)))
			page.Markdown(finding.Text)
			if err := p.linkEvidence(r, page, finding.Pins(), e); err != nil {
				return nil, err
			}
		}
		if len(e.Findings) == 0 {
			notes(r, page, e.Folder()+"/design.md")
		}
		page.Heading(r.T("Notes"))
		page.Link(p.notesRow(r.T("Design"), e.Folder()+"/design.md"), p.notesRow(r.T("Log"), e.Folder()+"/log.md"))
		if e.Hypothesis != nil {
			related = append(related, *e.Hypothesis)
		}
		return append(related, e.Reviews...), nil
	})
}

// questionParts is the top of the overview. A manifest that cannot be read hides nothing else.
func (p *Pane) questionParts(r shelf.Reader, page *shelf.Page) {
	const mostShown = 5
	m, err := shelf.Get(r, loop.OpManifest, lab.At{})
	if err != nil {
		page.Warning(err.Error())
		return
	}
	if m == nil || m.Question.Text == "" {
		page.Heading(r.T("Question"))
		page.Link(shelf.Row{Mark: shelf.Open, Title: r.T("Write down what this project asks"), Go: p.extendLoop})
	} else {
		page.Heading(pane.Dotted(r.T("Question"), r.T("round %d", m.Loop.Iteration+1), r.T("phase: %s", r.T(m.Loop.Phase))))
		page.Text(m.Question.Text)
	}
	if m == nil {
		return
	}
	page.Title = m.Project.Title
	page.Heading(r.T("Hypotheses"))
	earlier := max(0, len(m.Hypotheses)-mostShown)
	for _, h := range m.Hypotheses[earlier:] {
		row := p.hypothesisRow(r, h)
		row.Value = nil // the overview keeps to its own keys
		page.Link(row)
	}
	if earlier > 0 {
		page.Aside(r.T("%d more are in their sections.", earlier))
	} else if len(m.Hypotheses) == 0 {
		page.Link(shelf.Row{Mark: shelf.Open, Title: r.T("Add a hypothesis"), Go: p.addHypothesis})
	}
}
