package environment

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/internal/tomlfile"
)

// LockFile is the project's lock, in the format of pip's requirements.
const LockFile = "omicos.lock"

// Limits of a lock. Packages with many builds, such as regex, have over 100 hashes.
const (
	MaxPackages  = 1000
	MaxHashes    = 500
	maxLockBytes = 32 << 20
	maxTitle     = 200
)

// The comments at the top of a lock.
const (
	formatNote    = "# omicos lock "
	lockFormat    = "1"
	requestedNote = "# requested: "
	pythonNote    = "# python: "
)

// Package is one pin.
type Package struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	SHA256  []string `json:"sha256"`
}

// Lock is all packages of a venv, dependencies included.
type Lock struct {
	Packages []Package `json:"packages"`
	// Requested is what it was resolved from, and Python the version and platform that it was resolved for.
	Requested []string `json:"requested,omitempty"`
	Python    string   `json:"python,omitempty"`
}

const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"

// spelled reports whether text begins with a letter or digit, and has only those and some others.
func spelled(text, others string) bool {
	text = strings.ToLower(text)
	return text != "" && len(text) <= 200 && strings.Contains(alphanumeric, text[:1]) && strings.Trim(text, alphanumeric+others) == ""
}

func normalName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.", r) }), "-")
}

// nameIn is the package that a requirement such as scanpy[leiden]>=1.10 names.
func nameIn(requirement string) string {
	return normalName(requirement[:strings.IndexAny(requirement+" ", " []<>=!~")])
}

func checkRequested(requested []string) error {
	for _, requirement := range requested {
		isFile := slices.ContainsFunc([]string{".whl", ".gz", ".zip", ".txt", ".lock"}, func(end string) bool { return strings.HasSuffix(requirement, end) })
		if !spelled(requirement, "-_.[],<>=!~*+") || isFile {
			return op.Errorf(op.Invalid, "%q is not a package such as scanpy or 'scanpy[leiden]>=1.10'; options, files, URLs and markers are refused", requirement)
		}
	}
	return nil
}

// normal checks a lock, and returns it sorted and with names in their one spelling.
func (l Lock) normal() (Lock, error) {
	if len(l.Packages) > MaxPackages {
		return l, op.Errorf(op.Invalid, "a lock has at most %d packages", MaxPackages)
	}
	l.Packages = slices.Clone(l.Packages)
	seen := map[string]bool{}
	for i, pin := range l.Packages {
		name, problem := normalName(pin.Name), ""
		switch {
		case !spelled(pin.Name, "-_."):
			problem = "is not the name of a package"
		case !spelled(pin.Version, ".!+") || pin.Version[0] > '9':
			problem = "needs an exact version, such as 1.2.3"
		case len(pin.SHA256) == 0 || len(pin.SHA256) > MaxHashes || slices.ContainsFunc(pin.SHA256, func(hash string) bool { return !isSHA256(hash) }):
			problem = fmt.Sprintf("needs 1 to %d SHA-256 hashes; omicos env create finds them from the names", MaxHashes)
		case seen[name]:
			problem = "is pinned twice"
		}
		if problem != "" {
			return l, op.Errorf(op.Invalid, "%.200q %s", pin.Name, problem)
		}
		seen[name], l.Packages[i].Name = true, name
	}
	slices.SortFunc(l.Packages, func(a, b Package) int { return strings.Compare(a.Name, b.Name) })
	if l.Python != "" && !spelled(l.Python, ". +") {
		return l, op.Errorf(op.Invalid, "%.200q is not a version of Python", l.Python)
	}
	return l, checkRequested(l.Requested)
}

// Text is the lock as a file.
func (l Lock) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s%s\n%s%s\n%s%s\n# Build it with: omicos env rebuild\n", formatNote, lockFormat, requestedNote, strings.Join(l.Requested, " "), pythonNote, l.Python)
	for _, pin := range l.Packages {
		fmt.Fprintf(&text, "%s==%s", pin.Name, pin.Version)
		for _, hash := range pin.SHA256 {
			text.WriteString(" \\\n    --hash=sha256:" + hash)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// Summary has a line for each package, with the start of its first hash.
func (l Lock) Summary() (lines []string) {
	width := 0
	for _, pin := range l.Packages {
		width = max(width, len(pin.Name)+len(pin.Version))
	}
	for _, pin := range l.Packages {
		line := fmt.Sprintf("%s %-*s  sha256:%s…", pin.Name, width-len(pin.Name), pin.Version, pin.SHA256[0][:12])
		if more := len(pin.SHA256) - 1; more > 0 {
			line += fmt.Sprintf(" +%d", more)
		}
		lines = append(lines, line)
	}
	return lines
}

// ReadLock reads a requirements file in which every package has a version and hashes.
func ReadLock(path string) (Lock, error) {
	stamp, err := filehash.StampOf(path)
	if err != nil {
		return Lock{}, fmt.Errorf("cannot read the lock %s: %w", path, err)
	} else if stamp.Size > maxLockBytes {
		return Lock{}, fmt.Errorf("%s is too large for a lock", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Lock{}, err
	}
	text := strings.ReplaceAll(string(tomlfile.Clean(data)), "\r", "\n")
	lock, err := parseLock(text)
	if err == nil && len(lock.Packages) == 0 && !strings.HasPrefix(text, formatNote) {
		err = errors.New("it pins no package; omicos env create makes a bare environment")
	}
	if err != nil {
		return lock, op.Errorf(op.Invalid, "%s: %v", path, err)
	}
	return lock, nil
}

func parseLock(text string) (lock Lock, _ error) {
	for number, line := range strings.Split(text, "\n") {
		if format, found := strings.CutPrefix(line, formatNote); found && strings.TrimSpace(format) != lockFormat {
			return lock, fmt.Errorf("its format, %.20q, is from a newer omicos", format)
		} else if requested, found := strings.CutPrefix(line, requestedNote); found {
			lock.Requested = strings.Fields(requested)
		} else if python, found := strings.CutPrefix(line, pythonNote); found {
			lock.Python = strings.TrimSpace(python)
		}
		line, _, _ = strings.Cut(line, "#")
		line = strings.NewReplacer(" == ", "==", "--hash ", "--hash=").Replace(strings.TrimSuffix(strings.TrimSpace(line), `\`))
		for i, word := range strings.Fields(line) {
			name, version, pinned := strings.Cut(word, "==")
			if hash, found := strings.CutPrefix(strings.ToLower(word), "--hash=sha256:"); found && len(lock.Packages) > 0 {
				last := &lock.Packages[len(lock.Packages)-1]
				last.SHA256 = append(last.SHA256, hash)
			} else if pinned && i == 0 && !strings.Contains(word, ";") {
				name, _, _ = strings.Cut(name, "[") // what an extra brings is pinned by itself
				lock.Packages = append(lock.Packages, Package{Name: name, Version: version})
			} else {
				return lock, fmt.Errorf("line %d: only NAME==VERSION and --hash=sha256:… are allowed, and no options, URLs or markers", number+1)
			}
		}
	}
	return lock.normal()
}
