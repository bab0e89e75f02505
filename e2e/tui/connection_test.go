package tui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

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

func TestACellOutlivesACutSSHConnection(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the SSH server needs root")
	}
	testenv.Program(t, "/usr/sbin/sshd")
	p := python(t, counting, "kept")
	rig, folder := filepath.Join(testenv.Root(), "scripts", "rigs", "sshd"), t.TempDir()
	ssh, err := exec.Command(rig, "up", folder).Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = exec.Command(rig, "down", folder).Run() })
	remote := fmt.Sprintf("cd %s && exec env -i %s omicos tui a.ipynb", p.Dir, strings.Join(p.Env, " "))
	words := append(strings.Fields(string(ssh)), "-tt", remote)
	survives(p, func() user { return start(p, tall, p.Command(words[0], words[1:]...)) }, kill)
}

func TestTmuxDetachesAndAttaches(t *testing.T) {
	testenv.Program(t, "tmux")
	p := python(t, counting, "kept")
	tmux := func(arguments ...string) *exec.Cmd {
		return p.Command("tmux", append([]string{"-S", filepath.Join(p.Home, "tmux"), "-f", "/dev/null"}, arguments...)...)
	}
	t.Cleanup(func() { _ = exec.Command("tmux", "-S", filepath.Join(p.Home, "tmux"), "kill-server").Run() })
	survives(p, func() user { return start(p, tall, tmux("new-session", "-A", "-s", "work", "omicos tui a.ipynb")) }, user.HangUp)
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
	u.sees("ctrl+r runs it").press("6 * 7", ctrl('e')).sees("42").saves(p, "6 * 7")
	u.press("q").sees("back in the shell").press("ls", enter).sees("read <ls>")
}

func TestEditsOutliveTheHost(t *testing.T) {
	p := python(t, "x = 1")
	u := open(p, small).press(ctrl('e')).sees("✓").press(enter, end, "23").sees("x = 123")
	p.Must("stop", "--force")
	u.sees("Connected to the project's host again", "x = 123").press(enter, "x * 2", ctrl('e')).sees("246")
}
