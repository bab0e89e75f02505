// Package artifact keeps numbered, hashed copies of results in artifacts/, with what made them.
package artifact

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omicos/research/lab"
)

// Artifact is artifact.json.
type Artifact struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Created     string       `json:"created"`
	UpdatedAt   string       `json:"updatedAt"`
	Deprecated  *Deprecation `json:"deprecated,omitzero"`
	Versions    []Version    `json:"versions"`
	Rest        lab.Rest     `json:",embed"`
}

// Deprecation warns against use. It deletes nothing.
type Deprecation struct {
	At     string   `json:"at"`
	Reason string   `json:"reason"`
	Rest   lab.Rest `json:",embed"`
}

// Version is one save. Its files never change.
type Version struct {
	Version    int          `json:"version"`
	Created    string       `json:"created"`
	Author     string       `json:"author"`
	Deprecated *Deprecation `json:"deprecated,omitzero"`
	Provenance Provenance   `json:"provenance"`
	Files      []File       `json:"files"`
	Rest       lab.Rest     `json:",embed"`
}

// Provenance is what the one who saved a version declared, with hashes taken at that time.
type Provenance struct {
	Command     string   `json:"command"`
	Inputs      []string `json:"inputs"`
	InputHashes []File   `json:"inputHashes"`
	EnvFile     *File    `json:"envFile"`
	Notes       string   `json:"notes"`
	Environment string   `json:"environment"`
	// Sources are where the files were. Other programs do not record them.
	Sources []string `json:"sources,omitempty"`
	// Folder is where the command ran, if not in the root.
	Folder string   `json:"folder,omitempty"`
	Rest   lab.Rest `json:",embed"`
}

// File is a path with its hash.
type File struct {
	Path       string   `json:"path"`
	SHA256     string   `json:"sha256"`
	Size       *int64   `json:"size,omitzero"`
	LinkedFrom string   `json:"linkedFrom,omitempty"`
	Rest       lab.Rest `json:",embed"`
}

// Bytes is the size, or zero if that was not recorded.
func (f File) Bytes() int64 { return *cmp.Or(f.Size, new(int64)) }

// Index is artifacts.json.
type Index struct {
	Artifacts []Entry  `json:"artifacts"`
	Rest      lab.Rest `json:",embed"`
}

// Entry is an artifact in the Index.
type Entry struct {
	Name          string       `json:"name"`
	LatestVersion int          `json:"latestVersion"`
	Created       string       `json:"created"`
	UpdatedAt     string       `json:"updatedAt"`
	Description   string       `json:"description"`
	Tags          []string     `json:"tags"`
	Deprecated    *Deprecation `json:"deprecated,omitzero"`
	Rest          lab.Rest     `json:",embed"`
}

// Number is a version's, which tools take as a number or as text. None means the latest.
type Number = any

const (
	indexFile   = lab.ArtifactsFolder + "/artifacts.json"
	lockName    = lab.ArtifactsFolder + "/.lock"
	longestName = 60
)

// ReadIndex takes no lock. Where there is no index it gives an empty one.
func ReadIndex(root lab.Root) (index Index, err error) {
	_, err = root.ReadJSON(indexFile, &index)
	return index, err
}

// entry finds or adds an artifact's.
func (index *Index) entry(a Artifact) *Entry {
	at := slices.IndexFunc(index.Artifacts, func(e Entry) bool { return e.Name == a.Name })
	if at < 0 {
		at, index.Artifacts = len(index.Artifacts), append(index.Artifacts, Entry{Name: a.Name, Created: a.Created})
	}
	return &index.Artifacts[at]
}

func (a Artifact) path(parts ...string) string {
	return filepath.Join(append([]string{lab.ArtifactsFolder, a.Name}, parts...)...)
}

// Folder holds a version's files, and is relative to the root.
func (a Artifact) Folder(v Version) string { return a.path(fmt.Sprint("v", v.Version)) }

// open reads an artifact. One that has not been saved has its name, and no versions.
func open(root lab.Root, name string) (Artifact, error) {
	a := Artifact{Name: lab.Slug(name, longestName)}
	if a.Name == "" {
		return a, lab.Validation.Errorf("an artifact's name needs a Latin letter or a digit; %q has none", name)
	}
	slug := a.Name
	_, err := root.ReadJSON(a.path("artifact.json"), &a)
	a.Name = slug
	slices.SortStableFunc(a.Versions, func(x, y Version) int { return x.Version - y.Version })
	return a, err
}

func openVersion(root lab.Root, name string, number Number) (Artifact, *Version, error) {
	a, err := open(root, name)
	if err != nil {
		return a, nil, err
	}
	v, err := a.version(number)
	return a, v, err
}

func given(number Number) bool { return number != nil && number != "" }

func (a Artifact) version(number Number) (*Version, error) {
	if len(a.Versions) == 0 {
		return nil, lab.NotFound.Errorf("there is no artifact %q; artifact_list, or omicos artifact list, names them", a.Name)
	}
	latest := &a.Versions[len(a.Versions)-1]
	if !given(number) {
		return latest, nil
	}
	wanted, err := strconv.Atoi(strings.TrimLeft(fmt.Sprint(number), "vV "))
	if err != nil {
		return nil, lab.Validation.Errorf("a version is a whole number, not %q", fmt.Sprint(number))
	}
	if at := slices.IndexFunc(a.Versions, func(v Version) bool { return v.Version == wanted }); at >= 0 {
		return &a.Versions[at], nil
	}
	return nil, lab.NotFound.Errorf("%s has no version %d; its latest is %d", a.Name, wanted, latest.Version)
}

// commit writes an artifact's record, and then what only repeats it: the index and the log.
func (a Artifact) commit(root lab.Root, index Index, log string) (committed bool, err error) {
	a.UpdatedAt = lab.Now()
	if err := root.WriteJSON(a.path("artifact.json"), a); err != nil {
		return false, err
	}
	e := index.entry(a)
	e.LatestVersion, e.UpdatedAt, e.Description, e.Deprecated = a.Versions[len(a.Versions)-1].Version, a.UpdatedAt, a.Description, a.Deprecated
	return true, cmp.Or(root.WriteJSON(indexFile, index), root.Append(a.path("provenance.md"), log))
}
