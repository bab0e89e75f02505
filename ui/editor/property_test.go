package editor

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
	"omicos/ui/syntax"
	"omicos/ui/theme"
)

var awkwardText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"a", "word ", " ", "    ", "\t", "\n", "\r\n", "\r", "if x:", "(", ")", `"`, `"""`, "#", "%time ", "```",
	"基", "e\u0301", "\u0301", "👨‍👩‍👧", "🇩", "\u200d", "\ufe0f", "\u00a0", "\u202e", "\x1b[31m", "\x00", "\u009b", "\xff", "\xe5",
}), 0, 40), func(parts []string) string { return strings.Join(parts, "") })

func anyInput(t *rapid.T, e *Editor) {
	point := rapid.IntRange(-2, 30)
	switch rapid.IntRange(0, 9).Draw(t, "kind") {
	case 0:
		e.Update(tea.PasteMsg{Content: awkwardText.Draw(t, "paste")})
	case 1:
		e.Click(point.Draw(t, "x"), point.Draw(t, "y"))
	case 2:
		e.Drag(point.Draw(t, "x"), point.Draw(t, "y"))
	case 3:
		e.Replace(point.Draw(t, "start"), point.Draw(t, "end"), awkwardText.Draw(t, "text"))
	case 4, 5, 6:
		e.Update(keyNamed(rapid.SampledFrom(defaultActions()).Draw(t, "action").Keys[0]))
	default:
		keys := rapid.StringOfN(rapid.RuneFrom([]rune(`dcy<>hjklwbe0$gGftFTiaAoOvVxpPJuUr.2 ()"基`)), 1, 4, -1)
		press(e, rapid.SampledFrom([]string{"", "‹esc›"}).Draw(t, "escape")+keys.Draw(t, "keys"))
	}
}

func TestAnyEditingKeepsTheScreenSafeAndCanBeUndone(t *testing.T) {
	styles := theme.Default()
	rapid.Check(t, func(t *rapid.T) {
		original := awkwardText.Draw(t, "original")
		e := New(original, Options{
			Language:   syntax.Language(rapid.IntRange(0, int(syntax.Shell)).Draw(t, "language")),
			SingleLine: rapid.IntRange(0, 4).Draw(t, "single") == 4,
			Vi:         rapid.Bool().Draw(t, "vi"),
		})
		width := rapid.IntRange(2, 24).Draw(t, "width")
		e.SetWidth(width)
		e.SetQuery(NewQuery("a"))
		for range rapid.IntRange(0, 30).Draw(t, "inputs") {
			anyInput(t, e)
			checkScreen(t, e, width, styles)
		}

		edited, steps := e.Text(), len(e.history.done)
		for range steps {
			e.Do("undo")
		}
		if e.Text() != original {
			t.Fatalf("undo gave %q", e.Text())
		}
		for range steps {
			e.Do("redo")
		}
		if e.Text() != edited {
			t.Fatalf("redo gave %q, want %q", e.Text(), edited)
		}
	})
}

func checkScreen(t rapid.TB, e *Editor, width int, styles *theme.Theme) {
	for _, row := range e.Rows(0, e.Height(), styles) {
		text := sgr.ReplaceAllString(row, "")
		if ansi.StringWidth(row) > width || !utf8.ValidString(text) ||
			strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Fatalf("bad row %q", row)
		}
	}
	x, y := e.Cursor()
	if x >= width || y < 0 || y >= e.Height() || e.offsetAt(x, y) != e.Offset() {
		t.Fatalf("the cursor of %q is drawn at %d,%d", marked(e), x, y)
	}
}

var sgr = regexp.MustCompile(`\x1b\[[0-9;:]*m`)

// FuzzTyping types any keys into any text, with and without vi. An escape in the keys is that key.
func FuzzTyping(f *testing.F) {
	f.Add("def f(x):\n\treturn '基'\r\n", "ciw(a\x1b2.ddpVj>u", uint8(1))
	f.Add("x <- c(1,\n  2) # e\u0301", "\"{\n", uint8(4))
	styles := theme.Default()
	f.Fuzz(func(t *testing.T, original, keys string, choice uint8) {
		const width, mostKeys, mostBytes = 12, 40, 1 << 16
		e := New(original, Options{Vi: choice%2 == 1, Language: syntax.Language(int(choice/2) % int(syntax.Shell+1))})
		e.SetWidth(width)
		for i, key := range keys {
			if i > mostKeys || len(e.Text()) > mostBytes {
				break
			}
			switch key {
			case '\x1b':
				e.Update(keyNamed("esc"))
			case '\n':
				e.Update(keyNamed("enter"))
			default:
				e.Update(tea.KeyPressMsg{Code: key, Text: string(key)})
			}
			checkScreen(t, e, width, styles)
		}
		for range len(e.history.done) {
			e.Do("undo")
		}
		if e.Text() != original {
			t.Fatalf("undo gave %q", e.Text())
		}
	})
}
