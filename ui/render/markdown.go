package render

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"omicos/ui/syntax"
	"omicos/ui/theme"
)

// Markdown lays out GitHub-flavoured Markdown. TeX math is shown as written,
// and HTML is reduced to its text or its table.
func Markdown(source string, width int, styles *theme.Theme) []string {
	d := document{source: []byte(source), styles: styles}
	rows := d.blocks(parseMarkdown(d.source), width, true)
	for i, row := range rows {
		rows[i] = clip(row, width) // deep nesting can leave no room
	}
	return rows
}

type document struct {
	source []byte
	styles *theme.Theme
}

func (d document) paint(token theme.Token, text string) string {
	return d.styles.Pen(token).Paint(text)
}

func (d document) rule(width int) string {
	return d.paint(theme.Rule, strings.Repeat("─", width))
}

func (d document) blocks(parent ast.Node, width int, spaced bool) []string {
	var rows []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		block := d.block(node, max(width, 1))
		if spaced && len(rows) > 0 && len(block) > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, block...)
	}
	return rows
}

func (d document) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Heading:
		return d.heading(node, width)
	case *ast.ThematicBreak:
		return []string{d.rule(width)}
	case *ast.Blockquote:
		bar := d.paint(theme.Rule, "│") + " "
		return hang(d.blocks(node, width-2, true), bar, bar)
	case *ast.List:
		return d.list(node, width)
	case *ast.FencedCodeBlock:
		return d.code(node, syntax.Named(strings.Trim(string(node.Language(d.source)), "{},")), theme.Text, width)
	case *ast.CodeBlock:
		return d.code(node, syntax.Plain, theme.Text, width)
	case *mathBlock:
		return d.code(node, syntax.Plain, theme.Math, width)
	case *ast.HTMLBlock:
		return d.html(node, width)
	case *gfm.Table:
		return d.table(node, width)
	}
	return fill(d.inlines(node, ""), width)
}

func (d document) heading(node *ast.Heading, width int) []string {
	token := theme.Heading
	if node.Level > 3 {
		token = theme.Strong
	}
	rows := fill(d.inlines(node, d.styles.Pen(token)), width)
	switch node.Level {
	case 1:
		return append(rows, d.paint(theme.Marker, strings.Repeat("━", widest(rows))))
	case 2:
		return append(rows, d.rule(widest(rows)))
	}
	return rows
}

func widest(rows []string) int {
	width := 0
	for _, row := range rows {
		width = max(width, ansi.StringWidth(row))
	}
	return width
}

func (d document) list(list *ast.List, width int) []string {
	var rows []string
	number := list.Start
	digits := len(strconv.Itoa(number + list.ChildCount() - 1))
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "•"
		if list.IsOrdered() {
			marker = pad(strconv.Itoa(number), digits, alignRight) + "."
			number++
		} else if list.Parent().Kind() == ast.KindListItem {
			marker = "◦"
		}
		if !list.IsTight && len(rows) > 0 {
			rows = append(rows, "")
		}
		indent := ansi.StringWidth(marker) + 1
		body := d.blocks(item, width-indent, !list.IsTight)
		rows = append(rows, hang(body, d.paint(theme.Marker, marker)+" ", strings.Repeat(" ", indent))...)
	}
	return rows
}

// code lays out a verbatim block, indented and broken at the edge.
func (d document) code(node ast.Node, language syntax.Language, base theme.Token, width int) []string {
	const indent = "  "
	lines := make([]string, node.Lines().Len())
	for i := range lines {
		segment := node.Lines().At(i)
		line := strings.TrimRight(string(segment.Value(d.source)), "\r\n")
		lines[i] = visible(strings.ReplaceAll(line, "\t", "    "))
	}
	var painted strings.Builder
	for i, spans := range new(syntax.Highlighter).Spans(language, lines, 0, len(lines)) {
		start := 0
		for _, span := range spans {
			pen := d.styles.Pen(base) + d.styles.Pen(span.Token)
			painted.WriteString(pen.Paint(lines[i][start:span.End]))
			start = span.End
		}
		painted.WriteByte('\n')
	}
	return hang(Stream(painted.String(), width-len(indent)), indent, indent)
}

func (d document) html(node *ast.HTMLBlock, width int) []string {
	markup := string(node.Lines().Value(d.source))
	if node.HasClosure() {
		markup += string(node.ClosureLine.Value(d.source))
	}
	if table, ok := ParseTable(markup); ok {
		return table.Rows(width, 0, d.styles)
	}
	return fill([]run{{text: htmlText(markup)}}, width)
}
