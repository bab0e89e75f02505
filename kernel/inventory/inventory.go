// Package inventory records every file, link and folder of an installation, and notices any change.
//
// The manifest says what each entry is. The stamps beside it say how each looked when it last
// matched, so that a check reads only what has been touched since.
package inventory

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"omicos/internal/atomicfile"
)

const (
	header = "omicos inventory 1\x00"
	// factSize is a letter for the kind, and a SHA-256 in hexadecimal. The path and a NUL follow.
	factSize  = 1 + 2*sha256.Size
	stampSize = 24
	// workers are more than the cores, since on a network file system they mostly wait.
	workers = 8
)

// Tree is an installation as it was recorded. Its manifest and stamps lie beside its folder.
type Tree struct {
	Folder   string `json:"folder"`
	Manifest string `json:"manifestSha256"`
}

// Take records a folder, and counts its entries and bytes.
func Take(ctx context.Context, folder string) (tree Tree, entries int, size int64, err error) {
	var paths []string
	if err := fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}); err != nil {
		return tree, 0, 0, err
	}
	lines, stamps := make([]string, len(paths)), make([]byte, len(paths)*stampSize)
	var total atomic.Int64
	if err := each(ctx, folder, paths, func(i int, stat *unix.Stat_t) error {
		fact, err := factOf(filepath.Join(folder, paths[i]), stat)
		lines[i] = fact + paths[i] + "\x00"
		*(*[stampSize]byte)(stamps[i*stampSize:]) = stampOf(stat)
		total.Add(stat.Size)
		return err
	}); err != nil {
		return tree, 0, 0, err
	}
	manifest := []byte(header + strings.Join(lines, ""))
	err = errors.Join(atomicfile.WriteBytes(folder+".manifest", manifest, 0o600), atomicfile.WriteBytes(folder+".stamps", stamps, 0o600))
	return Tree{folder, hash(manifest)}, len(paths), total.Load(), err
}

// Check names the first difference that it finds from what was recorded.
func (t Tree) Check(ctx context.Context) error {
	manifest, err := os.ReadFile(t.Folder + ".manifest")
	if err != nil || hash(manifest) != t.Manifest {
		return fmt.Errorf("the inventory of %s is missing or has changed", t.Folder)
	}
	body, known := strings.CutPrefix(string(manifest), header)
	if !known {
		return fmt.Errorf("the inventory of %s is from a newer omicos", t.Folder)
	}
	lines := strings.Split(strings.TrimSuffix(body, "\x00"), "\x00")
	paths := make([]string, len(lines))
	for i, line := range lines {
		paths[i] = line[factSize:]
	}
	stamps, _ := os.ReadFile(t.Folder + ".stamps")
	if len(stamps) != len(paths)*stampSize {
		stamps = make([]byte, len(paths)*stampSize)
	}
	sorted := sync.OnceValue(func() []string { return slices.Sorted(slices.Values(paths)) })
	var touched atomic.Bool
	err = each(ctx, t.Folder, paths, func(i int, stat *unix.Stat_t) error {
		last := (*[stampSize]byte)(stamps[i*stampSize:])
		if *last == stampOf(stat) {
			return nil
		}
		*last = stampOf(stat)
		touched.Store(true)
		path := filepath.Join(t.Folder, paths[i])
		if fact, err := factOf(path, stat); err != nil {
			return err
		} else if fact != lines[i][:factSize] {
			return fmt.Errorf("%s has changed", path)
		} else if fact[0] == 'd' {
			return t.checkNames(paths[i], sorted())
		}
		return nil
	})
	if err == nil && touched.Load() {
		_ = atomicfile.WriteBytes(t.Folder+".stamps", stamps, 0o600) // without them the next check is only slower
	}
	return err
}

// checkNames looks for additions to a folder. What other tools cache beside a module is none.
func (t Tree) checkNames(folder string, recorded []string) error {
	entries, err := os.ReadDir(filepath.Join(t.Folder, folder))
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if _, found := slices.BinarySearch(recorded, path); !found && entry.Name() != "__pycache__" && filepath.Base(folder) != "__pycache__" {
			return fmt.Errorf("%s has been added", filepath.Join(t.Folder, path))
		}
	}
	return err
}

// each visits the paths of a folder in parallel, without following links.
func each(ctx context.Context, folder string, paths []string, visit func(int, *unix.Stat_t) error) error {
	root, err := os.Open(folder)
	if err != nil {
		return fmt.Errorf("%s is missing", folder)
	}
	defer func() { _ = root.Close() }()
	const batch = 64
	var next atomic.Int64
	descriptor := int(root.Fd())
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error {
			var stat unix.Stat_t
			for ctx.Err() == nil {
				first := int(next.Add(batch)) - batch
				if first >= len(paths) {
					return nil
				}
				for i := first; i < min(first+batch, len(paths)); i++ {
					if err := unix.Fstatat(descriptor, paths[i], &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
						return fmt.Errorf("%s is missing: %w", filepath.Join(folder, paths[i]), err)
					}
					if err := visit(i, &stat); err != nil {
						return err
					}
				}
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}

// stampOf rests on the time of the last change, which unlike that of the last write cannot be set back.
func stampOf(stat *unix.Stat_t) (stamp [stampSize]byte) {
	for i, number := range [...]uint64{uint64(stat.Size), uint64(stat.Ctim.Nano()), stat.Ino} {
		binary.LittleEndian.PutUint64(stamp[8*i:], number)
	}
	return stamp
}

func factOf(path string, stat *unix.Stat_t) (string, error) {
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return "d" + hash(nil), nil
	case unix.S_IFLNK:
		target, err := os.Readlink(path)
		return "l" + hash([]byte(target)), err
	case unix.S_IFREG:
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		kind, sum := "f", sha256.New()
		if stat.Mode&0o100 != 0 {
			kind = "x"
		}
		_, err = io.Copy(sum, io.LimitReader(file, stat.Size+1)) // the limit also keeps the buffer small for a small file
		return kind + hex.EncodeToString(sum.Sum(nil)), err
	}
	return "", fmt.Errorf("%s is not a file, a link or a folder", path)
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
