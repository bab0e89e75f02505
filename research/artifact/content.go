package artifact

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"omicos/internal/filehash"
	"omicos/research/lab"
)

// inParallel works on a few items at a time, since each file waits for the disk or the network. It stops at the first failure.
func inParallel[T any](ctx context.Context, items []T, work func(ctx context.Context, i int, item T) error) error {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := 0; i < len(items) && working.Err() == nil; i++ {
		group.Go(func() error { return work(working, i, items[i]) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// hashOf reads the file every time. It gives nothing for one that is not there.
func hashOf(ctx context.Context, path string) (string, error) {
	return hashWith(ctx, new(filehash.Cache), path)
}

// knownHash is hashOf, but takes a large file's from the host if that has read it in its present state.
func (s Service) knownHash(ctx context.Context, path string) (string, error) {
	if stamp, _ := filehash.StampOf(path); stamp.Size < filehash.PieceSize {
		return hashOf(ctx, path)
	}
	return hashWith(ctx, s.host.Executions.Hashes(), path)
}

func hashWith(ctx context.Context, cache *filehash.Cache, path string) (string, error) {
	entry, err := cache.Sum(ctx, path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, filehash.ErrNotRegular) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return entry.SHA256, nil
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
