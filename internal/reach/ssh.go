package reach

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"omicos/internal/config"
	"omicos/internal/project"
)

// SSH is the way to one machine. All of a user's commands share one connection
// to it, so a password or a second factor is asked for once.
type SSH struct {
	node    string
	command []string
}

// NewSSH prepares to reach node. It connects to nothing.
func NewSSH(settings config.SSH, node string) (SSH, error) {
	if node == "" || node[0] == '-' || strings.Trim(strings.ToLower(node), "abcdefghijklmnopqrstuvwxyz0123456789._-@:") != "" {
		return SSH{}, fmt.Errorf("%.80q is not the name of a machine", node)
	}
	words, _ := shellquote.Split(cmp.Or(strings.TrimSpace(settings.Command), "ssh")) // checked when it was read
	s := SSH{node, words}
	sockets, err := project.Sockets()
	if err != nil {
		return s, err
	}
	// The user's own settings stay, except those that cannot go with a command on pipes.
	listing, _ := s.with("-G").Output()
	own := func(setting string) bool { return strings.Contains(string(listing), "\n"+setting) }
	s.command = append(s.command, "-T", "-x", "-oClearAllForwardings=yes", "-oControlMaster=auto")
	for _, option := range []struct {
		wanted bool
		text   string
	}{
		{!own("controlpath "), "-oControlPath=" + filepath.Join(sockets, "ssh-%C")},
		{own("controlpersist no"), "-oControlPersist=1h"},
		{own("connecttimeout none"), "-oConnectTimeout=15"},
		{own("serveraliveinterval 0"), "-oServerAliveInterval=30"},
		{own("remotecommand "), "-oRemoteCommand=none"},
	} {
		if option.wanted {
			s.command = append(s.command, option.text)
		}
	}
	return s, nil
}

func (s SSH) with(options ...string) *exec.Cmd {
	return exec.Command(s.command[0], slices.Concat(s.command[1:], options, []string{"--", s.node})...)
}

// Command prepares to run a program there. It asks nothing of anybody.
func (s SSH) Command(words ...string) *exec.Cmd {
	command := s.with("-oBatchMode=yes")
	command.Args = append(command.Args, Quote(words))
	return command
}

// Quote makes a line that sh, csh and fish all split into these words. A leading ~/ is left to the shell.
func Quote(words []string) string {
	outside := strings.NewReplacer(`'`, `'\''`, `!`, `'\!'`, `\`, `'\\'`)
	quoted := make([]string, len(words))
	for i, word := range words {
		rest, inHome := strings.CutPrefix(word, "~/")
		if quoted[i] = "'" + outside.Replace(rest) + "'"; inHome {
			quoted[i] = "~/" + quoted[i]
		}
	}
	return strings.Join(quoted, " ")
}

// Connected reports whether the shared connection is open.
func (s SSH) Connected() bool { return s.with("-Ocheck").Run() == nil }

// LogIn opens the shared connection, and lets ssh ask its questions on the terminal.
func (s SSH) LogIn() error {
	var said tail
	command := s.with()
	// Its standard error has the instructions for a second factor.
	command.Args, command.Stderr, command.WaitDelay = append(command.Args, "true"), io.MultiWriter(os.Stderr, &said), time.Second
	if err := command.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return errors.New(cmp.Or(said.lastLines(), err.Error()))
	}
	return nil
}

// LoginError means that a node can be reached only after a person has logged in to it.
type LoginError struct {
	Node, Text string
	// LogIn needs the terminal.
	LogIn func() error
}

func (e *LoginError) Error() string { return e.Text }

// WantsPerson reports whether ssh failed for want of an answer. Trying again without one may lock the account.
func WantsPerson(err error) bool {
	return err != nil && slices.ContainsFunc([]string{"Permission denied (", "Host key verification failed", "Too many authentication"},
		func(sign string) bool { return strings.Contains(err.Error(), sign) })
}
