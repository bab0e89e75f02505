package safepath

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/project"
)

func TestResolve(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	at := func(path string) string { return filepath.Join(top, path) }
	t.Setenv("XDG_STATE_HOME", at("p/state"))
	for _, folder := range []string{"p/data", "p/.git", "p/state/omicos", "scratch/run/.ssh", "scratch2", "other/deep"} {
		if err := os.MkdirAll(at(folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		"p/raw": at("scratch/run"), "p/out": "../other", "p/git": ".git", "p/dangling": "../other/new", "p/loop": "loop",
		"p/soon": "data/new", "p/keys": "raw/.ssh", "p/deep": "../other/deep", "p/climb": "deep/../new", "alias": "scratch",
	} {
		if err := os.Symlink(target, at(link)); err != nil {
			t.Fatal(err)
		}
	}
	scope := New(project.Project{Root: at("p"), StateDir: at("p/ledgers")}, config.Data{Roots: []string{at("alias")}})

	for path, want := range map[string]string{
		"": "p", ".": "p", "data/": "p/data", "./data/a/b.csv": "p/data/a/b.csv", "soon": "p/data/new", "a..b/.envy": "p/a..b/.envy",
		"raw/x.h5ad": "scratch/run/x.h5ad", at("scratch/run/x"): "scratch/run/x", at("alias/run"): "scratch/run", at("alias"): "scratch",
	} {
		if got, err := scope.Resolve(path); err != nil || got != at(want) {
			t.Errorf("%q: got %q, %v; want %q", path, got, err, at(want))
		}
	}
	for path, want := range map[string]string{
		at("p/data"): "relative", at("scratch2"): "relative", "C:/x": "relative", `a\b`: "backslash", "data/../data": "climb",
		at("scratch") + "/../other": "climb", ".git/config": ".git", "a/.ENV.local": ".ENV.local", "node_modules": "node_modules",
		".omicos-lab/u0": ".omicos-lab", "git/config": ".git", "keys/id": ".ssh", "out": "outside", "dangling": "outside",
		"climb": "outside", "loop": "cannot follow", "state/omicos/grants": "own state", "ledgers/projects/x": "own state",
	} {
		if got, err := scope.Resolve(path); op.CodeOf(err) != op.Denied || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want a refusal with %q", path, got, err, want)
		}
	}
}
