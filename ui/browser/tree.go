package browser

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/data/browse"
	"omicos/internal/safepath"
	"omicos/ui/draw"
	"omicos/ui/pane"
)

// refreshEvery is how often the rows in view are compared with the disk. Shared file systems send no notices.
const refreshEvery = 2 * time.Second

// folder is an open folder of the tree.
type folder struct {
	path    string
	depth   int
	names   []browse.Name
	open    map[string]*folder
	err     error
	changed time.Time
	read    bool
	reading bool
}

// row is an entry of an open folder.
type row struct {
	*browse.Name
	in *folder
}

func (r row) path() string { return filepath.Join(r.in.path, r.Name.Name) }

// tree holds the names of all open folders, but the sizes only of the rows in view.
type tree struct {
	env    *pane.Env
	top    *folder
	rows   []row
	list   draw.List
	hidden bool
	// wanted is a path to select once its folders have been read.
	wanted string

	// infos has nil for a path that leads nowhere.
	infos              map[string]fs.FileInfo
	inView             []string
	asking, due, armed bool
}

func (t *tree) selected() (row, bool) {
	if len(t.rows) == 0 {
		return row{}, false
	}
	return t.rows[t.list.Index], true
}

// show puts another folder at the top.
func (t *tree) show(path string) {
	t.top, t.wanted = &folder{path: path}, ""
	t.read(t.top)
	t.flatten()
}

// reveal selects a path, and opens the folders above it.
func (t *tree) reveal(path string) {
	if _, inside := safepath.Within(t.top.path, path); !inside {
		t.show(filepath.Dir(path))
	}
	below, _ := safepath.Within(t.top.path, path)
	if below == "." {
		return
	}
	t.hidden = t.hidden || strings.Contains("/"+below, "/.")
	parts, in := strings.Split(below, "/"), t.top
	for _, name := range parts[:len(parts)-1] {
		in = t.expand(in, name)
	}
	t.wanted = path
	t.read(in)
	t.flatten()
}

func (t *tree) expand(in *folder, name string) *folder {
	if in.open[name] == nil {
		if in.open == nil {
			in.open = map[string]*folder{}
		}
		in.open[name] = &folder{path: filepath.Join(in.path, name), depth: in.depth + 1}
		t.read(in.open[name])
	}
	return in.open[name]
}

// read lists a folder, unless it is as it was.
func (t *tree) read(f *folder) {
	if f.reading {
		return
	}
	f.reading = true
	path, changed := f.path, f.changed
	pane.Go(t.env, func() (fresh *folder, _ error) {
		fresh = new(folder)
		// Some file systems count whole seconds, so a recent time proves nothing.
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()).Abs() > time.Second {
			if fresh.changed = info.ModTime(); fresh.changed.Equal(changed) {
				return nil, nil
			}
		}
		fresh.names, fresh.err = browse.ReadFolder(t.env.Scope(), path)
		return fresh, nil
	}, func(fresh *folder, _ error) {
		if f.reading = false; fresh != nil {
			f.names, f.err, f.changed, f.read = fresh.names, fresh.err, fresh.changed, true
			t.flatten()
		}
	})
}

// flatten lays the open folders out as rows, and keeps the selection on its entry.
func (t *tree) flatten() {
	was, _ := t.selected()
	t.rows = t.rows[:0]
	wantedIn, wantedName := filepath.Dir(t.wanted), filepath.Base(t.wanted)
	var add func(f *folder)
	add = func(f *folder) {
		t.rows = slices.Grow(t.rows, len(f.names))
		for i := range f.names {
			name := &f.names[i]
			if name.Hidden() && !t.hidden {
				continue
			}
			if f.path == wantedIn && name.Name == wantedName {
				t.list.Index, t.wanted, was = len(t.rows), "", row{}
			} else if f == was.in && name.Name == was.Name.Name {
				t.list.Index = len(t.rows)
			}
			if t.rows = append(t.rows, row{name, f}); name.Folder && f.open[name.Name] != nil {
				add(f.open[name.Name])
			}
		}
	}
	add(t.top)
	t.list.SetCount(len(t.rows))
}

// refresh asks for what the rows just drawn lack. Its timer runs only while the tree is on screen.
func (t *tree) refresh() {
	if !t.armed {
		t.armed = true
		t.env.After(refreshEvery, func() { t.armed, t.due = false, true })
	}
	lacks := func(path string) bool { _, known := t.infos[path]; return !known }
	if t.asking || !t.due && !slices.ContainsFunc(t.inView, lacks) {
		return
	}
	for folders := []*folder{t.top}; t.due && len(folders) > 0; folders = folders[1:] {
		t.read(folders[0])
		for _, inner := range folders[0].open {
			folders = append(folders, inner)
		}
	}
	t.asking, t.due = true, false
	paths := slices.Clone(t.inView)
	pane.Go(t.env, func() (map[string]fs.FileInfo, error) {
		infos := map[string]fs.FileInfo{}
		for _, path := range paths {
			infos[path], _ = os.Stat(path)
		}
		return infos, nil
	}, func(infos map[string]fs.FileInfo, _ error) { t.infos, t.asking = infos, false })
}

// stepIn opens the selected folder, or goes to the first entry of an open one.
func (t *tree) stepIn() {
	switch r, ok := t.selected(); {
	case !ok || !r.Folder:
	case r.in.open[r.Name.Name] == nil:
		t.expand(r.in, r.Name.Name)
	default:
		t.list.Move(1)
	}
}

// stepOut closes the selected folder, or goes to the folder that holds the selection.
func (t *tree) stepOut() {
	switch r, ok := t.selected(); {
	case ok && r.in.open[r.Name.Name] != nil:
		delete(r.in.open, r.Name.Name)
		t.flatten()
	case ok && r.in != t.top:
		t.reveal(r.in.path)
	}
}

// climb shows the folder above the top one.
func (t *tree) climb() {
	from := t.top.path
	t.show(filepath.Dir(from))
	t.reveal(from)
}
