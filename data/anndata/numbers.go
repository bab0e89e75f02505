package anndata

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/data/table"
	"omicos/internal/jsonx"
)

// numbers is a table.Source in memory.
type numbers struct {
	columns []string
	rows    [][]string
}

func (n *numbers) Header() table.Header {
	return table.Header{Columns: n.columns, RowNames: true, Rows: len(n.rows), Round: true}
}

func (n *numbers) Cells(_ context.Context, rows, columns []int) (cells [][]string, _ error) {
	for _, row := range rows {
		if row < len(n.rows) {
			picked := make([]string, len(columns))
			for i, column := range columns {
				picked[i] = n.rows[row][column]
			}
			cells = append(cells, picked)
		}
	}
	return cells, nil
}

// add appends a row: its labels, and then the record's members that the other columns name.
func (n *numbers) add(record map[string]jsontext.Value, row ...string) {
	for _, column := range n.columns[len(row):] {
		text := string(record[column])
		if strings.HasPrefix(text, `"`) || text == "null" {
			text = ""
			_ = jsonx.Unmarshal(record[column], &text, jsonx.Lenient())
		}
		row = append(row, text)
	}
	n.rows = append(n.rows, row)
}

// Numbers is a plot's receipt as a table: a row for each dot, box or bar, or else one of counts.
func (f Figure) Numbers() (table.Source, error) {
	type record = map[string]jsontext.Value
	var receipt struct {
		Order      []string `json:"group_order"`
		Features   []string `json:"features"`
		Groups     []record `json:"groups"`
		Cells      []record `json:"cells"`
		Categories []record `json:"categories"`
		Rest       record   `json:",embed"`
	}
	if err := jsonx.Unmarshal(f.Receipt, &receipt, jsonx.Lenient()); err != nil {
		return nil, err
	}
	columns, records := "n_obs_total sampled_n plotted_n sample_sha256", []record{receipt.Rest}
	switch {
	case receipt.Cells != nil:
		n := &numbers{columns: strings.Fields("label feature mean fraction above_threshold_n finite_n nonfinite_n")}
		for i, cell := range receipt.Cells {
			n.add(cell, receipt.Order[i/len(receipt.Features)], receipt.Features[i%len(receipt.Features)])
		}
		return n, nil
	case receipt.Groups != nil:
		columns, records = "label finite_n min q1 median q3 max mean whisker_low whisker_high outlier_n nonfinite_n", receipt.Groups
	case receipt.Categories != nil:
		columns, records = "label sampled_n", receipt.Categories
	}
	n := &numbers{columns: strings.Fields(columns)}
	for _, record := range records {
		n.add(record)
	}
	return n, nil
}
