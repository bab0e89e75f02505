package tableview

import (
	"context"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"omicos/data/table"
	"omicos/internal/human"
	"omicos/ui/dialog"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

// Focus implements pane.View.
func (v *Viewer) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{v.scope()}} }

func (v *Viewer) scope() keys.Scope {
	by := func(rows, columns int) func() { return func() { v.move(rows, columns) } }
	pages := func(down, right int) func() {
		return func() {
			rows, columns := down*v.height, right*max(1, v.across-1)
			v.corner.Row, v.corner.Column = v.corner.Row+rows, v.corner.Column+columns
			v.move(rows, columns)
		}
	}
	unless := func(applies bool, reason func() string) func() string {
		if applies {
			return reason
		}
		return v.noTable
	}
	noSearch := unless(v.searched == "", func() string { return v.env.T("Search for something first.") })
	noSheets := func() string { return v.env.Because(len(v.layout().Sheets) < 2, "There is no other sheet.") }
	noFile := func() string { return v.env.Because(v.path == "", "This table is not a file.") }
	actions := []keys.Action{
		keys.Search.Do("Search", v.askSearch),
		keys.Do("next", "Next match", func() { v.find(v.cursor.Row+1, false) }, "n").Hinted("next").Unless(noSearch),
		keys.Do("previous", "Previous match", func() { v.find(v.cursor.Row-1, true) }, "N").Unless(noSearch),
		keys.Do("sort", "Sort by this column: up, down, or not at all", v.sort, "s").Hinted("sort"),
		keys.Do("sort-down", "Sort by this column, largest first", func() { v.sortBy(&table.Order{Column: v.cursor.Column, Descending: true}) }, "S"),
		keys.Filter.Do("Filter by this column", v.askFilter),
		keys.Do("filter-cell", "Keep the rows with this value", func() { v.filter("= " + v.cell()) }, "=").Unless(v.noCell),
		keys.Undo.Do("Undo the last sort or filter", v.undo).Unless(func() string {
			return v.env.Because(len(v.steps) == 0, "There is no sort or filter.")
		}),
		keys.Do("summary", "Summarise this column", v.summarise, "i").Hinted("summary"),
		keys.Do("sheet", "Choose a sheet", v.pickSheet, "tab").Hinted("sheet").Unless(noSheets),
		keys.Do("column", "Go to a column by name", v.pickColumn, "c").Hinted("column"),
		keys.Do("row", "Go to a row by number", v.askRow, "#"),
		keys.Do("cell", "Show the whole value", v.showCell, "enter").Unless(v.noCell),
		keys.Do("record", "Show this row as a list", v.showRow, "v").Unless(v.noCell),
		keys.Copy.Do("Copy the value", func() { v.env.Do(tea.SetClipboard(human.Text(v.cell()))); v.env.Say("Copied.") }).Hinted("").Unless(v.noCell),
		keys.Do("widen", "Widen or narrow this column", func() { l := v.look(v.cursor.Column); l.wide = !l.wide }, "W"),
		keys.Do("round", "Show numbers to six digits, or in full", v.toggleRounding, ".").Hinted("round"),
		keys.Do("freeze", "Freeze or release the first column", func() { v.unfrozen = !v.unfrozen }, "z"),
		keys.Do("about", "Show how the file is read, and the text above the table", v.showAbout, "A").Unless(unless(v.path == "", noFile)),
		keys.Do("header", "Take the first line for a header, or for a row", v.toggleHeader, "T").Unless(unless(v.path == "", noFile)),
		keys.Refresh.Do("Read the file again", func() { v.load(v.options) }).Hinted("").Unless(noFile),
		keys.Do("right", "Scroll a table right", by(0, 1), "right", "l"),
		keys.Do("left", "Scroll a table left", by(0, -1), "left", "h"),
		keys.Do("page-right", "Page right", pages(0, 1), ">", "shift+right"),
		keys.Do("page-left", "Page left", pages(0, -1), "<", "shift+left"),
		keys.Do("first-column", "Go to the first column", func() { v.cursor.Column, v.corner.Column = 0, 0 }, "^"),
		keys.Do("last-column", "Go to the last column", func() { v.cursor.Column = len(v.source.Header().Columns) - 1 }, "$"),
		keys.Stop.Do("Stop reading", v.stop).On("esc", "x", "ctrl+c").Unless(func() string { return v.env.Because(v.job == nil, "Nothing is being read.") }),
	}
	actions = append(actions, keys.Reading(func(rows int) { by(rows, 0)() }, func(down int) { pages(down, 0)() }, func(edge int) {
		if edge > 0 {
			v.goToRow(table.End)
		} else {
			by(-v.cursor.Row, 0)()
		}
	})...)
	for i, action := range actions {
		if action.Disabled == nil {
			actions[i].Disabled = v.noTable
		}
	}
	return keys.Scope{Name: "table", Title: "Tables", Actions: actions}
}

func (v *Viewer) noTable() string {
	return v.env.Because(v.source == nil || len(v.source.Header().Columns) == 0, "There is no table here.")
}

func (v *Viewer) noCell() string {
	_, held := v.page.cell(v.cursor)
	return v.env.Because(!held, "There is no value here.")
}

func (v *Viewer) cell() string {
	cell, _ := v.page.cell(v.cursor)
	return cell
}

// move also asks again for cells that could not be had.
func (v *Viewer) move(rows, columns int) {
	if v.cursor.Row, v.cursor.Column = v.cursor.Row+rows, v.cursor.Column+columns; v.page != nil && v.page.err != nil {
		v.page = nil
	}
}

// jump puts the cursor on a cell, a little below the top if it was out of view.
func (v *Viewer) jump(to table.Place) {
	if v.cursor = to; to.Row < v.corner.Row || to.Row >= v.corner.Row+v.height {
		v.corner.Row = to.Row - v.height/3
	}
}

func (v *Viewer) goToRow(row int) {
	if !v.source.Header().Estimated {
		v.jump(table.Place{Row: row, Column: v.cursor.Column})
		return
	}
	start(v, v.env.T("reading"), func(ctx context.Context, source table.Source, progress *table.Progress) (int, error) {
		return row, table.Reach(ctx, source, row, progress)
	}, func(row int) { v.jump(table.Place{Row: row, Column: v.cursor.Column}) })
}

func (v *Viewer) askRow() {
	dialog.Prompt(v.env, v.env.T("Go to a row by number"), v.env.T("Rows count from 1, in the order shown."), "", func(text string) {
		if row, err := strconv.Atoi(strings.ReplaceAll(text, ",", "")); err == nil {
			v.goToRow(max(0, row-1))
		} else if text != "" {
			v.env.Warn("That is not a row's number.")
		}
	})
}

func (v *Viewer) pickColumn() {
	h := v.source.Header()
	items := make([]dialog.Item, len(h.Columns))
	for column := range items {
		items[column] = dialog.Item{Label: v.nameOf(h, column), Detail: strconv.Itoa(column + 1), Pick: func() {
			v.cursor.Column, v.corner.Column = column, column
		}}
	}
	dialog.Pick(v.env, v.env.T("Go to a column by name"), items)
}

func (v *Viewer) pickSheet() {
	var items []dialog.Item
	for _, name := range v.layout().Sheets {
		items = append(items, dialog.Item{Label: name, Pick: func() { v.load(table.Options{Sheet: name}) }})
	}
	dialog.Pick(v.env, v.env.T("Choose a sheet"), items)
}

func (v *Viewer) toggleHeader() {
	options, l := v.options, v.layout()
	if l.Format != table.Text && l.Format != table.XLSX {
		v.env.Warn("This format names its own columns.")
		return
	}
	if options.HeaderLine = table.NoHeader; l.NoHeader {
		options.HeaderLine = l.Skip + 1
	}
	v.load(options)
}

func (v *Viewer) showCell() {
	dialog.Page(v.env, v.nameOf(v.source.Header(), v.cursor.Column), dialog.Lines(human.Visible(v.cell())))
}

func (v *Viewer) showRow() {
	h, row := v.source.Header(), v.sourceRow(v.cursor.Row)
	start(v, v.env.T("reading"), func(ctx context.Context, source table.Source, _ *table.Progress) ([][]string, error) {
		return source.Cells(ctx, []int{row}, table.Run(0, len(h.Columns)))
	}, func(rows [][]string) {
		dialog.Page(v.env, v.env.T("Row %s", human.Thousands(row+1)), v.listed(h, slices.Concat(rows...)))
	})
}

func (v *Viewer) showAbout() {
	dialog.Page(v.env, v.title, dialog.Lines(human.Visible(v.file.Describe().String()+"\n\n"+v.file.Preamble)))
}
