package anndata

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omicos/kernel/driver"
)

// Package is the Python package that plotting code imports. Every omicos kernel has it.
const Package = driver.AnnDataPackage

// inline imports the package without binding a name.
const inline = `__import__("` + Package + `")`

type argument struct {
	name  string
	value any
}

// arguments are those of the package's plot function that differ from its defaults. The settings must be Checked.
func (s Settings) arguments() (list []argument) {
	add := func(name string, value any, differs bool) {
		if differs {
			list = append(list, argument{name, value})
		}
	}
	add("modality", s.Modality, s.Modality != "")
	add("embedding", s.Embedding, s.Embedding != "")
	add("axes", s.Axes, !slices.Equal(s.Axes, Defaults().Axes))
	add("color", s.Color, s.Field != "")
	add("field", s.Field, s.Field != "")
	add("features", s.Features, s.Features != nil)
	add("threshold", s.Threshold, s.Threshold != 0)
	add("group_by", s.GroupBy, s.GroupBy != "")
	add("source", s.Source, s.Source != "X")
	add("layer", s.Layer, s.Layer != "")
	add("max_points", nil, s.AllCells)
	add("max_points", s.MaxPoints, s.MaxPoints != DefaultPoints)
	add("seed", s.Seed, s.Seed != 0)
	return list
}

// Code draws the plot in a notebook: of the file at path or, without one, of the variable.
func (s Settings) Code(path string) string {
	data := s.Variable
	if path != "" {
		data = literal(path)
	}
	return "import " + Package + "\n\n" + s.call(Package, data)
}

// receiptedCode also prints the plot's numbers, and leaves no variable behind.
func (s Settings) receiptedCode() string {
	return s.call(inline, s.Variable, argument{"receipt_for", s.Variable})
}

func auditCode(variable string, options ...string) string {
	return inline + ".audit(" + strings.Join(append([]string{variable, literal(variable)}, options...), ", ") + ")"
}

func (s Settings) call(module, data string, more ...argument) string {
	const width = 72
	items := []string{data, literal(s.Plot)}
	for _, a := range append(s.arguments(), more...) {
		if features, ok := a.value.([]string); ok {
			items = append(items, listItems(a.name+"=[", features)...)
		} else {
			items = append(items, a.name+"="+literal(a.value))
		}
	}
	if line := module + ".plot(" + strings.Join(items, ", ") + ")"; len(line) <= width {
		return line
	}
	lines := []string{"   "}
	for _, item := range items {
		if last := lines[len(lines)-1]; len(last) > 3 && len(last)+len(item)+2 > width {
			lines = append(lines, "   ")
		}
		lines[len(lines)-1] += " " + item + ","
	}
	return module + ".plot(\n" + strings.Join(lines, "\n") + "\n)"
}

// listItems keeps a list's items apart, so that lines can break between them.
func listItems(opening string, values []string) (items []string) {
	for _, value := range values {
		items = append(items, literal(value))
	}
	items[0] = opening + items[0]
	items[len(items)-1] += "]"
	return items
}

func literal(value any) string {
	switch value := value.(type) {
	case nil:
		return "None"
	case string:
		// Python reads all of Go's escapes, which also expose what is invisible.
		return strconv.Quote(value)
	case []int:
		return fmt.Sprintf("(%d, %d)", value[0], value[1])
	}
	return fmt.Sprint(value)
}

// CopyPackage puts the package into a notebook's folder, for Jupyter. It leaves one that is there as it is.
func CopyPackage(folder string) (copied bool, err error) {
	target := filepath.Join(folder, Package)
	if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	files, err := driver.AnnDataFiles()
	if err != nil {
		return false, err
	}
	staging, err := os.MkdirTemp(folder, "."+Package)
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	if err := os.CopyFS(filepath.Join(staging, Package), files); err != nil {
		return false, err
	}
	return true, os.Rename(filepath.Join(staging, Package), target)
}
