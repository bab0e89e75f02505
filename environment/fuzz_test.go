package environment

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/safepath"
)

func FuzzLock(f *testing.F) {
	f.Add("# omicos lock 1\n# requested: a>=1\n# python: 3.12.1 linux x64\nA_b[x] == 1!2+cpu \\\n " + hash + " # via c")
	f.Fuzz(func(t *testing.T, text string) {
		lock, err := parseLock(text)
		if err != nil {
			return
		}
		lock.Summary()
		if again, err := parseLock(lock.Text()); err != nil || again.Text() != lock.Text() {
			t.Fatalf("%q came back as %q, %v", lock.Text(), again.Text(), err)
		}
	})
}

// Each line of the input is an entry: its type, its name and a link's target. Nothing may land outside python/, or lead there.
func FuzzArchive(f *testing.F) {
	f.Add("5 python/lib\n0 python/lib/a\n2 python/b lib/a\n1 python/c python/lib/a")
	f.Add("2 python/up ..\n0 python/up/a\n2 python/x/y ../up/..")
	f.Fuzz(func(t *testing.T, listing string) {
		var headers []tar.Header
		for line := range strings.Lines(listing) {
			if words := append(strings.Fields(line), ""); len(words) > 2 {
				headers = append(headers, special(words[0][0], words[1], words[2]))
			}
		}
		top, _ := filepath.EvalSymlinks(t.TempDir())
		folder := filepath.Join(top, "install")
		_ = os.Mkdir(folder, 0o700)
		refusal := extract(t.Context(), bytes.NewReader(pack(headers...)), folder, archiveBounds())
		_ = filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error {
			if refusal == nil {
				path, _ = filepath.EvalSymlinks(path)
			}
			if _, inside := safepath.Within(filepath.Join(folder, archiveRoot), path); !inside && path != top && path != folder {
				t.Errorf("it reaches %q", path)
			}
			return nil
		})
	})
}
