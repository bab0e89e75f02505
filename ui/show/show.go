// Package show prints a notebook for a terminal or a pipe. Nothing in the notebook can control the terminal.
package show

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"

	"omicos/kernel"
	"omicos/notebook"
	"omicos/ui/render"
	"omicos/ui/syntax"
	"omicos/ui/theme"
)

// Options describe where the notebook is shown.
type Options struct {
	// Width and Height are the terminal's. Zero is a pipe, where code and outputs are not wrapped.
	Width, Height int
	// Profile is the colours to use. With none, the text is plain and figures are named.
	Profile colorprofile.Profile
	// NoInput leaves out all code.
	NoInput bool
}

const (
	gutterWidth = 2
	pipeWidth   = 100
)

type printer struct {
	Options
	w        io.Writer
	styles   *theme.Theme
	language syntax.Language
	err      error
}

// Write prints the notebook.
func Write(w io.Writer, n *notebook.Notebook, options Options) error {
	styles, err := theme.New(theme.Options{Profile: options.Profile})
	if err != nil {
		return err
	}
	if options.Profile <= colorprofile.ASCII {
		options.Profile = colorprofile.NoTTY
	}
	buffered := bufio.NewWriter(w)
	p := printer{Options: options, styles: styles, language: syntax.Named(cmp.Or(n.LanguageName(), "python"))}
	p.w = &colorprofile.Writer{Forward: buffered, Profile: options.Profile}
	title, cells := n.Title()
	if title != "" {
		p.print("", p.paint(theme.Heading, render.Plain(title, p.proseWidth())), "")
	}
	for _, cell := range cells {
		if p.err == nil {
			p.cell(cell)
		}
	}
	return cmp.Or(p.err, buffered.Flush())
}

func (p *printer) print(gutter string, rows ...string) {
	for _, row := range rows {
		if p.err == nil {
			_, p.err = io.WriteString(p.w, strings.TrimRight(gutter+row, " ")+"\n")
		}
	}
}

func (p *printer) paint(token theme.Token, text string) string {
	return p.styles.Pen(token).Paint(text)
}

func (p *printer) proseWidth() int { return max(cmp.Or(p.Width, pipeWidth)-gutterWidth, 1) }

func (p *printer) verbatim(text string) []string {
	if p.Width == 0 {
		return render.Stream(text, math.MaxInt32)
	}
	return render.Stream(text, p.proseWidth())
}

func (p *printer) cell(cell notebook.Cell) {
	withSource, withOutputs := cell.Shown()
	withSource = withSource && strings.TrimSpace(cell.Source()) != "" && (!p.NoInput || cell.Kind() == notebook.Markdown)
	withOutputs = withOutputs && cell.HasOutputs()
	switch bar := p.paint(theme.Rule, "│") + " "; {
	case !withSource && !withOutputs:
		return
	case !withSource:
	case cell.Kind() == notebook.Markdown:
		p.print("", render.Markdown(cell.Source(), p.proseWidth(), p.styles)...)
	case cell.Kind() == notebook.Code:
		label := "[ ]"
		if cell.Count() > 0 {
			label = fmt.Sprintf("[%d]", cell.Count())
		}
		p.print("", p.paint(theme.Aside, label))
		p.print(bar, p.code(cell.Source(), p.language)...)
	default:
		p.print(bar, p.code(cell.Source(), syntax.Plain)...)
	}
	if withOutputs {
		const indent = "  "
		if cell.Stale() {
			p.print(indent, p.verbatim(p.styles.Warning.Render(notebook.StaleLabel))...)
		}
		for _, output := range cell.ShownOutputs(withSource) {
			p.print(indent, p.output(output)...)
		}
	}
	p.print("", "")
}

func (p *printer) code(source string, language syntax.Language) []string {
	return p.verbatim(Highlight(source, language, p.styles))
}

// Highlight colours a source, and shows its controls as placeholders, so that none can hide what it does.
func Highlight(source string, language syntax.Language, styles *theme.Theme) string {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(source, "\r\n", "\n"), "\n"), "\n")
	for i, line := range lines {
		lines[i] = render.Plain(strings.ReplaceAll(line, "\t", "    "), math.MaxInt32)
	}
	var painted strings.Builder
	for row, spans := range new(syntax.Highlighter).Spans(language, lines, 0, len(lines)) {
		offset := 0
		for _, span := range spans {
			painted.WriteString(styles.Pen(span.Token).Paint(lines[row][offset:span.End]))
			offset = span.End
		}
		painted.WriteByte('\n')
	}
	return painted.String()
}

func (p *printer) output(output kernel.Output) []string {
	if rows := p.figure(output); rows != nil {
		return rows
	}
	// A table that is too wide would lose columns, which its plain form keeps.
	markup, _ := output.Data.Text("text/html")
	plain := output.PlainText()
	if table, ok := render.ParseTable(markup); ok && (plain == "" || table.MaxOffset(p.proseWidth()) == 0) {
		return table.Rows(p.proseWidth(), 0, p.styles)
	}
	if source, ok := output.Data.Text("text/markdown"); ok && (markup == "" || plain == "") {
		return render.Markdown(source, p.proseWidth(), p.styles)
	}
	if tex, isTeX := output.TeX(); isTeX {
		return p.verbatim(tex)
	} else if plain == "" && len(output.Data) > 0 {
		return p.aside("[" + strings.Join(slices.Sorted(maps.Keys(output.Data)), ", ") + "]")
	}
	return p.verbatim(plain)
}

func (p *printer) aside(text string) []string {
	return []string{p.paint(theme.Aside, render.Plain(text, p.proseWidth()))}
}
