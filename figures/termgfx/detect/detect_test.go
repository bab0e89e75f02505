package detect

import (
	"image"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func TestChoose(t *testing.T) {
	cell := image.Pt(9, 18)
	direct := func(name string, sixel bool) Terminal {
		return Terminal{Name: name, Answered: true, Sixel: sixel, Cell: cell}
	}
	inTmux := func(outer string, change func(*Terminal)) Terminal {
		t := direct("tmux 3.6a", true)
		t.InTmux = true
		t.Tmux = Tmux{Version: "3.6a", Client: "1", Outer: outer, Cell: cell, Passthrough: PassthroughOn, Visible: true}
		t.Tmux.OuterSixel = outer == "foot"
		if change != nil {
			change(&t)
		}
		return t
	}
	for name, c := range map[string]struct {
		terminal     Terminal
		forced, want Method
		fix          string
	}{
		"silent":              {want: Blocks},
		"silent, forced":      {forced: Sixel, want: Sixel},
		"kitty":               {terminal: direct("kitty(0.41.1)", false), want: Kitty},
		"old kitty":           {terminal: direct("kitty(0.26.5)", false), want: KittyDirect},
		"old kitty, forced":   {terminal: direct("kitty(0.26.5)", false), forced: Kitty, want: KittyDirect},
		"kitty, NO_COLOR":     {terminal: Terminal{Name: "kitty(0.41.1)", Answered: true, FewColors: true}, want: KittyDirect},
		"iTerm2":              {terminal: direct("iTerm2 3.5.0", true), want: ITerm2},
		"sixel":               {terminal: direct("XTerm(379)", true), want: Sixel},
		"sixel, no cell size": {terminal: Terminal{Answered: true, Sixel: true}, want: Blocks},
		"screen":              {terminal: Terminal{InScreen: true}, want: Blocks, fix: "GNU screen"},
		"tmux across SSH":     {terminal: direct("tmux 3.6a", true), want: Blocks, fix: "force"},
		"tmux, kitty":         {terminal: inTmux("kitty(0.41.1)", nil), want: Kitty},
		"tmux, old kitty":     {terminal: inTmux("kitty(0.26.5)", nil), want: Blocks, fix: "0.28"},
		"tmux, iTerm2":        {terminal: inTmux("iTerm2 3.5.0", nil), want: ITerm2},
		"tmux, sixel":         {terminal: inTmux("foot", nil), want: Sixel},
		"tmux, plain":         {terminal: inTmux("xterm", nil), want: Blocks, fix: "terminal-features"},
		"tmux without sixel":  {terminal: inTmux("foot", func(t *Terminal) { t.Sixel = false }), want: Blocks, fix: "--enable-sixel"},
		"tmux, no cell size":  {terminal: inTmux("foot", func(t *Terminal) { t.Tmux.Cell = image.Point{} }), want: Blocks},
		"tmux, hidden":        {terminal: inTmux("ghostty", func(t *Terminal) { t.Tmux.Visible = false }), want: Blocks},
		"tmux, NO_COLOR":      {terminal: inTmux("ghostty", func(t *Terminal) { t.FewColors = true }), want: Blocks, fix: "NO_COLOR"},
		"tmux, no passthrough": {
			terminal: inTmux("ghostty", func(t *Terminal) { t.Tmux.Passthrough = PassthroughOff }),
			want:     Blocks, fix: "allow-passthrough",
		},
	} {
		got := c.terminal.Choose(c.forced)
		if got.Method != c.want || !strings.Contains(got.Fix, c.fix) || (got.Fix == "") != (c.fix == "") || len(got.Fix) > 76 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func observeAll(replies string) (t Terminal) {
	t.observeAll([]byte(replies))
	return t
}

func TestReplies(t *testing.T) {
	got := observeAll("\x1bP>|XTerm(379)\x1b\\\x1b[6;19;9t\x1b[?63;1;4c\x1b[?1;0;16S")
	if want := (Terminal{Name: "XTerm(379)", Answered: true, Sixel: true, SixelColors: 16, Cell: image.Pt(9, 19)}); got != want {
		t.Errorf("got %+v", got)
	}
	if got := observeAll("\x1b[6;0;99999t\x1b[?4;6c"); got != (Terminal{Answered: true}) {
		t.Errorf("from nonsense, got %+v", got)
	}
}

func TestParseTmux(t *testing.T) {
	got, err := parseTmux("3.3a|42|RGB,sixel|9|19|0|always|1|41|3|2|top|700|500|odd|name\n")
	want := Tmux{
		Version: "3.3a", Client: "42", Outer: "odd|name", OuterSixel: true, Cell: image.Pt(9, 19),
		Discarded: 700, EscapeTime: 500, ExtendedKeys: true, SilentAttach: true, Visible: true, Origin: image.Pt(41, 5),
	}
	if err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnyTmuxAnswerGivesAUsableCellAndSafeText(t *testing.T) {
	field := rapid.OneOf(rapid.String(), rapid.StringMatching(`-?[0-9]{0,4}`))
	rapid.Check(t, func(t *rapid.T) {
		answer, _ := parseTmux(strings.Join(rapid.SliceOfN(field, 13, 17).Draw(t, "fields"), "|"))
		terminal := Terminal{InTmux: true, Answered: true, Tmux: answer}
		if cell, _ := terminal.CellSize(); cell.X <= 0 || cell.Y <= 0 {
			t.Fatalf("cell %v", cell)
		}
		if why := terminal.Choose(Auto).Why; strings.ContainsAny(why, "\x1b\n\u009b") {
			t.Fatalf("reason %q", why)
		}
	})
}
