// Package notebook reads and writes .ipynb files without losing or reordering
// anything in them: what it does not understand stays as the raw JSON it was.
// Scripts, R Markdown and Quarto files open into the same model.
package notebook

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/notebook/textformat"
)

// minorWithIDs is the first version of format 4 in which cells have IDs.
const minorWithIDs = 5

// Notebook is one file in format 4, or in a text format.
type Notebook struct {
	Cells    []Cell
	Metadata jsonx.Object

	minor  int
	fields jsonx.Object // the top level, with stand-ins for cells and metadata
	layout layout
	text   *textformat.File // nil unless read from a text format
}

// layout is the white space of the file as it was read.
type layout struct {
	indent       string // empty for a file on one line
	crlf         bool
	finalNewline bool
	spaced       bool // a file on one line has a space after each colon and comma
	respell      bool // its strings may hold lone surrogates, so their escapes are not kept
}

var jupyterLayout = layout{indent: " ", finalNewline: true}

// New returns an empty notebook in format 4.5.
func New(language kernel.Language) *Notebook {
	return &Notebook{
		Metadata: jsonx.Object{}.With("kernelspec", textformat.UsualKernelspec(string(language))),
		minor:    minorWithIDs,
		fields:   jsonx.Object{}.With("cells", nil).With("metadata", nil).With("nbformat", 4).With("nbformat_minor", minorWithIDs),
		layout:   jupyterLayout,
	}
}

// Clone returns a snapshot. It shares the cells' contents, which are never changed in place.
func (n *Notebook) Clone() *Notebook {
	clone := *n
	clone.Cells = slices.Clone(n.Cells)
	return &clone
}

// Upgrade moves an older file to format 4.5, where cell IDs are saved.
func (n *Notebook) Upgrade() {
	if n.minor < minorWithIDs {
		n.minor, n.fields = minorWithIDs, n.fields.With("nbformat_minor", minorWithIDs)
	}
}

// SavesIDs reports whether the file's format has cell IDs.
func (n *Notebook) SavesIDs() bool { return n.text == nil && n.minor >= minorWithIDs }

// HasStrayIDs reports whether cells have IDs that the declared format does not allow.
func (n *Notebook) HasStrayIDs() bool {
	return n.minor < minorWithIDs && slices.ContainsFunc(n.Cells, func(c Cell) bool { return c.fields.Get("id") != nil })
}

// Index returns the position of the cell with that ID, or -1.
func (n *Notebook) Index(id string) int {
	return slices.IndexFunc(n.Cells, func(c Cell) bool { return c.ID == id })
}

// KernelName is the kernelspec that the notebook asks for, or empty.
func (n *Notebook) KernelName() (name string) {
	n.Metadata.Child("kernelspec").Decode("name", &name)
	return name
}

// LanguageName is the language as the file spells it, or empty.
func (n *Notebook) LanguageName() string {
	var declared, lastRun, implied string
	n.Metadata.Child("kernelspec").Decode("language", &declared)
	n.Metadata.Child("language_info").Decode("name", &lastRun)
	if name := n.KernelName(); name == "ir" {
		implied = "R"
	}
	return cmp.Or(declared, lastRun, implied)
}

// Language is the notebook's language; Python if it names none.
func (n *Notebook) Language() (kernel.Language, error) {
	return kernel.ParseLanguage(n.LanguageName())
}

// RecordInterpreter notes which interpreter produced the outputs, as Jupyter does.
func (n *Notebook) RecordInterpreter(language kernel.Language, version string) {
	described := n.Metadata.Child("language_info")
	if len(described) == 0 {
		switch described = described.With("name", language); language {
		case kernel.Python:
			described = described.With("file_extension", ".py").With("mimetype", "text/x-python")
		case kernel.R:
			described = described.With("file_extension", ".r").With("mimetype", "text/x-r-source").With("name", "R")
		}
	}
	if version != "" {
		described = described.With("version", version)
	}
	n.Metadata = n.Metadata.With("language_info", described)
}

// ValidID reports whether nbformat accepts id for a cell.
func ValidID(id string) bool {
	return id != "" && len(id) <= 64 && !strings.ContainsFunc(id, func(r rune) bool {
		return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	})
}

// repairIDs replaces missing, invalid and repeated IDs. The new ones follow from
// the content, so that reading a file twice names its cells alike.
func (n *Notebook) repairIDs() {
	owner := make(map[string]int, len(n.Cells))
	for i, cell := range slices.Backward(n.Cells) {
		if ValidID(cell.ID) {
			owner[cell.ID] = i
		}
	}
	attempts := map[string]int{}
	for i := range n.Cells {
		cell := &n.Cells[i]
		if at, valid := owner[cell.ID]; valid && at == i {
			continue
		}
		for taken := true; taken; _, taken = owner[cell.ID] {
			attempts[cell.source]++
			sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", attempts[cell.source], cell.source))
			cell.ID = hex.EncodeToString(sum[:4])
		}
		owner[cell.ID] = i
	}
}
