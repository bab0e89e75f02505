package tui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omicos/e2e/tui/terminal"
	"omicos/internal/testenv"
)

// counting counts to 30, and waits at 5 and at 20 for a file of that name.
const counting = `import os, time
kept = 'still' + 'here'
for i in range(1, 31):
    print(f'count {i}.')
    open(f'at{i}', 'w').close()
    while i in (5, 20) and not os.path.exists(f'go{i}'):
        time.sleep(0.02)`

func counts(to int) (lines []string) {
	for i := 1; i <= to; i++ {
		lines = append(lines, fmt.Sprintf("count %d.", i))
	}
	return lines
}

// survives cuts the terminal off at 5, and comes back at 20.
func survives(p *testenv.Project, connect func() user, cut func(user)) {
	u := connect().sees("╭ a.ipynb").press(ctrl('r')).sees(counts(5)...)
	cut(u)
	p.Write("go5", "")
	testenv.Eventually(p.T, "the count to go on", func() bool { return p.Exists("at20") })
	u = connect().sees(counts(20)...).sees("running")
	p.Write("go20", "")
	u.sees(counts(30)...).sees("✓").press("G", ctrl('e')).sees("'stillhere'")
}

func kill(u user) { _ = u.Command.Process.Kill() }

func TestACellOutlivesItsTerminal(t *testing.T) {
	for name, cut := range map[string]func(user){"closed": user.HangUp, "killed": kill} {
		t.Run(name, func(t *testing.T) {
			p := python(t, counting, "kept")
			survives(p, func() user { return open(p, tall) }, cut)
		})
	}
}

// sshServer starts a server on loopback, and returns a way to run a shell line in the project through it.
func sshServer(p *testenv.Project) func(line string) *exec.Cmd {
	if os.Getuid() != 0 {
		p.T.Skip("the SSH server needs root")
	}
	testenv.Program(p.T, "/usr/sbin/sshd")
	rig, folder := filepath.Join(testenv.Root(), "scripts", "rigs", "sshd"), p.T.TempDir()
	ssh, err := exec.Command(rig, "up", folder).Output()
	if err != nil {
		p.T.Fatal(err)
	}
	p.T.Cleanup(func() { _ = exec.Command(rig, "down", folder).Run() })
	words := strings.Fields(string(ssh))
	return func(line string) *exec.Cmd {
		remote := fmt.Sprintf("cd %s && exec env -i %s %s", p.Dir, strings.Join(p.Env, " "), line)
		return p.Command(words[0], slices.Concat(words[1:], []string{"-tt", remote})...)
	}
}

// inTmux is a shell line that shows the workbench in a tmux server of the test's own, or attaches to it again.
func inTmux(p *testenv.Project, settings string) string {
	tmux, socket := testenv.Program(p.T, "tmux"), filepath.Join(p.Home, "tmux")
	p.Write("../home/tmux.conf", settings)
	p.T.Cleanup(func() { _ = exec.Command(tmux, "-S", socket, "kill-server").Run() })
	return fmt.Sprintf("tmux -S %s -f %s.conf new-session -A -s work omicos tui a.ipynb", socket, socket)
}

func TestACellOutlivesACutSSHConnection(t *testing.T) {
	p := python(t, counting, "kept")
	ssh := sshServer(p)
	survives(p, func() user { return start(p, tall, ssh("omicos tui a.ipynb")) }, kill)
}

func TestTmuxDetachesAndAttaches(t *testing.T) {
	p := python(t, counting, "kept")
	line := inTmux(p, "")
	survives(p, func() user { return start(p, tall, p.Command("sh", "-c", "exec "+line)) }, user.HangUp)
}

func TestAFigureCrossesTmuxAndSSH(t *testing.T) {
	for _, passthrough := range []string{"off", "on"} {
		t.Run(passthrough, func(t *testing.T) {
			p := python(t, "import matplotlib.pyplot as plt\nplt.plot([1, 3, 2]);")
			kitty := terminal.Options{Columns: 100, Rows: 40, Name: "kitty(0.41.1)"}
			u := start(p, kitty, sshServer(p)(inTmux(p, "set -g allow-passthrough "+passthrough)))
			u.sees("╭ a.ipynb").press(ctrl('e')).sees("F figure").receives("U=1,").receives("\U0010EEEE")
		})
	}
}

func TestGNUScreenLeaksNoReplyIntoACellOrTheShell(t *testing.T) {
	testenv.Program(t, "screen")
	p := python(t, "")
	sockets := filepath.Join(p.Home, "screen")
	if err := os.Mkdir(sockets, 0o700); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "SCREENDIR="+sockets)
	script := `omicos --help >/dev/null; omicos tui a.ipynb; echo "back in the shell"; read -r line; echo "read <$line>"; read -r line`
	u := start(p, small, p.Command("screen", "-U", "-c", "/dev/null", "-T", "xterm", "-S", "work", "bash", "-c", script))
	t.Cleanup(func() { _ = p.Command("screen", "-S", "work", "-X", "quit").Run() })
	u.sees("ctrl+r runs it").press("6 * 7", ctrl('e')).sees("  42").saves(p, "6 * 7")
	u.press("q").sees("back in the shell").press("ls", enter).sees("read <ls>")
}

func TestEditsOutliveTheHost(t *testing.T) {
	p := python(t, "x = 1")
	u := open(p, small).press(ctrl('e')).sees("✓").press(enter, end, "23").sees("x = 123")
	p.Must("stop", "--force")
	u.sees("Connected to the project's host again", "x = 123").press(enter, "x * 2", ctrl('e')).sees("  246")
}

func TestWorkIsSavedIntoAProjectThatHasMoved(t *testing.T) {
	p := python(t, "one")
	u := open(p, small).press(enter, "x").sees("xone")
	if err := os.Rename(p.Dir, p.Dir+"-2"); err != nil {
		t.Fatal(err)
	}
	p.Dir += "-2"
	u.sees("has moved to").press("y").saves(p, "xyone")
}
