// Package browse lists and previews files. It runs no code, and deserializes nothing.
package browse

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"omicos/internal/safepath"
)

// Name is an entry of a folder, as far as it is known without asking for each file's size, which is slow on a cluster.
type Name struct {
	Name string
	// Folder is also true of a link to one.
	Folder, Link bool
}

// Hidden reports whether it is a dot-file.
func (n Name) Hidden() bool { return n.Name[0] == '.' }

var errPrivate = errors.New("this is omicos's own state, which is never shown")

// Allowed resolves a path that the owner may look at: any that is not private.
func Allowed(scope safepath.Scope, path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil && scope.Private(resolved) {
		return "", errPrivate
	}
	return resolved, err
}

// ReadFolder lists all but private entries: folders first, then by name in any letter case.
func ReadFolder(scope safepath.Scope, path string) ([]Name, error) {
	path, err := Allowed(scope, path)
	if err != nil {
		return nil, err
	}
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	entries, err := folder.ReadDir(-1)
	names := make([]Name, 0, len(entries))
	for _, entry := range entries {
		name := Name{entry.Name(), entry.IsDir(), entry.Type() == fs.ModeSymlink}
		if name.Link {
			target, err := os.Stat(path + "/" + name.Name)
			name.Folder = err == nil && target.IsDir()
		}
		if !name.Folder || !scope.Private(filepath.Join(path, name.Name)) {
			names = append(names, name)
		}
	}
	return inOrder(names), err
}

// Walk gives found the paths below top, relative to it, a folder at a time and the nearest first,
// until found returns false or ctx ends. Folders end in a slash. It follows links, enters no
// folder twice, and passes over hidden entries and installed software.
func Walk(ctx context.Context, scope safepath.Scope, top string, found func(paths []string) bool) {
	entered := map[string]bool{}
	for folders := []string{""}; len(folders) > 0 && ctx.Err() == nil; folders = folders[1:] {
		resolved, err := filepath.EvalSymlinks(filepath.Join(top, folders[0]))
		if err != nil || entered[resolved] {
			continue
		}
		entered[resolved] = true
		names, _ := ReadFolder(scope, resolved)
		if folders[0] != "" && slices.ContainsFunc(names, func(n Name) bool { return n.Name == "pyvenv.cfg" || n.Name == "conda-meta" }) {
			continue
		}
		paths := make([]string, 0, len(names))
		for _, name := range names {
			switch path := folders[0] + name.Name; {
			case name.Hidden(), name.Folder && slices.Contains([]string{"node_modules", "site-packages", "renv", "__pycache__"}, name.Name):
			case name.Folder:
				paths, folders = append(paths, path+"/"), append(folders, path+"/")
			default:
				paths = append(paths, path)
			}
		}
		if !found(paths) {
			return
		}
	}
}
