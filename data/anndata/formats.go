package anndata

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Handles reports whether a file's name is that of an .h5ad, .h5mu or 10x .h5 file.
func Handles(name string) bool {
	return slices.Contains([]string{".h5ad", ".h5mu", ".h5", ".hdf5"}, strings.ToLower(filepath.Ext(name)))
}

// IsHDF5 reports whether a regular file begins as HDF5 does, whatever its name.
func IsHDF5(path string) bool {
	const signature = "\x89HDF\r\n\x1a\n"
	if _, err := readable(path); err != nil {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, len(signature))
	_, _ = file.ReadAt(head, 0)
	return string(head) == signature
}
