// Package safepath holds the path rules that bind agents and pipelines: they stay inside the
// project and the user's data roots, and away from credentials. The owner is bound only by Private.
package safepath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/project"
)

// StagingPrefix begins the name of a folder that holds an unfinished import.
const StagingPrefix = ".omicos-import-"

// Scope is where paths may lead.
type Scope struct {
	// roots are resolved. The first is the project.
	roots []string
	// written are the data roots as the user wrote them, which may be links.
	written []string
	private []string
}

// New returns the scope of a project, with the data roots in the user's own settings (in a host, call.Settings.Data).
func New(p project.Project, settings config.Data) Scope {
	s := Scope{roots: []string{p.Root}}
	for _, root := range settings.Roots {
		if resolved, err := Real(config.UserPath(root)); err == nil && root != "" {
			s.roots, s.written = append(s.roots, resolved), append(s.written, config.UserPath(root))
		}
	}
	for _, folder := range []string{
		config.UserState(), filepath.Dir(config.UserFile()), filepath.Join(config.UserCache(), "omicos"), filepath.Dir(p.Private()),
	} {
		if resolved, err := Real(folder); err == nil {
			s.private = append(s.private, resolved)
		}
	}
	return s
}

// Resolve returns the absolute path, free of links, that path leads to, or an op.Denied error that
// names the rule. path is relative to the project, or absolute inside a data root; "" and "." are
// the project. It need not exist. Use the result, not path, and resolve again at each use.
func (s Scope) Resolve(path string) (string, error) {
	full, relative := filepath.Join(s.roots[0], path), path
	for _, root := range slices.Concat(s.written, s.roots[1:]) {
		if rest, found := strings.CutPrefix(path+"/", strings.TrimSuffix(root, "/")+"/"); found && filepath.IsAbs(path) {
			full, relative = path, rest
		}
	}
	if why := refusal(relative); why != "" {
		return "", op.Errorf(op.Denied, "%q %s", path, why)
	}
	resolved, err := Real(full)
	if err != nil {
		return "", op.Errorf(op.Denied, "cannot follow %q: %v", path, err)
	}
	why := "leads outside the project; its owner can allow a folder by adding it to roots under [data] in their config.toml"
	for _, root := range s.roots {
		if rest, inside := Within(root, resolved); inside {
			if why = reserved(rest); why == "" {
				break
			}
		}
	}
	if why == "" && s.Private(resolved) {
		why = "is where omicos keeps its own state"
	}
	if why != "" {
		return "", op.Errorf(op.Denied, "%q %s", path, why)
	}
	return resolved, nil
}

// Root is the project's folder.
func (s Scope) Root() string { return s.roots[0] }

// DataRoots are the folders beside the project, resolved.
func (s Scope) DataRoots() []string { return s.roots[1:] }

// Private reports whether a resolved path is in omicos's own state (ledgers, credentials, grants),
// which is never listed, previewed or imported into, even by the owner.
func (s Scope) Private(resolved string) bool {
	folded := strings.ToLower(resolved) + "/"
	return strings.Contains(folded, "/"+project.LabFolder+"/") || strings.Contains(folded, "/"+StagingPrefix) ||
		slices.ContainsFunc(s.private, func(folder string) bool {
			_, inside := Within(folder, resolved)
			return inside
		})
}

// Check applies the rules for a project-relative path that need no disk.
func Check(path string) error {
	if why := refusal(path); why != "" {
		return op.Errorf(op.Denied, "%q %s", path, why)
	}
	return nil
}

func refusal(path string) string {
	switch {
	case filepath.IsAbs(path), len(path) >= 2 && path[1] == ':':
		return "must be relative to the project, or inside a folder in roots under [data] in the owner's config.toml"
	case strings.ContainsAny(path, "\\\x00"):
		return "holds a backslash or a NUL; separate folders with /"
	case slices.Contains(strings.Split(path, "/"), ".."):
		return "may not climb with .."
	}
	return reserved(path)
}

func reserved(path string) string {
	for part := range strings.SplitSeq(path, "/") {
		if Reserved(part) {
			return "is in or is " + part + ", which is closed to agents and pipelines"
		}
	}
	return ""
}

// Reserved reports whether no path may have a part of this name. Letter case is ignored, as some file systems do.
func Reserved(name string) bool {
	switch name = strings.ToLower(name); name {
	case ".git", ".ssh", ".aws", ".env", "node_modules", ".omicos-oss", project.LabFolder:
		return true
	}
	return strings.HasPrefix(name, ".env.")
}

// Within returns path relative to folder, if it is that folder or below it. Both must be clean.
func Within(folder, path string) (relative string, inside bool) {
	if path == folder {
		return ".", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// Real is filepath.EvalSymlinks for an absolute path whose end need not exist. A dangling link
// counts as its target, since that is where a write would go.
func Real(path string) (string, error) {
	const maxLinks = 40
	missing := ""
	for links := 0; links < maxLinks; {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return filepath.Join(resolved, missing), err
		}
		// Nothing is cleaned here: after a link, .. is the parent of its target.
		folder, name := filepath.Split(strings.TrimRight(path, "/"))
		switch target, linkErr := os.Readlink(folder + name); {
		case name == "..", folder == "":
			return "", err
		case linkErr != nil:
			path, missing = folder, filepath.Join(name, missing)
		case filepath.IsAbs(target):
			path, links = target, links+1
		default:
			path, links = folder+target, links+1
		}
	}
	return "", syscall.ELOOP
}

// Exists reports whether the path made of some parts leads to anything.
func Exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}
