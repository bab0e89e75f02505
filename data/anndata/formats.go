package anndata

import (
	"path/filepath"
	"slices"
	"strings"
)

// Handles reports whether a file's name is that of an .h5ad, .h5mu or 10x .h5 file.
func Handles(name string) bool {
	return slices.Contains([]string{".h5ad", ".h5mu", ".h5", ".hdf5"}, strings.ToLower(filepath.Ext(name)))
}
