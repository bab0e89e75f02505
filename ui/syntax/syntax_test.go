package syntax

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
	"omicos/ui/theme"
)

func TestRoles(t *testing.T) {
	for _, c := range []struct {
		language     Language
		text, sought string // sought is in the last line
		want         theme.Token
	}{
		{Python, "def f(): return 1", "return", theme.Keyword},
		{Python, "sc.pl.umap(adata)", "umap", theme.Function},
		{Python, "x = '''\nif\nelse", "else", theme.String},
		{Python, "x = '''\nif'''\nelse", "else", theme.Keyword},
		{Python, "x = 'open\nelse", "else", theme.Keyword},
		{Python, "'\xff基' # c", "# c", theme.Comment},
		{Python, "%matplotlib inline", "%matplotlib", theme.Magic},
		{Python, "%cd it's", "it's", theme.Text},
		{Python, "files = !ls $HOME", "$HOME", theme.Magic},
		{Python, "(a\n  != 2)", "!=", theme.Text},
		{Python, "x = '''\n%d", "%d", theme.Number},
		{Python, "adata?", "?", theme.Text},
		{Python, "%%bash\nx=1; done", "done", theme.Keyword},
		{Python, "\n%%R -i df\nx <- NULL", "NULL", theme.Number},
		{R, "f <- function(x) x", "function", theme.Keyword},
		{R, "x <- \"one\nif\" # c", "if", theme.String},
		{R, "x <- \"one\ntwo\" # c", "# c", theme.Comment},
		{R, "# it's\nif (x) y", "if", theme.Keyword},
		{Shell, "echo \"a\nb\" # c", "# c", theme.Comment},
		{Markdown, "## Title", "Title", theme.Heading},
		{Markdown, "- a **b** c", "**b**", theme.Strong},
		{Markdown, "a_b_c", "_b_", theme.Text},
		{Markdown, "```python\n# c", "# c", theme.Comment},
		{Markdown, "```python\n'''\n```\n# c", "# c", theme.Heading},
	} {
		lines := strings.Split(c.text, "\n")
		last := len(lines) - 1
		start := strings.Index(lines[last], c.sought)
		for _, span := range new(Highlighter).Spans(c.language, lines, last, last+1)[0] {
			if span.End <= start {
				continue
			}
			if span.Token != c.want || span.End < start+len(c.sought) {
				t.Errorf("%q in %q: got %+v, want token %d", c.sought, c.text, span, c.want)
			}
			break
		}
	}
}

func TestAnyRangeAfterEditsMatchesAFreshPass(t *testing.T) {
	line := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"x", " ", "if ", `"`, "'", `"""`, "f'{", "#", `\`, "(", "$(", "`", "```", "```r", "%%bash", "!", "基", "\xff", "\r",
	}), 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		language := Language(rapid.IntRange(0, int(Shell)).Draw(t, "language"))
		lines := rapid.SliceOfN(line, 4, 12).Draw(t, "lines")
		index := rapid.IntRange(0, len(lines)-1)
		var used Highlighter
		used.Spans(language, lines, 0, len(lines))
		lines[index.Draw(t, "edited")] = line.Draw(t, "edit")

		from := index.Draw(t, "from")
		fresh := new(Highlighter).Spans(language, lines, 0, len(lines))
		if got := used.Spans(language, lines, from, len(lines)); !reflect.DeepEqual(got, fresh[from:]) {
			t.Fatalf("got %v, want %v", got, fresh[from:])
		}
		for i, spans := range fresh {
			if lines[i] != "" && spans[len(spans)-1].End != len(lines[i]) {
				t.Fatalf("%v does not cover %q", spans, lines[i])
			}
		}
	})
}

func FuzzSpansCoverEachLine(f *testing.F) {
	for language, seed := range []string{"", "%%bash\nx=$(a \"b\")", "f'{x!r}' '''\n#", "r\"(a)\" `b` %in%", "```py\n**a**"} {
		f.Add(seed, uint8(language))
	}
	f.Fuzz(func(t *testing.T, text string, language uint8) {
		lines := strings.Split(text, "\n")
		for i, spans := range new(Highlighter).Spans(Language(int(language)%int(Shell+1)), lines, 0, len(lines)) {
			end := 0
			for _, span := range spans {
				if span.End < end {
					t.Fatalf("%v goes backwards in %q", spans, lines[i])
				}
				end = span.End
			}
			if end != len(lines[i]) {
				t.Fatalf("%v does not cover %q", spans, lines[i])
			}
		}
	})
}
