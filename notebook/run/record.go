package run

import (
	"fmt"
	"slices"
	"time"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/internal/version"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/notebook/params"
	"omicos/store"
)

// Status is what has become of a cell, as its metadata.papermill.status says.
type Status string

// The statuses. A cell that the run never reached stays Pending.
const (
	Pending   Status = "pending"
	Running   Status = "running"
	Completed Status = "completed"
	Failed    Status = "failed"
	Skipped   Status = "skipped"
)

// cellRun is one cell's part in a run.
type cellRun struct {
	status         Status
	count          int
	started, ended time.Time
	outputs        kernel.Collector
	// transcript, state and trace are for the journal.
	transcript *execution.Transcript
	state      execution.State
	trace      *execution.Trace
	// kept is true when the outputs come from an earlier run.
	kept bool
	// changed is true until the run's notebook has this state.
	changed bool
}

// Record is a run's own metadata, under metadata.omicos.run.
type Record struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	// Status is running, succeeded or failed. A run that was killed outright stays running.
	Status string `json:"status"`
	// Reason names the cell that failed, also in a run that succeeded only because it allowed errors.
	Reason string `json:"reason,omitempty"`
	// Code is the hash of all the code, the parameters included.
	Code        string              `json:"code_sha256"`
	Environment *kernel.Environment `json:"environment,omitempty"`
	Release     string              `json:"release"`
}

const (
	recordFormat = 1
	succeeded    = "succeeded"
)

// RecordOf returns the record in a notebook that a run wrote, or the zero Record.
func RecordOf(content *notebook.Notebook) (record Record) {
	content.Metadata.Child("omicos").Decode("run", &record)
	return record
}

func (p *Plan) codeHash(content *notebook.Notebook) string {
	var sources []string
	for _, cell := range content.Cells {
		if p.runs(cell) {
			sources = append(sources, cell.Condition()+cell.Source())
		}
	}
	return store.Hash(jsonx.Raw(sources))
}

func (p *Plan) runs(cell notebook.Cell) bool {
	return cell.Runnable() && (!cell.HasTag(p.SkipTag) || p.SkipTag == SkipTag && p.condition(cell) != "")
}

// stampOrNull and secondsOrNull give papermill's forms.
func stampOrNull(at time.Time) any {
	if at.IsZero() {
		return nil
	}
	return at.UTC().Format("2006-01-02T15:04:05.000000+00:00")
}

func withTimes(object jsonx.Object, started, ended time.Time) jsonx.Object {
	var duration any
	if !ended.IsZero() {
		duration = params.JSON(float64(ended.Sub(started).Microseconds()) / 1e6)
	}
	return object.With("duration", duration).With("end_time", stampOrNull(ended)).With("start_time", stampOrNull(started))
}

// describe writes what papermill records of a notebook before it runs.
func (p *Plan) describe() {
	content := p.Notebook
	record := content.Metadata.Child("papermill").Without("start_time", "end_time", "duration", "exception").
		With("default_parameters", jsonx.Object{}).With("environment_variables", jsonx.Object{}).
		With("input_path", p.Input).With("output_path", p.Output).With("version", "omicos "+version.Number)
	if len(p.Parameters) > 0 || record.Get("parameters") == nil {
		record = record.With("parameters", params.JSON(p.Parameters))
	}
	content.Metadata = content.Metadata.With("papermill", record)
	for i := range content.Cells {
		cell := &content.Cells[i]
		metadata := cell.Metadata()
		if metadata.Get("tags") == nil {
			metadata = metadata.With("tags", []string{})
		}
		if metadata.Get("papermill") == nil {
			metadata = metadata.With("papermill", jsonx.Object{})
		}
		if p.HideSource && cell.Kind() == notebook.Code {
			metadata = metadata.With("jupyter", metadata.Child("jupyter").With("source_hidden", true))
		}
		cell.SetMetadata(metadata)
	}
}

// writeTo puts the cell's state and outputs in place of whatever an earlier run left.
func (c *cellRun) writeTo(cell *notebook.Cell) {
	var exception any
	if !c.started.IsZero() {
		exception = c.status == Failed
	}
	metadata := cell.Metadata().Without("execution", "omicos").
		With("papermill", withTimes(jsonx.Object{}.With("exception", exception).With("status", c.status), c.started, c.ended))
	if c.count > 0 {
		stamp := func(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000000Z") }
		times := map[string]string{"iopub.execute_input": stamp(c.started), "iopub.status.busy": stamp(c.started)}
		if !c.ended.IsZero() {
			times["iopub.status.idle"], times["shell.execute_reply"] = stamp(c.ended), stamp(c.ended)
		}
		metadata = metadata.With("execution", times)
	}
	if c.kept {
		metadata = metadata.With("omicos", map[string]bool{"kept": true})
	}
	cell.SetMetadata(metadata)
	if cell.Kind() == notebook.Code {
		cell.SetResult(c.count, c.outputs.Outputs())
	}
}

// withBanner adds papermill's two cells that point to a failure.
func withBanner(content *notebook.Notebook, failed int) {
	const style = `style="color:red; font-size:1.5em;"`
	marker := func(text string) notebook.Cell {
		cell := notebook.NewCell(notebook.NewID(), notebook.Markdown, text)
		cell.SetTags([]string{errorMarkerTag})
		return cell
	}
	banner := marker(fmt.Sprintf(`<span %s>This run failed at <a href="#papermill-error-cell">In [%d]</a>.</span>`, style, content.Cells[failed].Count()))
	anchor := marker(`<span id="papermill-error-cell" ` + style + `>The run failed in the next cell, and stopped.</span>`)
	content.Cells = slices.Insert(slices.Insert(content.Cells, failed, anchor), 0, banner)
}
