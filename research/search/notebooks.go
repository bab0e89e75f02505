package search

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/project"
	"omicos/notebook"
	"omicos/store"
)

const (
	// mostFolders keeps a search quick in a project that also holds its raw data.
	mostFolders   = 2000
	largestSought = 200 << 20
)

// notebookPaths lists a project's notebooks, the shallowest first. It leaves out hidden folders, environments and other projects.
func notebookPaths(ctx context.Context, root string) (paths []string, complete bool) {
	folders := []string{"."}
	for i := 0; i < len(folders); i++ {
		if i == mostFolders || ctx.Err() != nil {
			return paths, false
		}
		entries, _ := os.ReadDir(filepath.Join(root, folders[i]))
		if i > 0 && slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			return slices.Contains([]string{"pyvenv.cfg", "conda-meta", project.LabFolder}, entry.Name())
		}) {
			continue
		}
		for _, entry := range entries {
			switch name := strings.ToLower(entry.Name()); {
			case name[0] == '.' || name == "renv" || name == "node_modules":
			case entry.IsDir():
				folders = append(folders, filepath.Join(folders[i], entry.Name()))
			case slices.Contains([]string{".ipynb", ".rmd", ".qmd"}, filepath.Ext(name)):
				paths = append(paths, filepath.Join(folders[i], entry.Name()))
			}
		}
	}
	return paths, true
}

// notebooks finds the cells whose text has the query, until it has enough.
func (s scan) notebooks(ctx context.Context, root string, enough int) (found store.Page[Hit], problems []string) {
	paths, complete := notebookPaths(ctx, root)
	if !complete {
		problems = append(problems, fmt.Sprintf("notebooks below the first %d folders", mostFolders))
	}
	// Some programs write these characters as escapes, which the sieve would not know.
	sieve := store.NewSieve(strings.Map(func(r rune) rune {
		if r > '~' || strings.ContainsRune("/<>&'", r) {
			return '"'
		}
		return r
	}, s.Query))
	for _, path := range paths {
		if len(found.Items) >= enough || ctx.Err() != nil {
			break
		}
		found.Scanned++
		n, err := read(filepath.Join(root, path), sieve)
		if err != nil {
			problems = append(problems, path+": "+err.Error())
		}
		for i := 0; n != nil && i < len(n.Cells); i++ {
			if preview := s.preview(n.Cells[i].Source()); preview != "" {
				found.Items = append(found.Items, Hit{ID: path, Cell: n.Cells[i].ID, Title: fmt.Sprintf("%s, cell %d", filepath.Base(path), i+1), Preview: preview})
			}
		}
	}
	return found, problems
}

// read returns nil for a notebook that cannot have the text.
func read(path string, sieve *store.Sieve) (*notebook.Notebook, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	} else if info.Size() > largestSought {
		return nil, fmt.Errorf("it is over %d MiB", largestSought>>20)
	}
	if data, err := os.ReadFile(path); err != nil || !sieve.Passes(data) {
		return nil, err
	}
	return notebook.Read(path)
}
