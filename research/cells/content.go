package cells

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/filecopy"
	"omicos/internal/filehash"
	"omicos/internal/safepath"
	"omicos/store"
)

// An input or an output is a file, or a folder such as a 10x matrix or a Zarr store, which counts as one.

// filesAt is a file itself, or all in a folder but for earlier versions.
func (f folder) filesAt(real string) (files []string, isFolder bool, err error) {
	if info, err := os.Stat(real); err != nil || !info.IsDir() {
		return []string{real}, false, err
	}
	err = fs.WalkDir(os.DirFS(real), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == versionsFolder && entry.IsDir() {
			return fs.SkipDir
		} else if file = filepath.Join(real, file); err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			target, _ := safepath.Real(file)
			if rest, inside := safepath.Within(f.root, target); (!inside || safepath.Check(rest) != nil) && !allowed(f.scope, target) {
				return fmt.Errorf("%s leads out of the cell project, to %s", file, target)
			} else if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
				return nil
			}
		}
		files = append(files, file)
		return nil
	})
	slices.Sort(files)
	return files, true, err
}

// stampOf gives a folder a stamp that differs once any file in it does.
func (f folder) stampOf(real string) (all filehash.Stamp, err error) {
	files, _, err := f.filesAt(real)
	for _, file := range files {
		stamp, failure := filehash.StampOf(file)
		all.Size, all.Inode, all.Modified, all.Changed = all.Size+stamp.Size, all.Inode+stamp.Inode, all.Modified+stamp.Modified, all.Changed+stamp.Changed
		err = cmp.Or(err, failure)
	}
	return all, err
}

// sum gives a folder the hash of what sha256sum prints of its files, in order. It shows each file to seen.
func (f folder) sum(ctx context.Context, hashes *filehash.Cache, real string, seen func(inside string, entry *filehash.Entry)) (string, error) {
	files, isFolder, err := f.filesAt(real)
	if err != nil {
		return "", err
	}
	var listing []byte
	for _, file := range files {
		entry, err := hashes.Sum(ctx, file)
		if err != nil {
			return "", err
		}
		inside, _ := filepath.Rel(real, file)
		if seen(inside, &entry); !isFolder {
			return entry.SHA256, nil
		}
		listing = fmt.Appendf(listing, "%s  %s\n", entry.SHA256, inside)
	}
	return store.Hash(listing), nil
}

func (f folder) copy(from, to string) error {
	from, fromErr := f.data(from)
	to, toErr := f.data(to)
	files, _, err := f.filesAt(from)
	err = cmp.Or(fromErr, toErr, err)
	for i := 0; err == nil && i < len(files); i++ {
		target := to + strings.TrimPrefix(files[i], from)
		_ = os.MkdirAll(filepath.Dir(target), 0o777) // Copy says what is wrong
		err = filecopy.Copy(files[i], target)
	}
	return err
}
