package artifact

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/research/lab"
)

const mostFiles = 100_000

// found is a regular file, by the name that reached it and by its own.
type found struct {
	name, path string
	size       int64
}

// resolver gives the place of a path that may be read.
type resolver func(name ...string) (string, error)

// inputs may lie behind links to scratch space: anywhere for the owner, and in the data roots for an agent.
func (s Service) inputs(call op.Call, root lab.Root) resolver {
	scope := safepath.New(s.host.Project, call.Settings.Data)
	return func(name ...string) (string, error) {
		inside, refusal := root.Path(name...)
		if lab.CodeOf(refusal) != lab.BadPath {
			return inside, refusal
		}
		path := filepath.Join(name...)
		if !filepath.IsAbs(path) {
			path = filepath.Join(string(root), path)
		}
		path, err := safepath.Real(path)
		if err == nil && call.Role != op.Owner {
			path, err = scope.Resolve(path)
		}
		if err != nil || scope.Private(path) {
			return "", refusal
		}
		return path, nil
	}
}

// gather adds the file at name, or all files under the folder. What resolve refuses is an error.
// A link in the folder that leads nowhere, as after a purge of scratch space, is no file.
func (resolve resolver) gather(files []found, name string, above ...string) ([]found, error) {
	path, err := resolve(name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && above != nil:
		return files, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, lab.NotFound.Errorf("there is no file %s", name)
	case err != nil:
		return nil, err
	case len(files) >= mostFiles:
		return nil, lab.Quota.Errorf("that is over %d files; pack them into an archive", mostFiles)
	case info.Mode().IsRegular():
		return append(files, found{name, path, info.Size()}), nil
	case !info.IsDir() || slices.Contains(above, path):
		return nil, lab.Validation.Errorf("%s is neither a file nor a folder, or is a link to a folder above it", name)
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !safepath.Reserved(entry.Name()) {
			files, err = resolve.gather(files, filepath.Join(name, entry.Name()), append(above, path)...)
		}
	}
	return files, err
}
