package execution

import (
	"omicos/internal/op"
	"omicos/kernel"
)

// CellsInput asks for some ascending rows and columns of a variable.
type CellsInput struct {
	KernelRef
	Name    string `json:"name"`
	Rows    []int  `json:"rows,omitempty"`
	Columns []int  `json:"columns,omitempty"`
}

// OpCells reads a data frame or matrix in an idle kernel.
var OpCells = op.Def[CellsInput, kernel.Cells]{Name: "kernel.cells", Class: op.HumanOnly}

func (s *Service) registerCells(r op.Registry) {
	OpCells.Handle(r, question(s, func(k kernel.Kernel, in CellsInput) (kernel.Cells, error) {
		return k.Cells(in.Name, in.Rows, in.Columns)
	}))
}
