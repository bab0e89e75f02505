package document

import (
	"cmp"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/notebook"
)

// givenCell is a cell in cells_json. What it leaves out stays as it is.
type givenCell struct {
	ID     string        `json:"id"`
	Kind   notebook.Kind `json:"kind"`
	Source *string       `json:"source"`
	Tags   []string      `json:"tags"`
}

// edits gives the cells that a notebook with the present ones is to have.
func (in UpdateInput) edits(present []Cell) ([]Cell, error) {
	if in.Cells == "" {
		return present, nil
	}
	var given []givenCell
	if err := jsonx.Unmarshal([]byte(in.Cells), &given); err != nil {
		return nil, op.Errorf(op.Invalid, "cells_json must be a JSON list of {id, kind, source}: %v", err)
	}
	known := map[string]Cell{}
	for _, cell := range present {
		known[cell.ID] = cell
	}
	listed := make([]Cell, len(given))
	for i, edit := range given {
		cell, exists := known[edit.ID]
		switch {
		case edit.Source == nil && !exists:
			return nil, op.Errorf(op.Invalid, "entry %d of cells_json has no source, and its id %q is not that of a cell", i+1, edit.ID)
		case edit.Source == nil:
		case strings.Contains(*edit.Source, human.LeftOut) && !strings.Contains(cell.Source, human.LeftOut):
			return nil, op.Errorf(op.Invalid, "the source in entry %d of cells_json is a shortened copy; leave the source out to keep the cell, "+
				"or read it whole with first_cell and cell_count", i+1)
		default:
			cell.Source = *edit.Source
		}
		if edit.Tags != nil {
			cell.Tags = edit.Tags
		}
		cell.ID, cell.Kind = cmp.Or(edit.ID, notebook.NewID()), cmp.Or(edit.Kind, cell.Kind, notebook.Code)
		listed[i] = cell
	}
	if !in.Patch {
		return listed, nil
	}
	return patched(present, listed, known), checkCells(listed)
}

// patched puts known cells in their own places, and each new one after the cell listed before it, or else last.
func patched(present, listed []Cell, known map[string]Cell) (cells []Cell) {
	inPlaceOf, anchor := map[string][]Cell{}, ""
	for _, cell := range listed {
		if _, exists := known[cell.ID]; exists {
			anchor = cell.ID
		}
		inPlaceOf[anchor] = append(inPlaceOf[anchor], cell)
	}
	for _, cell := range present {
		if cells = append(cells, inPlaceOf[cell.ID]...); inPlaceOf[cell.ID] == nil {
			cells = append(cells, cell)
		}
	}
	return slices.Concat(cells, inPlaceOf[""])
}
