// Package table reads tables of any size a part at a time, and searches, sorts and summarises them in bounded memory.
package table

import "context"

// Source is a table that gives its cells as text. Its methods may be called from several goroutines.
type Source interface {
	// Header is what is known so far. It never waits.
	Header() Header
	// Cells gives some columns of some rows, both ascending and counted from 0. Rows past the end are left out.
	// A whole column is read as runs of consecutive rows, tens of thousands at a time.
	Cells(ctx context.Context, rows, columns []int) ([][]string, error)
}

// Header describes a table.
type Header struct {
	Columns []string
	// RowNames says that the first column names the rows.
	RowNames bool
	// Rows is their number, or a guess if Estimated.
	Rows      int
	Estimated bool
	// Round says that numbers come from memory with all their digits, and are best shown with fewer.
	Round bool
	// DecimalComma says that numbers are written like 1,5.
	DecimalComma bool
	// Damage, if set, says why the rows end early.
	Damage error
}

// Run lists count numbers from first on.
func Run(first, count int) []int {
	numbers := make([]int, max(count, 0))
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}
