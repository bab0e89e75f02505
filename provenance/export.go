package provenance

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/kballard/go-shellquote"

	"omicos/execution"
	"omicos/feature"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/kernel/usage"
	"omicos/store"
)

// Exported is how the files of an Export are known.
const Exported usage.How = "exported"

// Export is a file that omicos itself has just written.
type Export struct {
	Path string
	// Command is the arguments of omicos that do the same.
	Command []string
	// Figures and Files went into it. The latter are from the project's folder, unless absolute.
	Figures []Shown
	Files   []string
}

// Shown is a figure of an execution, under the name that an export has for it.
type Shown struct{ Execution, As string }

// RecordExport adds an export to the history, so that its trail leads to the cells that drew it.
func RecordExport(call op.Call, host feature.Host, export Export) error {
	trace, err := export.trace(call, host)
	if err == nil {
		id, now := uuid.NewString(), time.Now().UTC()
		var put func(store.Tx) error
		if _, put, err = host.Executions.Import(execution.Receipt{
			Header: store.Header{ID: id}, OperationID: id, SessionID: call.Session, By: call.Actor(), Kernel: "export", Language: kernel.Shell,
			Code: "omicos " + shellquote.Join(export.Command...), State: execution.Succeeded, CreatedAt: now, StartedAt: now, EndedAt: now, Trace: trace,
		}, slices.Values([]kernel.Output{})); err == nil {
			err = host.Ledger.Update(put)
		}
	}
	if err != nil {
		return fmt.Errorf("%s is written, but is not in the history: %w", export.Path, err)
	}
	return nil
}

func (e Export) trace(ctx context.Context, host feature.Host) (*execution.Trace, error) {
	root, trace := host.Project.Root, &execution.Trace{Record: usage.Record{How: Exported}}
	for i, name := range append([]string{e.Path}, slices.Compact(slices.Sorted(slices.Values(e.Files)))...) {
		path := usage.Path(name).In(root)
		entry, err := host.Executions.Hashes().Sum(ctx, path)
		if err != nil {
			return nil, err
		}
		file := usage.File{Path: usage.Path(strings.TrimPrefix(path, root+"/")), How: Exported, Read: &entry}
		if i == 0 {
			file.Read, file.Wrote = nil, &entry
		}
		trace.Files = append(trace.Files, file)
	}
	for _, figure := range e.Figures {
		trace.After = append(trace.After, execution.Dependency{ID: figure.Execution, Variables: []string{figure.As}})
	}
	return trace, nil
}
