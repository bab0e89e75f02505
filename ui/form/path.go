package form

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"omicos/data/browse"
	"omicos/internal/human"
	"omicos/ui/pane"
)

// Path is a text field that completes the names of files and folders.
func Path(env *pane.Env, label, value string) *Field { return path(env, label, value, false) }

// Folder is Path for folders alone.
func Folder(env *pane.Env, label, value string) *Field { return path(env, label, value, true) }

// Paths is List for paths.
func Paths(env *pane.Env, label string, paths []string) (*Field, func() []string) {
	field, read := List(func(label, value string) *Field { return Path(env, label, value) }, label, paths)
	return field.Help(env.T("Paths in the project, with commas between.")), read
}

func path(env *pane.Env, label, value string, onlyFolders bool) *Field {
	const mostPaths = 200
	var listed string
	var names []browse.Name
	return Text(label, value).Help(env.T("The path is taken from the project's folder.")).Suggest(func(typed string) (paths []string) {
		if strings.Contains(typed, "://") {
			return nil
		}
		written, start := filepath.Split(typed)
		if folder := env.Path(written); folder != listed {
			listed, names = folder, nil
			pane.Go(env, func() ([]browse.Name, error) { return browse.ReadFolder(env.Scope(), folder) }, func(read []browse.Name, _ error) {
				if folder == listed {
					names = read
				}
			})
		}
		for _, name := range names {
			switch {
			case len(paths) == mostPaths:
				return paths
			case !strings.HasPrefix(name.Name, start), name.Hidden() && start == "":
			case name.Folder:
				paths = append(paths, written+name.Name+"/")
			case !onlyFolders:
				paths = append(paths, written+name.Name)
			}
		}
		return paths
	})
}

// SaveAs asks for the name of a new file, and calls write in the background with its whole path. It replaces no file.
func SaveAs(env *pane.Env, title, suggestion string, write func(path string) error) *Form {
	field, catalog := Path(env, env.T("File"), suggestion).Required().Suggested(), env.Catalog
	return Open(env, title, "save", []*Field{field}, func(f *Form) {
		name := field.Value()
		if filepath.Ext(name) == "" {
			name += filepath.Ext(suggestion)
		}
		path, root := env.Path(name), env.Root
		pane.Go(env, func() (os.FileInfo, error) {
			if _, err := os.Lstat(path); err == nil {
				return nil, errors.New(catalog.T("%s exists already; choose another name.", name))
			} else if _, err := os.Stat(root); err != nil && strings.HasPrefix(path, root+"/") {
				return nil, errors.New(catalog.T("The project has moved; give the whole path."))
			} else if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return nil, err
			} else if err := write(path); err != nil {
				return nil, err
			}
			return os.Stat(path)
		}, Then(f, func(file os.FileInfo) { env.Say("Saved %s (%s).", name, human.Bytes(file.Size())) }))
	})
}
