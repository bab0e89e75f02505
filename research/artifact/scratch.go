package artifact

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/filehash"
	"omicos/internal/safepath"
	"omicos/notebook"
	"omicos/research/lab"
)

func isScript(name string) bool {
	return slices.Contains(strings.Fields(".py .r .sh .ipynb .rmd .qmd .jl .pl .awk .smk .nf"), strings.ToLower(filepath.Ext(name)))
}

// isSettings is true for a small file that may tell code where to write, as a Snakefile or its config.yaml does.
func isSettings(file found) bool {
	return file.size < 1<<20 && slices.Contains(append(strings.Fields(".yaml .yml .toml .json .config .conf .cfg .ini .env"), ""), strings.ToLower(filepath.Ext(file.name)))
}

// words splits code at all that cannot be part of a plain path.
func words(code string) iter.Seq[string] {
	return strings.FieldsFuncSeq(code, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()=,`'\"", r) })
}

// isOutputNotebook knows the second name in omicos run IN OUT, as in papermill, and that after an option for it.
func isOutputNotebook(before, word string) bool {
	return strings.EqualFold(filepath.Ext(word), ".ipynb") && (notebook.Supported(before) || before == "-o" || before == "--output")
}

// scripts are those that the command names, from the root.
func (p Provenance) scripts() (names []string) {
	folder, before := p.Folder, ""
	for word := range words(p.Command) {
		name := word
		if !filepath.IsAbs(word) {
			name = filepath.Join(folder, word)
		}
		if before == "cd" {
			folder = name
		} else if isScript(word) && !isOutputNotebook(before, word) {
			names = append(names, name)
		}
		before = word
	}
	return names
}

// needed are the inputs, and the scripts that the command names. A missing one is reported with the inputs.
func (p Provenance) needed(resolve resolver) (all []found) {
	names := slices.Clone(p.Inputs)
	for _, file := range p.hashed() {
		names = append(names, file.Path)
	}
	seen := map[string]bool{}
	for _, name := range append(names, p.scripts()...) {
		if seen[filepath.Clean(name)] {
			continue
		}
		files, _ := resolve.gather(nil, name)
		for _, file := range files {
			if file.name = filepath.Clean(file.name); !seen[file.name] {
				all, seen[file.name] = append(all, file), true
			}
		}
	}
	return all
}

// checkPortable refuses a command, a script or a file of settings that names the project's own folder, since a rerun would overwrite the real results.
func (p Provenance) checkPortable(root lab.Root, resolve resolver) error {
	texts := [][2]string{{"the command", p.Command}}
	for _, file := range p.needed(resolve) {
		// A tool's output folder has files like settings, which only tell where it ran.
		named := slices.ContainsFunc(p.Inputs, func(input string) bool { return filepath.Clean(input) == file.name }) || slices.ContainsFunc(slices.Collect(words(p.Command)), func(word string) bool { return filepath.Base(word) == filepath.Base(file.name) })
		if isScript(file.name) || isSettings(file) && (named || strings.Contains(strings.ToLower(file.name), "config")) {
			texts = append(texts, [2]string{file.name, codeIn(file.path)})
		}
	}
	for _, text := range texts {
		if namesRoot(text[1], root) {
			return lab.Validation.Errorf("%s names %s, so a rerun could write over the project's own files; give it relative paths", text[0], root)
		}
	}
	return nil
}

// codeIn leaves out a notebook's outputs and prose, and a script's lines of comment and its #! line.
func codeIn(path string) string {
	var code []string
	if n, err := notebook.Read(path); err == nil {
		for _, cell := range n.Cells {
			if cell.Kind() == notebook.Code {
				code = append(code, strings.Split(cell.Source(), "\n")...)
			}
		}
	} else if data, err := os.ReadFile(path); err == nil {
		code = strings.Split(string(data), "\n")
	}
	return strings.Join(slices.DeleteFunc(code, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }), "\n")
}

// namesRoot also knows the folder by way of ~, $HOME and links, by which a cluster's scratch space is usually reached.
func namesRoot(code string, root lab.Root) bool {
	if rest := strings.Split(code, string(root))[1:]; slices.ContainsFunc(rest, func(after string) bool { return after == "" || strings.ContainsAny(after[:1], "/ \t\n;'\"") }) {
		return true
	}
	for word := range words(code) {
		for _, home := range []string{"~", "$HOME", "${HOME}"} {
			if rest, is := strings.CutPrefix(word, home+"/"); is {
				word = filepath.Join(os.Getenv("HOME"), rest)
			}
		}
		if !filepath.IsAbs(word) {
			continue
		}
		resolved, _ := safepath.Real(word)
		if _, inside := safepath.Within(string(root), resolved); inside {
			return true
		}
	}
	return false
}

// furnish copies in what is needed, since the command may change it, and makes the folders that it may write to.
func (v Version) furnish(ctx context.Context, root lab.Root, resolve resolver, scratch string) (given map[string]filehash.Stamp, err error) {
	// The scratch folder is in the project, where here(), pyprojroot and omicos would else find the real root.
	folders, saved := []string{".git", v.Provenance.Folder}, v.hashes()
	entries, _ := os.ReadDir(string(root))
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(string(root), entry.Name())); err == nil && info.IsDir() && entry.Name()[0] != '.' {
			folders = append(folders, entry.Name())
		}
	}
	for _, source := range v.Provenance.Sources {
		if folders = append(folders, filepath.Dir(source)); saved[filepath.Base(source)] == "" {
			folders = append(folders, source)
		}
		for _, file := range v.Files {
			if rest, within := strings.CutPrefix(file.Path, filepath.Base(source)+"/"); within {
				folders = append(folders, filepath.Join(source, filepath.Dir(rest)))
			}
		}
	}
	for _, folder := range slices.DeleteFunc(slices.Compact(folders), func(folder string) bool { return !filepath.IsLocal(folder) }) {
		_ = os.MkdirAll(filepath.Join(scratch, folder), 0o777) // the command says so if it needs one
	}
	files := slices.DeleteFunc(v.Provenance.needed(resolve), func(file found) bool { return !filepath.IsLocal(file.name) })
	err = inParallel(ctx, files, func(ctx context.Context, _ int, file found) error {
		_, err := file.copyTo(ctx, filepath.Join(scratch, file.name), 0o666)
		return err
	})
	given = map[string]filehash.Stamp{}
	for _, file := range files {
		path := filepath.Join(scratch, file.name)
		given[path], _ = filehash.StampOf(path)
	}
	return given, err
}
