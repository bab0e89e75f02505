package testenv

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// Binary is the omicos that Main built.
var Binary string

// Main is the TestMain of a package that runs the binary.
func Main(m *testing.M) {
	folder, err := os.MkdirTemp("", "omicos-test-")
	if err != nil {
		panic(err)
	}
	Binary = filepath.Join(folder, "omicos")
	code := 1
	if err := build(Binary); err != nil {
		fmt.Fprintln(os.Stderr, "building omicos:", err)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(folder)
	os.Exit(code)
}

// build keeps a binary in the repository's bin folder, so that one link serves every test package.
func build(target string) error {
	kept := filepath.Join(Root(), "bin", "test", "omicos")
	if err := os.MkdirAll(filepath.Dir(kept), 0o755); err != nil {
		return err
	}
	lock := flock.New(kept + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	command := exec.Command("go", "build", "-ldflags=-w", "-o", kept, "./cmd/omicos")
	command.Dir, command.Env, command.Stderr = Root(), append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := command.Run(); err != nil {
		return err
	}
	return exec.Command("cp", kept, target).Run()
}

// Project is an empty folder with a home directory of its own and the Full
// environment on PATH. At the end of the test its store must check clean, and its host is stopped.
type Project struct {
	T         testing.TB
	Dir, Home string
	Env       []string
	// Damaged leaves out the final check.
	Damaged bool
}

// NewProject returns a new Project.
func NewProject(t testing.TB) *Project {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &Project{T: t, Dir: filepath.Join(base, "study"), Home: filepath.Join(base, "home")}
	for _, folder := range []string{p.Dir, p.Home} {
		if err := os.Mkdir(folder, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	p.Env = []string{
		"HOME=" + p.Home, "LANG=C.UTF-8", "TERM=xterm-256color", "SHELL=/bin/bash",
		"PATH=" + strings.Join([]string{filepath.Dir(Binary), filepath.Dir(Python(t, Full)), "/usr/local/bin", "/usr/bin", "/bin"}, ":"),
		// Shared, because fonts and compiled functions take long to cache.
		"MPLCONFIGDIR=" + Cache("matplotlib"), "NUMBA_CACHE_DIR=" + Cache("numba"),
	}
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "OPENBLAS_") {
			p.Env = append(p.Env, variable)
		}
	}
	t.Cleanup(func() {
		if check := p.Run("check"); check.Code != 0 && !p.Damaged {
			t.Errorf("the store is not clean after the test: %s", check)
		}
		p.Run("stop", "--force")
	})
	return p
}

// Path returns a path in the project.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

// Write makes a file, and its folder.
func (p *Project) Write(name, content string) {
	p.T.Helper()
	if err := os.MkdirAll(filepath.Dir(p.Path(name)), 0o755); err != nil {
		p.T.Fatal(err)
	}
	if err := os.WriteFile(p.Path(name), []byte(content), 0o644); err != nil {
		p.T.Fatal(err)
	}
}

// Read returns a file's content.
func (p *Project) Read(name string) string {
	p.T.Helper()
	data, err := os.ReadFile(p.Path(name))
	if err != nil {
		p.T.Fatal(err)
	}
	return string(data)
}

// Exists reports whether the project has that file.
func (p *Project) Exists(name string) bool {
	_, err := os.Lstat(p.Path(name))
	return err == nil
}

// Command prepares a program, found on the project's PATH, to run in the project.
func (p *Project) Command(program string, arguments ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	p.T.Cleanup(cancel)
	command := exec.CommandContext(ctx, "/usr/bin/env", append([]string{program}, arguments...)...)
	command.Dir, command.Env, command.WaitDelay = p.Dir, p.Env, Patience
	return command
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d\nstdout: %.3000s\nstderr: %.3000s", r.Code, r.Stdout, r.Stderr)
}

// Finish runs a command to its end.
func Finish(command *exec.Cmd) Result {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	_ = command.Run()
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Run runs omicos.
func (p *Project) Run(arguments ...string) Result { return Finish(p.Command(Binary, arguments...)) }

// Must runs omicos, which must succeed, and returns its standard output.
func (p *Project) Must(arguments ...string) string {
	p.T.Helper()
	result := p.Run(arguments...)
	if result.Code != 0 {
		p.T.Fatalf("omicos %.300s: %s", strings.Join(arguments, " "), result)
	}
	return result.Stdout
}

// Fails runs omicos, which must end with that code and say all of these things.
func (p *Project) Fails(code int, says []string, arguments ...string) Result {
	p.T.Helper()
	result := p.Run(arguments...)
	result.Expect(p.T, code, says...)
	return result
}

// Expect checks the exit code, and that standard error says all of these things.
func (r Result) Expect(t testing.TB, code int, says ...string) {
	t.Helper()
	if r.Code != code {
		t.Fatalf("want exit %d, got %s", code, r)
	}
	Contains(t, r.Stderr, says...)
}

// JSON runs omicos and decodes what it prints.
func (p *Project) JSON(into any, arguments ...string) {
	p.T.Helper()
	if err := json.Unmarshal([]byte(p.Must(arguments...)), into); err != nil {
		p.T.Fatal(err)
	}
}

// Contains checks that text has all of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}
