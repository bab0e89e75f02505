package render

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// withMath keeps TeX from being read as Markdown, which would take its
// underscores for emphasis and its minus signs for lists.
func withMath() goldmark.Option {
	const priority = 150
	return goldmark.WithParserOptions(
		parser.WithInlineParsers(util.Prioritized(mathSpanParser{}, priority)),
		parser.WithBlockParsers(util.Prioritized(mathBlockParser{}, priority)),
	)
}

var (
	kindMathSpan  = ast.NewNodeKind("MathSpan")
	kindMathBlock = ast.NewNodeKind("MathBlock")
	displayMark   = []byte("$$")
)

type mathSpan struct {
	ast.BaseInline
	tex string
}

func (*mathSpan) Kind() ast.NodeKind              { return kindMathSpan }
func (n *mathSpan) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

type mathSpanParser struct{}

func (mathSpanParser) Trigger() []byte { return []byte{'$'} }

func (mathSpanParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, _ := reader.PeekLine()
	mark := line[:1]
	if bytes.HasPrefix(line, displayMark) {
		mark = displayMark
	}
	tex, after, closed := bytes.Cut(line[len(mark):], mark)
	if !closed || len(tex) == 0 {
		return nil
	}
	// "$5 and $10" and "adata$x or adata$y" are not math.
	unbalanced := util.IsSpace(tex[0]) != util.IsSpace(tex[len(tex)-1])
	if len(mark) == 1 && (unbalanced || len(after) > 0 && util.IsNumeric(after[0]) || inWord(reader, after)) {
		return nil
	}
	reader.Advance(len(tex) + 2*len(mark))
	return &mathSpan{tex: string(bytes.TrimSpace(tex))}
}

func inWord(reader text.Reader, after []byte) bool {
	before := reader.PrecendingCharacter()
	return before < 0x80 && util.IsAlphaNumeric(byte(before)) && len(after) > 0 && util.IsAlphaNumeric(after[0])
}

type mathBlock struct {
	ast.BaseBlock
	end []byte // the text that closes the block
}

func (*mathBlock) Kind() ast.NodeKind              { return kindMathBlock }
func (*mathBlock) IsRaw() bool                     { return true }
func (n *mathBlock) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// take adds the rest of the reader's line, unless it is only a delimiter.
func (n *mathBlock) take(reader text.Reader) {
	line, segment := reader.PeekLine()
	if !bytes.Equal(bytes.TrimSpace(line), displayMark) {
		n.Lines().Append(segment)
	}
	reader.AdvanceToEOL()
}

type mathBlockParser struct{}

func (mathBlockParser) Trigger() []byte                             { return []byte{'$', '\\'} }
func (mathBlockParser) CanInterruptParagraph() bool                 { return true }
func (mathBlockParser) CanAcceptIndentedLine() bool                 { return false }
func (mathBlockParser) Close(ast.Node, text.Reader, parser.Context) {}

func (mathBlockParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	line = bytes.TrimSpace(line)
	block := &mathBlock{end: displayMark}
	rest, opens := bytes.CutPrefix(line, displayMark)
	if !opens {
		rest, opens = bytes.CutPrefix(line, []byte(`\begin{`))
		name, _, _ := bytes.Cut(rest, []byte("}"))
		block.end = append([]byte(`\end{`), name...)
	}
	if !opens || bytes.Contains(rest, block.end) {
		return nil, parser.NoChildren
	}
	block.take(reader)
	return block, parser.NoChildren
}

func (mathBlockParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	block := node.(*mathBlock)
	line, _ := reader.PeekLine()
	block.take(reader)
	if bytes.Contains(line, block.end) {
		return parser.Close
	}
	return parser.Continue | parser.NoChildren
}
