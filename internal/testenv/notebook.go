package testenv

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Notebook is an .ipynb file as strict JSON gives it, read apart from the code under test.
type Notebook struct {
	Minor    int            `json:"nbformat_minor"`
	Metadata map[string]any `json:"metadata"`
	Cells    []Cell         `json:"cells"`
}

// Cell is one cell of a Notebook.
type Cell struct {
	ID       string `json:"id"`
	Kind     string `json:"cell_type"`
	Source   Lines  `json:"source"`
	Count    int    `json:"execution_count"`
	Metadata struct {
		Tags      []string       `json:"tags"`
		Omicos    map[string]any `json:"omicos"`
		Papermill struct {
			Status    string `json:"status"`
			Exception *bool  `json:"exception"`
		} `json:"papermill"`
	} `json:"metadata"`
	Outputs []Output `json:"outputs"`
}

// Output is one output of a Cell.
type Output struct {
	Type      string                     `json:"output_type"`
	Name      string                     `json:"name"`
	Text      Lines                      `json:"text"`
	Data      map[string]json.RawMessage `json:"data"`
	ErrorName string                     `json:"ename"`
	Value     string                     `json:"evalue"`
	Traceback []string                   `json:"traceback"`
}

// Lines is text that is stored as a string or a list of them.
type Lines string

// UnmarshalJSON implements json.Unmarshaler.
func (l *Lines) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = Lines(strings.Join(lines, ""))
	return nil
}

// Text is the cell's streams, plain results and errors, in order.
func (c Cell) Text() string {
	var text strings.Builder
	for _, output := range c.Outputs {
		var plain Lines
		_ = json.Unmarshal(output.Data["text/plain"], &plain)
		text.WriteString(string(output.Text + plain))
		if output.Type == "error" {
			text.WriteString(output.ErrorName + ": " + output.Value)
		}
	}
	return text.String()
}

// Figures counts the cell's PNG outputs.
func (c Cell) Figures() (count int) {
	for _, output := range c.Outputs {
		if output.Data["image/png"] != nil {
			count++
		}
	}
	return count
}

// Statuses lists each cell's status, with spaces between.
func (n Notebook) Statuses() string {
	var statuses []string
	for _, cell := range n.Cells {
		statuses = append(statuses, cell.Metadata.Papermill.Status)
	}
	return strings.Join(statuses, " ")
}

// Notebook reads a notebook of the project.
func (p *Project) Notebook(name string) (n Notebook) {
	p.T.Helper()
	if err := json.Unmarshal([]byte(p.Read(name)), &n); err != nil {
		p.T.Fatalf("%s: %v", name, err)
	}
	return n
}

// WriteNotebook makes a notebook for the kernelspec "python3", "ir" or another,
// with cells named c1, c2 and so on. A source that starts with "#tags: a b\n" gets
// those tags instead of that line, and one that starts with "#markdown\n" is Markdown.
func (p *Project) WriteNotebook(name, kernelspec string, sources ...string) {
	p.T.Helper()
	cells := []any{}
	for i, source := range sources {
		metadata := map[string]any{}
		cell := map[string]any{"id": fmt.Sprint("c", i+1), "metadata": metadata, "cell_type": "markdown"}
		if rest, tagged := strings.CutPrefix(source, "#tags: "); tagged {
			rest, source, _ = strings.Cut(rest, "\n")
			metadata["tags"] = strings.Fields(rest)
		}
		source, isMarkdown := strings.CutPrefix(source, "#markdown\n")
		if cell["source"] = source; !isMarkdown {
			cell["cell_type"], cell["outputs"], cell["execution_count"] = "code", []any{}, nil
		}
		cells = append(cells, cell)
	}
	language := map[string]string{"ir": "R", "bash": "bash"}[kernelspec]
	if language == "" {
		language = "python"
	}
	data, err := json.MarshalIndent(map[string]any{
		"nbformat": 4, "nbformat_minor": 5, "cells": cells,
		"metadata": map[string]any{"kernelspec": map[string]string{"name": kernelspec, "display_name": kernelspec, "language": language}},
	}, "", " ")
	if err != nil {
		p.T.Fatal(err)
	}
	p.Write(name, string(data)+"\n")
}

// Validate checks notebooks against the schema of the version that each declares, with nbformat.
func (p *Project) Validate(names ...string) {
	p.T.Helper()
	const script = `
import json, sys, nbformat.validator
for path in sys.argv[1:]:
    for error in nbformat.validator.iter_validate(json.load(open(path, encoding="utf-8"))):
        sys.exit(f"{path}: {error}")`
	Finish(p.Command("python3", append([]string{"-c", script}, names...)...)).Expect(p.T, 0)
}
