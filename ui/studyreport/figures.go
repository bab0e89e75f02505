package studyreport

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omicos/figures/assembly"
	"omicos/figures/studio"
	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/provenance"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/store"
)

// resolution is that of an assembly, in pixels to the inch: enough for a screen.
const resolution = 200

func anchor(id string) string { return "figure-" + evidence.ShortID(id) }

// figures has the assemblies, and then the single figures that are in none.
func (w *writer) figures() {
	figures := slices.DeleteFunc(every(func(query record.Query) store.Page[*studio.Figure] { return ask(w, studio.OpList, query) }),
		func(f *studio.Figure) bool { return f.Review.State == studio.Withdrawn })
	for _, a := range every(func(query record.Query) store.Page[*assembly.Assembly] { return ask(w, assembly.OpList, query) }) {
		if a.Review.State != studio.Withdrawn && w.assembly(a) {
			w.panels(a, figures)
		}
	}
	for _, f := range figures {
		if !w.anchors[f.ID] {
			w.figure(f)
		}
	}
}

// panels describes the figures whose very picture an assembly shows.
func (w *writer) panels(a *assembly.Assembly, figures []*studio.Figure) {
	for i, panel := range a.Layout.Panels {
		for _, f := range figures {
			if f.Artifact.SHA256 == panel.SHA256 && !w.anchors[f.ID] {
				w.heading("####", f.ID, fmt.Sprintf("Panel %s: %s", cmp.Or(panel.Label, strconv.Itoa(i+1)), f.Title))
				w.describe(f)
				w.executions = append(w.executions, f.Execution.ID)
			}
		}
	}
}

func (w *writer) assembly(a *assembly.Assembly) (shown bool) {
	shown = w.picture(a.ID, a.Title, a.Digest[:12]+".png", func(path string) error {
		plan, err := assembly.OpPlan.Call(w.ctx, w.client, assembly.Request{
			Ref: a.Ref(), Path: path, Resolution: resolution, Unrecorded: true, Settings: assembly.Settings{Attachments: assembly.WithNothing},
		})
		if err == nil {
			_, err = assembly.OpExport.Call(w.ctx, w.client, plan.Confirm())
		}
		if err == nil {
			_, err = os.Stat(path)
		}
		return err
	})
	w.prose("", a.Caption)
	w.verdict(&a.Review)
	w.line("\nRevision %d, of %s.", a.Revision, human.Count(len(a.Layout.Panels), "panel"))
	var executions []string
	for _, source := range ask(w, assembly.OpDetail, a.Ref()).Integrity.Sources {
		if source.File != "" {
			if trail, err := provenance.OpTrail.Call(w.ctx, w.client, provenance.Request{Question: provenance.Question{Path: source.File}}); err == nil && len(trail.Steps) > 0 {
				source.Execution = trail.Steps[0].ID
			}
		}
		if source.Execution != "" {
			executions = append(executions, source.Execution)
		}
	}
	w.drawnBy(executions...)
	return shown
}

func (w *writer) figure(f *studio.Figure) {
	w.picture(f.ID, f.Title, f.Artifact.SHA256[:12]+filepath.Ext(f.Artifact.Path), func(path string) error {
		data, err := studio.OpContent.Call(w.ctx, w.client, studio.ContentInput{Ref: f.Ref()})
		if err == nil {
			w.err = cmp.Or(w.err, atomicfile.WriteBytes(path, data, 0o666))
		}
		return err
	})
	w.describe(f)
	w.drawnBy(f.Execution.ID)
}

func (w *writer) describe(f *studio.Figure) {
	w.prose("", f.Caption)
	w.prose("**Methods, as declared.** ", strings.Join(f.Methods, "; "))
	w.verdict(&f.Review)
	w.line("\nRevision %d, drawn by the execution %s; SHA-256 `%s`.", f.Revision, evidence.ShortID(f.Execution.ID), f.Artifact.SHA256)
}

// heading is one that evidence can link to.
func (w *writer) heading(marks, id, title string) {
	w.anchors[id] = true
	w.line("\n"+marks+" <a name=\""+anchor(id)+"\"></a>%s", title)
}

// picture heads a figure, and has draw write its image to an absolute path, if the report has pictures.
func (w *writer) picture(id, title, file string, draw func(path string) error) (ok bool) {
	if w.heading("###", id, title); w.pictures == "" {
		return true
	}
	folder, err := filepath.Abs(filepath.Join(w.beside, w.pictures))
	if w.err = cmp.Or(w.err, err, os.MkdirAll(folder, 0o777)); w.err != nil {
		return false
	} else if err := draw(filepath.Join(folder, file)); err != nil {
		w.flagged++
		w.line("\n**The image cannot be shown:** %s", err)
		return false
	}
	w.text.WriteString("\n![" + literal(title) + "](<" + (&url.URL{Path: filepath.Join(w.pictures, file)}).EscapedPath() + ">)\n")
	return true
}

// drawnBy says which inputs of a figure have changed since.
func (w *writer) drawnBy(executions ...string) {
	var changes []string
	for _, id := range executions {
		changed, _ := evidence.OpChangedInputs.Call(w.ctx, w.client, []string{id})
		changes = append(changes, changed...)
	}
	if w.executions = append(w.executions, executions...); len(changes) > 0 {
		w.flagged++
		w.line("\n**Stale:** %s.", strings.Join(slices.Compact(slices.Sorted(slices.Values(changes))), "; "))
	}
}
