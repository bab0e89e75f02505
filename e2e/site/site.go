// Package site is a user's surroundings on loopback: a file server, a package index, an MCP
// server, a model and the store, with a shell at a terminal in which to type commands.
package site

import (
	_ "embed"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"omicos/agent/chat/llm/scripted"
	"omicos/cloud/mock"
	"omicos/host"
	"omicos/internal/config"
	"omicos/internal/testenv"
)

//go:embed helpers.sh
var helpers string

const (
	// ProxyPassword is in HTTPS_PROXY, as at many sites. The proxy fails the test if anything goes to it.
	ProxyPassword = "proxy-4be17c90d2"
	// TypedPassword is the answer when a command asks for one.
	TypedPassword = "typed-4f8e2a6b0d91"
)

// Site is a project with its surroundings. Its shell has the functions of helpers.sh, and
// the addresses of the servers in FILES, INDEX, MODEL and STORE.
type Site struct {
	*testenv.Project
	// Files serves Download under any name over HTTPS, and MCP at /mcp.
	Files *httptest.Server
	Index *httptest.Server
	Model *scripted.Server
	Store *mock.Store

	// own holds the shell's state, outside the home folder and the project.
	own string
	// functions are the lines that load what Define was given.
	functions string
}

// New starts the servers for a new project, and names them in the user's settings.
func New(t testing.TB) *Site {
	t.Helper()
	s := &Site{Model: scripted.Start(t, config.OpenAI), Store: mock.Start(t), own: t.TempDir()}
	s.Files, s.Index = serve(t, httptest.NewTLSServer(newFiles())), serve(t, httptest.NewServer(newIndex()))
	proxy := serve(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a command tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	})))
	proxyURL := "http://ada:" + ProxyPassword + "@" + proxy.Listener.Addr().String()

	s.Project = testenv.NewProject(t)
	s.Configure(s.Settings())
	s.Env = append(s.Env,
		"FILES="+s.Files.URL, "INDEX="+s.Index.URL, "MODEL="+s.Model.URL, "STORE="+s.Store.URL, "USER=ada",
		"HTTPS_PROXY="+proxyURL, "HTTP_PROXY="+proxyURL, "NO_PROXY=127.0.0.1,localhost",
		"SSL_CERT_FILE="+s.keep("site.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Files.Certificate().Raw}))),
	)
	// Neither leads anywhere until a test starts its server.
	s.Env = append(s.Env, "SLURM_CONF="+os.DevNull)
	s.AddProgram("ssh", "echo 'this test has no ssh server' >&2; exit 255")
	t.Cleanup(s.stopHosts)
	s.Define(helpers)
	s.Define("until_the_end=" + s.lasting())
	return s
}

// Settings lead to the model, which is the last table, the store and the index.
func (s *Site) Settings() string {
	return fmt.Sprintf("[cloud]\nbase = %q\n[environments]\nindex = '%s/simple'\n[slurm]\npoll_seconds = 0.3\nfile_wait_seconds = 2\n%s",
		s.Store.URL, s.Index.URL, s.Model.Settings("qwen3:32b"))
}

// Answer gives the model that many plain replies.
func (s *Site) Answer(times int) {
	s.Model.Add(slices.Repeat([]scripted.Reply{{Text: "It holds raw counts."}}, times)...)
}

// AddProgram puts a program first on PATH.
func (s *Site) AddProgram(name, script string) {
	s.T.Helper()
	if !s.Exists("../home/bin") {
		s.PrependPath("../home/bin")
	}
	s.Write("../home/bin/"+name, "#!/bin/sh\n"+script+"\n")
	s.must(os.Chmod(s.Path("../home/bin/"+name), 0o755))
}

// stopHosts ends those of all projects here, also one that a workbench was still starting when it was closed.
func (s *Site) stopHosts() {
	hosts := " " + host.Command + " " + regexp.QuoteMeta(filepath.Dir(s.Dir)) + "/"
	testenv.Eventually(s.T, "the hosts to stop", func() bool {
		running := testenv.Finish(exec.Command("pgrep", "--list-full", "--full", "--", hosts)).Stdout
		for line := range strings.Lines(running) {
			_, arguments, _ := strings.Cut(line, " "+host.Command+" ")
			s.Run("-C", strings.Fields(arguments)[0], "stop", "--force")
		}
		return running == ""
	})
}

func serve(t testing.TB, server *httptest.Server) *httptest.Server {
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

// lasting is a pipe that reaches its end when the test does, so that nothing that reads it is left behind.
func (s *Site) lasting() string {
	path := filepath.Join(s.own, "lasting")
	s.must(syscall.Mkfifo(path, 0o600))
	writer, err := os.OpenFile(path, os.O_RDWR, 0)
	s.must(err)
	s.T.Cleanup(func() { _ = writer.Close() })
	return path
}

func (s *Site) keep(name, content string) string {
	path := filepath.Join(s.own, name)
	s.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s *Site) must(err error) {
	s.T.Helper()
	if err != nil {
		s.T.Fatal(err)
	}
}
