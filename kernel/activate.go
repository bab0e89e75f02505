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
	"time"

	"omicos/internal/jsonx"
)

// prefixOf is the environment that holds PREFIX/bin/program, or conda's PREFIX/lib/R/bin/program.
func prefixOf(program string) string {
	return strings.TrimSuffix(filepath.Dir(filepath.Dir(program)), "/lib/R")
}

func exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}

func isEnvironment(prefix string) bool {
	return exists(prefix, "pyvenv.cfg") || exists(prefix, "conda-meta")
}

// activate does what activating the venv or conda environment at prefix would.
// With whole, e is an unfiltered environment, and one that is active already is left alone.
func (e environ) activate(prefix string, whole bool) (environ, error) {
	if !isEnvironment(prefix) || whole && e["CONDA_PREFIX"] == prefix {
		return e, nil
	}
	if bin := filepath.Join(prefix, "bin"); !strings.HasPrefix(e["PATH"]+":", bin+":") {
		e["PATH"] = strings.TrimSuffix(bin+":"+e["PATH"], ":")
	}
	if exists(prefix, "pyvenv.cfg") {
		e["VIRTUAL_ENV"] = prefix
		return e, nil
	}
	delete(e, "VIRTUAL_ENV")
	e["CONDA_PREFIX"], e["CONDA_DEFAULT_ENV"] = prefix, filepath.Base(prefix)
	maps.Copy(e, condaVariables(prefix))
	if !exists(prefix, "etc", "conda", "activate.d") {
		return e, nil
	}
	activated, err := e.after(`for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ ! -f "$script" ] || . "$script"; done; true`, prefix)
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

// after returns the environment that a shell is left with by script.
func (e environ) after(script, dir string) (environ, error) {
	ctx, cancel := context.WithTimeout(context.Background(), DefaultStartTimeout)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", `eval "$1" >&2 && exec /usr/bin/env -0`, "setup", script)
	var said bytes.Buffer
	shell.Env, shell.Dir, shell.Stderr, shell.WaitDelay = e.list(), dir, &said, time.Second
	listing, err := shell.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(said.String()))
	}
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
