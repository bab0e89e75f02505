package kernel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/safepath"
)

// prefixOf is the environment that holds PREFIX/bin/program, or conda's PREFIX/lib/R/bin/program.
func prefixOf(program string) string {
	return strings.TrimSuffix(filepath.Dir(filepath.Dir(program)), "/lib/R")
}

func isEnvironment(prefix string) bool {
	return safepath.Exists(prefix, "pyvenv.cfg") || safepath.Exists(prefix, "conda-meta")
}

// activate does what activating the venv or conda environment at prefix would.
// With whole, e is an unfiltered environment, and one that is active already is left alone.
func (e environ) activate(ctx context.Context, prefix string, whole bool) (environ, error) {
	if !isEnvironment(prefix) || whole && e["CONDA_PREFIX"] == prefix {
		return e, nil
	}
	if bin := filepath.Join(prefix, "bin"); !strings.HasPrefix(e["PATH"]+":", bin+":") {
		e["PATH"] = strings.TrimSuffix(bin+":"+e["PATH"], ":")
	}
	if safepath.Exists(prefix, "pyvenv.cfg") {
		e["VIRTUAL_ENV"] = prefix
		return e, nil
	}
	delete(e, "VIRTUAL_ENV")
	e["CONDA_PREFIX"], e["CONDA_DEFAULT_ENV"] = prefix, filepath.Base(prefix)
	maps.Copy(e, condaVariables(prefix))
	if !safepath.Exists(prefix, "etc", "conda", "activate.d") {
		return e, nil
	}
	activated, err := e.after(ctx, `for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ ! -f "$script" ] || . "$script"; done; true`, prefix)
	if err != nil {
		return nil, fmt.Errorf("cannot activate %s: %w", prefix, err)
	}
	return activated, nil
}

// condaVariables are those that packages and `conda env config vars` declare.
func condaVariables(prefix string) map[string]string {
	var state struct {
		Variables map[string]string `json:"env_vars"`
	}
	folder := filepath.Join(prefix, "etc", "conda", "env_vars.d")
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		_ = jsonx.Unmarshal(data, &state.Variables)
	}
	data, _ := os.ReadFile(filepath.Join(prefix, "conda-meta", "state"))
	_ = jsonx.Unmarshal(data, &state)
	maps.DeleteFunc(state.Variables, func(_, value string) bool { return value == "***unset***" })
	return state.Variables
}

// guarded runs its argument and lists the environment. Its first part ends the whole
// process group if descriptor 3 closes without a line, as it does when we die.
const guarded = `{ read -r <&3 || kill -KILL 0; } >/dev/null 2>&1 & disown; exec 3<&-; eval "$1" >&2 && exec /usr/bin/env -0`

// after returns the environment that a shell is left with by script.
func (e environ) after(ctx context.Context, script, dir string) (environ, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, DefaultStartTimeout, errors.New("it did not end in time"))
	defer cancel()
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = watched.Close(), lifeline.Close() }()
	shell := exec.CommandContext(ctx, "bash", "-c", guarded, "setup", script)
	var said bytes.Buffer
	shell.Env, shell.Dir, shell.Stderr, shell.WaitDelay = e.list(), dir, &said, time.Second
	shell.ExtraFiles, shell.SysProcAttr, shell.Cancel = []*os.File{watched}, &syscall.SysProcAttr{Setsid: true}, lifeline.Close
	listing, err := shell.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(said.String()))
	}
	_, _ = lifeline.WriteString("\n")
	if len(listing) == 0 {
		return nil, errors.New("it ended the shell")
	}
	after := parseEnviron(strings.Split(string(listing), "\x00"))
	delete(after, "_")
	delete(after, "SHLVL")
	return after, nil
}

func (e environ) applyChanges(before, after environ) {
	for name, value := range after {
		if old, had := before[name]; !had || old != value {
			e[name] = value
		}
	}
	maps.DeleteFunc(e, func(name, _ string) bool {
		_, kept := after[name]
		return !kept
	})
}
