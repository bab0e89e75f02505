package artifact

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"omicos/internal/atomicfile"
	"omicos/research/lab"
)

// staging holds a version until it is whole. Only the holder of the lock uses it.
const staging = ".saving"

// place numbers a version, and makes its folder whole or not at all.
func (a Artifact) place(ctx context.Context, root lab.Root, v *Version, files []found) (folder string, err error) {
	stage, err := root.Path(lab.ArtifactsFolder)
	if err != nil {
		return "", err
	}
	stage = filepath.Join(stage, staging)
	_ = os.RemoveAll(stage) // a save that was killed
	defer func() { _ = os.RemoveAll(stage) }()
	older, folders := a.copies(), map[string]bool{}
	for _, file := range files {
		saved, path := File{Path: file.name, Size: &file.size}, filepath.Join(stage, file.name)
		if folders[filepath.Dir(path)] = true; !saved.link(ctx, root, older[file.name], file, path) {
			// Versions may share a file, so none may be edited in place.
			if saved.SHA256, err = file.copyTo(ctx, path, 0o444); err != nil {
				return "", err
			}
		}
		v.Files = append(v.Files, saved)
	}
	if len(a.Versions) > 0 {
		v.Version = a.Versions[len(a.Versions)-1].Version
	}
	// A folder without a record is left for its owner to look at.
	for err == nil {
		v.Version++
		if folder, err = root.Path(a.Folder(*v)); err != nil {
			return "", err
		}
		_, err = os.Lstat(folder)
	}
	for synced := range folders {
		atomicfile.SyncDir(synced)
	}
	return folder, cmp.Or(os.MkdirAll(filepath.Dir(folder), 0o777), os.Rename(stage, folder))
}

// kept is a file in an older version.
type kept struct {
	File
	folder string
}

// copies gives, for each path, the versions that have it, newest first.
func (a Artifact) copies() map[string][]kept {
	all := map[string][]kept{}
	for _, v := range slices.Backward(a.Versions) {
		for _, file := range v.Files {
			all[file.Path] = append(all[file.Path], kept{file, a.Folder(v)})
		}
	}
	return all
}

// link shares an older version's file, if that has the source's content and is still intact.
func (f *File) link(ctx context.Context, root lab.Root, older []kept, source found, path string) bool {
	for _, old := range older {
		if old.Bytes() != source.size {
			continue
		}
		if f.SHA256 == "" {
			f.SHA256, _ = hashOf(ctx, source.path)
		}
		shared, err := root.Path(old.folder, old.Path)
		if err != nil || f.SHA256 == "" || old.SHA256 != f.SHA256 {
			continue
		}
		if actual, _ := hashOf(ctx, shared); actual == f.SHA256 && os.MkdirAll(filepath.Dir(path), 0o777) == nil && os.Link(shared, path) == nil {
			f.LinkedFrom = filepath.Base(old.folder)
			return true
		}
	}
	return false
}
