package project

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFind(t *testing.T) {
	base, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", filepath.Join(base, "home"))
	for _, folder := range []string{
		"home/.omicos-lab", "home/loose/deep", "home/study/.omicos-lab", "home/study/a/b", "home/study/clone/.git", "home/study/clone/src",
	} {
		_ = os.MkdirAll(filepath.Join(base, folder), 0o755)
	}
	_ = os.Symlink(filepath.Join(base, "home/study/a"), filepath.Join(base, "link"))
	for from, want := range map[string]string{
		"home/study/a/b": "home/study", "link": "home/study", "home/loose/deep": "home/loose/deep",
		"home/study/clone/src": "home/study/clone/src", "home": "home",
	} {
		if got, err := Find(filepath.Join(base, from)); err != nil || got.Root != filepath.Join(base, want) {
			t.Errorf("from %s: got %s, %v", from, got.Root, err)
		}
	}
}
