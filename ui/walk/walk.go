// Package walk finds the files of a project for lists and completion.
package walk

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Walks are bounded, since a project on a cluster can hold millions of files.
const Quick, Long = 150 * time.Millisecond, 5 * time.Second

// Files yields a project's files by their relative paths. It goes through the nearest
// folders first, and passes over hidden ones and installed software.
func Files(root string, within time.Duration) iter.Seq2[string, fs.DirEntry] {
	return func(yield func(string, fs.DirEntry) bool) {
		deadline := time.Now().Add(within)
		for folders := []string{"."}; len(folders) > 0 && (folders[0] == "." || time.Now().Before(deadline)); folders = folders[1:] {
			entries, _ := os.ReadDir(filepath.Join(root, folders[0]))
			if folders[0] != "." && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "pyvenv.cfg" || e.Name() == "conda-meta" }) {
				continue
			}
			for _, entry := range entries {
				path := filepath.Join(folders[0], entry.Name())
				switch name := entry.Name(); {
				case strings.HasPrefix(name, "."), name == "node_modules", name == "site-packages", name == "renv":
				case entry.IsDir():
					folders = append(folders, path)
				case !yield(path, entry):
					return
				}
			}
		}
	}
}
