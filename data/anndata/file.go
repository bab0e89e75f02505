package anndata

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/op"
)

// Reader reads files with h5py, outside every kernel. It takes no lock, and keeps no file open.
type Reader struct {
	Python  Python
	Helpers *Helpers
}

// Part names a file, or one of its modalities or genomes.
type Part struct {
	Path     string `json:"path"`
	Modality string `json:"modality,omitempty"`
}

// CellsInput asks for some of obs or var. Rows ascend, and column 0 has the names.
type CellsInput struct {
	Part
	Table   string `json:"table"`
	Rows    []int  `json:"rows"`
	Columns []int  `json:"columns"`
	// Modified is that of the Summary whose columns these are.
	Modified time.Time `json:"modified"`
}

// FeaturesInput asks for the IDs of the features of X or raw.
type FeaturesInput struct {
	Part
	Source string `json:"source"`
}

// PlotInput asks for a plot of a file.
type PlotInput struct {
	Path     string   `json:"path"`
	Settings Settings `json:"settings"`
	// Format is png, svg or pdf.
	Format string `json:"format"`
}

// Figure is a drawn plot, with its numbers.
type Figure struct {
	Image   []byte         `json:"image"`
	Receipt jsontext.Value `json:"receipt"`
}

// Summary describes a file.
func (r Reader) Summary(ctx context.Context, file Part) (Summary, error) {
	before := modified(file.Path)
	summary, err := ask[Summary](ctx, r, "summary", file.Path, map[string]any{})
	summary.Modified = before
	return summary, err
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{} // reading it says why
	}
	return info.ModTime().UTC()
}

// Cells gives values as text, in full. A missing one is empty.
func (r Reader) Cells(ctx context.Context, in CellsInput) ([][]string, error) {
	cells, err := ask[[][]string](ctx, r, "cells", in.Path, map[string]any{"modality": in.Modality, "table": in.Table, "rows": in.Rows, "columns": in.Columns})
	if !modified(in.Path).Equal(in.Modified) {
		return nil, op.Errorf(op.Conflict, "%s has changed since it was opened; open it again", filepath.Base(in.Path))
	}
	return cells, err
}

// Features lists the IDs of a matrix's columns.
func (r Reader) Features(ctx context.Context, in FeaturesInput) ([]string, error) {
	return ask[[]string](ctx, r, "features", in.Path, map[string]any{"modality": in.Modality, "source": in.Source})
}

// Plot draws straight from a file, which also needs matplotlib.
func (r Reader) Plot(ctx context.Context, in PlotInput) (Figure, error) {
	checked, err := in.Settings.Checked()
	if err != nil {
		return Figure{}, err
	}
	settings := map[string]any{"plot": checked.Plot}
	for _, a := range checked.arguments() {
		settings[a.name] = a.value
	}
	return ask[Figure](ctx, r, "plot", in.Path, map[string]any{"modality": checked.Modality, "settings": settings, "format": in.Format})
}

func ask[Answer any](ctx context.Context, r Reader, question, path string, request map[string]any) (answer Answer, err error) {
	if request["path"], err = readable(path); err != nil {
		return answer, err
	}
	request["question"] = question
	h, err := r.Helpers.borrow(ctx, r.Python)
	if err != nil {
		return answer, r.unsuitable(err)
	}
	line, err := h.ask(ctx, jsonx.Raw(request))
	if err != nil {
		return answer, err
	}
	var reply struct {
		Answer  Answer `json:"answer"`
		Refused string `json:"refused"`
		Lacks   string `json:"lacks"`
	}
	err = jsonx.Unmarshal(line, &reply, jsonx.Lenient())
	if reply.Lacks != "" {
		h.end() // the next one will see what the user installs
		if reply.Lacks == "numpy" {
			reply.Lacks = "h5py"
		}
		return answer, r.unsuitable(fmt.Errorf("%s has no %s; install it there, or name another Python with --python", h.name(), reply.Lacks))
	}
	if r.Helpers.keep(h); reply.Refused != "" {
		err = invalid("%s", reply.Refused)
	}
	return reply.Answer, err
}

// unsuitable is op.Denied if the project's own Python was passed over.
func (r Reader) unsuitable(err error) error {
	if r.Python.Withheld == "" {
		return err
	}
	return op.Errorf(op.Denied, "%v. The project's omicos.toml names %s, which a read never runs unasked", err, r.Python.Withheld)
}

// readable gives the absolute path of a regular file. Opening a pipe would wait for ever.
func readable(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", op.Errorf(op.NotFound, "there is no file %s", path)
	case err != nil:
		return "", err
	case info.IsDir():
		return "", invalid("%s is a folder; a Zarr store or a 10x folder has to be loaded in a notebook", path)
	case !info.Mode().IsRegular():
		return "", invalid("%s is not a regular file, and HDF5 cannot be read from a stream; save it first", path)
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	// Not filepath.Abs, which would take .. from a symlink's name instead of its target.
	here, err := os.Getwd()
	return here + "/" + path, err
}
