package kernel

import (
	"fmt"
	"strings"
)

// Tables is the part of a Kernel that shows data frames and matrices.
type Tables interface {
	// Cells returns some ascending rows and columns of a variable.
	Cells(name string, rows, columns []int) (Cells, error)
}

// Cells are part of a data frame, as text. Its column 0 holds the rows' labels.
type Cells struct {
	// Rows and Columns are the size of the whole.
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
	// Names are those of all columns, and given only when no rows are asked for.
	Names []string `json:"names,omitempty"`
	// Cells has a list for each column that was asked for.
	Cells [][]string `json:"cells,omitempty"`
}

func (k *supervised) Cells(name string, rows, columns []int) (Cells, error) {
	list := func(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }
	return ask[Cells](k, "table", list(rows), list(columns), name)
}

func (k jupyterKernel) Cells(string, []int, []int) (Cells, error) {
	return Cells{}, k.unable("read a table")
}
