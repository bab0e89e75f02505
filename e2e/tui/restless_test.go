package tui

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"omicos/e2e/tui/stock"
	"omicos/e2e/tui/terminal"
	"omicos/internal/testenv"
)

// A restless user presses all sorts of keys, clicks and resizes, while another program rewrites the file.
// The keys spell no path and no shell command, and neither quit nor leave the project.
func TestNoOrderOfKeysBreaksTheWorkbench(t *testing.T) {
	p := python(t)
	keys := append(strings.Fields(`a b c d dd x v z Z M m y r 1 f o t L j k J K g G h l p F n N + - s S R A B I ii V C T H U D W [ ] ? 基 ( ' #`),
		esc, esc, esc, esc, enter, enter, enter, tab, shiftTab, up, down, left, right, " ", "\x7f", "\x1b[5~", "\x1b[6~", "\x1b[1;3A", "\x1b[1;3B",
		ctrl('a'), ctrl('e'), ctrl('r'), ctrl('f'), ctrl('s'), ctrl('z'), ctrl('x'), ctrl('\\'), ctrl('d'), ctrl('c'), alt(enter), ctrl('g'), alt("a"))
	cells := []stock.Cell{{Source: "x = list(range(99))\nx", Text: strings.Repeat("line\n", 99)}, {Source: "x", PNG: stock.Noise(100_000)}, {Source: "input()"}, {}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 6 {
		p.Write("a.ipynb", stock.Notebook(cells...))
		u := workbench(p, small, "a.ipynb").sees(" a.ipynb ")
		rows := small.Rows
		for step := range 600 {
			switch x, y := random.IntN(80), 1+random.IntN(max(1, rows-2)); {
			case step%100 == 99:
				u.catchesUp(fmt.Sprint("#", step, "#"))
				rows = 12 + random.IntN(30)
				if err := u.Resize(40+random.IntN(120), rows); err != nil {
					t.Fatal(err)
				}
				p.Write("a.ipynb", stock.Notebook(cells[:random.IntN(len(cells)+1)]...))
			case step%10 == 9 && y < 11:
				u.press(ansi.MouseSgr([]byte{0, 0, 4, 64, 65}[random.IntN(5)], x, y, false), ansi.MouseSgr(32, x+1, y+1, false), ansi.MouseSgr(0, x, y, true))
			default:
				u.press(keys[random.IntN(len(keys))])
			}
		}
		u.HangUp()
		if strings.Contains(u.Received(), "panic") {
			t.Fatalf("the screen is\n%s", u.Screen())
		}
	}
}

// catchesUp types a mark into the palette, and again if a late reply has opened a dialog over it.
// The top row shows that the screen is whole.
func (u user) catchesUp(mark string) {
	u.t.Helper()
	shown := terminal.Shows(mark, "  1 ")
	for deadline := time.Now().Add(testenv.Patience); time.Now().Before(deadline); {
		if u.press(strings.Repeat(esc, 5), ctrl('p'), mark).Wait(time.Second, shown) {
			u.press(strings.Repeat(esc, 3), alt("1"))
			return
		}
	}
	u.sees(mark, "  1 ")
}

// The same among figures and records, in Chinese. The keys run no command.
func TestNoOrderOfKeysBreaksTheFiguresOrTheRecords(t *testing.T) {
	p := python(t)
	configure(p, "locale = 'zh'\n")
	p.Write("plan.toml", onePlan)
	p.Must("plan", "new", "plan.toml")
	p.Must("exec", "import matplotlib.pyplot as plt\nfor i in 1, 2: plt.figure(); plt.plot([i, 3]); plt.show()")
	keys := append(strings.Fields(`a b c dd f m n n p s t u w x y z A B F H J K L R S X j k g G h l + = @ [ ] < > ? 基`),
		esc, esc, esc+"d", enter, enter, enter, tab, tab, tab, shiftTab, up, down, left, right, " ", ctrl('s'), ctrl('s'), ctrl('f'))
	random := rand.New(rand.NewPCG(3, 4))
	u := workbench(p, small).sees("笔记本")
	for round := range 40 {
		u.press(alt([]string{"5", "6"}[round%2]))
		for range 60 {
			u.press(keys[random.IntN(len(keys))])
			time.Sleep(time.Millisecond) // lets some replies in between
		}
		u.press(strings.Repeat(esc+"d", 4)).catchesUp(fmt.Sprint("#", round, "#"))
		if err := u.Resize(40+random.IntN(120), 12+random.IntN(30)); err != nil {
			t.Fatal(err)
		}
	}
}
