package environment

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/kernel"
)

const (
	// deadline is for a base install in all, and for each command of a venv's.
	deadline      = 30 * time.Minute
	probeDeadline = 30 * time.Second
	stagingFolder = "staging"
)

//go:embed probe.py
var probeScript string

// Probe is what an interpreter says of itself.
type Probe struct {
	Version    string   `json:"version"`
	Platform   string   `json:"platform"`
	Arch       string   `json:"arch"`
	Executable string   `json:"executable"`
	Prefix     string   `json:"prefix"`
	Pip        string   `json:"pip,omitempty"`
	Missing    []string `json:"missing,omitempty"`
}

// workshop runs programs in a scratch folder, out of reach of the user's settings for Python and its installers.
type workshop struct {
	dir string
	env []string
	log io.Writer
}

func newWorkshop(dir string, env []string, log io.Writer) workshop {
	env = slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		return slices.ContainsFunc([]string{"PYTHON", "VIRTUAL_ENV", "CONDA_", "R_", "PIP_", "UV_", "TMPDIR="}, func(prefix string) bool {
			return strings.HasPrefix(variable, prefix)
		})
	})
	// A login node's /tmp may be smaller than the wheels.
	return workshop{dir, append(env, "TMPDIR="+dir, "PYTHONDONTWRITEBYTECODE=1", "PYTHONNOUSERSITE=1", "PIP_CONFIG_FILE=/dev/null"), log}
}

// run returns a command's standard output. Under a kernel's supervisor, it and its children die with this process.
func (w workshop) run(ctx context.Context, limit time.Duration, command ...string) (string, error) {
	name, last := filepath.Base(command[0]), len(command)-1
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s did not end within %s", name, human.Duration(limit)))
	defer cancel()
	process, err := kernel.Start(ctx, kernel.Spec{Language: kernel.Shell, Command: command[:last], Dir: w.dir, Env: w.env})
	if err != nil {
		return "", err
	}
	defer process.Kill()
	defer context.AfterFunc(ctx, process.Kill)()
	var stdout, said string
	result, err := process.Execute(kernel.Request{Code: command[last]}, func(output kernel.Output) {
		if output.Type != kernel.Stream {
			return
		}
		_, _ = io.WriteString(w.log, output.Text)
		if said = human.Last(said+output.Text, 1500); output.Name == kernel.Stdout {
			stdout = human.Last(stdout+output.Text, MaxLog)
		}
	})
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return "", fmt.Errorf("%s could not run: %w", name, err)
	case result.Status != kernel.OK:
		return "", fmt.Errorf("%s failed:\n%s", name, strings.TrimSpace(said))
	}
	return stdout, nil
}

// probe also tries to import modules.
func (w workshop) probe(ctx context.Context, python string, modules ...string) (found Probe, err error) {
	w.log = io.Discard
	said, err := w.run(ctx, probeDeadline, append([]string{python, "-I", "-B", "-c", probeScript}, modules...)...)
	if err == nil && jsonx.Unmarshal([]byte(said), &found) != nil {
		err = fmt.Errorf("%s does not answer as Python does", python)
	}
	found.Arch = archName(found.Arch)
	return found, err
}

// compile fills the caches of all modules in a folder. The interpreter will run with -B, so what is not compiled now
// would be at every start. Files that do not compile are no fault.
func (w workshop) compile(ctx context.Context, python, library string) {
	w.log = io.Discard
	_, _ = w.run(ctx, deadline, python, "-I", "-B", "-m", "compileall", "-qq", "-j", strconv.Itoa(min(runtime.NumCPU(), 4)), "-x", `/python3[^/]*/(test|idlelib|turtledemo)/`, library)
}

func archName(machine string) string {
	switch machine {
	case "amd64", "x86_64":
		return "x64"
	case "aarch64":
		return "arm64"
	}
	return machine
}

// atLeast compares the first two numbers of a version.
func atLeast(version string, major, minor int) bool {
	var has [2]int
	_, _ = fmt.Sscanf(version, "%d.%d", &has[0], &has[1])
	return slices.Compare(has[:], []int{major, minor}) >= 0
}
