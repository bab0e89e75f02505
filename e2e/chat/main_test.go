// Package chat drives omicos ask and omicos connection against scripted models and a real MCP server.
package chat

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"omicos/agent/chat"
	"omicos/agent/chat/llm/scripted"
	"omicos/approval"
	"omicos/internal/config"
	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const settingsFile = "../home/.config/omicos/config.toml"

type (
	reply     = scripted.Reply
	arguments = map[string]any
)

// study is a project with one model.
type study struct {
	*testenv.Project
	model *scripted.Server
}

func newStudy(t *testing.T, api string, replies ...reply) study {
	t.Parallel()
	s := study{testenv.NewProject(t), scripted.Start(t, api, replies...)}
	s.Write(settingsFile, s.model.Settings("tiny"))
	return s
}

func inBothFormats(t *testing.T, test func(t *testing.T, api string)) {
	t.Parallel()
	for _, api := range []string{config.OpenAI, config.Anthropic} {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

func (s study) configure(lines string) { s.Write(settingsFile, s.Read(settingsFile)+lines+"\n") }

// asking is an omicos ask in the background.
type asking struct {
	*exec.Cmd
	stdout, stderr output
}

type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (s study) startAsking(question ...string) *asking {
	a := &asking{Cmd: s.Command(testenv.Binary, append([]string{"ask"}, question...)...)}
	if a.Stdout, a.Stderr = &a.stdout, &a.stderr; a.Start() != nil {
		s.T.Fatal("omicos did not start")
	}
	return a
}

func (a *asking) prints(t testing.TB, text string) {
	t.Helper()
	testenv.Eventually(t, "the text "+text, func() bool { return strings.Contains(a.stdout.String(), text) })
}

func (a *asking) end() testenv.Result {
	_ = a.Wait()
	return testenv.Result{Stdout: a.stdout.String(), Stderr: a.stderr.String(), Code: a.ProcessState.ExitCode()}
}

func (s study) waiting() []approval.Request {
	var overview approval.Overview
	s.JSON(&overview, "approvals", "--json")
	return overview.Waiting
}

// request waits for one.
func (s study) request() (id string) {
	s.T.Helper()
	testenv.Eventually(s.T, "a request", func() bool {
		for _, request := range s.waiting() {
			id = request.ID
		}
		return id != ""
	})
	return id
}

// person runs a command at a terminal, which must succeed.
func (s study) person(arguments ...string) string {
	s.T.Helper()
	result := s.AtTerminal("", arguments...)
	result.Expect(s.T, 0)
	return result.Stdout
}

func (s study) approve() { s.person("approve", s.request(), "--yes") }

func (s study) history(arguments ...string) (page chat.History) {
	s.JSON(&page, append([]string{"chat", "history", "--json"}, arguments...)...)
	return page
}

// keepsNo fails if any file in the project or the home folder holds a text.
func (s study) keepsNo(text string) {
	s.T.Helper()
	_ = filepath.WalkDir(filepath.Dir(s.Dir), func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
				s.T.Errorf("%s holds the secret", path)
			}
		}
		return nil
	})
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%.3000s", part, text)
		}
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
