package browse

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"omicos/feature"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/internal/secret"
)

const maxEntries = 300

// FilesInput names a folder or a file.
type FilesInput struct {
	Path string `json:"path,omitempty" jsonschema:"relative to the project, or absolute inside one of the owner's data roots; absent for the project's own folder"`
}

// Entry is a file or a folder in a Listing.
type Entry struct {
	Name      string    `json:"name"`
	Path      string    `json:"path"`
	Directory bool      `json:"directory"`
	Bytes     int64     `json:"bytes"`
	Modified  time.Time `json:"modified"`
	Kind      Kind      `json:"kind"`
}

// Listing is a folder's entries, or one file's entry and preview.
type Listing struct {
	Path      string   `json:"path"`
	Entries   []Entry  `json:"entries"`
	Truncated bool     `json:"truncated"`
	Preview   *Preview `json:"preview,omitzero"`
	// Withheld says why the preview has no text.
	Withheld string `json:"withheld,omitempty"`
	// DataRoots are listed with the project's own folder.
	DataRoots []string `json:"dataRoots,omitempty"`
}

// ToolFiles is how agents see files.
var ToolFiles = op.Def[FilesInput, Listing]{
	Name: "omicos_workspace_files", Class: op.Read, Tool: true,
	Summary: "List a folder of the project (300 entries at most), or preview the first 64 KiB of a text file. Runs no code.",
}

// Service is the package's part of a host.
type Service struct{ host feature.Host }

// New returns the service.
func New(host feature.Host) *Service { return &Service{host: host} }

// Register adds the package's tool.
func (s *Service) Register(r op.Registry) {
	ToolFiles.Handle(r, func(call op.Call, in FilesInput) (Listing, error) {
		return List(safepath.New(s.host.Project, call.Settings.Data), in.Path)
	})
}

func entryOf(path string, info fs.FileInfo) Entry {
	entry := Entry{Name: filepath.Base(path), Path: path, Modified: info.ModTime().UTC(), Directory: true, Kind: Directory}
	if !info.IsDir() {
		entry.Directory, entry.Bytes, entry.Kind = false, info.Size(), KindOf(path)
	}
	return entry
}

// List is what agents may see of a path.
func List(scope safepath.Scope, path string) (Listing, error) {
	listing := Listing{Path: filepath.Clean(path)}
	resolved, err := scope.Resolve(path)
	if err != nil {
		return listing, err
	}
	info, err := os.Stat(resolved)
	if errors.Is(err, fs.ErrNotExist) {
		return listing, op.Errorf(op.NotFound, "there is no %q; list the folder above it", path)
	} else if err != nil {
		return listing, err
	}
	if !info.IsDir() {
		listing.Entries, listing.Preview = []Entry{entryOf(listing.Path, info)}, &Preview{Kind: KindOf(resolved)}
		if listing.Preview.Kind == Text {
			*listing.Preview, err = ReadText(resolved, PreviewBytes)
			if why := secret.Suspect(innerPath(scope, resolved), listing.Preview.Text); why != "" {
				*listing.Preview, listing.Withheld = Preview{Kind: Text}, "it "+why+"; code that the owner approves can read it"
			}
		}
		listing.Truncated = listing.Preview.Truncated
		return listing, err
	}
	if listing.Path == "." {
		listing.DataRoots = scope.DataRoots()
	}
	names, err := ReadFolder(scope, resolved)
	for _, name := range names {
		path := filepath.Join(listing.Path, name.Name)
		if name.Hidden() || safepath.Reserved(name.Name) || name.Link && !leadsToDataRoot(scope, path) {
			continue
		}
		if listing.Truncated = len(listing.Entries) == maxEntries; listing.Truncated {
			break
		}
		if info, err := os.Stat(filepath.Join(resolved, name.Name)); err == nil {
			listing.Entries = append(listing.Entries, entryOf(path, info))
		}
	}
	return listing, err
}

// innerPath leaves out the folders above the project or the data root, whose names say nothing of the file.
func innerPath(scope safepath.Scope, resolved string) string {
	for _, root := range append([]string{scope.Root()}, scope.DataRoots()...) {
		if inner, inside := safepath.Within(root, resolved); inside {
			return inner
		}
	}
	return resolved
}

func leadsToDataRoot(scope safepath.Scope, link string) bool {
	if len(scope.DataRoots()) == 0 {
		return false
	}
	target, err := scope.Resolve(link)
	_, inProject := safepath.Within(scope.Root(), target)
	return err == nil && !inProject
}
