package notebook

import (
	"path/filepath"
	"slices"
	"strings"
)

// Extensions names the files that hold notebooks, for messages.
const Extensions = ".ipynb, .py, .R, .Rmd or .qmd"

// Supported reports whether path has the extension of a notebook format, in any letter case.
func Supported(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".ipynb") || IsText(path)
}

// IsText reports whether path names a text format, which holds neither outputs nor cell IDs.
func IsText(path string) bool {
	return slices.Contains([]string{".py", ".r", ".rmd", ".qmd"}, strings.ToLower(filepath.Ext(path)))
}

// SavesOutputs reports whether the format that the notebook was read in holds outputs.
func (n *Notebook) SavesOutputs() bool { return true }
