package tableview

import (
	"context"
	"slices"

	"omicos/data/table"
	"omicos/ui/dialog"
	"omicos/ui/form"
)

func (v *Viewer) query() table.Query {
	if len(v.steps) == 0 {
		return table.Query{}
	}
	return v.steps[len(v.steps)-1]
}

// arrange shows the rows of the last of some steps. Until they are ready, all stays as it is.
func (v *Viewer) arrange(label string, steps []table.Query) {
	start(v, label, func(ctx context.Context, source table.Source, progress *table.Progress) (*table.Selection, error) {
		if len(steps) == 0 {
			return nil, nil
		}
		selection, err := table.Select(ctx, source, steps[len(steps)-1], progress)
		return &selection, err
	}, func(selection *table.Selection) {
		if v.wanted != nil {
			v.wanted.cancel()
		}
		v.steps, v.selection, v.page, v.wanted, v.cursor.Row = steps, selection, nil, nil, 0
	})
}

func (v *Viewer) undo() { v.arrange(v.env.T("reading"), v.steps[:len(v.steps)-1]) }

func (v *Viewer) sort() {
	switch order := v.query().Order; {
	case order == nil || order.Column != v.cursor.Column:
		v.sortBy(&table.Order{Column: v.cursor.Column})
	case order.Descending:
		v.sortBy(nil)
	default:
		v.sortBy(&table.Order{Column: order.Column, Descending: true})
	}
}

func (v *Viewer) sortBy(order *table.Order) {
	var steps []table.Query
	if filters := v.query().Filters; order != nil || filters != nil {
		steps = append(slices.Clip(v.steps), table.Query{Filters: filters, Order: order})
	}
	v.arrange(v.env.T("sorting"), steps)
}

func (v *Viewer) filter(condition string) {
	query := v.query()
	query.Filters = append(slices.Clip(query.Filters), table.Filter{Column: v.cursor.Column, Condition: condition})
	v.arrange(v.env.T("filtering"), append(slices.Clip(v.steps), query))
}

func (v *Viewer) askFilter() {
	condition := form.Text(v.nameOf(v.source.Header(), v.cursor.Column), "").Required()
	form.Open(v.env, v.env.T("Filter by this column"), v.env.T("filter"), []*form.Field{condition}, func(f *form.Form) {
		if err := (table.Filter{Condition: condition.Value()}).Check(); err != nil {
			f.Refuse(condition, v.env.Explain(err))
			return
		}
		f.Close()
		v.filter(condition.Value())
	}).Note = v.env.T("Type text to look for, or a condition such as:") + "\n< 0.05    abs >= 1    = B cell    != NA    ~ ^MT-"
}

func (v *Viewer) askSearch() {
	dialog.Prompt(v.env, v.env.T("Search"), v.env.T("In all columns. Letter case counts if you type a capital."), "", func(text string) {
		if v.searched = text; text != "" {
			v.find(v.cursor.Row, false)
		}
	})
}

func (v *Viewer) find(from int, backwards bool) {
	search := table.Search{Text: v.searched, From: from, Backwards: backwards, Within: v.selection}
	start(v, v.env.T("searching"), func(ctx context.Context, source table.Source, progress *table.Progress) (*table.Place, error) {
		return table.Find(ctx, source, search, progress)
	}, func(found *table.Place) {
		switch {
		case found != nil:
			v.jump(*found)
		case search.Within != nil:
			v.env.Warn("Nothing matches in the rows shown.")
		default:
			v.env.Warn("Nothing matches.")
		}
	})
}
