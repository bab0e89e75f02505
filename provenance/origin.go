package provenance

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"omicos/data/imports"
	"omicos/execution"
	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/kernel/usage"
	"omicos/store"
)

// sighting is a version of a file under its names, as it was at some time.
type sighting struct {
	filehash.Entry
	path, target usage.Path
	at           time.Time
}

func (s sighting) isAt(path usage.Path) bool { return path == s.path || path == s.target }

func (s sighting) from(made write, match Match) *Origin {
	origin := &Origin{Execution: made.Execution, Observed: made.How, Match: match, made: made}
	if !s.isAt(made.Path) {
		origin.Path = made.Path
	}
	return origin
}

func (s sighting) fromImport(i imports.Published, match Match) *Origin {
	origin := &Origin{Import: &Import{i.ID, cmp.Or(i.URL, i.Source), i.Verification, i.UpdatedAt}, Match: match}
	if !s.isAt(usage.Path(i.Target)) {
		origin.Path = usage.Path(i.Target)
	}
	return origin
}

// origin finds what made a version, by the surest match. It may have to fill in the hash.
func (c *Checker) origin(ctx context.Context, s *sighting) *Origin {
	if v := c.known(s.Stamp, s.at); v.Write != nil && (v.SHA256 == "" || s.SHA256 == "" || v.SHA256 == s.SHA256) {
		origin := s.from(*v.Write, SameFile)
		origin.Rival = v.Rival
		return origin
	}
	sameSize := c.importsOfSize(s.Size)
	for _, i := range sameSize {
		if i.Stamp.Inode == s.Inode && i.Stamp.Modified == s.Modified && s.SHA256 == "" {
			return s.fromImport(i, SameInode)
		}
	}
	// Only a file of the same size can be the original, so most need not be read.
	if s.Size > 0 {
		_ = hashAll(ctx, c.host, strconv.FormatInt(s.Size, 10)+"/")
		if s.SHA256 == "" && (sameSize != nil || c.latest(sizeID(s.Size), last) != nil) {
			s.SHA256 = cmp.Or(c.known(s.Stamp, s.at).SHA256, sum(ctx, c.host, s.path.In(c.host.Project.Root), s.Stamp))
		}
		if origin := c.byContent(*s, sameSize); origin != nil {
			return origin
		}
	}
	var origin *Origin
	c.view(func(tx store.Tx) {
		for v := range versions.Backward(tx, movedID(s.Stamp), moment(s.Changed)) {
			if v.Write != nil && (v.SHA256 == "" || s.SHA256 == "") {
				origin = s.from(*v.Write, SameInode)
				return
			}
		}
	})
	return cmp.Or(origin, c.byPath(*s, moment(s.Changed)))
}

func (c *Checker) byContent(s sighting, sameSize []imports.Published) (origin *Origin) {
	const mostCopies = 100
	for _, i := range sameSize {
		if i.SHA256 == s.SHA256 && (s.isAt(usage.Path(i.Target)) || origin == nil && i.UpdatedAt.UnixNano() < s.Changed) {
			origin = s.fromImport(i, SameContent)
		}
	}
	if s.SHA256 == "" || origin != nil && origin.Path == "" {
		return origin
	}
	c.view(func(tx store.Tx) {
		copies := 0
		for l := range links.Backward(tx, contentID(s.Entry), moment(s.Changed+1)) {
			if copies++; s.isAt(l.Write.Path) {
				origin = s.from(l.Write, SameContent)
				return
			} else if copies > mostCopies {
				return
			}
			// A copy of this file is not where it came from.
			files, _ := execution.FilesOf(tx, l.Write.Execution)
			if origin == nil && !slices.ContainsFunc(files, func(f usage.File) bool { return f.Read != nil && s.isAt(f.Path) }) {
				origin = s.from(l.Write, SameContent)
			}
		}
	})
	return origin
}

// byPath is what last made a file of this name, before some moment.
func (c *Checker) byPath(s sighting, before string) *Origin {
	if l := cmp.Or(c.latest(pathID(s.path), before), c.latest(pathID(s.target), before)); l != nil {
		return s.from(l.Write, SamePath)
	}
	c.importsOfSize(0)
	for _, i := range c.imports {
		if s.isAt(usage.Path(i.Target)) && moment(i.UpdatedAt.UnixNano()) < before {
			return s.fromImport(i, SamePath)
		}
	}
	return nil
}

func (c *Checker) latest(prefix, below string) (found *link) {
	c.view(func(tx store.Tx) {
		for found = range links.Backward(tx, prefix, below) {
			return
		}
	})
	return found
}

func (c *Checker) importsOfSize(size int64) (found []imports.Published) {
	if c.bySize == nil {
		c.view(func(tx store.Tx) { c.imports, _ = imports.AllPublished(tx) })
		c.bySize = map[int64][]int{}
		for at, i := range c.imports {
			c.bySize[i.Received] = append(c.bySize[i.Received], at)
		}
	}
	for _, at := range c.bySize[size] {
		found = append(found, c.imports[at])
	}
	return found
}

// asked describes the file that a question names.
func (c *Checker) asked(ctx context.Context, name string) (*File, error) {
	root := c.host.Project.Root
	relative := func(path string) usage.Path { return usage.Path(strings.TrimPrefix(path, root+"/")) }
	path := filepath.Clean(usage.Path(name).In(root))
	s := sighting{path: relative(path), at: time.Now()}
	if target, err := safepath.Real(path); err == nil && target != path {
		s.target = relative(target)
	}
	file := &File{Path: s.path, Target: s.target, Status: Unchanged}
	stamp, err := filehash.StampOf(path)
	if errors.Is(err, filehash.ErrNotRegular) {
		return nil, op.Errorf(op.Invalid, "%s is a folder or a device; name a file, such as one inside it", s.path)
	} else if err != nil {
		if file.Status, file.Origin = c.status(ctx, s.path, s.Entry), c.byPath(s, last); file.Origin == nil {
			return nil, op.Errorf(op.NotFound, "cannot trace %s: %v, and nothing in this project's history made a file of that name; check the path", s.path, err)
		}
		made := c.hashed(ctx, s.path, file.Origin.made.Version, file.Origin.made.StartedAt)
		file.Bytes, file.SHA256 = made.Size, made.SHA256
		return file, nil
	}
	if s.Stamp = stamp; stamp.Size <= worthWaiting || c.whole {
		s.SHA256 = sum(ctx, c.host, path, stamp)
	}
	s.Entry = c.hashed(ctx, s.path, s.Entry, s.at)
	if file.Origin = c.origin(ctx, &s); file.Origin != nil && file.Origin.Match == SamePath {
		file.Status = Changed
		if made := file.Origin.made.Version; made.Size == s.Size && c.known(made.Stamp, s.at).SHA256 == "" && file.Origin.Import == nil {
			file.Status = Unverified
		}
	}
	if file.Origin == nil && execution.MimeOf(path) != "" {
		file.Origin = c.showed(s.SHA256)
	}
	file.Bytes, file.SHA256 = s.Size, s.SHA256
	return file, nil
}

// showed finds the last execution that displayed an image, which may have been saved from a notebook by any program.
func (c *Checker) showed(hash string) *Origin {
	for query := (execution.CaptureQuery{}); ; {
		page, _ := c.host.Executions.Captures(query)
		for _, capture := range page.Items {
			if capture.Artifact.SHA256 == hash {
				return &Origin{Execution: capture.ExecutionID, Match: SameContent}
			}
		}
		if query.Before = page.Next; page.Next == "" {
			return nil
		}
	}
}
