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
	c := &columnar{halves: map[int]bool{}}
	if c.file, err = parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return explained("Parquet", fmt.Errorf("%v", err))
	}
	c.addLeaves(c.file.Root())
	for _, element := range c.file.Metadata().Schema {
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

func (c *columnar) header() Header     { return c.known }
func (c *columnar) columnsAtOnce() int { return 16 }

func (c *columnar) walk(ctx context.Context, w walk) (err error) {
	defer recovered(&err)
	start := 0
	for _, group := range c.file.RowGroups() {
		end := start + int(group.NumRows())
		if w.first < min(end, w.until) {
			if w.first, err = c.walkGroup(ctx, group, start, min(end, w.until), w); err != nil {
				return err
			}
		}
		start = end
	}
	return nil
}

func (c *columnar) walkGroup(ctx context.Context, group parquet.RowGroup, start, end int, w walk) (row int, err error) {
	cursors, cells := make([]cursor, len(w.columns)), make([][]byte, len(w.columns))
	for i, column := range w.columns {
		leaf := c.leaves[column]
		cursors[i] = cursor{leaf: leaf, show: valueWriter(leaf.Type()), pages: group.ColumnChunks()[leaf.Index()].Pages(), row: start}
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
				return row, explained("Parquet", fmt.Errorf("column %s: %v", c.known.Columns[w.columns[i]], err))
			}
		}
	}
	return row, nil
}

// cursor moves down one column of a row group.
type cursor struct {
	leaf   *parquet.Column
	show   func([]byte, parquet.Value) []byte
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	buffer [128]parquet.Value
	unread []parquet.Value
	// row is the one that unread begins.
	row int
}

func (c *cursor) close() {
	parquet.Release(c.page)
	_ = c.pages.Close()
}

// fill makes a value ready, and passes over whole pages above a row.
func (c *cursor) fill(row int) (err error) {
	for len(c.unread) == 0 {
		if c.values == nil {
			parquet.Release(c.page)
			if c.page, err = c.pages.ReadPage(); err != nil {
				return err
			}
			if rows := int(c.page.NumRows()); c.leaf.MaxRepetitionLevel() == 0 && c.row+rows <= row {
				c.row += rows
				continue
			}
			c.values = c.page.Values()
		}
		count, err := c.values.ReadValues(c.buffer[:])
		if c.unread = c.buffer[:count]; errors.Is(err, io.EOF) {
			c.values = nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// cell writes the value in a row that has not been passed yet.
func (c *cursor) cell(to []byte, row int) ([]byte, error) {
	for ; c.row <= row; c.row++ {
		if err := c.fill(row); err != nil {
			return nil, err
		}
		if c.leaf.MaxRepetitionLevel() > 0 {
			var err error
			if to, err = c.list(to[:0]); err != nil {
				return nil, err
			}
			continue
		}
		if c.row == row && !c.unread[0].IsNull() {
			to = c.show(to, c.unread[0])
		}
		c.unread = c.unread[1:]
	}
	return to, nil
}

// list writes one row's values in brackets, as deep as they are nested.
func (c *cursor) list(to []byte) ([]byte, error) {
	depth, first := c.leaf.MaxRepetitionLevel(), c.unread[0]
	to = append(to, strings.Repeat("[", depth)...)
	for count := 1; ; count++ {
		if value := c.unread[0]; !value.IsNull() {
			to = c.show(to, value)
		} else if value.DefinitionLevel() == c.leaf.MaxDefinitionLevel()-1 && c.leaf.Optional() {
			to = append(to, "null"...)
		}
		c.unread = c.unread[1:]
		if err := c.fill(0); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		} else if err != nil || c.unread[0].RepetitionLevel() == 0 {
			if count == 1 && first.DefinitionLevel() == 0 {
				return to[:0], nil
			}
			return append(to, strings.Repeat("]", depth)...), nil
		}
		inner := depth - c.unread[0].RepetitionLevel()
		to = append(to, strings.Repeat("]", inner)+", "+strings.Repeat("[", inner)...)
	}
}
