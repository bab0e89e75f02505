package browse

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/safepath"
)

// study makes a project beside a scratch folder, and returns the folder that holds both.
func study(t *testing.T) string {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("XDG_STATE_HOME", top+"/p/state")
	files := map[string]string{
		"p/b.CSV": "a,\x1b[2Jb\r\n", "p/A.png": "", "p/c.h5ad": "x", "p/nul.txt": "a\x00b", "p/long.txt": strings.Repeat("x", PreviewBytes+1),
		"p/.env": "k", "p/.keys/k.json": "k", "p/node_modules/x": "", "p/.omicos-lab/u0/x": "", "p/state/omicos/grants.json": "k",
		"p/z/wide.tsv": "\xff\xfea\x00b\x00", "scratch/x.txt": "x",
	}
	for i := range maxEntries + 1 {
		files[fmt.Sprintf("p/many/%03d", i)] = ""
	}
	for name, content := range files {
		_ = os.MkdirAll(filepath.Dir(top+"/"+name), 0o700)
		if err := os.WriteFile(top+"/"+name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"p/raw": "../scratch", "p/z/loop": "..", "p/z/key.txt": "../.keys/k.json", "p/z/lab": "../.omicos-lab"} {
		_ = os.Symlink(target, top+"/"+link)
	}
	_ = syscall.Mkfifo(top+"/p/z/pipe.txt", 0o600)
	return top
}

func TestWhatAgentsSee(t *testing.T) {
	top := study(t)
	scope := safepath.New(project.Project{Root: top + "/p"}, config.Data{})
	list := func(path string) (text string, listing Listing) {
		listing, err := List(scope, path)
		for _, entry := range listing.Entries {
			text += fmt.Sprintf("%s %s %d;", entry.Path, entry.Kind, entry.Bytes)
		}
		return text + string(op.CodeOf(err)), listing
	}
	for path, want := range map[string]string{
		"":      "many directory 0;state directory 0;z directory 0;A.png image 0;b.CSV text 9;c.h5ad data 1;long.txt text 65537;nul.txt text 3;",
		"state": "", "raw": "denied", ".env": "denied", "state/omicos": "denied", "..": "denied", "none": "not_found", "z/pipe.txt": "z/pipe.txt text 0;failed",
	} {
		if got, _ := list(path); got != want {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
	for path, want := range map[string]Preview{
		"b.CSV": {Text, `a,\x1b[2Jb` + "\n", false}, "nul.txt": {Kind: Data}, "c.h5ad": {Kind: Data}, "z/wide.tsv": {Text, "ab", false},
		"long.txt": {Text, strings.Repeat("x", PreviewBytes), true}, ".keys/k.json": {Kind: Text}, "z/key.txt": {Kind: Text},
	} {
		if _, got := list(path); *got.Preview != want {
			t.Errorf("%q: got %.80v", path, got.Preview)
		}
	}
	if _, many := list("many"); len(many.Entries) != maxEntries || !many.Truncated {
		t.Errorf("%d entries", len(many.Entries))
	}
	scope = safepath.New(project.Project{Root: top + "/p"}, config.Data{Roots: []string{top + "/scratch"}})
	if root, listing := list(""); !strings.Contains(root, "raw directory") || len(listing.DataRoots) != 1 {
		t.Errorf("with a data root: %s", root)
	}
	if got, _ := list("raw"); got != "raw/x.txt text 1;" {
		t.Errorf("through the link: %s", got)
	}
}

func TestTheOwnerFollowsLinksButNeverSeesPrivateState(t *testing.T) {
	top := study(t)
	scope := safepath.New(project.Project{Root: top + "/p"}, config.Data{})
	var all []string
	Walk(context.Background(), scope, top+"/p", func(paths []string) bool { all = append(all, paths...); return true })
	if text := strings.Join(all, " "); !slices.Contains(all, "raw/x.txt") || strings.Contains(text, "loop/z") || strings.Contains(text, "omicos") || strings.Contains(text, "u0") {
		t.Errorf("the walk found %s", text)
	}
	for _, path := range []string{"/p/z/lab", "/p/state/omicos"} {
		if names, err := ReadFolder(scope, top+path); err == nil {
			t.Errorf("%s lists %v", path, names)
		}
	}
}
