package studyreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/version"
	"omicos/record"
	"omicos/research/artifact"
	"omicos/research/dossier"
	"omicos/research/lab"
	"omicos/research/loop"
	"omicos/research/method"
	"omicos/research/overview"
	"omicos/research/plan"
	"omicos/research/review"
	"omicos/store"
)

// all writes the figures first, for the evidence to link to, and last the summary, which counts what is flagged.
func (w *writer) all(title string) string {
	m := ask(w, loop.OpManifest, lab.At{})
	figures := w.section("Figures", w.figures)
	body := w.section("Hypotheses and experiments", func() { w.rounds(m) }) + w.section("Findings", w.dossiers) + figures +
		w.section("Plans", w.plans) + w.section("Artifacts", w.artifacts) + w.section("Methods", w.methods)
	steps := w.steps()
	body += w.section("Data", func() { w.data(steps) }) + w.section("Software", func() { w.software(steps) })
	w.summary(title, m)
	return w.text.String() + body
}

// section is empty if write has nothing to say.
func (w *writer) section(heading string, write func()) string {
	defer w.text.Reset()
	if write(); w.text.Len() == 0 {
		return ""
	}
	return "\n## " + heading + "\n" + w.text.String()
}

func (w *writer) summary(title string, m *loop.Manifest) {
	if m != nil {
		title = cmp.Or(m.Project.Title, title)
	}
	if w.line("# %s", title); m != nil {
		w.prose("**Question.** ", m.Question.Text)
		if m.Loop.Phase != loop.Phases()[0] {
			w.line("\nThe work has reached the phase %s, in round %d.", m.Loop.Phase, m.Loop.Iteration+1)
		}
	}
	now := ask(w, overview.OpOverview, op.None{})
	w.line("")
	if w.flagged > 0 {
		w.line("- **%s no longer as cited**; see the tables below.", human.Count(w.flagged, "source")+map[bool]string{true: " is", false: " are"}[w.flagged == 1])
	}
	for _, next := range now.Next {
		w.line("- Next in %s: step %d, %s (%s).", next.Plan.Title, next.Number, next.Step.Title, next.State)
	}
	if now.WaitingCount > 0 {
		w.line("- Waiting for review: %s.", human.Count(now.WaitingCount, "record"))
	}
	w.line("\n*Written on %s by omicos %s. "+attestation+"*", time.Now().Format(time.DateOnly), version.Number)
}

func (w *writer) rounds(m *loop.Manifest) {
	if m == nil {
		return
	}
	if len(m.Hypotheses) > 0 {
		w.table("", "Hypothesis", "Status", "Tested by")
	}
	for _, h := range m.Hypotheses {
		w.line("| %s | %s | %s | %s |", h.ID, h.Text, h.Status, strings.Join(h.Experiments, ", "))
	}
	for _, e := range m.Experiments {
		w.line("\n### %s: %s (%s)", e.ID, e.Title, e.Status)
		for _, finding := range e.Findings {
			w.prose("**"+literal(cmp.Or(finding.Standing(), "noted"))+", "+literal(fmt.Sprintf("%.10s", finding.At))+".** ", finding.Text)
			w.checked(finding.Pins())
		}
		if len(e.Findings) == 0 && e.Status == "concluded" {
			w.line("\nIts findings are in %s.", e.Folder()+"/log.md")
		}
	}
	if len(m.Reviews) > 0 {
		w.line("\n### Reviews")
		w.table("", "Of", "Verdict")
	}
	for _, r := range m.Reviews {
		w.line("| %s | %s | %s |", r.ID, r.Target, r.Verdict)
	}
}

// every reads all pages, and returns the records oldest first.
func every[R any](page func(record.Query) store.Page[R]) (all []R) {
	for query := (record.Query{}); ; {
		next := page(query)
		if all, query.Before = append(all, next.Items...), next.Next; next.Next == "" {
			slices.Reverse(all)
			return all
		}
	}
}

func standing[R review.Entry](w *writer, kind review.Kind[R], states ...string) []R {
	all := every(func(query record.Query) store.Page[R] { return ask(w, kind.OpRead, review.Query{Query: query}) })
	return slices.DeleteFunc(all, func(r R) bool { return !slices.Contains(states, r.Head().State) })
}

func (w *writer) verdict(r *record.Review) {
	if r == nil || r.Actor == nil {
		w.line("\n*A draft: nobody has reviewed it.*")
	} else {
		w.line("\n*Marked %s by %s on %s:* %s", r.State, r.Actor.Name, r.At.Local().Format(time.DateOnly), r.Note)
	}
}

func (w *writer) dossiers() {
	for _, d := range standing(w, dossier.Kind, dossier.Reviewed, record.Draft) {
		w.line("\n### %s", d.Title)
		w.prose("", d.Finding)
		w.prose("**Limitations.** ", d.Limitations)
		w.verdict(d.Review)
		w.checked(d.Sources)
	}
}

func (w *writer) plans() {
	for _, p := range standing(w, plan.Kind, plan.Approved, record.Draft) {
		w.line("\n### %s", p.Definition.Title)
		w.prose("", p.Definition.Objective)
		w.verdict(p.Review)
		w.table("", "Step", "Done when", "State")
		for i, step := range p.Definition.Steps {
			assessment := p.Assessment(step.ID)
			w.line("| %d | %s | %s | %s |", i+1, step.Title, step.Acceptance, strings.TrimSuffix(assessment.State+": "+assessment.Note, ": "))
		}
		w.checked(p.Pins())
	}
}

func (w *writer) artifacts() {
	const mostFiles = 20
	for _, entry := range ask(w, artifact.OpList, lab.At{}).Artifacts {
		a, err := artifact.OpShow.Call(w.ctx, w.client, artifact.Ref{Name: entry.Name})
		if err != nil {
			w.flagged++
			w.line("\n### %s\n\n**Its record cannot be read:** %s", entry.Name, err)
			continue
		}
		w.line("\n### %s v%d", a.Name, a.Version.Version)
		if mark := cmp.Or(a.Deprecated, a.AllDeprecated); mark != nil {
			w.line("\n**Deprecated.** %s", mark.Reason)
		}
		for _, warning := range a.Warnings {
			w.flagged++
			w.line("\n**Not as saved:** %s", warning)
		}
		w.prose("", a.Description)
		w.prose("**Command.** ", a.Provenance.Command)
		w.table("File", "Size", "SHA-256")
		for _, file := range a.Files[:min(len(a.Files), mostFiles)] {
			w.line("| %s | %s | `%.12s` |", file.Path, human.Bytes(file.Bytes()), file.SHA256)
		}
		if len(a.Files) > mostFiles {
			w.line("| and %d more | | |", len(a.Files)-mostFiles)
		}
	}
}

func (w *writer) methods() {
	for _, m := range standing(w, method.Kind, method.Published) {
		w.line("\n### %s", m.Method.Title)
		w.line("\n%s, by %s; SHA-256 `%s`.", m.Method.Name(), strings.Join(m.Method.Authors, ", "), m.ID)
		w.prose("", m.Method.Description)
		w.text.WriteString("\n    " + strings.ReplaceAll(strings.TrimSpace(human.Text(m.Method.Body)), "\n", "\n    ") + "\n")
	}
}
