package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"omicos/internal/jsonx"
)

// columnar reads Parquet a page of each column at a time.
type columnar struct {
	file   *parquet.File
	leaves []*parquet.Column // in the order shown
	known  Header
	// halves are the leaves of 16-bit floats, which the library takes for bytes.
	halves map[int]bool
}

// recovered turns the library's panics over impossible files into errors.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = explained("Parquet", fmt.Errorf("%v", cause))
	}
}

func (f *File) openParquet(file *io.SectionReader) (err error) {
	defer recovered(&err)
	if string(ending(file, file.Size(), 4)) != "PAR1" || file.Size() < 12 {
		return cutShort("its Parquet footer is missing")
	}
	if err := checkFooter(file); err != nil {
		return parquetError(err)
	}
	c := &columnar{halves: map[int]bool{}}
	if c.file, err = parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return parquetError(err)
	}
	c.addLeaves(c.file.Root())
	for _, element := range c.file.Metadata().Schema {
		if element.TypeLength.V > harmless {
			return explained("Parquet", errors.New("a column's values are impossibly long"))
		}
		if _, half := element.LogicalType.Value.(*format.Float16Type); element.Type.Valid {
			c.halves[len(c.halves)] = half
		}
	}
	if len(c.leaves) == 0 {
		return errors.New("the Parquet file has no columns")
	}
	// pandas stores its index last.
	var pandas struct {
		Index []any `json:"index_columns"`
	}
	described, _ := c.file.Lookup("pandas")
	_ = jsonx.Unmarshal([]byte(described), &pandas)
	for _, index := range slices.Backward(pandas.Index) {
		if at := slices.IndexFunc(c.leaves, func(leaf *parquet.Column) bool { return index == any(leaf.Name()) }); at >= 0 {
			leaf := c.leaves[at]
			c.leaves, c.known.RowNames = slices.Insert(slices.Delete(c.leaves, at, at+1), 0, leaf), true
		}
	}
	for _, leaf := range c.leaves {
		c.known.Columns = append(c.known.Columns, leafName(leaf))
	}
	c.known.Rows, f.reader, f.Layout.RowNames = int(c.file.NumRows()), c, c.known.RowNames
	return nil
}

func (c *columnar) addLeaves(group *parquet.Column) {
	for _, column := range group.Columns() {
		if column.Leaf() {
			c.leaves = append(c.leaves, column)
		}
		c.addLeaves(column)
	}
}

// leafName joins a nested column's names with dots, less those that only make it a list or a map.
func leafName(leaf *parquet.Column) string {
	if strings.HasPrefix(leaf.Name(), "__index_level_") {
		return ""
	}
	name := strings.Join(leaf.Path(), ".")
	if leaf.MaxRepetitionLevel() > 0 {
		name = strings.NewReplacer(".list.element", "", ".list.item", "", ".key_value", "").Replace(name)
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}

const columnsTogether = 16

func (c *columnar) header() Header     { return c.known }
func (c *columnar) columnsAtOnce() int { return columnsTogether }

func (c *columnar) walk(ctx context.Context, w walk) (err error) {
	defer recovered(&err)
	start := 0
	for at, group := range c.file.RowGroups() {
		end := start + int(group.NumRows())
		if w.first < min(end, w.until) {
			if w.first, err = c.walkGroup(ctx, at, start, min(end, w.until), w); err != nil {
				return err
			}
		}
		start = end
	}
	return nil
}

func (c *columnar) walkGroup(ctx context.Context, group, start, end int, w walk) (row int, err error) {
	cursors, cells := make([]cursor, len(w.columns)), make([][]byte, len(w.columns))
	budget := &pageBudget{}
	for i, column := range w.columns {
		leaf := c.leaves[column]
		cursors[i] = cursor{leaf: leaf, show: valueWriter(leaf.Type()), pages: c.file.RowGroups()[group].ColumnChunks()[leaf.Index()].Pages(), row: start}
		cursors[i].check = newPageCheck(c.file, leaf, &c.file.Metadata().RowGroups[group].Columns[leaf.Index()].MetaData, budget)
		if c.halves[leaf.Index()] {
			cursors[i].show = appendHalf
		}
		defer cursors[i].close()
	}
	for row = w.first; row < end; row = w.visit(row, cells) {
		if w.progress.reach(row); ctx.Err() != nil {
			return row, ctx.Err()
		}
		for i := range cursors {
			if cells[i], err = cursors[i].cell(cells[i][:0], row); err != nil {
				return row, parquetError(fmt.Errorf("column %s: %w", c.known.Columns[w.columns[i]], err))
			}
		}
	}
	return row, nil
}
