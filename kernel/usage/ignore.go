package usage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/project"
	"omicos/kernel/observe"
)

// ignorer knows the software, the settings and the litter, which are no part of a result's trail.
type ignorer struct {
	home    string
	folders []string
	// kept is a hidden folder in home that the work is in.
	kept string
}

var litter = []string{
	"/" + project.LabFolder + "/", "/.omicos-save-", "/.ipynb_checkpoints/", "/.git/", "/renv/library/", "/pymp-", "/joblib_memmapping_folder_",
	"/matplotlib/fontlist-", "/fontconfig/", "/.cache/numba", "/.cache/pip/", "/.cache/uv/", "/.fonts/",
}

func newIgnorer(interpreter, dir, home string) ignorer {
	i := ignorer{home: home, folders: []string{interpreter}}
	if rest, hidden := strings.CutPrefix(dir, home+"/."); hidden {
		top, _, _ := strings.Cut(rest, "/")
		i.kept = home + "/." + top + "/"
	}
	prefix := filepath.Dir(filepath.Dir(interpreter))
	if slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta"}, func(mark string) bool {
		_, err := os.Stat(filepath.Join(prefix, mark))
		return err == nil
	}) {
		for name := range strings.FieldsSeq("bin/ lib/ lib64/ share/ etc/ fonts/ ssl/ conda-meta/ pyvenv.cfg") {
			i.folders = append(i.folders, prefix+"/"+name)
		}
	}
	return i
}

func (i ignorer) has(path string) bool {
	// Data sets are downloaded into the cache; other hidden folders hold settings and keys.
	if rest, hidden := strings.CutPrefix(path, i.home+"/."); hidden && i.home != "" &&
		!strings.HasPrefix(rest, "cache/") && (i.kept == "" || !strings.HasPrefix(path, i.kept)) {
		return true
	}
	return observe.IsSoftware(path) ||
		slices.ContainsFunc(i.folders, func(folder string) bool { return strings.HasPrefix(path, folder) }) ||
		slices.ContainsFunc(litter, func(part string) bool { return strings.Contains(path, part) })
}
