package usage

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxWords bounds what is looked up for one piece of code or one command.
	maxWords  = 2000
	maxScript = 256 << 10
)

// absolute keeps a .., which cleaning would misplace after a link.
func absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	if strings.Contains(path, "/../") {
		return path
	}
	return filepath.Clean(path)
}

// literals are the quoted texts in some code that might be paths.
func literals(code string) (found []string) {
	for line := range strings.Lines(code) {
		for len(found) < maxWords {
			start := strings.IndexAny(line, `"'`)
			if start < 0 {
				break
			}
			text, rest, closed := strings.Cut(line[start+1:], line[start:start+1])
			if line = rest; closed && strings.ContainsAny(text, "./") && !strings.Contains(text, "://") {
				found = append(found, text)
			}
		}
	}
	return found
}

func (w *Watcher) code(code string) {
	found := literals(code)
	// A Jupyter kernel does not tell of the commands that it starts.
	commands := w.how == Named && strings.Contains(code, "!")
	if found == nil && !commands {
		return
	}
	dir, err := os.Readlink("/proc/" + strconv.Itoa(w.pid) + "/cwd")
	if err != nil {
		dir = w.dir
	}
	for _, text := range found {
		w.note(Mention, absolute(dir, text), Named)
	}
	for line := range strings.Lines(code) {
		if command, is := strings.CutPrefix(strings.TrimSpace(line), "!"); is && commands {
			w.command(dir, command)
		}
	}
}

// command mentions the words of a command line, or of arguments that have a line each.
func (w *Watcher) command(dir, text string) {
	w.programs = true
	for _, script := range w.commandWords(dir, text) {
		if code, err := os.ReadFile(script); err == nil && strings.HasSuffix(script, "sh") {
			w.commandWords(dir, string(code))
		} else if err == nil {
			for _, text := range literals(string(code)) {
				w.note(Mention, absolute(dir, text), Named)
			}
		}
	}
}

func (w *Watcher) commandWords(dir, text string) (scripts []string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n|&;<>()=,\"'`", r) })
	words = slices.Concat(words, literals(text), strings.Split(text, "\n"))
	for i, word := range words[:min(len(words), maxWords)] {
		if word == "" || word[0] == '-' {
			continue
		} else if strings.HasPrefix(word, "~/") {
			word = w.ignored.home + word[1:]
		}
		paths := []string{absolute(dir, word)}
		if i > 0 && words[i-1] == "cd" {
			dir = paths[0]
			continue
		} else if strings.ContainsAny(word, "*?") && (filepath.Ext(word) != "" || strings.Contains(word[1:], "/")) {
			paths, _ = filepath.Glob(paths[0])
		}
		for _, path := range paths {
			if w.argument(path) {
				scripts = append(scripts, path)
			}
		}
	}
	return scripts
}

// argument reports whether the path is a script, whose own words count too.
func (w *Watcher) argument(path string) (isScript bool) {
	e := w.note(Mention, path, Named)
	if e == nil {
		return false
	} else if w.folders == nil {
		w.folders = map[string][]string{}
	}
	folder, name := filepath.Split(path)
	if e.before.Inode != 0 {
		w.folders[folder] = append(w.folders[folder], strings.TrimSuffix(name, ".gz"))
	} else if w.folders[path] == nil {
		w.folders[path] = []string{""}
	}
	return e.before.Size > 0 && e.before.Size < maxScript && slices.Contains([]string{".py", ".r", ".sh", ".bash", ".pl"}, strings.ToLower(filepath.Ext(name)))
}

// Listen takes a driver's notes until they end. A note is a letter, the working folder, a path, another or
// nothing, and a receipt, with unit separators between and a NUL after. A receipt that is not empty is sent back.
func (w *Watcher) Listen(notes io.Reader, receipts io.Writer) {
	for reader := bufio.NewReader(notes); ; {
		note, err := reader.ReadString(0)
		if err != nil {
			return
		}
		fields := strings.Split(note[:len(note)-1], "\x1f")
		if len(fields) == 5 && len(fields[0]) == 1 {
			w.hear(fields[0][0], fields[1], fields[2], fields[3])
		}
		if receipt := fields[len(fields)-1]; len(receipt) == 1 {
			_, _ = io.WriteString(receipts, receipt)
		}
	}
}

func (w *Watcher) hear(letter byte, dir, first, second string) {
	switch letter {
	case 'm':
		w.Move(absolute(dir, first), absolute(dir, second))
	case 'c':
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.places != nil {
			w.command(dir, first)
		}
	case 'o':
		flags, _ := strconv.Atoi(second)
		w.Opening(flags, absolute(dir, first))
	default:
		w.Note(Use(letter), absolute(dir, first))
	}
}
