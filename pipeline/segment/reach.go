package segment

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/proc"
	"omicos/internal/safepath"
	"omicos/kernel/observe"
	"omicos/kernel/usage"
	"omicos/notebook/params"
)

// Bounds of a reach: the files below one folder; the texts that are searched for paths, and the size of each; the paths looked up.
const (
	maxBelow  = 20_000
	maxTexts  = 50
	maxText   = 256 << 10
	maxLookUp = 20_000
)

// reach finds what compiled code may have opened by itself, from the paths that it was given:
// the index beside a genome, the files of a prefix or a folder, and those that a list or a script names.
type reach struct {
	*tracker
	// programs says that other programs ran, of which nothing was seen.
	programs bool
	record   observe.Record
	visited  map[string]bool
	listings map[string][]os.DirEntry
	texts    int
}

// withinReach gives those files as only asked about, so that they count by their state and are not read for a hash.
func (t *tracker) withinReach() *observe.Record {
	r := &reach{tracker: t, programs: t.isShell() || slices.Contains(t.programs, AnyProgram), visited: map[string]bool{}, listings: map[string][]os.DirEntry{}}
	for _, file := range t.used.Files() {
		if file.Read && !file.Wrote {
			r.visit(string(file.Path))
		}
	}
	code := t.code()
	words, names := CommandWords(code), params.Names(code)
	if !t.isShell() && !r.programs {
		words = nil
		for line := range strings.Lines(strings.ReplaceAll(code, "'", `"`)) {
			for i, text := range strings.Split(line, `"`) {
				if i%2 == 1 {
					words = append(words, text)
				}
			}
		}
	}
	for _, entry := range t.unit.parameters() {
		if !t.isShell() && names[entry.Name] {
			words = append(words, params.Text(entry.Value))
		}
	}
	for _, word := range words {
		r.visit(usage.Path(word).In(t.Spec.Dir))
	}
	if prefix := proc.Getenv(t.Spec.Env, "CONDA_PREFIX"); prefix != "" && r.programs {
		r.note(filepath.Join(prefix, "conda-meta", "history")) // every install adds to it
	}
	return &r.record
}

func (r *reach) visit(path string) {
	if _, above := safepath.Within(path, r.Spec.Dir); above || r.visited[path] || len(r.visited) > maxLookUp || observe.IsSoftware(path) || r.isTemporary(path) {
		return
	}
	r.visited[path] = true
	state := observe.StateOf(path)
	if state.Dir {
		r.below(path)
		return
	}
	r.beside(path + ".")
	if !r.programs || r.isNew(state) {
		return
	}
	if state.Exists {
		r.beside(strings.TrimSuffix(path, filepath.Ext(path)) + ".")
	}
	if state.Size > 0 && state.Size <= maxText && r.texts < maxTexts {
		r.within(path)
	}
}

// beside notes the files whose paths begin with a prefix, but for what people write and read beside their data.
func (r *reach) beside(prefix string) {
	folder, start := filepath.Split(prefix)
	entries := r.list(folder)
	at, _ := slices.BinarySearchFunc(entries, start, func(entry os.DirEntry, start string) int { return strings.Compare(entry.Name(), start) })
	for ; start != "." && at < len(entries) && strings.HasPrefix(entries[at].Name(), start); at++ {
		if name := entries[at].Name(); !slices.Contains(strings.Fields(".toml .ipynb .rmd .qmd .md .log .html .pdf .png .svg"), strings.ToLower(filepath.Ext(name))) {
			r.note(folder + name)
		}
	}
}

// below notes a folder's files, the nearest first. Outside the project it enters no other folder, since a container's mount may be a whole disk.
func (r *reach) below(top string) {
	if r.writesBelow(top) || !r.programs && r.sawBelow(top) {
		return
	}
	_, inProject := safepath.Within(r.Spec.Dir, top)
	var found []observe.Access
	for folders, count := []string{top}, 0; len(folders) > 0; folders = folders[1:] {
		for _, entry := range r.list(folders[0]) {
			if count++; count > maxBelow {
				break
			}
			path := filepath.Join(folders[0], entry.Name())
			switch state := observe.StateOf(path); {
			case IsOwn(path) || observe.IsSoftware(path) || entry.Name() == ".git":
			case r.isNew(state): // outputs go there, and those of other samples must not count
				return
			case !state.Dir:
				found = append(found, observe.Access{Path: []byte(path), Before: state})
			case inProject && state.Link == "":
				folders = append(folders, path)
			}
		}
	}
	r.record.Accesses = append(r.record.Accesses, found...)
}

// within visits the paths in a text, which may be relative to the project or to the text.
func (r *reach) within(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	text, _ := io.ReadAll(io.LimitReader(file, maxText))
	if bytes.IndexByte(text, 0) >= 0 {
		return
	}
	r.texts++
	for _, word := range CommandWords(string(text)) {
		if !strings.ContainsAny(word, "./") || strings.Trim(word, "0123456789./+-eE") == "" {
			continue
		}
		for _, from := range []string{r.Spec.Dir, filepath.Dir(path)} {
			if named := usage.Path(word).In(from); !r.visited[named] && len(r.visited) <= maxLookUp {
				r.note(named)
				r.visit(named)
			}
		}
	}
}

func (r *reach) note(path string) {
	if state := observe.StateOf(path); state.Inode != 0 && !r.isNew(state) && !observe.IsSoftware(path) {
		r.record.Accesses = append(r.record.Accesses, observe.Access{Path: []byte(path), Before: state})
	}
}

func (r *reach) list(folder string) []os.DirEntry {
	if _, known := r.listings[folder]; !known {
		r.listings[folder], _ = os.ReadDir(folder)
	}
	return r.listings[folder]
}

func (r *reach) isNew(state observe.State) bool { return state.Changed >= r.began.UnixNano() }

func (r *reach) isTemporary(path string) bool { return slices.Contains(r.temporaryFolders(), path) }

func (r *reach) sawBelow(folder string) bool {
	for _, file := range r.used.Files() {
		if _, inside := safepath.Within(folder, string(file.Path)); inside && (file.Read || file.Wrote) {
			return true
		}
	}
	return false
}
