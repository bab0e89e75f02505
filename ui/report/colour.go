package report

import (
	"fmt"
	"html"
	"image/color"
	"math"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"omicos/ui/render"
	"omicos/ui/syntax"
	"omicos/ui/theme"
)

var tokenClasses = map[theme.Token]string{
	theme.Keyword: "keyword", theme.Builtin: "builtin", theme.Function: "function", theme.String: "string",
	theme.Number: "number", theme.Comment: "comment", theme.Magic: "magic",
}

func highlight(source string, language syntax.Language) string {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(source, "\r\n", "\n"), "\n"), "\n")
	var markup strings.Builder
	for row, spans := range new(syntax.Highlighter).Spans(language, lines, 0, len(lines)) {
		start := 0
		for _, span := range spans {
			text := html.EscapeString(lines[row][start:span.End])
			if class := tokenClasses[span.Token]; class != "" {
				text = `<span class="t-` + class + `">` + text + "</span>"
			}
			markup.WriteString(text)
			start = span.End
		}
		markup.WriteByte('\n')
	}
	return markup.String()
}

// terminalText shows text as a terminal would in the end, with its colours.
func terminalText(class, text string) string {
	var markup strings.Builder
	markup.WriteString(`<pre class="output ` + class + "\">\n")
	parser := ansi.NewParser()
	for _, row := range render.Stream(text, math.MaxInt32) {
		var style uv.Style
		for row != "" {
			// A row has no sequences but those that set a style.
			if row[0] == ansi.ESC {
				_, _, size, _ := ansi.DecodeSequence(row, ansi.NormalState, parser)
				uv.ReadStyle(parser.Params(), &style)
				row = row[size:]
				continue
			}
			plain, _, _ := strings.Cut(row, "\x1b")
			if css := declarations(style); css != "" {
				markup.WriteString(`<span style="` + css + `">` + html.EscapeString(plain) + "</span>")
			} else {
				markup.WriteString(html.EscapeString(plain))
			}
			row = row[len(plain):]
		}
		markup.WriteByte('\n')
	}
	return markup.String() + "</pre>"
}

func declarations(style uv.Style) string {
	var css []string
	add := func(applies bool, declaration string) {
		if applies {
			css = append(css, declaration)
		}
	}
	ink, paper := cssColour(style.Fg, "ink"), cssColour(style.Bg, "paper")
	if _, isBasic := style.Bg.(ansi.BasicColor); isBasic && style.Fg == nil {
		paper = "color-mix(in srgb," + paper + " 30%,white)" // under dark text
	}
	reversed := style.Attrs&uv.AttrReverse != 0
	if reversed {
		ink, paper = paper, ink
	}
	add(reversed || style.Fg != nil, "color:"+ink)
	add(reversed || style.Bg != nil, "background:"+paper)
	add(style.Attrs&uv.AttrBold != 0, "font-weight:bold")
	add(style.Attrs&uv.AttrFaint != 0, "opacity:.7")
	add(style.Attrs&uv.AttrItalic != 0, "font-style:italic")
	add(style.Attrs&uv.AttrStrikethrough != 0, "text-decoration:line-through")
	add(style.Underline != uv.UnderlineNone, "text-decoration:underline")
	return strings.Join(css, ";")
}

// cssColour takes the sixteen basic colours from the style sheet, where they are chosen to be legible on white.
func cssColour(colour color.Color, otherwise string) string {
	if indexed, ok := colour.(ansi.IndexedColor); ok && indexed < 16 {
		colour = ansi.BasicColor(indexed)
	}
	switch colour := colour.(type) {
	case nil:
		return "var(--" + otherwise + ")"
	case ansi.BasicColor:
		return fmt.Sprintf("var(--ansi%d)", colour%8)
	}
	red, green, blue, _ := colour.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", red>>8, green>>8, blue>>8)
}
