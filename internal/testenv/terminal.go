package testenv

import (
	"io"
	"os/exec"

	"github.com/creack/pty"
)

// GiveTerminal puts a terminal on a command's standard input, as a person has, and types text into it.
func (p *Project) GiveTerminal(command *exec.Cmd, typed string) *exec.Cmd {
	p.T.Helper()
	keyboard, terminal, err := pty.Open()
	if err != nil {
		p.T.Fatal(err)
	}
	p.T.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
	if _, err := io.WriteString(keyboard, typed); err != nil {
		p.T.Fatal(err)
	}
	command.Stdin = terminal
	return command
}

// AtTerminal runs omicos as a person would, who types that text. Its outputs are still pipes.
func (p *Project) AtTerminal(typed string, arguments ...string) Result {
	p.T.Helper()
	return Finish(p.GiveTerminal(p.Command(Binary, arguments...), typed))
}
