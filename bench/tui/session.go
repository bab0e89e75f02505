package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"omicos/e2e/tui/terminal"
	"omicos/internal/proc"
)

const patience = time.Minute

// program is one of the two contestants.
type program struct {
	command []string
	// bin has the interpreter that both use.
	bin     string
	hasHost bool
}

// session is a program on a notebook, in a new project and home. No host is running when it starts.
type session struct {
	*terminal.Terminal
	program
	folder  string
	started time.Time
}

// with lends a session.
func (p program) with(notebook string, use func(*session) ([]float64, error)) ([]float64, error) {
	folder, err := os.MkdirTemp("", "omicos-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	s := &session{program: p, folder: folder}
	if err := os.Mkdir(filepath.Join(folder, "study"), 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(folder, "study", "a.ipynb"), []byte(notebook), 0o600); err != nil {
		return nil, err
	}
	syscall.Sync() // or the first sync under test would pay for writing the notebook
	s.started = time.Now()
	if s.Terminal, err = terminal.Start(s.prepare(append(p.command[1:], "a.ipynb")...), terminal.Options{Columns: 120, Rows: 40, Sixel: true}); err != nil {
		return nil, err
	}
	defer s.end()
	return use(s)
}

func (s *session) prepare(arguments ...string) *exec.Cmd {
	command := exec.Command(s.command[0], arguments...)
	command.Dir = filepath.Join(s.folder, "study")
	command.Env = []string{"HOME=" + s.folder, "PATH=" + s.bin + ":/usr/bin:/bin", "TERM=xterm-256color", "LANG=C.UTF-8"}
	return command
}

func (s *session) end() {
	if s.hasHost {
		s.HangUp()
		_ = s.prepare("stop", "--force").Run()
		return
	}
	for _, pid := range append(proc.Descendants(s.Command.Process.Pid), s.Command.Process.Pid) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	s.HangUp()
}

// send types keys and waits for a text.
func (s *session) send(keys, text string) error {
	if s.Send(keys); !s.Wait(patience, terminal.Shows(text)) {
		return fmt.Errorf("%q did not appear within %s", text, patience)
	}
	return nil
}

// ownProcesses are all but the kernel: for omicos the workbench, the host and the kernel's supervisor.
func (s *session) ownProcesses() ([]int, error) {
	own := []int{s.Command.Process.Pid}
	if !s.hasHost {
		return own, nil
	}
	var status struct{ Process proc.Identity }
	printed, err := s.prepare("status", "--json").Output()
	if err == nil {
		err = json.Unmarshal(printed, &status)
	}
	if err != nil || status.Process.PID == 0 {
		return nil, fmt.Errorf("omicos status names no host: %v", err)
	}
	for _, pid := range append(proc.Descendants(status.Process.PID), status.Process.PID) {
		if path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); !strings.Contains(filepath.Base(path), "python") {
			own = append(own, pid)
		}
	}
	return own, nil
}

// total adds up, over the files that match in some processes, the number after a word. No word means the first number.
func total(pids []int, pattern, word string) (sum float64) {
	for _, pid := range pids {
		paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, pattern))
		for _, path := range paths {
			text, _ := os.ReadFile(path)
			_, after, _ := strings.Cut(string(text), word)
			number, _ := strconv.ParseFloat(append(strings.Fields(after), "0")[0], 64)
			sum += number
		}
	}
	return sum
}
