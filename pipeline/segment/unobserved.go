package segment

import (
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

// named is what only system calls would have shown: the files behind a shell command's variables
// and patterns, and the folders that the code may have listed.
func (t *tracker) named() *observe.Record {
	record, code, shell := &observe.Record{}, t.code(), t.isShell()
	words := Words(code)
	if !shell && !slices.ContainsFunc(strings.Fields("glob rglob iglob listdir scandir iterdir walk dir dir_ls"), func(name string) bool { return words[name] }) &&
		!strings.Contains(code, "list.files") && !strings.Contains(code, "list.dirs") {
		return record
	}
	note := func(path string) {
		state := observe.StateOf(path)
		if !observe.IsSoftware(path) && path != "/" && (state.Dir && !t.writesBelow(path) || shell && state.Inode != 0 && !t.appends(path)) {
			record.Accesses = append(record.Accesses, observe.Access{Path: []byte(path), Before: state, Read: !state.Dir, Listed: state.Dir})
		}
	}
	list := func(folder string) {
		record.Accesses = append(record.Accesses, observe.Access{Path: []byte(folder), Before: observe.StateOf(folder), Listed: true})
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(CommandWords(code)))) {
		path := usage.Path(word).In(t.Spec.Dir)
		start := strings.IndexAny(path, "*?")
		if start < 0 {
			note(path)
			continue
		}
		matches, _ := filepath.Glob(path)
		if len(matches) > 0 && (shell || strings.ContainsAny(word, "./")) && filepath.Dir(path[:start+1]) != "/" {
			list(filepath.Dir(path[:start+1]))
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
