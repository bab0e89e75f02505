package site

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/kballard/go-shellquote"

	"omicos/internal/testenv"
)

// Commands splits a script into what a shell would run at each press of Enter, without comment lines.
func Commands(script string) (commands []string) {
	pending := ""
	for line := range strings.Lines(script) {
		if trimmed := strings.TrimSpace(line); pending == "" && (trimmed == "" || trimmed[0] == '#') {
			continue
		}
		if pending += line; isWhole(pending) {
			commands, pending = append(commands, strings.TrimSpace(pending)), ""
		}
	}
	if pending != "" {
		commands = append(commands, pending)
	}
	return commands
}

func isWhole(command string) bool {
	complaint, _ := exec.Command("bash", "-n", "-c", command).CombinedOutput()
	return len(complaint) == 0 && !strings.HasSuffix(command, "\\\n")
}

// Define adds to what the shell reads before each command.
func (s *Site) Define(functions string) {
	s.functions += shellquote.Join(".", s.keep(fmt.Sprintf("functions-%d.sh", len(s.functions)), functions)) + "\n"
}

// Outcome is how a command at the terminal ended.
type Outcome struct {
	Failed bool
	// Text is all that it wrote.
	Text string
}

var (
	question = regexp.MustCompile(`(\] |: |\? )$`)
	// A full-screen view is up once it names a key.
	namesKeys = regexp.MustCompile(`help|quit|close|back|commands|帮助`)
)

// The shell prints one of these last, so all that a command wrote has arrived before it.
const (
	ended     = "\x1b]0;ended with "
	succeeded = ended + "0\a"
)

// Type runs one command at a terminal, in the folder and with the variables that the one before
// left. The person there answers y to each question, and closes a server or a full-screen view once it is up.
func (s *Site) Type(command string) Outcome {
	s.T.Helper()
	state := shellquote.Join(s.own + "/state.sh")
	script := fmt.Sprintf(`set -euo pipefail; shopt -s inherit_errexit
trap 'printf "%[1]s%%d\a" $?' EXIT
[[ ! -f %[2]s ]] || . %[2]s
%[3]s
set -a
%[4]s
(exit $?)
{ export -p | grep -v '^declare -x SHLVL='; printf 'cd %%q\n' "$PWD"; } >%[2]s
`, ended, state, s.functions, command)
	shell := s.Command("bash", s.keep("command.sh", script))
	terminal, err := pty.StartWithSize(shell, &pty.Winsize{Cols: 120, Rows: 40})
	s.must(err)
	pieces := read(terminal)
	hangUp := func() { _ = syscall.Kill(-shell.Process.Pid, syscall.SIGHUP) }
	defer func() {
		hangUp()
		_, _ = terminal.Close(), shell.Wait()
	}()

	received, text, answered := "", "", ""
	for deadline := time.After(3 * testenv.Patience); ; {
		select {
		case piece, open := <-pieces:
			received += piece
			text = strings.ReplaceAll(ansi.Strip(received), "\r\n", "\n")
			if !open || strings.Contains(received, ended) && strings.HasSuffix(received, "\a") {
				return Outcome{!strings.Contains(received, succeeded), text}
			}
			if _, drawn, _ := strings.Cut(received, ansi.SetModeAltScreenSaveCursor); namesKeys.MatchString(drawn) || strings.Contains(text, "Ctrl+C ends it") {
				hangUp()
				for range pieces { // until it has let go of the terminal
				}
				return Outcome{false, text}
			}
		case <-time.After(20 * time.Millisecond):
			if text != answered && question.MatchString(text) {
				answer := "y"
				if strings.HasSuffix(text, "Password: ") {
					answer = TypedPassword
				}
				_, _ = terminal.WriteString(answer + "\n")
				answered = text
			}
		case <-deadline:
			return Outcome{true, text + "\n(it did not end)"}
		}
	}
}

// read passes on what a terminal gets, until it is closed.
func read(terminal *os.File) <-chan string {
	pieces := make(chan string, 256)
	go func() {
		defer close(pieces)
		for buffer := make([]byte, 32<<10); ; {
			size, err := terminal.Read(buffer)
			if err != nil {
				return
			}
			pieces <- string(buffer[:size])
		}
	}()
	return pieces
}

// Script types each command of a script, which must succeed, and returns all that they wrote.
func (s *Site) Script(script string) string {
	s.T.Helper()
	var shown strings.Builder
	for _, command := range Commands(script) {
		outcome := s.Type(command)
		if outcome.Failed {
			s.T.Fatalf("%s\n%s", command, outcome.Text)
		}
		shown.WriteString(outcome.Text)
	}
	return shown.String()
}
