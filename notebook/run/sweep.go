package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"omicos/internal/human"
	"omicos/notebook"
	"omicos/notebook/params"
)

// HadErrors is the status of a sample that went past failed cells, because that was allowed.
const HadErrors Status = "errors"

// Sample is one row of a sweep.
type Sample struct {
	params.Row
	Plan *Plan
	// Status is Pending if the sweep ended first, and Skipped if an earlier success stands.
	Status Status
	Took   time.Duration
	Err    error
}

// Rows reads a sample sheet, with the types of a loaded plan's parameters.
func (p *Plan) Rows(sheet string) ([]params.Row, error) {
	data, err := os.ReadFile(sheet)
	if err != nil {
		return nil, err
	}
	rows, err := params.ParseSheet(data, p.Declared)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sheet, err)
	}
	return rows, nil
}

// refuseIfUnused stops a sweep in which every row would be the same run, as when the sheet has no header.
func (p *Plan) refuseIfUnused(sheet string, columns params.Map) error {
	var titles []string
	for _, column := range columns {
		reads := func(cell notebook.Cell) bool { return p.runs(cell) && params.Reads(cell.Source(), column.Name) }
		if p.Declared.Has(column.Name) || strings.Contains(p.Output, "{"+column.Name) || slices.ContainsFunc(p.Notebook.Cells, reads) {
			return nil
		}
		titles = append(titles, column.Name)
	}
	return fmt.Errorf("%s: the notebook uses none of its columns (%s); its first line must name parameters, which --help-notebook lists",
		sheet, human.Headline(strings.Join(titles, ", "), 80))
}

// Samples prepares a loaded plan for each row of a sheet. It refuses before
// anything runs if a row is bad, or if two would write one file.
func (p *Plan) Samples(sheet string) ([]*Sample, error) {
	rows, err := p.Rows(sheet)
	if err == nil {
		err = p.refuseIfUnused(sheet, rows[0].Parameters)
	}
	if err != nil {
		return nil, err
	}
	var samples []*Sample
	lines := map[string]int{}
	for i, row := range rows {
		single := *p
		if single.Output, err = p.outputFor(row, i+1, len(rows)); err != nil {
			return nil, err
		}
		plan, err := single.Prepare(row.Parameters)
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", sheet, row.Line, err)
		}
		if other, taken := lines[filepath.Clean(plan.Output)]; taken {
			return nil, fmt.Errorf("%s: lines %d and %d would both write %s; put more columns, or {row}, in the output path",
				sheet, other, row.Line, plan.Output)
		}
		lines[filepath.Clean(plan.Output)] = row.Line
		samples = append(samples, &Sample{Row: row, Plan: plan, Status: Pending})
	}
	return samples, nil
}

// outputFor fills the output template, and returns it as a template with nothing left to fill.
func (p *Plan) outputFor(row params.Row, number, of int) (string, error) {
	template := p.Output
	if template == "" {
		template = Literal(strings.TrimSuffix(p.Input, filepath.Ext(p.Input))) + ".{row}" + outputSuffix
	}
	given, err := p.typedParameters()
	if err != nil {
		return "", err
	}
	fields := params.Builtins().With("row", fmt.Sprintf("%0*d", len(fmt.Sprint(of)), number)).Merge(given)
	for _, entry := range row.Parameters {
		// A value names a file or a folder, and never leads to another place.
		if text, isText := entry.Value.(string); isText {
			if entry.Value = strings.ReplaceAll(text, "/", "_"); strings.Trim(text, ".") == "" {
				entry.Value = "_"
			}
		}
		fields = fields.With(entry.Name, entry.Value)
	}
	path, err := params.Expand(template, fields)
	return Literal(path), err
}

// Literal is the template that stands for exactly this path.
func Literal(path string) string { return strings.NewReplacer("{", "{{", "}", "}}").Replace(path) }

// DoneAlready reports whether the output holds a success of this very code and these parameters.
func (p *Plan) DoneAlready() bool {
	earlier, err := notebook.Read(p.Output)
	if err != nil {
		return false
	}
	record := RecordOf(earlier)
	return record.Status == succeeded && record.Reason == "" && record.Code == p.codeHash(p.injected())
}

// Sweep runs the samples, that many at a time, and calls ended after each.
func Sweep(ctx context.Context, samples []*Sample, jobs int, onlyFailures bool, ended func(*Sample)) {
	var workers sync.WaitGroup
	var telling sync.Mutex
	queue := make(chan *Sample)
	for range min(jobs, len(samples)) {
		workers.Go(func() {
			for sample := range queue {
				sample.run(ctx, onlyFailures)
				telling.Lock()
				ended(sample)
				telling.Unlock()
			}
		})
	}
	for _, sample := range samples {
		if ctx.Err() == nil {
			queue <- sample
		}
	}
	close(queue)
	workers.Wait()
}

func (s *Sample) run(ctx context.Context, onlyFailures bool) {
	plan, started := s.Plan, time.Now()
	defer func() { plan.Notebook = nil }() // a long sweep must not hold every output
	switch {
	case ctx.Err() != nil:
		return
	case onlyFailures && plan.DoneAlready():
		s.Status = Skipped
		return
	}
	err := plan.Run(ctx)
	s.End(err, plan.Allowed)
	s.Took = time.Since(started)
}

// End sets the status from how the run ended, and from any failure that it was allowed to go past.
func (s *Sample) End(outcome, allowed error) {
	switch {
	case outcome != nil:
		s.Status, s.Err = Failed, outcome
	case allowed != nil:
		s.Status, s.Err = HadErrors, allowed
	default:
		s.Status = Completed
	}
}
