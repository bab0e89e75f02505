package tableview

import (
	"context"
	"errors"

	"omicos/data/table"
	"omicos/execution"
	"omicos/internal/op"
	"omicos/ui/pane"
)

// OpenVariable shows a kernel's data frame or matrix over the whole screen. In Python, the name may be dotted.
func OpenVariable(env *pane.Env, ref execution.KernelRef, name string) {
	pane.Go(env, func() (table.Source, error) { return Variable(env.Context, env.Client, ref, name) },
		pane.Shown(env, func(source table.Source) { Open(env, name, source) }))
}

// Variable is a kernel's data frame or matrix, with its row labels as the first column. It waits for the kernel.
func Variable(ctx context.Context, client op.Client, ref execution.KernelRef, name string) (table.Source, error) {
	at := execution.CellsInput{KernelRef: ref, Name: name}
	whole, err := execution.OpCells.Call(ctx, client, at)
	return variable{client, at, table.Header{Columns: whole.Names, RowNames: true, Rows: whole.Rows, Round: true}}, err
}

type variable struct {
	client op.Client
	at     execution.CellsInput
	header table.Header
}

func (v variable) Header() table.Header { return v.header }

func (v variable) Cells(ctx context.Context, rows, columns []int) ([][]string, error) {
	if v.at.Rows, v.at.Columns = rows, columns; len(rows) == 0 {
		return nil, nil
	}
	part, err := execution.OpCells.Call(ctx, v.client, v.at)
	if err != nil {
		return nil, err
	}
	if part.Rows != v.header.Rows || part.Columns != len(v.header.Columns) {
		return nil, errors.New("the variable has changed; close it and open it again")
	}
	cells := make([][]string, len(rows))
	for _, column := range part.Cells {
		for i, cell := range column[:min(len(column), len(rows))] {
			cells[i] = append(cells[i], cell)
		}
	}
	return cells, nil
}
