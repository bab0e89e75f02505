package tableview

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/data/table"
	"omicos/internal/human"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// summary is the box that describes one column.
type summary struct {
	env    *pane.Env
	viewer *Viewer
	title  string
	facts  []string
	// bars are a histogram's bins, or else values that can be filtered by.
	bars   []table.Tally
	binned bool
	total  int
	list   draw.List
}

func (v *Viewer) summarise() {
	filters, column := v.query().Filters, v.cursor.Column
	start(v, v.env.T("counting"), func(ctx context.Context, source table.Source, progress *table.Progress) (table.Summary, error) {
		return table.Summarise(ctx, source, filters, column, progress)
	}, func(found table.Summary) {
		h := v.source.Header()
		s := &summary{env: v.env, viewer: v, title: strings.Join(append([]string{v.nameOf(h, column)}, v.describeFilters(h)...), " · ")}
		s.describe(found)
		s.list.SetCount(len(s.bars))
		v.cursor.Column = column
		v.env.Open(s)
	})
}

func (s *summary) describe(found table.Summary) {
	const mostBins, fewValues = 16, 30
	fact := func(label, value string) string { return s.env.Paint(theme.Aside, label) + " " + value }
	add := func(facts ...string) { s.facts = append(s.facts, strings.Join(facts, "   ")) }
	different, others := human.Thousands(len(found.Values)), found.Rows-found.Missing-found.Numbers
	if found.MoreValues {
		different = "> " + different
	}
	add(fact(s.env.T("rows"), human.Thousands(found.Rows)), fact(s.env.T("missing"), human.Thousands(found.Missing)), fact(s.env.T("distinct"), different))
	s.bars, s.total = found.Values, found.Rows
	if found.Numbers <= others {
		if found.MoreValues {
			add(s.env.T("Only the first %s different values were counted.", human.Thousands(len(found.Values))))
		}
		return
	}
	if others > 0 {
		add(fact(s.env.T("infinite"), human.Thousands(found.Infinite)), fact(s.env.T("text"), human.Thousands(others-found.Infinite)))
	}
	add(fact(s.env.T("mean"), figure(found.Mean)), fact(s.env.T("SD"), figure(found.SD)), fact(s.env.T("min"), figure(found.Min)), fact(s.env.T("max"), figure(found.Max)))
	add(fact("25%", figure(found.Quantile(0.25))), fact(s.env.T("median"), figure(found.Quantile(0.5))), fact("75%", figure(found.Quantile(0.75))))
	if len(found.Sample) < found.Numbers {
		add(s.env.T("Quartiles and bins are of a random %s values.", human.Thousands(len(found.Sample))))
	}
	if found.Whole && len(found.Values) <= fewValues { // such as clusters
		slices.SortFunc(s.bars, func(a, b table.Tally) int { return table.CompareCells(a.Value, b.Value) })
		return
	}
	s.bars, s.binned, s.total = nil, true, len(found.Sample)
	bins, width := found.Histogram(mostBins), 0
	edge := func(value float64) string { return fmt.Sprintf("%.12g", value) }
	for _, bin := range bins {
		width = max(width, len(edge(bin.From)))
	}
	for _, bin := range bins {
		s.bars = append(s.bars, table.Tally{Value: fmt.Sprintf("%*s – %s", width, edge(bin.From), edge(bin.To)), Count: bin.Count})
	}
}

func (s *summary) scope() keys.Scope {
	beside := func(columns int) func() {
		return func() {
			s.env.Close(s)
			v := s.viewer
			v.cursor.Column = max(0, min(v.cursor.Column+columns, len(v.source.Header().Columns)-1))
			v.summarise()
		}
	}
	return keys.Scope{Name: "column-summary", Title: "A column's summary", Actions: append(pane.ListActions(&s.list),
		keys.Do("filter", "Keep the rows with this value", func() { s.env.Close(s); s.viewer.filter("= " + s.bars[s.list.Index].Value) }, "enter").
			Hinted("filter").Unless(func() string { return s.env.Because(s.binned || len(s.bars) == 0, "There is no value here.") }),
		keys.Do("right", "Summarise the next column", beside(1), "right", "l").Hinted("next"),
		keys.Do("left", "Summarise the previous column", beside(-1), "left", "h").Hinted("previous"),
		dialog.Dismiss(s.env, s, "close"),
	)}
}

func (s *summary) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{s.scope()}} }

func (s *summary) Draw(width, height int) draw.Block {
	box := draw.Box{Title: s.title, Width: min(width, 68)}
	var content draw.Block
	for _, fact := range s.facts {
		content.Add(draw.Paragraph("", fact, box.Width-2)...)
	}
	rows, tallest, labelWidth := max(1, min(height-3-len(content.Rows), 20)), 1, 1
	for i, bar := range s.bars {
		if tallest = max(tallest, bar.Count); i < 200 {
			labelWidth = max(labelWidth, ansi.StringWidth(render.Plain(bar.Value, box.Width*2/5)))
		}
	}
	if len(s.bars) > rows {
		box.Position = s.env.Paint(theme.Aside, fmt.Sprintf("%d/%d", s.list.Index+1, len(s.bars)))
	}
	if len(s.bars) > 0 {
		content.Add("")
	}
	content.Below(s.list.Draw(s.env.Theme, box.Width-2, rows, !s.binned || len(s.bars) > rows, func(i, width int) string {
		bar := s.bars[i]
		share := fmt.Sprintf(" %*s %5.1f%%", len(human.Thousands(tallest)), human.Thousands(bar.Count), 100*float64(bar.Count)/float64(s.total))
		length := float64(width-labelWidth-2-len(share)) * float64(bar.Count) / float64(tallest)
		return draw.Spread(draw.Pad(render.Plain(bar.Value, labelWidth), labelWidth)+" "+s.env.Paint(theme.Marker, block(length)), s.env.Paint(theme.Aside, share), width)
	}))
	return dialog.Frame(s.env, box, content)
}

// block is a bar so many characters long, to an eighth. Only a bar of nothing is invisible.
func block(length float64) string {
	eighths := max(0, int(math.Ceil(8*length)))
	return strings.Repeat("█", eighths/8) + strings.TrimSpace(string([]rune(" ▏▎▍▌▋▊▉")[eighths%8]))
}

// listed sets a row's values beside their columns' names.
func (v *Viewer) listed(h table.Header, cells []string) (lines []string) {
	width := 0
	for column := range cells {
		width = max(width, ansi.StringWidth(render.Plain(v.nameOf(h, column), usualWidth)))
	}
	for column, cell := range cells {
		name := draw.Pad(render.Plain(v.nameOf(h, column), width), width)
		lines = append(lines, dialog.Lines(v.env.Paint(theme.Marker, name)+"  "+human.Visible(cell))...)
	}
	return lines
}
