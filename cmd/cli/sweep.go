package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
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
	samples, err := plan.Samples(f.sheet)
	if err == nil && f.summary != "" {
		err = atomicfile.Probe(f.summary)
	}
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

// concludeSweep prints the table of results, and fails if any sample has.
func concludeSweep(ctx context.Context, samples []*run.Sample, summary string) error {
	if err := summarise(samples, summary); err != nil {
		return err
	}
	failed := 0
	for _, sample := range samples {
		if sample.Status == run.Failed {
			failed++
		}
	}
	if failed > 0 && ctx.Err() == nil {
		return fmt.Errorf("%d of %s failed; add --rerun-failed to run just those again", failed, human.Count(len(samples), "sample"))
	}
	return context.Cause(ctx)
}

func summarise(samples []*run.Sample, summary string) error {
	var header []string
	for _, entry := range samples[0].Parameters {
		header = append(header, entry.Name)
	}
	records := [][]string{append(header, "status", "seconds", "output", "error")}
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
