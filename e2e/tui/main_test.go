// Package tui holds stories that press keys in a real terminal and read the screen.
package tui

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"omicos/e2e/tui/terminal"
	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Keys, as any terminal sends them. Escape is spelled out, since alone it could join the next key.
const (
	esc      = "\x1b[27u"
	enter    = "\r"
	tab      = "\t"
	shiftTab = "\x1b[Z"
	up       = "\x1b[A"
	down     = "\x1b[B"
	right    = "\x1b[C"
	left     = "\x1b[D"
	end      = "\x1b[F"
)

func ctrl(letter byte) string { return string(rune(letter & 0x1f)) }
func alt(key string) string   { return "\x1b" + key }

var (
	small = terminal.Options{Columns: 80, Rows: 24}
	tall  = terminal.Options{Columns: 100, Rows: 50}
)

// user sits at one terminal.
type user struct {
	*terminal.Terminal
	t testing.TB
}

func start(p *testenv.Project, options terminal.Options, command *exec.Cmd) user {
	p.T.Helper()
	term, err := terminal.Start(command, options)
	if err != nil {
		p.T.Fatal(err)
	}
	p.T.Cleanup(term.HangUp)
	return user{term, p.T}
}

func workbench(p *testenv.Project, options terminal.Options, arguments ...string) user {
	p.T.Helper()
	return start(p, options, p.Command(testenv.Binary, append([]string{"tui"}, arguments...)...))
}

// open starts the workbench on a.ipynb, and waits until that is shown.
func open(p *testenv.Project, options terminal.Options) user {
	p.T.Helper()
	return workbench(p, options, "a.ipynb").sees(" a.ipynb ", "^R run")
}

// python makes a project whose a.ipynb has these cells.
func python(t *testing.T, sources ...string) *testenv.Project {
	t.Helper()
	t.Parallel()
	p := testenv.NewProject(t)
	p.WriteNotebook("a.ipynb", "python3", sources...)
	configure(p, "")
	return p
}

const settingsFile = "../home/.config/omicos/config.toml"

// configure sets the lines under [ui]. The notice of long work is off, as on a slow machine it would cover the footer.
func configure(p *testenv.Project, settings string) {
	p.T.Helper()
	p.Write(settingsFile, "[ui]\nnotify_after = 0\n"+settings)
}

func (u user) press(keys ...string) user {
	u.Send(strings.Join(keys, ""))
	return u
}

func (u user) paste(text string) user {
	return u.press(ansi.BracketedPasteStart, text, ansi.BracketedPasteEnd)
}

func (u user) command(name string) user {
	u.t.Helper()
	return u.press(ctrl('p')).sees("╭ Commands").press(name, enter).loses("╭ Commands")
}

func (u user) until(what string, done func(screen string) bool) user {
	u.t.Helper()
	if !u.Wait(testenv.Patience, done) {
		_, crash, _ := strings.Cut(u.Received(), "panic")
		u.t.Fatalf("never saw %s; the screen is\n%s\n%s", what, u.Screen(), crash)
	}
	return u
}

// sees waits for texts. A number among them is indented as outputs are, so that no time or size is taken for it.
func (u user) sees(texts ...string) user {
	u.t.Helper()
	return u.until(fmt.Sprintf("%q", texts), terminal.Shows(texts...))
}

func (u user) loses(text string) user {
	u.t.Helper()
	return u.until(fmt.Sprintf("%q go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// receives waits for bytes that leave no text on the screen.
func (u user) receives(sequence string) user {
	u.t.Helper()
	return u.until(fmt.Sprintf("the bytes %q", sequence), func(string) bool { return strings.Contains(u.Received(), sequence) })
}

// click presses the left button on the first character of a text.
func (u user) click(text string) user {
	u.t.Helper()
	for y, row := range strings.Split(u.sees(text).Screen(), "\n") {
		if before, _, found := strings.Cut(row, text); found {
			x := ansi.StringWidth(before)
			return u.press(ansi.MouseSgr(0, x, y, false), ansi.MouseSgr(0, x, y, true))
		}
	}
	return u
}

func (u user) exits() {
	u.t.Helper()
	testenv.Eventually(u.t, "the workbench to exit", func() bool {
		select {
		case <-u.Exited:
			return true
		default:
			return false
		}
	})
	if code := u.Command.ProcessState.ExitCode(); code != 0 {
		u.t.Fatalf("exit %d; the screen is\n%s", code, u.Screen())
	}
}

// saves presses ctrl+s, and waits until a.ipynb holds these sources.
func (u user) saves(p *testenv.Project, sources ...string) user {
	u.t.Helper()
	return u.press(ctrl('s')).until(fmt.Sprintf("a save of %q", sources), func(screen string) bool {
		settled := strings.Contains(screen, "Saved a.ipynb") && !strings.Contains(screen, "a.ipynb *")
		return settled && fmt.Sprintf("%q", sourcesOf(p, "a.ipynb")) == fmt.Sprintf("%q", sources)
	})
}

func sourcesOf(p *testenv.Project, name string) (sources []string) {
	for _, cell := range p.Notebook(name).Cells {
		sources = append(sources, string(cell.Source))
	}
	return sources
}
