// Package textformat reads and writes notebooks that are plain text: percent
// scripts, R Markdown and Quarto. Each cell remembers the lines that it came
// from, so what was not changed is written back as it was.
package textformat

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// Format is a text format, named by its extension in lower case.
type Format string

// The formats.
const (
	PythonScript Format = ".py"
	RScript      Format = ".r"
	RMarkdown    Format = ".rmd"
	Quarto       Format = ".qmd"
)

// Of returns the format that path's extension names, if any.
func Of(path string) (Format, bool) {
	format := Format(strings.ToLower(filepath.Ext(path)))
	return format, format.IsScript() || format == RMarkdown || format == Quarto
}

// IsScript reports whether the format is a percent script.
func (f Format) IsScript() bool { return f == PythonScript || f == RScript }

// The kinds of cell, as Jupyter names them.
const (
	code     = "code"
	markdown = "markdown"
	raw      = "raw"
)

const (
	byteOrderMark = "\ufeff"
	skipTag       = "skip-execution"
)

// Cell is one cell. Its source has LF line ends, whatever the file has.
type Cell struct {
	Kind, Source string
	// Title is the text on a script's marker line.
	Title string
	Tags  []string
	// Origin is nil for a cell that was not read from text.
	Origin *Origin
	// Heading stands in for the Origin of a chunk that has been kept in another format.
	Heading Heading
	// defaults are the chunk options in force where it is being written.
	defaults []option
}

// Heading is a chunk's opening line, and the tags that the chunk was read with. It is zero for a plain chunk.
type Heading struct {
	Line string   `json:"line"`
	Tags []string `json:"tags,omitempty"`
}

// Origin is a cell as it was read, with its lines. It never changes.
type Origin struct {
	// Of a chunk that knitr may run: its eval, if that is an R expression; its engine,
	// if that is not the kernel's; and the option by which it takes code from elsewhere.
	Condition, OtherEngine, Borrows string

	cell   Cell
	format Format
	// The marker or opening fence, the content, the closing fence, and the blank lines below.
	head, body, foot, gap string
	// next is the cell that the gap led to.
	next *Origin
	// generated marks a cell that stands for the front matter's params and has no lines.
	generated bool
	// hasCommentedMagics marks a chunk whose body differs from its source by that.
	hasCommentedMagics bool
}

// File is a parsed text notebook. Treat it as read-only.
type File struct {
	Cells  []Cell
	Kernel Kernelspec

	format            Format
	bom, eol          string
	lacksFinalNewline bool
	// commentsMagics is for a document's chunks; a Python script always does.
	commentsMagics bool
	// Above the first cell: a shebang and coding line, a script's YAML header, and blank lines.
	shebang, header, lead string
	last                  *Origin
}

// Parse reads UTF-8 text. Its errors read on from the file's name.
func Parse(format Format, text string) (*File, error) {
	f := &File{format: format, eol: "\n"}
	if rest, found := strings.CutPrefix(text, byteOrderMark); found {
		f.bom, text = byteOrderMark, rest
	}
	all := splitLines(text)
	if len(all) > 0 {
		f.eol = cmp.Or(all[0].end, f.eol)
		if last := &all[len(all)-1]; last.end == "" {
			last.end, f.lacksFinalNewline = f.eol, true
		}
	}
	if format.IsScript() {
		f.readScript(all)
		return f, nil
	}
	return f, f.readDocument(all)
}

// add appends a cell that stood in the file as origin says.
func (f *File) add(cell Cell, origin Origin) {
	origin.cell, origin.format = cell, f.format
	cell.Origin = &origin
	if f.last != nil {
		f.last.next = &origin
	}
	f.last, f.Cells = &origin, append(f.Cells, cell)
}

func (c Cell) sameContent(other Cell) bool {
	return c.Kind == other.Kind && c.Source == other.Source && slices.Equal(c.Tags, other.Tags)
}

// asRead returns the cell as it was read, or the zero Cell.
func (c Cell) asRead() Cell {
	if c.Origin == nil {
		return Cell{}
	}
	return c.Origin.cell
}
