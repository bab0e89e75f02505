package editor

import (
	"testing"

	"omicos/ui/syntax"
)

func TestVi(t *testing.T) {
	for _, c := range []struct{ before, keys, after string }{
		{"‸one two three", "2w", "one two ‸three"},
		{"‸one two", "e", "on‸e two"},
		{"‸one two", "$b", "one ‸two"},
		{"‸a\nb\n  c", "G", "a\nb\n  ‸c"},
		{"a\nb\n‸c", "2gg", "a\n‸b\nc"},
		{"‸one two", "dw", "‸two"},
		{"one ‸two\nx", "dw", "one‸ \nx"},
		{"‸one two", "cwx‹esc›", "‸x two"},
		{"‸one two", "cwx‹esc›w.", "x ‸x"},
		{"‸one two", "cwx y‹esc›u", "‸one two"},
		{"‸a,b\nc", "ct,dd.‹esc›j.", "dd.,b\n‸c"},
		{"‸a b c d", "dw..", "‸d"},
		{"‸a b c", "dwu.", "‸b c"},
		{"‸abc", "xuU", "‸bc"},
		{"‸abcd", "3x", "‸d"},
		{"‸f(a, b)", "dt,", "‸, b)"},
		{"‸abc", "dfz", "‸abc"},
		{"f(a, ‸g(b))", "ci(x‹esc›", "f(‸x)"},
		{`‸x = "a b"`, `di"`, `x = "‸"`},
		{"one t‸wo x", "daw", "one ‸x"},
		{"a\n‸b", "dd", "‸a"},
		{"‸a\r\nb", "ddp", "b\r\n‸a"},
		{"‸a\nb\nc", "dj", "‸c"},
		{"‸a\nb", "yyP", "‸a\na\nb"},
		{"‸ab", "xp", "b‸a"},
		{"‸if x:", "opass‹esc›", "if x:\n    pas‸s"},
		{"  ‸a", "Ob‹esc›", "  ‸b\n  a"},
		{"‸a\n  b", "J", "a‸ b"},
		{"‸abc", "2rx", "x‸xc"},
		{"‸a\nb", "Vj>", "    ‸a\n    b"},
		{"‸abc", "vld", "‸c"},
		{"‸a\nb\nc", "Vjd", "‸c"},
		{"‸ab", "Ac‹esc›0iz", "z‸abc"},
	} {
		e := open(c.before, Options{Vi: true, Language: syntax.Python})
		e.vi.mode = Normal
		press(e, c.keys)
		if got := marked(e); got != c.after {
			t.Errorf("%s on %q: got %q, want %q", c.keys, c.before, got, c.after)
		}
	}
}

func TestViRepeatsTheFirstTyping(t *testing.T) {
	e := New("", Options{Vi: true})
	if press(e, "dd‹esc›."); e.Text() != "dddd" {
		t.Errorf("got %q", e.Text())
	}
}
