package render

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Spans let a little markup describe a huge grid.
const (
	longestSpan = 1000
	mostCells   = 1 << 20
)

// ParseTable reads HTML that holds one table, as pandas and R write for a data
// frame. It reports false for anything else, such as a layout of several
// tables; show the output's text/plain then.
func ParseTable(markup string) (*Table, bool) {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return nil, false
	}
	tables := findAll(root, atom.Table)
	if len(tables) != 1 {
		return nil, false
	}
	node := tables[0]
	table := &Table{}
	if !table.readGrid(findAll(node, atom.Tr)) {
		return nil, false
	}
	before, after := textAround(root, node)
	const longestNote = 200 // more than this is a page that has a table in it
	if len(before)+len(after) > longestNote {
		return nil, false
	}
	for _, caption := range findAll(node, atom.Caption) {
		before += " " + nodeText(caption)
	}
	table.caption, table.footer = before, after
	table.measure()
	return table, true
}

// readGrid places each cell in every slot that it spans.
func (t *Table) readGrid(rows []*html.Node) bool {
	t.grid = make([][]*tableCell, len(rows))
	columns := 0
	for y, row := range rows {
		x, allHeadings := 0, true
		for node := range row.ChildNodes() {
			if node.DataAtom != atom.Td && node.DataAtom != atom.Th {
				continue
			}
			for x < len(t.grid[y]) && t.grid[y][x] != nil {
				x++
			}
			cell := &tableCell{text: nodeText(node), heading: node.DataAtom == atom.Th, x: x, span: spanOf(node, "colspan")}
			allHeadings = allHeadings && cell.heading
			x += cell.span
			if columns = max(columns, x); columns*len(rows) > mostCells {
				return false
			}
			t.place(cell, y, spanOf(node, "rowspan"))
		}
		if y == t.headerRows && (row.Parent.DataAtom == atom.Thead || allHeadings && rows[0].Parent == row.Parent) {
			t.headerRows++
		}
	}
	for y := range t.grid {
		t.extend(y, columns)
		for x, cell := range t.grid[y] {
			if cell == nil {
				t.grid[y][x] = &tableCell{x: x, span: 1}
			}
		}
	}
	return columns > 0
}

func (t *Table) place(cell *tableCell, top, rowSpan int) {
	for y := top; y < min(top+rowSpan, len(t.grid)); y++ {
		t.extend(y, cell.x+cell.span)
		for x := cell.x; x < cell.x+cell.span; x++ {
			t.grid[y][x] = cell
		}
	}
}

func (t *Table) extend(y, columns int) {
	t.grid[y] = append(t.grid[y], make([]*tableCell, max(columns-len(t.grid[y]), 0))...)
}

func spanOf(node *html.Node, name string) int {
	i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return 1
	}
	span, _ := strconv.Atoi(node.Attr[i].Val) // browsers read a bad span as 1
	return min(max(span, 1), longestSpan)
}

func findAll(root *html.Node, tag atom.Atom) []*html.Node {
	var found []*html.Node
	for node := range root.Descendants() {
		if node.DataAtom == tag {
			found = append(found, node)
		}
	}
	return found
}

// textAround returns the readable text of root before and after one of its
// nodes, with white space collapsed and controls made visible.
func textAround(root, skipped *html.Node) (before, after string) {
	var parts [2]strings.Builder
	out := &parts[0]
	var walk func(*html.Node)
	walk = func(node *html.Node) {
		switch {
		case node == skipped:
			out = &parts[1]
			return
		case node.Type == html.TextNode:
			out.WriteString(node.Data)
		case node.DataAtom == atom.Style || node.DataAtom == atom.Script:
			return
		case slices.Contains([]atom.Atom{atom.Br, atom.P, atom.Div, atom.Li, atom.Td, atom.Th}, node.DataAtom):
			out.WriteByte(' ')
		}
		for child := range node.ChildNodes() {
			walk(child)
		}
	}
	walk(root)
	tidy := func(text string) string { return visible(strings.Join(strings.Fields(text), " ")) }
	return tidy(parts[0].String()), tidy(parts[1].String())
}

func nodeText(node *html.Node) string {
	text, _ := textAround(node, nil)
	return text
}

func htmlText(markup string) string {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return visible(markup)
	}
	return nodeText(root)
}
