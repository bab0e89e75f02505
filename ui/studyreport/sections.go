package studyreport

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/execution"
	"omicos/figures/studio"
	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/version"
	"omicos/record"
	"omicos/research/artifact"
	"omicos/research/dossier"
	"omicos/research/evidence"
	"omicos/research/lab"
	"omicos/research/loop"
	"omicos/research/method"
	"omicos/research/overview"
	"omicos/research/plan"
	"omicos/research/review"
	"omicos/store"
)

// all puts the summary first, though it is known only at the end.
func (w *writer) all(title string) (body string) {
	m := ask(w, loop.OpManifest, lab.At{})
	for _, section := range []struct {
		heading string
		write   func()
	}{
		{"Hypotheses and experiments", func() { w.rounds(m) }}, {"Findings", w.dossiers}, {"Figures", w.figures}, {"Plans", w.plans},
		{"Artifacts", w.artifacts}, {"Methods", w.methods}, {"Software", w.software},
	} {
		if section.write(); w.text.Len() > 0 {
			body += "\n## " + section.heading + "\n" + w.text.String()
		}
		w.text.Reset()
	}
	w.summary(title, m)
	return w.text.String() + body
}

func (w *writer) summary(title string, m *loop.Manifest) {
	if m != nil {
		title = cmp.Or(m.Project.Title, title)
	}
	if w.line("# %s", title); m != nil {
		w.prose("**Question.** ", m.Question.Text)
		w.line("\nRound %d, phase %s.", m.Loop.Iteration+1, m.Loop.Phase)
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
	w.line("\n*Written on %s by omicos %s. Hashes and reviews attest to bytes and decisions, not to the science.*", time.Now().Format(time.DateOnly), version.Number)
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
			w.prose("**"+literal(cmp.Or(finding.Conclusion, "noted"))+", "+literal(fmt.Sprintf("%.10s", finding.At))+".** ", finding.Text)
			w.evidence(finding.Evidence)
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
		w.evidence(d.Sources)
	}
}

func (w *writer) figures() {
	for _, f := range every(func(query record.Query) store.Page[*studio.Figure] { return ask(w, studio.OpList, query) }) {
		if f.Review.State == studio.Withdrawn {
			continue
		}
		w.line("\n### %s", f.Title)
		if data, err := studio.OpContent.Call(w.ctx, w.client, studio.ContentInput{Ref: f.Ref()}); err != nil {
			w.flagged++
			w.line("\n**The image cannot be shown:** %s", err)
		} else if w.pictures != "" {
			name := filepath.Join(w.pictures, f.Artifact.SHA256[:12]+filepath.Ext(f.Artifact.Path))
			w.err = cmp.Or(w.err, os.MkdirAll(filepath.Join(w.beside, w.pictures), 0o777), atomicfile.WriteBytes(filepath.Join(w.beside, name), data, 0o666))
			w.text.WriteString("\n![" + literal(f.Title) + "](<" + (&url.URL{Path: name}).EscapedPath() + ">)\n")
		}
		w.prose("", f.Caption)
		w.prose("**Methods, as declared.** ", strings.Join(f.Methods, "; "))
		w.verdict(&f.Review)
		w.line("\nRevision %d, drawn by the execution %s; SHA-256 `%s`.", f.Revision, f.Execution.ID[:8], f.Artifact.SHA256)
		if changed, _ := evidence.OpChangedInputs.Call(w.ctx, w.client, f.Execution.ID); len(changed) > 0 {
			w.flagged++
			w.line("\n**Stale:** %s.", strings.Join(changed, "; "))
		}
		w.executions = append(w.executions, f.Execution.ID)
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
		w.evidence(p.Pins())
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
		w.prose("", a.Description)
		w.prose("**Command.** ", a.Provenance.Command)
		w.table("File", "Size", "SHA-256")
		for _, file := range a.Files[:min(len(a.Files), mostFiles)] {
			w.line("| %s | %s | `%s` |", file.Path, human.Bytes(file.Bytes()), file.SHA256)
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

// software lists each environment behind the evidence, the figures and the latest executions.
func (w *writer) software() {
	listed, recents := map[string]bool{"": true}, map[string]bool{}
	for _, language := range []string{"python", "r"} {
		for _, recent := range ask(w, execution.OpPage, execution.HistoryInput{Language: language}).Items {
			// A history's receipt names its environment, which spares reading the packages again.
			if e := recent.Environment; e != nil && !recents[e.Fingerprint] {
				w.executions, recents[e.Fingerprint] = append(w.executions, recent.ID), true
			}
		}
	}
	for _, id := range w.executions {
		receipt, _ := execution.OpGet.Call(w.ctx, w.client, execution.ID{ID: id}) // a missing one is flagged where it is cited
		e := receipt.Environment
		if e == nil || listed[e.Fingerprint] || len(e.Packages) == 0 {
			continue
		}
		listed[e.Fingerprint] = true
		var packages []string
		for _, name := range slices.Sorted(maps.Keys(e.Packages)) {
			if release := e.Packages[name]; release != nil {
				packages = append(packages, name+" "+*release)
			}
		}
		w.line("\n**%s %s** on %s, as in the execution %s; fingerprint `%s`.", e.Language.Title(), e.Version, e.Platform, id[:8], e.Fingerprint)
		w.prose("", strings.Join(packages, ", "))
	}
}
