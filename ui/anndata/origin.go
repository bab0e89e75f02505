package anndata

import (
	"context"
	"slices"

	"omicos/data/anndata"
	"omicos/data/table"
	"omicos/execution"
	"omicos/internal/op"
	"omicos/ui/pane"
	"omicos/ui/tableview"
)

// origin is a file or a variable. The methods that take a context wait, so they run in the background.
type origin interface {
	// describe also returns the origin to use from then on.
	describe(ctx context.Context) (origin, anndata.Summary, error)
	features(ctx context.Context, modality, source string) ([]string, error)
	plot(ctx context.Context, settings anndata.Settings) (anndata.Figure, error)
	openTable(env *pane.Env, title string, part anndata.Summary, name string)
}

type file struct {
	client op.Client
	path   string
}

func (f file) describe(ctx context.Context) (origin, anndata.Summary, error) {
	summary, err := anndata.OpSummary.Call(ctx, f.client, anndata.Part{Path: f.path})
	return f, summary, err
}

func (f file) features(ctx context.Context, modality, source string) ([]string, error) {
	return anndata.OpFeatures.Call(ctx, f.client, anndata.FeaturesInput{Part: anndata.Part{Path: f.path, Modality: modality}, Source: source})
}

func (f file) plot(ctx context.Context, settings anndata.Settings) (anndata.Figure, error) {
	return anndata.OpPlotFile.Call(ctx, f.client, anndata.PlotInput{Path: f.path, Settings: settings, Format: "png"})
}

func (f file) openTable(env *pane.Env, title string, part anndata.Summary, name string) {
	at := anndata.CellsInput{Part: anndata.Part{Path: f.path, Modality: part.Name}, Table: name, Modified: part.Modified}
	tableview.Open(env, title, storedTable{f.client, at, part.Header(name)})
}

// storedTable is a file's obs or var as a table.Source.
type storedTable struct {
	client op.Client
	at     anndata.CellsInput
	header table.Header
}

func (t storedTable) Header() table.Header { return t.header }

func (t storedTable) Cells(ctx context.Context, rows, columns []int) ([][]string, error) {
	t.at.Rows, t.at.Columns = rows, columns
	return anndata.OpCells.Call(ctx, t.client, t.at)
}

type variable struct {
	client op.Client
	anndata.Variable
}

func (v variable) describe(ctx context.Context) (origin, anndata.Summary, error) {
	v.Generation = ""
	audited, err := anndata.OpAudit.Call(ctx, v.client, v.Variable)
	return variable{v.client, audited.Variable}, audited.Summary, err
}

func (v variable) features(ctx context.Context, _, source string) ([]string, error) {
	name := v.Name + ".var"
	if source == "raw" {
		name = v.Name + ".raw.var"
	}
	features, err := tableview.Variable(ctx, v.client, execution.KernelRef{Kernel: v.Kernel}, name)
	if err != nil {
		return nil, err
	}
	rows, err := features.Cells(ctx, table.Run(0, features.Header().Rows), []int{0})
	return slices.Concat(rows...), err
}

func (v variable) plot(ctx context.Context, settings anndata.Settings) (anndata.Figure, error) {
	return anndata.OpPlotLive.Call(ctx, v.client, anndata.LivePlotInput{Variable: v.Variable, Settings: settings})
}

func (v variable) openTable(env *pane.Env, _ string, _ anndata.Summary, name string) {
	tableview.OpenVariable(env, execution.KernelRef{Kernel: v.Kernel}, v.Name+"."+name)
}
