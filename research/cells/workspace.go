package cells

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/safepath"
	"omicos/store"
)

const (
	settingsFile = ".dsh-science-workbench.json"
	usualRoot    = "bio-projects"
)

// settings are shared with dsh-science-workbench. They lie in the project, so they may be a stranger's.
type settings struct {
	// ProjectsRoot is stored relative if it is in the project, so that a copy of that does not write to the original.
	ProjectsRoot string         `json:"projectsRoot,omitempty"`
	LastProject  *string        `json:"lastProject"`
	Unknown      jsontext.Value `json:",embed"`
}

// choices are what this user has chosen.
type choices struct {
	store.Header
	// OwnersRoot is the last folder that the owner chose, which agents may use wherever it is.
	OwnersRoot string `json:"ownersRoot,omitempty"`
	// Active is each session's project.
	Active map[string]string `json:"active"`
}

const choicesID = "cells"

var choicesTable = store.Table[*choices]{Kind: "cell choices", Quiet: true}

func readChoices(tx store.Tx) (*choices, error) {
	if !choicesTable.Has(tx, choicesID) {
		return &choices{Header: store.Header{ID: choicesID}, Active: map[string]string{}}, nil
	}
	return choicesTable.Get(tx, choicesID)
}

func (s *Service) choose(edit func(*choices)) error {
	return s.host.Ledger.Update(func(tx store.Tx) error {
		chosen, err := readChoices(tx)
		if err != nil {
			return err
		}
		edit(chosen)
		return choicesTable.Put(tx, chosen)
	})
}

// workspace is where one call finds projects.
type workspace struct {
	settings
	*choices
	call op.Call
	home folder
}

func (s *Service) readWorkspace(call op.Call) (w workspace, err error) {
	root := s.host.Project.Root
	w.call, w.home = call, folder{name: s.host.Project.Name(), root: root, scope: safepath.New(s.host.Project, call.Settings.Data), env: call.Env}
	data, err := w.home.read(settingsFile, 1<<20)
	if err == nil {
		err = jsonx.Unmarshal(data, &w.settings)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return w, op.Errorf(op.Damaged, "%s cannot be read; repair or remove it: %v", filepath.Join(root, settingsFile), err)
	}
	if !filepath.IsAbs(w.ProjectsRoot) {
		w.ProjectsRoot = filepath.Join(root, cmp.Or(w.ProjectsRoot, usualRoot))
	}
	return w, s.host.Ledger.View(func(tx store.Tx) (err error) {
		w.choices, err = readChoices(tx)
		return err
	})
}

// workspace fails if the caller may not reach the projects.
func (s *Service) workspace(call op.Call) (workspace, error) {
	w, err := s.readWorkspace(call)
	if err == nil {
		_, err = w.reach(w.ProjectsRoot)
	}
	return w, err
}

// reach resolves a folder. An agent's must be in one that the owner has opened or chosen.
func (w workspace) reach(dir string) (string, error) {
	real, err := safepath.Real(dir)
	if err != nil {
		return "", err
	}
	holds := func(root string) bool {
		rest, inside := safepath.Within(root, real)
		return root != "" && inside && safepath.Check(rest) == nil
	}
	if w.home.scope.Private(real) {
		return "", op.Errorf(op.Denied, "%s is where omicos keeps its own state", dir)
	} else if w.call.Role == op.Owner || allowed(w.home.scope, real) || holds(w.OwnersRoot) ||
		slices.ContainsFunc(project.Registered(), func(p project.Registration) bool { return holds(p.Root) }) {
		return real, nil
	}
	return "", op.Errorf(op.Denied, "%s is outside the projects that the owner has opened; the owner can choose it with omicos cell dir", dir)
}

func (w workspace) folder(name string) (f folder, err error) {
	f = w.home
	if f.name = SafeName(name); strings.Trim(f.name, ".") == "" || safepath.Reserved(f.name) || len(f.name) > 200 {
		return f, op.Errorf(op.Invalid, "%q cannot name a cell project; use up to 200 letters, digits, dots, - and _", name)
	}
	f.root, err = w.reach(filepath.Join(w.ProjectsRoot, f.name))
	return f, err
}

func (w workspace) all() (folders []folder) {
	entries, _ := os.ReadDir(w.ProjectsRoot)
	for _, entry := range entries {
		if f, err := w.folder(entry.Name()); err == nil && f.name == entry.Name() && f.exists(manifestFile) {
			folders = append(folders, f)
		}
	}
	return folders
}

var errNoProject = op.Error{Code: op.NotFound, Message: "no cell project is chosen; name one, or make or open one with omicos cell init (bio_init_project)"}

func (w workspace) find(ref ProjectRef) (folder, error) {
	if ref.Name != "" {
		return w.folder(ref.Name)
	}
	remembered := []string{w.Active[w.call.Session]}
	if w.LastProject != nil {
		remembered = append(remembered, *w.LastProject)
	}
	for _, name := range remembered {
		if f, err := w.folder(name); err == nil && f.exists(manifestFile) {
			return f, nil
		}
	}
	if all := w.all(); len(all) == 1 {
		return all[0], nil
	}
	return folder{}, &errNoProject
}

func (s *Service) open(call op.Call, ref ProjectRef) (f folder, m *Manifest, err error) {
	w, err := s.workspace(call)
	if err == nil {
		f, err = w.find(ref)
	}
	if err == nil {
		m, err = f.load()
	}
	return f, m, err
}

func (s *Service) remember(call op.Call, edit func(*settings)) error {
	s.choosing.Lock()
	defer s.choosing.Unlock()
	w, err := s.readWorkspace(call)
	if err != nil {
		return err
	}
	before := jsonx.Raw(w.settings)
	if edit(&w.settings); slices.Equal(before, jsonx.Raw(w.settings)) {
		return nil
	}
	if rest, inside := safepath.Within(w.home.root, w.ProjectsRoot); inside && rest == usualRoot {
		w.ProjectsRoot = ""
	} else if inside {
		w.ProjectsRoot = cmp.Or(rest, ".")
	}
	data, _ := jsonx.Marshal(w.settings, jsontext.WithIndent("  "))
	return w.home.write(settingsFile, append(data, '\n'))
}

// use is open for a change, which makes the project the last used.
func (s *Service) use(call op.Call, ref ProjectRef) (folder, *Manifest, error) {
	f, m, err := s.open(call, ref)
	if err == nil {
		err = s.remember(call, func(saved *settings) { saved.LastProject = &f.name })
	}
	return f, m, err
}

func (s *Service) checkDir(call op.Call, dir string) (real string, err error) {
	w, err := s.readWorkspace(call)
	if err != nil {
		return "", err
	} else if !filepath.IsAbs(dir) {
		return "", op.Errorf(op.Invalid, "dir must be an absolute path, not %q", dir)
	}
	real, err = w.reach(filepath.Clean(dir))
	if info, missing := os.Stat(real); missing == nil && !info.IsDir() {
		return "", op.Errorf(op.Invalid, "%s is a file, not a folder", dir)
	}
	return real, err
}

func (s *Service) setDir(call op.Call, in DirInput) (DirResult, error) {
	real, err := s.checkDir(call, in.Dir)
	if err == nil {
		err = s.remember(call, func(saved *settings) { saved.ProjectsRoot, saved.LastProject = filepath.Clean(in.Dir), nil })
	}
	if err != nil {
		return DirResult{}, err
	}
	return DirResult{filepath.Clean(in.Dir)}, s.choose(func(chosen *choices) {
		if clear(chosen.Active); call.Role == op.Owner {
			chosen.OwnersRoot = real
		}
	})
}

// Around returns the folder of the cell project that an absolute path lies in, or nothing.
func Around(path string) string {
	for ; path != "/"; path = filepath.Dir(path) {
		if f := (folder{root: path}); f.exists(manifestFile) && f.exists(lockFile) {
			return path
		}
	}
	return ""
}
