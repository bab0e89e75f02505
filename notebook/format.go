package notebook

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"omicos/internal/atomicfile"
	"omicos/kernel"
	"omicos/notebook/textformat"
)

// Extensions names the files that hold notebooks, for messages.
const Extensions = ".ipynb, .py, .R, .Rmd or .qmd"

// Supported reports whether path has the extension of a notebook format, in any letter case.
func Supported(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".ipynb") || IsText(path)
}

// IsText reports whether path names a text format, which holds neither outputs nor cell IDs.
func IsText(path string) bool {
	_, isText := textformat.Of(path)
	return isText
}

// SavesOutputs reports whether the format that the notebook was read in holds outputs.
func (n *Notebook) SavesOutputs() bool { return n.text == nil }

func parseText(format textformat.Format, data []byte) (*Notebook, error) {
	if err := checkText(data); err != nil {
		return nil, err
	}
	file, err := textformat.Parse(format, string(data))
	if err != nil {
		return nil, err
	}
	n := New(kernel.Python)
	n.text, n.Metadata = file, n.Metadata.With("kernelspec", file.Kernel)
	for _, read := range file.Cells {
		cell := NewCell("", Kind(read.Kind), read.Source)
		cell.origin = read.Origin
		cell.SetTags(read.Tags)
		if read.Title != "" {
			cell.SetMetadata(cell.Metadata().With("title", read.Title))
		}
		if read.Heading.Line != "" {
			cell.SetMetadata(cell.Metadata().With("chunk", read.Heading))
		}
		if read.Origin.Condition != "" {
			cell.SetMetadata(cell.Metadata().With("eval", read.Origin.Condition))
		}
		n.Cells = append(n.Cells, cell)
	}
	n.repairIDs()
	return n, nil
}

// Text returns the notebook in a text format. It fails if that would read back as other cells.
func (n *Notebook) Text(format textformat.Format) (string, error) {
	var spec textformat.Kernelspec
	n.Metadata.Decode("kernelspec", &spec)
	if spec.Language = n.LanguageName(); spec.Language == "" {
		spec.Language = string(kernel.Python)
	}
	cells := make([]textformat.Cell, len(n.Cells))
	for i, cell := range n.Cells {
		cells[i] = textformat.Cell{Kind: string(cell.kind), Source: cell.source, Tags: cell.Tags(), Origin: cell.origin}
		cell.Metadata().Decode("title", &cells[i].Title)
		cell.Metadata().Decode("chunk", &cells[i].Heading)
	}
	return textformat.Render(format, n.text, spec, cells)
}

func (n *Notebook) saveText(path string, format textformat.Format, expect atomicfile.Stamp) (atomicfile.Stamp, error) {
	text, err := n.Text(format)
	if err != nil {
		return atomicfile.Stamp{}, fmt.Errorf("cannot write %s: %w", path, err)
	}
	if now := atomicfile.StampOf(path); now != (atomicfile.Stamp{}) && now.Size == int64(len(text)) {
		if held, err := os.ReadFile(path); err == nil && string(held) == text {
			return now, nil
		}
	}
	return atomicfile.Write(path, atomicfile.Options{Expect: &expect}, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
