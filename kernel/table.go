package kernel

// Tables is the part of a Kernel that shows data frames and matrices.
type Tables interface {
	// Table returns some rows of the data frame or matrix in a variable.
	Table(name string, firstRow, rows int) (Table, error)
}
