// Package testenv gives tests the real interpreters that scripts/setup installs,
// and the real omicos binary in a project of its own.
package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The Python environments.
const (
	// Full has IPython, scanpy and the peers.
	Full = "full"
	// Plots has matplotlib and pandas, but no IPython.
	Plots = "plots"
	// Bare has only the standard library.
	Bare = "bare"
)

// Root is the repository's folder.
func Root() string { return root }

// root is found before any test changes the working directory.
var root = func() string {
	module, _ := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(module)))
}()

var environments = cmp.Or(os.Getenv("OMICOS_TEST_ENV"),
	filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache")), "omicos-test"))

// Cache is a folder that tests share, for what takes long to compute.
func Cache(name string) string { return filepath.Join(environments, name) }

// Alive reports whether a process exists and has not ended.
func Alive(pid int) bool {
	state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return err == nil && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}

// Missing fails the test in CI, and skips it elsewhere.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing; scripts/test sets up what it can", what)
}

// Python returns the interpreter of one environment.
func Python(t testing.TB, environment string) string {
	t.Helper()
	return Program(t, filepath.Join(environments, environment, "bin", "python3"))
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Patience is how long a test waits for something that should happen at once. It is no measure of speed.
const Patience = 90 * time.Second

// Eventually waits until done is true.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
