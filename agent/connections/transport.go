package connections

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/internal/web"
	"omicos/kernel"
)

// passed are the only variables that a server's command gets unasked.
const passed = "PATH HOME USER LOGNAME LANG LC_ALL TZ TMPDIR SSL_CERT_FILE HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy"

// dial prepares the way to a server. finish clears up after it, and returns the end of its standard error.
func (s *Service) dial(caller *op.Caller, config Config, values map[string]string) (_ mcp.Transport, finish func() string, err error) {
	if config.Transport == HTTP {
		transport := web.Transport(caller.Env)
		client := &http.Client{Transport: withHeaders{transport, values}, CheckRedirect: web.NoRedirects}
		return &mcp.StreamableClientTransport{Endpoint: config.URL, HTTPClient: client, DisableStandaloneSSE: true},
			func() string { transport.CloseIdleConnections(); return "" }, nil
	}
	program := config.Command
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(s.host.Project.Root, program)
	}
	if program, err = kernel.LookPath(caller.Env, program); err != nil {
		return nil, nil, fmt.Errorf("%w; omicos installs no server, and runs no shell", err)
	}
	stderr := new(tail)
	command := exec.Command(program, config.Args...)
	command.Dir, command.Env, command.Stderr = s.host.Project.Root, []string{}, stderr
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	for name := range strings.FieldsSeq(passed) {
		if value := proc.Getenv(caller.Env, name); value != "" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	for name, value := range values {
		command.Env = append(command.Env, name+"="+value)
	}
	return &mcp.CommandTransport{Command: command, TerminateDuration: 2 * time.Second}, func() string {
		if command.Process != nil {
			_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // what a wrapper such as npx started
		}
		return stderr.String()
	}, nil
}

type withHeaders struct {
	next    http.RoundTripper
	headers map[string]string
}

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range w.headers {
		request.Header.Set(name, value)
	}
	return w.next.RoundTrip(request)
}

// tail keeps the end of what is written to it: far more than is shown, so that no secret is cut before it is hidden.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-64<<10):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}
