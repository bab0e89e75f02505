package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/notebook/params"
	"omicos/notebook/run"
)

// sampleReporter passes on a sweep's warnings, each once.
type sampleReporter struct {
	run.Silent
	warn func(string)
}

func (r sampleReporter) Warn(text string) { r.warn(text) }

func (f *runFlags) sweep(ctx context.Context, plan *run.Plan) error {
	progress, err := f.newProgress(false)
	if err != nil {
		return err
	}
	warned := map[string]bool{}
	plan.Reporter = sampleReporter{warn: func(text string) {
		progress.mu.Lock()
		repeated := warned[text]
		warned[text] = true
		progress.mu.Unlock()
		if !repeated {
			progress.Warn(text)
		}
	}}
	samples, err := f.samples(plan)
	if err != nil {
		return err
	}
	progress.Note(fmt.Sprintf("Running %s for %s, %d at a time", plan.Input, human.Count(len(samples), "sample"), f.parallel))
	ended := 0
	run.Sweep(ctx, samples, f.parallel, f.onlyFailures, func(sample *run.Sample) {
		ended++
		progress.tell(progress.showSteps, "[%*d/%d] %-9s %s", len(fmt.Sprint(len(samples))), ended, len(samples), sample.Status, sample.Plan.Output)
	})
	return concludeSweep(ctx, samples, f.summary)
}

var summaryColumns = []string{"status", "seconds", "output", "error"}

// samples prepares every row of the sheet, and makes sure that the summary can be written and replaces only another.
func (f *runFlags) samples(plan *run.Plan) ([]*run.Sample, error) {
	samples, err := plan.Samples(f.sheet)
	if err != nil || f.summary == "" {
		return samples, err
	}
	if atomicfile.StampOf(f.summary).Size > 0 && !isSummary(f.summary) {
		return nil, fmt.Errorf("%s is not an earlier summary, and --summary would replace it; name another file, or delete it first", f.summary)
	}
	if err := os.MkdirAll(filepath.Dir(f.summary), 0o777); err != nil {
		return nil, err
	}
	return samples, atomicfile.Probe(f.summary)
}

func isSummary(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	header, _ := csv.NewReader(io.LimitReader(file, 1<<20)).Read()
	return slices.Equal(header[max(0, len(header)-len(summaryColumns)):], summaryColumns)
}

// concludeSweep prints the table of results, and fails if any sample has.
func concludeSweep(ctx context.Context, samples []*run.Sample, summary string) error {
	if err := summarise(samples, summary); err != nil {
		return err
	}
	counts := map[run.Status]int{}
	for _, sample := range samples {
		counts[sample.Status]++
	}
	if count := counts[run.HadErrors]; count > 0 {
		note("cells failed in %d of %s; add --rerun-failed to run just those again", count, human.Count(len(samples), "sample"))
	}
	if failed := counts[run.Failed]; failed > 0 && ctx.Err() == nil {
		return fmt.Errorf("%d of %s failed; add --rerun-failed to run just those again", failed, human.Count(len(samples), "sample"))
	}
	return context.Cause(ctx)
}

func summarise(samples []*run.Sample, summary string) error {
	var header []string
	for _, entry := range samples[0].Parameters {
		header = append(header, entry.Name)
	}
	records := [][]string{slices.Concat(header, summaryColumns)}
	for _, sample := range samples {
		var record []string
		for _, entry := range sample.Parameters {
			record = append(record, params.Text(entry.Value))
		}
		problem := ""
		if sample.Err != nil {
			problem = sample.Err.Error()
		}
		records = append(records, append(record, string(sample.Status), fmt.Sprintf("%.1f", sample.Took.Seconds()), sample.Plan.Output, problem))
	}
	// The screen has room for the first columns of a sheet; the file has all.
	const shownColumns = 3
	table := newTable()
	for _, record := range records {
		var fields []string
		for i, field := range record {
			if i < shownColumns || i >= len(header) {
				fields = append(fields, human.Headline(field, 80))
			}
		}
		say(table, "%s", strings.Join(fields, "\t"))
	}
	if err := table.Flush(); err != nil || summary == "" {
		return err
	}
	_, err := atomicfile.Write(summary, atomicfile.Options{}, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) })
	return err
}
