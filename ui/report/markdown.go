package report

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"omicos/ui/syntax"
)

// newMarkdown lets HTML through, because all that it writes is sanitised afterwards.
func newMarkdown() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithParserOptions(parser.WithHeadingAttribute()),
		goldmark.WithRendererOptions(html.WithUnsafe(), renderer.WithNodeRenderers(util.Prioritized(listings{}, 1))),
	)
}

func (r *report) fromMarkdown(source string) string {
	var markup strings.Builder
	_ = r.markdown.Convert([]byte(r.protectMath(source)), &markup) // only writing can fail
	return markup.String()
}

// listings highlights fenced code.
type listings struct{}

func (listings) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	registry.Register(ast.KindFencedCodeBlock, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		language := syntax.Named(strings.Trim(string(node.(*ast.FencedCodeBlock).Language(source)), "{},."))
		_, err := w.WriteString("<pre><code>" + highlight(string(node.Lines().Value(source)), language) + "</code></pre>\n")
		return ast.WalkContinue, err
	})
}

// codeOrMath matches code, so that it is passed over, or else TeX.
var codeOrMath = sync.OnceValue(func() *regexp.Regexp {
	const code = "(?s:```.*?```|~~~.*?~~~)|`[^`\n]*`|<[a-zA-Z][^<>\n]*>|\\\\\\$"
	return regexp.MustCompile(code + `|((?s:\$\$.+?\$\$|\\begin\{.+?\\end\{[\w*]+\})|\B\$[^\s$](?:[^$\n]*[^\s$\\])?\$\B)`)
})

// protectMath keeps TeX as written. Markdown would take its underscores for emphasis and drop its backslashes.
func (r *report) protectMath(source string) string {
	var protected strings.Builder
	from := 0
	// Only the parser can tell indented code from the text of a list.
	_ = ast.Walk(r.markdown.Parser().Parse(text.NewReader([]byte(source))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if code, is := node.(*ast.CodeBlock); is && entering && code.Lines().Len() > 0 {
			start, stop := code.Lines().At(0).Start, code.Lines().At(code.Lines().Len()-1).Stop
			if strings.Count(source[from:start], "$$")%2 == 0 {
				protected.WriteString(protectProse(source[from:start]) + source[start:stop])
				from = stop
			}
		}
		return ast.WalkContinue, nil
	})
	return protected.String() + protectProse(source[from:])
}

func protectProse(source string) string {
	return codeOrMath().ReplaceAllStringFunc(source, func(match string) string {
		if match[0] != '$' && !strings.HasPrefix(match, `\begin`) {
			return match
		}
		var literal strings.Builder
		for _, r := range match {
			fmt.Fprintf(&literal, "&#%d;", r)
		}
		return `<span class="t-math">` + literal.String() + "</span>"
	})
}
