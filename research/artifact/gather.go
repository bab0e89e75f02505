package artifact

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"omicos/internal/filehash"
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
func (resolve resolver) gather(files []found, name string, above ...string) ([]found, error) {
	path, err := resolve(name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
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

// copyTo makes a durable copy, and returns the hash of what it wrote. It fails if the file changed meanwhile.
func (f found) copyTo(ctx context.Context, path string, mode fs.FileMode) (string, error) {
	before, err := filehash.StampOf(f.path)
	source, unopened := os.Open(f.path)
	if err = cmp.Or(unopened, err, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	if info, err := source.Stat(); err == nil {
		mode |= info.Mode() & 0o111
	}
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	// One sync at a time runs beside the copy, so that the last has little to wait for.
	var syncing errgroup.Group
	syncing.SetLimit(1)
	sum, unsynced := sha256.New(), 0
	err = filehash.Pump(ctx, source, func(piece []byte) error {
		if unsynced += len(piece); unsynced > 32<<20 && syncing.TryGo(target.Sync) {
			unsynced = 0
		}
		_, err := target.Write(piece)
		return err
	}, func(piece []byte) { sum.Write(piece) })
	err = cmp.Or(err, syncing.Wait(), target.Sync())
	if after, _ := filehash.StampOf(f.path); err == nil && (after != before || after.Size != f.size) {
		err = lab.Conflict.Errorf("%s changed while it was being copied; wait until it is finished", f.name)
	}
	if err = errors.Join(err, target.Close()); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
