package document

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/store"
)

// unloadAfter is how long a notebook that nobody uses stays in memory.
const unloadAfter = 5 * time.Minute

// Service holds a project's open notebooks.
type Service struct {
	project    project.Project
	ledger     *store.Store
	executions *execution.Service

	// cleared has, by path, the stamp at which a file was last found to hold no secret.
	cleared sync.Map

	mu        sync.Mutex
	documents map[string]*document
}

// New returns a service. It reads no notebook until one is asked for.
func New(p project.Project, ledger *store.Store, executions *execution.Service) *Service {
	return &Service{project: p, ledger: ledger, executions: executions, documents: map[string]*document{}}
}

func idOf(path string) string { return store.Hash([]byte(path))[:16] }

// relative returns path as seen from the project's root, and refuses one outside it.
func (s *Service) relative(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.project.Root, path)
	}
	// Resolved first, so that two names of one file are one notebook. A link out of the project keeps its own name.
	folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
	resolved, _ := filepath.EvalSymlinks(path)
	for _, candidate := range []string{resolved, filepath.Join(folder, filepath.Base(path)), path} {
		if inside, err := filepath.Rel(s.project.Root, candidate); err == nil && filepath.IsLocal(inside) {
			return inside, nil
		}
	}
	return "", op.Errorf(op.Invalid, "%s is outside the project %s", path, s.project.Root)
}

// pathOf accepts a notebook's ID or its path.
func (s *Service) pathOf(reference string) (path string, err error) {
	_ = s.ledger.View(func(tx store.Tx) error {
		if known, err := revisions.Get(tx, reference); err == nil {
			path = known.Path
		}
		return nil
	})
	if path != "" {
		return path, nil
	}
	if path, err = s.relative(reference); err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(s.project.Root, path)); err != nil && s.loaded(idOf(path)) == nil {
		return "", op.Errorf(op.NotFound, "there is no notebook %q in this project", reference)
	}
	return path, nil
}

func (s *Service) loaded(id string) *document {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[id]
	if d != nil {
		d.lastUsed = time.Now()
	}
	return d
}

// find returns a notebook that has been read at least once.
func (s *Service) find(reference string) (*document, error) {
	if d := s.loaded(reference); d != nil && d.isLoaded() {
		return d, nil
	}
	path, err := s.pathOf(reference)
	if err != nil {
		return nil, err
	}
	d := s.document(path)
	d.editing.Lock()
	defer d.editing.Unlock()
	if !d.isLoaded() {
		err = d.load()
	}
	return d, err
}

func (s *Service) document(path string) *document {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := idOf(path)
	d := s.documents[id]
	if d == nil {
		d = newDocument(s, id, path)
		s.documents[id] = d
	}
	d.lastUsed = time.Now()
	return d
}

// edit lends a notebook that is in step with its file, to one editor at a time.
func edit[Out any](s *Service, reference string, change func(*document) (Out, error)) (out Out, err error) {
	d, err := s.find(reference)
	if err != nil {
		return out, err
	}
	d.editing.Lock()
	defer d.editing.Unlock()
	if err := d.load(); err != nil {
		return out, err
	}
	return change(d)
}

func (s *Service) open(call op.Call, in OpenInput) (View, error) {
	path, err := s.relative(in.Path)
	if err != nil {
		return View{}, err
	}
	if _, err := os.Lstat(filepath.Join(s.project.Root, path)); os.IsNotExist(err) && in.Create {
		fresh := notebook.New(cmp.Or(in.Language, kernel.Python))
		fresh.Cells = []notebook.Cell{notebook.NewCell(notebook.NewID(), notebook.Code, "")}
		if _, err := s.create(call, path, "", fresh); err != nil {
			return View{}, err
		}
	}
	return edit(s, path, func(d *document) (View, error) { return d.view(call.Caller, 0), s.noteOwnersOpening(path) })
}

// create writes a new file, and never replaces one.
func (s *Service) create(call op.Call, path, title string, content *notebook.Notebook) (Heading, error) {
	if !notebook.Supported(path) {
		return Heading{}, op.Errorf(op.Invalid, "a notebook's name must end in %s, and %q does not", notebook.Extensions, path)
	}
	d := s.document(path)
	d.editing.Lock()
	defer d.editing.Unlock()
	if _, err := os.Lstat(d.file); err == nil {
		return Heading{}, op.Errorf(op.Conflict, "%s exists already; choose another name", path)
	}
	stamp, err := content.Save(d.file, noFile)
	if err == nil {
		err = d.adopt(d.asReadBack(content), stamp, func(next *revision) {
			next.Cause, next.By, next.Title = "created", call.Session, cmp.Or(title, next.Title)
		})
	}
	if err != nil {
		return Heading{}, err
	}
	return d.view(call.Caller, 0).Heading, nil
}

func (s *Service) all() []*document {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.documents))
}

// Unload drops the notebooks that nobody has used for a while, and reports whether there were any.
func (s *Service) Unload() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.documents)
	maps.DeleteFunc(s.documents, func(_ string, d *document) bool { return time.Since(d.lastUsed) > unloadAfter && d.settled() })
	return len(s.documents) < before
}

// Inherit opens the notebooks that a closed service had open, and writes the results that it could not.
func (s *Service) Inherit(earlier *Service) {
	for _, had := range earlier.all() {
		if d, err := s.find(had.path); err == nil {
			d.fileResults()
		}
	}
}

// Close writes the results that have not reached their files. Call it once no code runs.
func (s *Service) Close() {
	for _, d := range s.all() {
		d.autosaver.Stop()
		d.fileResults()
	}
}
