package artifact

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"omicos/internal/atomicfile"
	"omicos/research/lab"
)

// staging holds a version until it is whole. Only the holder of the lock uses it.
const staging = ".saving"

// place numbers a version, and makes its folder whole or not at all.
func (s Service) place(ctx context.Context, root lab.Root, a Artifact, v *Version, files []found) (folder string, err error) {
	stage, err := root.Path(lab.ArtifactsFolder)
	if err != nil {
		return "", err
	}
	stage = filepath.Join(stage, staging)
	_ = os.RemoveAll(stage) // a save that was killed
	defer func() { _ = os.RemoveAll(stage) }()
	older := a.copies()
	v.Files = make([]File, len(files))
	if err := inParallel(ctx, files, func(ctx context.Context, i int, file found) (err error) {
		saved, path := File{Path: file.name, Size: &file.size}, filepath.Join(stage, file.name)
		if saved.SHA256, saved.LinkedFrom = s.link(ctx, root, older[file.name], file, path); saved.LinkedFrom == "" {
			// Versions may share a file, so none may be edited in place.
			saved.SHA256, err = file.copyTo(ctx, path, 0o444)
		}
		v.Files[i] = saved
		return err
	}); err != nil {
		return "", err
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
	_ = filepath.WalkDir(stage, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			atomicfile.SyncDir(path)
		}
		return nil
	})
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

// link shares an older version's file, if that has the source's content and is still intact. It returns which version's it is.
func (s Service) link(ctx context.Context, root lab.Root, older []kept, source found, path string) (hash, version string) {
	for _, old := range older {
		if old.Bytes() != source.size {
			continue
		}
		if hash == "" {
			hash, _ = s.knownHash(ctx, source.path)
		}
		if hash == "" || old.SHA256 != hash {
			continue
		}
		shared, err := root.Path(old.folder, old.Path)
		if actual, _ := hashOf(ctx, shared); err == nil && actual == hash && os.MkdirAll(filepath.Dir(path), 0o777) == nil && os.Link(shared, path) == nil {
			return hash, filepath.Base(old.folder)
		}
	}
	return "", ""
}
