package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

func TestReadToolsKeepToThePathRules(t *testing.T) {
	t.Parallel()
	p, outside := testenv.NewProject(t), t.TempDir()
	for _, folder := range []string{outside, filepath.Join(p.Dir, ".ssh"), filepath.Join(p.Dir, ".hidden"), p.Dir} {
		_ = os.MkdirAll(folder, 0o700)
		if err := os.WriteFile(filepath.Join(folder, "s.py"), []byte("# %%\nkey = 'planted'\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.Symlink(outside, filepath.Join(p.Dir, "folder"))
	_ = os.Symlink(filepath.Join(outside, "s.py"), filepath.Join(p.Dir, "link.py"))
	p.Write("api_keys.py", "key = 'planted'")
	agent := client.Connect(p, "--toolsets", "all")
	want := func(allowed bool, tool string, arguments object) {
		t.Helper()
		if r := agent.Call(tool, arguments); r.IsError == allowed || !allowed && !strings.HasPrefix(r.Text(), "denied") {
			t.Errorf("%s %v: %s", tool, arguments, r.Text())
		}
	}
	for _, path := range []string{"link.py", "folder/s.py", ".ssh/s.py", ".hidden/s.py", "api_keys.py"} {
		want(false, "omicos_notebook_run", object{"id": path, "revision": 9, "cell_id": "a", "operation_id": "a"})
		want(false, "omicos_notebook_update", object{"id": path, "revision": 9, "action": "save", "title": "a"})
		want(false, "omicos_notebook_state", object{"id": path})
		want(false, "omicos_notebook_state", object{"id": path, "export": true})
	}
	for _, path := range []string{"link.py", ".ssh/s.py", filepath.Join(outside, "s.py"), "../absent"} {
		want(false, "omicos_why", object{"path": path})
	}
	want(true, "omicos_notebook_state", object{"id": "s.py"})
	want(true, "omicos_why", object{"path": filepath.Join(p.Dir, "s.py")})

	p.Must("call", "omicos_notebook_state", `{"id": "link.py"}`)
	want(true, "omicos_notebook_state", object{"id": "link.py"})
}

func TestANotebookThatHoldsAKeyIsClosedUntilTheOwnerOpensIt(t *testing.T) {
	p := project(t, "")
	const key = `API_KEY = "0a1b2c3d4e"`
	p.Write("config.py", key)
	p.WriteNotebook("source.ipynb", "python3", key)
	p.Write("output.ipynb", `{"nbformat": 4, "cells": [{"cell_type": "code", "source": "env", "outputs": [
		{"output_type": "execute_result", "data": {"text/plain": ["{\"token\": \"0a1b2c3d4e\"}"]}}]}]}`)
	p.Write("later.py", "n = 1")
	agent := client.Connect(p)
	testenv.Contains(t, agent.Call("omicos_notebook_state", object{"id": "later.py"}).Text(), "n = 1")
	p.Write("later.py", key)
	for _, path := range []string{"config.py", "source.ipynb", "output.ipynb", "later.py"} {
		for _, export := range []bool{false, true} {
			refused(t, agent.Call("omicos_notebook_state", object{"id": path, "export": export}), "seems to hold a password or a key")
		}
		p.Must("call", "omicos_notebook_state", `{"id": "`+path+`"}`)
		testenv.Contains(t, agent.Call("omicos_notebook_state", object{"id": path}).Text(), "0a1b2c3d4e")
	}
}
