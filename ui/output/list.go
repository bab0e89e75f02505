package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/execution"
	"omicos/figures/termgfx"
	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
	"omicos/ui/viewer"
)

// foldAt is how many rows of one text are shown inline. A table, which its library has cut already, gets twice that.
const foldAt = 40

// Look is how a List is drawn.
type Look struct {
	Width, FigureHeight int
	// Dim marks outputs that came from other code.
	Dim bool
	// PagerKey is named where text is folded away.
	PagerKey string
}

type layout struct {
	Look
	generation, offset int
}

// List is the outputs of one execution. The zero value is empty.
type List struct {
	items   []*Item
	omitted bool
	offset  int // how far tables are scrolled sideways
	layout  layout
	rows    []string
}

// Set replaces the items. Those that it had already keep their rows and figures. omitted says that there were earlier ones.
func (l *List) Set(env *pane.Env, items []*Item, omitted bool) {
	for _, old := range l.items {
		if old.figure != "" && !slices.Contains(items, old) {
			env.Graphics.Remove(old.figure)
			old.figure = ""
		}
	}
	for _, item := range items {
		if item.IsFigure() && item.figure == "" {
			item.figure = fmt.Sprintf("%p", item)
			item.problem, item.layout = env.Graphics.Add(item.figure, item.image), layout{}
		}
	}
	l.items, l.omitted, l.layout = items, omitted, layout{}
}

// Bytes is roughly the memory that the list holds.
func (l *List) Bytes() (total int) {
	for _, item := range l.items {
		total += len(item.text) + len(item.image.Data)
	}
	return total
}

// Figures lists the images.
func (l *List) Figures() (figures []viewer.Figure) {
	for _, item := range l.items {
		if item.IsFigure() {
			figures = append(figures, viewer.Figure{Data: item.image.Data, Extension: item.extension})
		}
	}
	return figures
}

// Overhang is how many columns the widest table can be scrolled by, as last drawn.
func (l *List) Overhang() (columns int) {
	for _, item := range l.items {
		if item.table != nil {
			columns = max(columns, item.table.MaxOffset(l.layout.Width))
		}
	}
	return columns
}

// Scroll moves tables sideways by some columns.
func (l *List) Scroll(columns int) { l.offset = max(0, min(l.offset+columns, l.Overhang())) }

// Rows draws the outputs. The result is cached and must not be changed.
func (l *List) Rows(env *pane.Env, look Look) []string {
	wanted := layout{look, env.Look, l.offset}
	if l.layout == wanted {
		return l.rows
	}
	l.layout, l.rows = wanted, nil
	if l.omitted {
		l.rows = append(l.rows, foldNote(env, look))
	}
	for _, item := range l.items {
		if item.layout != wanted {
			item.layout, item.rows = wanted, item.draw(env, wanted)
		}
		l.rows = append(l.rows, item.rows...)
	}
	if hint := env.Graphics.Hint(); hint != "" && l.Figures() != nil && (env.HintedAt == nil || env.HintedAt == l) {
		env.HintedAt = l
		l.rows = append(l.rows, aside(env, env.Phrase(hint), look.Width)...)
	}
	return l.rows
}

func aside(env *pane.Env, text string, width int) []string {
	rows := draw.Wrap(human.Text(text), width)
	for i, row := range rows {
		rows[i] = env.Paint(theme.Aside, row)
	}
	return rows
}

func foldNote(env *pane.Env, look Look) string {
	return env.Paint(theme.Aside, render.Plain(env.T("⋯ there is more; %s shows all of it", look.PagerKey), look.Width))
}

func (item *Item) draw(env *pane.Env, at layout) (rows []string) {
	limit := foldAt
	switch {
	case item.IsFigure() && item.problem == nil:
		size := env.Graphics.Fit(item.figure, termgfx.Size{Cols: at.Width, Rows: at.FigureHeight})
		return env.Graphics.Rows(item.figure, size, 0, size.Rows)
	case item.IsFigure():
		rows = append(render.Stream(item.text, at.Width), aside(env, env.T("This figure cannot be drawn: %v", item.problem), at.Width)...)
	case item.unshown != "":
		return aside(env, env.T("A terminal cannot show this output (%s).", item.unshown), at.Width)
	case item.table != nil:
		rows, limit = item.table.Rows(at.Width, at.offset, env.Theme), 2*foldAt
	case len(item.traceback) > 1:
		rows = render.Stream(legible(foldFrames(env, item.traceback, at.PagerKey), env.Theme), at.Width)
	case item.markdown:
		rows = render.Markdown(item.text, at.Width, env.Theme)
	default:
		rows = render.Stream(legible(item.text, env.Theme), at.Width)
	}
	switch kept := min(len(rows), limit); {
	case kept == len(rows) && !item.cut:
	case item.endMatters:
		rows = append([]string{foldNote(env, at.Look)}, rows[len(rows)-kept:]...)
	default:
		rows = append(rows[:kept:kept], foldNote(env, at.Look))
	}
	for i, row := range rows {
		if at.Dim {
			rows[i] = env.Paint(theme.Aside, ansi.Strip(row))
		} else if item.stderr && !strings.Contains(row, "\x1b") {
			rows[i] = env.Theme.Warning.Render(row)
		}
	}
	return rows
}

// legible brightens the deep blues of IPython's tracebacks, which vanish on a dark background.
func legible(text string, styles *theme.Theme) string {
	if styles.Light || !strings.Contains(text, "\x1b") {
		return text
	}
	return strings.NewReplacer("\x1b[34m", "\x1b[94m", "\x1b[0;34m", "\x1b[0;94m", "\x1b[38;5;21m", "\x1b[38;5;111m").Replace(text)
}

// Aftermath says what code that began and did not succeed may have left behind. reason may be empty.
func (l *List) Aftermath(env *pane.Env, state execution.State, began bool, reason string, width int) (rows []string) {
	if reason = strings.Replace(reason, execution.PartlyChanged, "", 1); reason != "" { // that has its own row
		rows = aside(env, env.Phrase(reason), width)
	}
	if ranNothing := len(l.items) == 1 && l.items[0].unparsed; began && !ranNothing && !state.Active() && state != execution.Succeeded {
		rows = append(rows, aside(env, env.T("Variables and files may be partly changed."), width)...)
	}
	return rows
}

// Mark is the symbol of an execution's state, and the state in a word.
func Mark(env *pane.Env, state execution.State) (symbol, word string) {
	styles := env.Theme
	paint := func(s theme.State) string { return s.Render(s.Symbol) }
	switch state {
	case execution.Queued:
		return styles.Muted.Render("○"), env.T("queued")
	case execution.Running:
		return paint(styles.Running), env.T("running")
	case execution.Succeeded:
		return paint(styles.OK), env.T("succeeded")
	case execution.Failed:
		return paint(styles.Failed), env.T("failed")
	case execution.Canceled:
		return styles.Warning.Render("■"), env.T("canceled")
	}
	return paint(styles.Failed), env.T("interrupted")
}
