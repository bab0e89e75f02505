package anndata

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"omicos/data/table"
)

// Summary is what a data set holds.
type Summary struct {
	// Format is h5ad, h5mu, "10x v2" or "10x v3". A modality has a Name instead.
	Format string `json:"format,omitempty"`
	Name   string `json:"name,omitempty"`
	// Modified is when the file was last written.
	Modified time.Time `json:"modified,omitzero"`
	// Shape is the numbers of observations and of variables.
	Shape    [2]int    `json:"shape"`
	X        *Element  `json:"X"`
	Raw      *Element  `json:"raw"`
	Layers   []Element `json:"layers"`
	ObsNames Element   `json:"obs_names"`
	Obs      []Element `json:"obs"`
	VarNames Element   `json:"var_names"`
	Var      []Element `json:"var"`
	Obsm     []Element `json:"obsm"`
	Varm     []Element `json:"varm"`
	Obsp     []Element `json:"obsp"`
	Varp     []Element `json:"varp"`
	Uns      []Element `json:"uns"`
	// Modalities are those of a MuData, or the genomes of a 10x v2 file that has several.
	Modalities []Summary `json:"modalities,omitempty"`
}

// Element is a matrix, a column or an entry of uns.
type Element struct {
	Name  string `json:"name"`
	Dtype string `json:"dtype,omitempty"`
	Shape []int  `json:"shape,omitempty"`
	// Encoding is dense, csr, csc, table, dict or scalar, or another of anndata's.
	Encoding string `json:"encoding,omitempty"`
	// Stored counts a sparse matrix's entries.
	Stored     int64 `json:"stored,omitzero"`
	Categories int   `json:"categories,omitzero"`
	// Examples are the first values, categories or keys.
	Examples []string `json:"examples,omitempty"`
}

// Groups reports whether a column can group cells.
func (e Element) Groups() bool {
	return slices.Contains([]string{"category", "string", "str", "object", "bool", "boolean"}, e.Dtype)
}

// Modality returns the part of that name, or the whole for none.
func (s Summary) Modality(name string) (Summary, error) {
	names := []string{}
	for _, part := range s.Modalities {
		if names = append(names, part.Name); part.Name == name {
			part.Modified = s.Modified
			return part, nil
		}
	}
	if name != "" {
		return s, invalid("there is no modality %q; the file has %s", name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	return s, nil
}

// Header describes the table obs or var.
func (s Summary) Header(name string) table.Header {
	names, columns, rows := s.ObsNames, s.Obs, s.Shape[0]
	if name == "var" {
		names, columns, rows = s.VarNames, s.Var, s.Shape[1]
	}
	header := table.Header{Columns: []string{names.Name}, RowNames: true, Rows: rows, Round: true}
	if names.Name == "_index" {
		header.Columns[0] = ""
	}
	for _, column := range columns {
		header.Columns = append(header.Columns, column.Name)
	}
	return header
}
