package render

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Past these, what would be structure stays text. Its cost grows faster than its source, and would freeze the screen.
const (
	deepest     = 16
	mostColumns = 100
	mostMarks   = 1000
)

func parseMarkdown(source []byte) ast.Node {
	blocks := parser.DefaultBlockParsers()
	for i := range blocks {
		if opener := blocks[i].Value.(parser.BlockParser); bytes.ContainsAny(opener.Trigger(), ">+") {
			blocks[i].Value = shallow{opener}
		}
	}
	const referencePriority, tablePriority, strikePriority = 100, 200, 500 // as in goldmark
	inlines := append(parser.DefaultInlineParsers(), util.Prioritized(extension.NewStrikethroughParser(), strikePriority))
	for i := range inlines {
		inlines[i].Value = &sparing{InlineParser: inlines[i].Value.(parser.InlineParser)}
	}
	bounded := parser.NewParser(
		parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(
			util.Prioritized(unless{parser.LinkReferenceParagraphTransformer, isLong}, referencePriority),
			util.Prioritized(unless{extension.NewTableParagraphTransformer(), isWide}, tablePriority),
		),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
	markdown := goldmark.New(goldmark.WithParser(bounded), goldmark.WithExtensions(extension.Linkify, extension.TaskList), withMath())
	return markdown.Parser().Parse(text.NewReader(source))
}

// shallow opens no quote or list below the deepest.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindBlockquote || node.Kind() == ast.KindListItem {
			depth++
		}
	}
	if depth >= deepest {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, context)
}

// unless leaves a paragraph as it is if it would cost too much.
type unless struct {
	parser.ParagraphTransformer
	costly func(lines []text.Segment, source []byte) bool
}

func (u unless) Transform(node *ast.Paragraph, reader text.Reader, context parser.Context) {
	if !u.costly(node.Lines().Sliced(0, node.Lines().Len()), reader.Source()) {
		u.ParagraphTransformer.Transform(node, reader, context)
	}
}

func isLong(lines []text.Segment, _ []byte) bool { return len(lines) > mostMarks }

// isWide matters since each row of a table is filled to the width of the first.
func isWide(lines []text.Segment, source []byte) bool {
	return slices.ContainsFunc(lines, func(line text.Segment) bool { return bytes.Count(line.Value(source), []byte("|")) > mostColumns+1 })
}

// sparing reads only the first mostMarks of its kind in a paragraph.
type sparing struct {
	parser.InlineParser
	block ast.Node
	marks int
}

func (s *sparing) Parse(block ast.Node, reader text.Reader, context parser.Context) ast.Node {
	if block != s.block {
		s.block, s.marks = block, 0
	}
	if s.marks > mostMarks {
		return nil
	}
	line, _ := reader.PeekLine()
	start := line[:min(len(line), mostMarks+1)]
	if s.marks += max(1, len(start)-len(bytes.TrimLeft(start, "*_"))); s.marks > mostMarks { // a run of them nests
		return nil
	}
	return s.InlineParser.Parse(block, reader, context)
}

func (s *sparing) CloseBlock(block ast.Node, reader text.Reader, context parser.Context) {
	if closer, ok := s.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(block, reader, context)
	}
}
