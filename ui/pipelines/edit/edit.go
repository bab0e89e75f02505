// Package edit changes a pipeline's TOML file as a careful person would: only what
// differs is written again, so comments and layout stay.
package edit

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"omicos/internal/atomicfile"
	"omicos/notebook/params"
	"omicos/pipeline"
)

// File is a pipeline's file as it was read. Its methods return changed copies, and only Save writes.
type File struct {
	// Path is relative to the project.
	Path       string
	Definition pipeline.Definition

	root  string
	stamp atomicfile.Stamp
	top   block
	steps []block
	tail  string
	crlf  bool
}

// Open reads a valid pipeline's file.
func Open(root, path string) (File, error) {
	f, absolute := File{Path: path, root: root}, filepath.Join(root, path)
	f.stamp = atomicfile.StampOf(absolute)
	var err error
	if f.Definition, err = pipeline.ReadFile(root, absolute, nil); err != nil {
		return f, errors.New(strings.Replace(err.Error(), absolute, path, 1))
	}
	data, err := os.ReadFile(absolute)
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	if f.crlf = strings.Contains(string(data), "\r\n"); !strings.HasPrefix(strings.TrimSpace(text), "{") {
		f.top, f.steps, f.tail = split(strings.TrimSuffix(text, "\n") + "\n")
	}
	return f, err
}

// Changed reports whether the file has been written since it was read.
func (f File) Changed() bool { return atomicfile.StampOf(filepath.Join(f.root, f.Path)) != f.stamp }

// Editable reports whether each step is under a [[steps]] header of its own, as the other methods need.
func (f File) Editable() bool { return len(f.steps) > 0 && len(f.steps) == len(f.Definition.Steps) }

// New is a file that does not exist yet, with a definition's content.
func New(root, path string, d pipeline.Definition) File {
	f := File{Path: path, root: root, Definition: pipeline.Definition{Language: d.Language}}
	f.top = f.top.with(assignment("title", d.Title)).with(assignment("language", string(d.Language)))
	if d.Observe != nil {
		f.top = f.top.with(assignment("observe", *d.Observe))
	}
	f = f.WithSettings(d, parameterLines(d))
	for _, r := range d.References {
		reference := block{{text: "[[references]]\n"}, assignment("id", r.ID), assignment("version", r.Version), assignment("text", r.Text)}
		f.top = append(f.top, statement{lead: "\n", text: reference.String(), name: "references", table: true})
	}
	for i, step := range d.Steps {
		f = f.Insert(i, step)
	}
	return f
}

// Parameters are the lines under [parameters].
func (f File) Parameters() string {
	written := slices.DeleteFunc(slices.Clone(f.top), func(s statement) bool { return s.name != "parameters" })
	if len(written) == 1 && written[0].table && strings.HasPrefix(written[0].text, "[parameters]") {
		_, lines, _ := strings.Cut(written[0].text, "\n")
		return strings.TrimSpace(lines)
	}
	return parameterLines(f.Definition)
}

func parameterLines(d pipeline.Definition) string {
	var lines []string
	parameters, _ := params.FromJSON(d.Parameters).(params.Map)
	for _, entry := range parameters {
		lines = append(lines, toml.Key{entry.Name}.String()+" = "+parameter(entry.Value))
	}
	return strings.Join(lines, "\n")
}

func parameter(value params.Value) string {
	var items []string
	switch value := value.(type) {
	case params.Map:
		for _, entry := range value {
			items = append(items, toml.Key{entry.Name}.String()+" = "+parameter(entry.Value))
		}
		return "{ " + strings.Join(items, ", ") + " }"
	case []params.Value:
		for _, item := range value {
			items = append(items, parameter(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case string, bool:
		return literal(value)
	}
	return params.Text(value) // a number; TOML has no null, and Save says so
}

// WithSettings takes the title, the inputs and the resources from d, and the lines under [parameters].
func (f File) WithSettings(d pipeline.Definition, parameters string) File {
	if parameters = strings.TrimSpace(parameters); parameters != f.Parameters() {
		table := statement{name: "parameters", table: true, lead: "\n"}
		if parameters != "" {
			table.text = "[parameters]\n" + parameters + "\n"
		}
		f.top = f.top.with(table)
	}
	f.top = f.top.changed(settings(f.Definition), settings(d))
	return f
}

// WithStep replaces a step.
func (f File) WithStep(at int, step pipeline.Step) File {
	f.steps = slices.Clone(f.steps)
	f.steps[at] = f.steps[at].changed(f.fields(f.Definition.Steps[at]), f.fields(step))
	return f
}

// Insert adds a step.
func (f File) Insert(at int, step pipeline.Step) File {
	f.steps = slices.Insert(slices.Clone(f.steps), at, block{{lead: "\n", text: "[[steps]]\n"}}.changed(f.fields(pipeline.Step{}), f.fields(step)))
	return f
}

// Without leaves a step out.
func (f File) Without(at int) File {
	f.steps = slices.Delete(slices.Clone(f.steps), at, at+1)
	return f
}

// Swap exchanges two steps.
func (f File) Swap(a, b int) File {
	f.steps = slices.Clone(f.steps)
	f.steps[a], f.steps[b] = f.steps[b], f.steps[a]
	return f
}

// Save writes the file, if it is valid and nobody else has changed it, and returns it as it now reads.
func (f File) Save() (File, error) {
	text := f.top.String()
	for _, step := range f.steps {
		text += step.String()
	}
	if text += f.tail; f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if _, err := pipeline.Parse(f.root, f.Path, []byte(text), nil); err != nil {
		// The line would be one of a file that the user has not seen.
		_, what, _ := strings.Cut(strings.TrimPrefix(err.Error(), f.Path), ": ")
		return f, errors.New(what)
	}
	absolute := filepath.Join(f.root, f.Path)
	if err := os.MkdirAll(filepath.Dir(absolute), 0o777); err != nil {
		return f, err
	}
	_, err := atomicfile.Write(absolute, atomicfile.Options{Expect: &f.stamp}, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err != nil {
		return f, fmt.Errorf("%s was not saved: %w", f.Path, err)
	}
	return Open(f.root, f.Path)
}

// field is some keys that are written together. A nil value leaves its key out.
type field []struct {
	name  string
	value any
}

func (b block) changed(from, to []field) block {
	for i, field := range to {
		for _, key := range field {
			if !reflect.DeepEqual(field, from[i]) {
				b = b.with(assignment(key.name, key.value))
			}
		}
	}
	return b
}
