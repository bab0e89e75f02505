package detect

import "testing"

func FuzzReplies(f *testing.F) {
	f.Add("\x1bP>|kitty(0.27.1)\x1b\\\x1b[6;20;10t\x1b[?62;4c\x1b[?1;0;256S\x1b[0n", "3.4|7|sixel,RGB|10|20|all|on|1|0|0|2|top|0|500|WezTerm")
	f.Add("\x1bP>|\x07\x1b[6;0;99999999999t\x1b[?c\x1b", "|||")
	f.Fuzz(func(t *testing.T, replies, tmux string) {
		var terminal Terminal
		terminal.observeAll([]byte(replies))
		terminal.Tmux, _ = parseTmux(tmux)
		terminal.InTmux = terminal.Tmux.Version != ""
		choice := terminal.Choose(Auto)
		cell, _ := terminal.CellSize()
		if shown := choice.Why + choice.Fix; choice.Method == Auto || printable(shown) != shown || cell != plausibleCell(cell.X, cell.Y) || cell.X == 0 {
			t.Fatalf("%+v, with cells of %v", choice, cell)
		}
	})
}
