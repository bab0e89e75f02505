package segment

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/proc"
	"omicos/internal/safepath"
	"omicos/kernel"
	"omicos/kernel/observe"
	"omicos/kernel/usage"
	"omicos/notebook/params"
)

// AnyProgram, among a Trail's Programs, says that their names are not known.
const AnyProgram = "*"

// CommandWords splits code roughly as a shell would.
func CommandWords(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune(" \t\r\n;|&<>()[]=,`'\"", r) })
}

// NeedsPrivileges reports whether code, or a script that it names, may start a setuid program, which observation
// would break. In a container, the paths that would be observed are not this machine's either.
func NeedsPrivileges(root, code string) bool {
	privileged := func(word string) bool {
		return strings.HasSuffix(word, ".sif") || slices.Contains([]string{
			"apptainer", "singularity", "--use-singularity", "--use-apptainer", "podman", "sudo", "doas", "newgrp", "sshfs", "fusermount", "fusermount3",
		}, filepath.Base(word))
	}
	words := CommandWords(code)
	return slices.ContainsFunc(words, privileged) || slices.ContainsFunc(words, func(word string) bool {
		if !slices.Contains([]string{".sh", ".bash", ".py", ".r", ".config"}, strings.ToLower(filepath.Ext(word))) {
			return false
		}
		script, _ := os.ReadFile(usage.Path(word).In(root))
		return slices.ContainsFunc(CommandWords(string(script)), privileged)
	})
}

// seenOtherwise stands in for a task's system calls with what its interpreter, its open files and its words showed.
func (t *tracker) seenOtherwise() *observe.Record {
	used, record := usage.Merge(t.kernel.used), &observe.Record{}
	if used.Programs {
		record.Programs = []string{AnyProgram}
	}
	for _, file := range used.Files {
		path := string(file.Path)
		if file.How == usage.Nearby { // it may be another sample's
			continue
		}
		access := observe.Access{Path: []byte(path), Read: file.Read != nil, Wrote: file.Wrote != nil || file.Removed}
		access.Appended = file.Extended != nil || t.appends(path)
		if read := file.Read; read != nil {
			access.Before = observe.State{Exists: true, Link: observe.StateOf(path).Link, Size: read.Size, Changed: read.Changed, Inode: read.Inode}
		}
		record.Accesses = append(record.Accesses, access)
	}
	return record
}

func (t *tracker) isShell() bool { return t.Spec.Language == kernel.Shell }

// code is the unit's, with a shell command's variables filled in.
func (t *tracker) code() (code string) {
	for _, task := range t.unit.Tasks {
		code += task.Code + "\n"
	}
	if !t.isShell() {
		return code
	}
	parameters := t.unit.parameters()
	return os.Expand(strings.NewReplacer(`"`, "", "'", "").Replace(code), func(name string) string {
		if value, given := parameters.Get(name); given {
			return params.Text(value)
		}
		return proc.Getenv(t.Spec.Env, name)
	})
}

// appends reports whether a shell command adds to a file with >>.
func (t *tracker) appends(path string) bool {
	return t.isShell() && slices.ContainsFunc(strings.Split(t.code(), ">>")[1:], func(rest string) bool {
		words := CommandWords(rest)
		return len(words) > 0 && usage.Path(words[0]).In(t.Spec.Dir) == path
	})
}

// pathWords are the words of code that may list folders, and none of other code.
func (t *tracker) pathWords() []string {
	code := t.code()
	if words := params.Names(code); !t.isShell() && !strings.Contains(code, "list.files") && !strings.Contains(code, "list.dirs") &&
		!slices.ContainsFunc(strings.Fields("glob rglob iglob listdir scandir iterdir walk dir dir_ls"), func(name string) bool { return words[name] }) {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(CommandWords(code))))
}

// glob gives what a word matches if it seems to be a pattern, and the folder that is listed for that.
func (t *tracker) glob(word string) (folder string, matches []string) {
	path := usage.Path(word).In(t.Spec.Dir)
	if folder = filepath.Dir(path[:strings.IndexAny(path, "*?")+1]); filepath.IsAbs(folder) && folder != "/" && (t.isShell() || strings.ContainsAny(word, "./")) {
		matches, _ = filepath.Glob(path)
	}
	return folder, matches
}

func (t *tracker) matches() map[string]bool {
	matched := map[string]bool{}
	for _, word := range t.pathWords() {
		_, matches := t.glob(word)
		for _, match := range matches {
			matched[match] = true
		}
	}
	return matched
}

// named is what only system calls would have shown: the files behind a shell command's variables
// and patterns, and the folders that the code may have listed.
func (t *tracker) named() *observe.Record {
	record, words, shell := &observe.Record{}, t.pathWords(), t.isShell()
	if words == nil {
		return record
	}
	// What has come to match since the code began, away from its outputs, may have come too late for it.
	late := t.matches()
	maps.DeleteFunc(late, func(path string, _ bool) bool {
		return t.matched == nil || t.matched[path] || t.writesBelow(filepath.Dir(path))
	})
	list := func(folder string) {
		names := slices.DeleteFunc(observe.NamesIn(folder), func(name []byte) bool { return late[filepath.Join(folder, string(name))] })
		record.Accesses = append(record.Accesses, observe.Access{Path: []byte(folder), Before: observe.StateOf(folder), Listed: true, Names: names})
	}
	note := func(path string) {
		switch state := observe.StateOf(path); {
		case observe.IsSoftware(path) || path == "/":
		case state.Dir && !t.writesBelow(path):
			list(path)
		case shell && state.Inode != 0 && !t.appends(path):
			record.Accesses = append(record.Accesses, observe.Access{Path: []byte(path), Before: state, Read: true})
		}
	}
	for _, word := range words {
		if !strings.ContainsAny(word, "*?") {
			note(usage.Path(word).In(t.Spec.Dir))
		} else if folder, matches := t.glob(word); len(matches) > 0 {
			list(folder)
			for _, match := range matches {
				note(match)
			}
		}
	}
	// A pattern that the code puts together shows only in what it then reads.
	for _, file := range t.used.Files() {
		if folder := filepath.Dir(string(file.Path)); !shell && file.Read && !file.Wrote && folder != t.Spec.Dir && filepath.Ext(string(file.Path)) != ".py" {
			list(folder)
		}
	}
	return record
}

// writesBelow tells a folder that the code names because its outputs go there.
func (t *tracker) writesBelow(folder string) bool {
	return slices.ContainsFunc(t.unit.Tasks, func(task Task) bool {
		return slices.ContainsFunc(task.Files, func(path string) bool {
			_, inside := safepath.Within(folder, t.path(path))
			return inside
		})
	})
}
