package table

import (
	"errors"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// cursor moves down one column of a row group.
type cursor struct {
	leaf   *parquet.Column
	show   func([]byte, parquet.Value) []byte
	pages  parquet.Pages
	check  pageCheck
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
			if err := c.check.next(); err != nil {
				return err
			}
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
		if c.unread = c.unread[1:]; len(to) > mostDecoded/columnsTogether {
			return nil, tooLarge("its lists")
		}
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
