package render

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"omicos/ui/theme"
)

func shown(rows []string) string { return ansi.Strip(strings.Join(rows, "\n")) }

func TestMarkdown(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"heading", "## QC\ntext", "QC\n──\n\ntext"},
		{"wrapping", "one *two*\nthree **four** five six", "one two three four\nfive six"},
		{"breaks", "a  \nb<br>c", "a\nb\nc"},
		{"Chinese", "对单细胞数据进行质控，然后聚类", "对单细胞数据进行质\n控，然后聚类"},
		{"escapes", "\\*a\\* &amp; `\\* &amp;` &#27;", "*a* & \\* &amp; ^["},
		{"lists", "9. a\n   - [x] b\n10. one two three four five", " 9. a\n    ◦ [✓] b\n10. one two three\n    four five"},
		{"quote", "> a\n>\n> b", "│ a\n│ \n│ b"},
		{"code", "```\nif x:\n\ty\x1b\n```", "  if x:\n      y^["},
		{"links", "[a](http://b) ![c](d)", "a (http://b) [image:\nc]"},
		{"math", `$a*b*c \_$ $$x_1$$`, `a*b*c \_ x_1`},
		{"not math", "$5 or $10\n\ndf$a,df$b", "$5 or $10\n\ndf$a,df$b"},
		{"math block", "$$\na\n- b\n$$\nc", "  a\n  - b\n\nc"},
		{"environment", "\\begin{align}\na \\\\\n\\end{align}", "  \\begin{align}\n  a \\\\\n  \\end{align}"},
		{"HTML", "<div><b>Tip:</b> go<script>x</script></div>", "Tip: go"},
		{"table", "|gene|n|\n|-|-:|\n|marks all of the T cells|12|", "gene               n\n────────────────────\nmarks all of the  12\nT cells"},
	} {
		if got := shown(Markdown(c.source, 20, theme.Default())); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestMarkdownHighlightsCode(t *testing.T) {
	styles := theme.Default()
	row := Markdown("```python\nimport os\n```", 20, styles)[0]
	if !strings.Contains(row, styles.Pen(theme.Keyword).Paint("import")) {
		t.Errorf("got %q", row)
	}
}

func TestMarkdownPastItsLimitsStaysText(t *testing.T) {
	many := strings.Repeat
	for source, want := range map[string]string{
		many(">", deepest+2) + "a\nb":                                many("│ ", deepest) + ">>a b",
		many("- ", deepest+1) + "a":                                  "• " + many("◦ ", deepest-1) + "- a",
		many("|a", mostColumns+2) + "\n" + many("|-", mostColumns+2): many("|a", mostColumns+2) + " " + many("|-", mostColumns+2),
		many("*a* ", mostMarks/2) + "*b* [c\n\n*d* ~~e~~":            many("a ", mostMarks/2) + "*b* [c\n\nd e",
		many("*", mostMarks+1) + "a" + many("*", mostMarks+1):        many("*", mostMarks+1) + "a" + many("*", mostMarks+1),
		"[a]: b\n\n[a]\n\n" + many("[c]: d\n", mostMarks+1):          "a (b)\n\n" + many("[c]: d ", mostMarks) + "[c]: d",
	} {
		if got := shown(Markdown(source, 10_000, theme.Default())); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
