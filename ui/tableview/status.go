package tableview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"omicos/data/table"
	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/render"
	"omicos/ui/theme"
)

func arrow(order table.Order) string {
	if order.Descending {
		return "↓"
	}
	return "↑"
}

// nameOf is for sentences, in which a nameless column needs words too.
func (v *Viewer) nameOf(h table.Header, column int) string {
	if column == 0 && h.RowNames {
		return cmp.Or(h.Columns[0], v.env.T("row names"))
	}
	return cmp.Or(h.Columns[column], v.env.T("column %d", column+1))
}

func (v *Viewer) describeFilters(h table.Header) (parts []string) {
	for _, filter := range v.query().Filters {
		joint := " "
		if !strings.ContainsAny(filter.Condition, "<=>~!") {
			joint = ": "
		}
		parts = append(parts, v.nameOf(h, filter.Column)+joint+filter.Condition)
	}
	return parts
}

// remarks are the rows between the table and its status: what is wrong, what was left out, and how it is arranged.
func (v *Viewer) remarks(h table.Header, width int) (rows []string) {
	if v.page != nil && v.page.err != nil {
		rows = v.env.Banner(v.page.err.Error(), width)
	} else if h.Damage != nil {
		rows = v.env.Banner(h.Damage.Error(), width)
	}
	add := func(pen theme.Token, parts []string) {
		if len(parts) > 0 {
			rows = append(rows, draw.Paragraph(v.env.Theme.Pen(pen), render.Plain(strings.Join(parts, " · "), 2*width-20), width)...)
		}
	}
	arranged := v.describeFilters(h)
	if order := v.query().Order; order != nil {
		arranged = append(arranged, v.env.T("sorted by %s", v.nameOf(h, order.Column)+" "+arrow(*order)))
	}
	if s := v.selection; s != nil && len(s.Rows) < s.Matches {
		arranged = slices.Insert(arranged, 0, v.env.T("the first %s of %s rows", human.Thousands(len(s.Rows)), human.Thousands(s.Matches)))
	}
	if h.Round && v.reround {
		arranged = append(arranged, v.env.T("numbers rounded"))
	}
	add(theme.Marker, arranged)
	if l := v.layout(); v.file != nil {
		var notes []string
		if len(l.Sheets) > 1 {
			notes = append(notes, v.env.T("sheet %d of %d: %s", slices.Index(l.Sheets, l.Sheet)+1, len(l.Sheets), l.Sheet))
		}
		if v.file.Preamble != "" && v.Active {
			notes = append(notes, v.env.T("%s shows the text above the table", v.env.Key(v.scope(), "about")))
		}
		add(theme.Aside, append(notes, v.env.Phrases(v.file.Notes)...))
	}
	return rows
}

func (v *Viewer) status(h table.Header, width int) string {
	rows, columns := table.RowCount(h.Rows, h.Estimated), human.Thousands(len(h.Columns))
	if v.selection != nil {
		rows = human.Thousands(len(v.selection.Rows))
	}
	size := v.env.T("%s rows × %s columns", rows, columns)
	size = strings.NewReplacer(" 1 rows", " 1 row", " 1 columns", " 1 column").Replace(" " + size)[1:] // only English has plurals
	if v.Active {
		size = v.env.T("row %s of %s · column %s of %s", human.Thousands(min(v.cursor.Row+1, v.rows(h))), rows, human.Thousands(v.cursor.Column+1), columns)
	}
	cell, _ := v.page.cell(v.cursor)
	left := ""
	if j := v.job; j != nil && time.Since(j.began) > 100*time.Millisecond {
		const barWidth = 10
		percent := min(99, 100*j.progress.Row()/max(h.Rows, 1))
		done := percent * barWidth / 100
		left = v.env.Paint(theme.Marker, fmt.Sprintf("%s %d%% %s", j.label, percent, strings.Repeat("━", done))) + v.env.Paint(theme.Rule, strings.Repeat("─", barWidth-done))
	} else if v.wanted != nil && v.wanted.late {
		left = v.env.Paint(theme.Marker, v.env.T("reading")+"…")
	} else if v.Active {
		left = render.Plain(cell, width)
	}
	return " " + draw.Spread(left, v.env.Paint(theme.Aside, " "+size), width-2)
}
