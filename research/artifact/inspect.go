package artifact

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"omicos/internal/op"
	"omicos/research/lab"
	"omicos/research/review"
)

func show(_ op.Call, root lab.Root, in Ref) (Shown, error) {
	a, v, err := openVersion(root, in.Name, in.Version)
	if err != nil {
		return Shown{}, err
	}
	shown := a.show(*v)
	// Hashing is left to verify, as a version may be large.
	if slices.ContainsFunc(v.Files, func(file File) bool {
		info, err := os.Stat(filepath.Join(string(root), a.Folder(*v), file.Path))
		return err != nil || file.Size != nil && info.Size() != *file.Size
	}) {
		shown.Warnings = []string{"some of its files are missing or have changed; omicos artifact verify lists them"}
	}
	return shown, nil
}

// Difference is between two versions. From is null if there is no older one.
type Difference struct {
	Name      string   `json:"name"`
	From      *int     `json:"from"`
	To        int      `json:"to"`
	Added     []File   `json:"added"`
	Removed   []File   `json:"removed"`
	Changed   []Change `json:"changed"`
	Unchanged []string `json:"unchanged"`
}

// Change is a file whose content differs.
type Change struct {
	Path string `json:"path"`
	From string `json:"fromSha256"`
	To   string `json:"toSha256"`
}

func (v Version) hashes() map[string]string {
	hashes := map[string]string{}
	for _, file := range v.Files {
		hashes[file.Path] = file.SHA256
	}
	return hashes
}

func diff(_ op.Call, root lab.Root, in DiffInput) (Difference, error) {
	a, to, err := openVersion(root, in.Name, in.To)
	if err != nil {
		return Difference{}, err
	}
	for _, older := range slices.Backward(a.Versions) {
		if !given(in.From) && older.Version < to.Version {
			in.From = older.Version
		}
	}
	d, before := Difference{Name: a.Name, To: to.Version}, map[string]string{}
	if given(in.From) {
		from, err := a.version(in.From)
		if err != nil {
			return d, err
		}
		d.From, before = &from.Version, from.hashes()
	}
	for _, file := range to.Files {
		switch old, had := before[file.Path]; {
		case !had:
			d.Added = append(d.Added, File{Path: file.Path, SHA256: file.SHA256})
		case old != file.SHA256:
			d.Changed = append(d.Changed, Change{file.Path, old, file.SHA256})
		default:
			d.Unchanged = append(d.Unchanged, file.Path)
		}
		delete(before, file.Path)
	}
	for _, path := range slices.Sorted(maps.Keys(before)) {
		d.Removed = append(d.Removed, File{Path: path, SHA256: before[path]})
	}
	return d, nil
}

// Verification says whether a version's folder still holds just what was saved.
type Verification struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	// Status is ok or mismatch.
	Status     string     `json:"status"`
	Checked    int        `json:"checked"`
	Mismatches []Mismatch `json:"mismatches"`
	Missing    []Mismatch `json:"missing"`
	Unrecorded []string   `json:"unrecorded"`
}

// Failure is nil if all recorded files are as they were.
func (v Verification) Failure() error {
	if v.Status == "ok" {
		return nil
	}
	return fmt.Errorf("%s v%d is not as it was saved", v.Name, v.Version)
}

// Mismatch is a file that is not as recorded.
type Mismatch struct {
	Path     string `json:"path"`
	Expected string `json:"expected"`
	Actual   string `json:"actual,omitempty"`
}

func verify(call op.Call, root lab.Root, in Ref) (result Verification, err error) {
	a, v, err := openVersion(root, in.Name, in.Version)
	if err != nil {
		return result, err
	}
	result = Verification{Name: a.Name, Version: v.Version, Status: "ok", Checked: len(v.Files)}
	hashes := make([]string, len(v.Files))
	if err := inParallel(call, v.Files, func(ctx context.Context, i int, file File) error {
		path, err := root.Path(a.Folder(*v), file.Path)
		if err == nil {
			hashes[i], err = hashOf(ctx, path)
		}
		return err
	}); err != nil {
		return result, err
	}
	for i, file := range v.Files {
		if actual := hashes[i]; actual == "" {
			result.Missing = append(result.Missing, Mismatch{Path: file.Path, Expected: file.SHA256})
		} else if actual != file.SHA256 {
			result.Mismatches = append(result.Mismatches, Mismatch{file.Path, file.SHA256, actual})
		}
	}
	folder, err := root.Path(a.Folder(*v))
	recorded := v.hashes()
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if name, _ := filepath.Rel(folder, path); err == nil && !entry.IsDir() && recorded[name] == "" {
			result.Unrecorded = append(result.Unrecorded, name)
		}
		return nil
	})
	if len(result.Missing)+len(result.Mismatches) > 0 {
		result.Status = "mismatch"
	}
	return result, err
}

func deprecate(call op.Call, root lab.Root, in DeprecateInput) (shown Shown, err error) {
	if _, _, err := openVersion(root, in.Name, in.Version); err != nil {
		return shown, err
	}
	err = root.Locked(call, lockName, func() error {
		a, v, err := openVersion(root, in.Name, in.Version)
		index, unreadable := ReadIndex(root)
		if err = cmp.Or(err, unreadable); err != nil {
			return err
		}
		mark, what := &Deprecation{At: lab.Now(), Reason: in.Reason}, "All versions"
		if given(in.Version) {
			v.Deprecated, what = mark, fmt.Sprint("v", v.Version)
		} else {
			a.Deprecated = mark
		}
		shown = a.show(*v)
		_, err = a.commit(root, index, fmt.Sprintf("\n## %s deprecated · %s · %s\n\n%s\n", what, mark.At, call.Actor(), in.Reason))
		return err
	})
	return shown, err
}

func explainDeprecate(_ op.Call, root lab.Root, in *DeprecateInput) (op.Preview, error) {
	a, v, err := openVersion(root, in.Name, in.Version)
	if err != nil {
		return op.Preview{}, err
	}
	title := "Deprecate all versions of the artifact " + a.Name
	if given(in.Version) {
		title = fmt.Sprintf("Deprecate the artifact %s v%d", a.Name, v.Version)
	}
	return op.Preview{Title: title, Parts: review.Labelled(
		"reason", cmp.Or(in.Reason, "none is given"), "it is", a.Description, "if you approve", "It is marked as not to be used. Nothing is deleted.",
	)}, nil
}
