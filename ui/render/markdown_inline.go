package render

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"omicos/ui/theme"
)

func (d document) inlines(parent ast.Node, pen theme.Pen) []run {
	var runs []run
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		runs = append(runs, d.inline(node, pen)...)
	}
	return runs
}

func (d document) inline(node ast.Node, pen theme.Pen) []run {
	with := func(token theme.Token) theme.Pen { return pen + d.styles.Pen(token) }
	switch node := node.(type) {
	case *ast.Text:
		return d.text(node, pen)
	case *ast.CodeSpan:
		return d.inlines(node, with(theme.Code))
	case *mathSpan:
		return []run{{visible(node.tex), with(theme.Math)}}
	case *ast.Emphasis:
		if node.Level == 1 {
			return d.inlines(node, with(theme.Emphasis))
		}
		return d.inlines(node, with(theme.Strong))
	case *gfm.Strikethrough:
		return d.inlines(node, with(theme.Struck))
	case *ast.AutoLink:
		return []run{{visible(string(node.Label(d.source))), with(theme.Link)}}
	case *ast.Link:
		return d.link(node, with(theme.Link))
	case *ast.Image:
		label := append([]run{{"[image", with(theme.Aside)}}, d.inlines(node, with(theme.Aside))...)
		if node.HasChildren() {
			label[0].text += ": "
		}
		return append(label, run{"]", with(theme.Aside)})
	case *gfm.TaskCheckBox:
		if node.IsChecked {
			return []run{{"[✓] ", with(theme.Marker)}}
		}
		return []run{{"[ ] ", with(theme.Marker)}}
	case *ast.RawHTML:
		if strings.HasPrefix(strings.ToLower(string(node.Segments.Value(d.source))), "<br") {
			return []run{lineBreak}
		}
	}
	return d.inlines(node, pen)
}

func (d document) text(node *ast.Text, pen theme.Pen) []run {
	value := string(node.Value(d.source))
	if !node.IsRaw() {
		value = html.UnescapeString(string(util.UnescapePunctuations([]byte(value))))
	}
	runs := []run{{visible(value), pen}}
	switch {
	case node.HardLineBreak():
		return append(runs, lineBreak)
	case node.SoftLineBreak():
		return append(runs, run{" ", pen})
	}
	return runs
}

// link shows the address beside the label, since a label can mislead and the
// terminal can open only what it sees.
func (d document) link(node *ast.Link, pen theme.Pen) []run {
	runs := d.inlines(node, pen)
	address := visible(string(node.Destination))
	if address == "" || address[0] == '#' || len(runs) == 1 && runs[0].text == address {
		return runs
	}
	return append(runs, run{" (" + address + ")", d.styles.Pen(theme.Aside)})
}
