// Package lab is what the research loop and versioned artifacts share: a folder of plain files
// that dsh-science reads and writes too, with its locks, its log and its error codes.
package lab

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/safepath"
)

// Code is the kind of a failure. It opens the message, in brackets.
type Code string

// The kinds.
const (
	NotInit     Code = "ERR_NOT_INIT"
	NotFound    Code = "ERR_NOT_FOUND"
	Validation  Code = "ERR_VALIDATION"
	BadPath     Code = "ERR_PATH"
	IO          Code = "ERR_IO"
	Quota       Code = "ERR_QUOTA"
	LockTimeout Code = "ERR_LOCK_TIMEOUT"
	Conflict    Code = "ERR_CONFLICT"
)

// Errorf returns a failure of this kind.
func (c Code) Errorf(format string, arguments ...any) error {
	kinds := map[Code]op.Code{NotInit: op.NotFound, NotFound: op.NotFound, Validation: op.Invalid, Quota: op.Invalid, BadPath: op.Denied, LockTimeout: op.Busy, Conflict: op.Conflict}
	return op.Errorf(cmp.Or(kinds[c], op.Failed), "[%s] %s", c, fmt.Sprintf(format, arguments...))
}

// CodeOf returns an error's kind, or nothing if it has none.
func CodeOf(err error) Code {
	if code, _, found := strings.Cut(fmt.Sprint(err), "] "); found && strings.HasPrefix(code, "[ERR_") {
		return Code(code[1:])
	}
	return ""
}

// Rest keeps the fields that omicos does not know.
type Rest = jsontext.Value

// Now is the time as the files have it.
func Now() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

// Slug is a name in lower-case letters, digits and single dashes. It may be empty.
func Slug(name string, longest int) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	return strings.TrimRight(slug[:min(len(slug), longest)], "-")
}

// Root is the folder of a research project, free of links.
type Root string

// Find climbs from start, which is relative to home, to the nearest folder with .dsh or .git.
// It stays inside home or another project that the owner has opened.
func Find(home, start string) (Root, error) {
	if !filepath.IsAbs(start) {
		start = filepath.Join(home, start)
	}
	start, err := filepath.EvalSymlinks(start)
	if err != nil {
		return "", NotFound.Errorf("the root cannot be used: %v", err)
	}
	top := home
	if _, inside := safepath.Within(top, start); !inside {
		for _, other := range project.Registered() {
			if _, inside := safepath.Within(other.Root, start); inside {
				top = other.Root
			}
		}
	}
	if relative, inside := safepath.Within(top, start); !inside || safepath.Check(relative) != nil {
		return "", BadPath.Errorf("%s is not in a project that the owner has opened", start)
	}
	for folder := start; folder != os.Getenv("HOME"); folder = filepath.Dir(folder) {
		for _, marker := range []string{".dsh", ".git"} {
			if _, err := os.Lstat(filepath.Join(folder, marker)); err == nil {
				return Root(folder), nil
			}
		}
		if folder == top {
			break
		}
	}
	return Root(start), nil
}

// Path resolves a path that must stay inside the root, also through links. It need not exist.
func (r Root) Path(parts ...string) (string, error) {
	path := filepath.Join(parts...)
	if !filepath.IsAbs(path) {
		path = filepath.Join(string(r), path)
	}
	resolved, err := safepath.Real(path)
	if err != nil {
		return "", err
	}
	if relative, inside := safepath.Within(string(r), resolved); !inside || safepath.Check(relative) != nil {
		return "", BadPath.Errorf("%s leads out of the project, or to a private place in it", filepath.Join(parts...))
	}
	return resolved, nil
}

// ReadJSON reports whether the file is there. One that cannot be read is an error, never an absent one.
func (r Root) ReadJSON(name string, into any) (found bool, err error) {
	data, err := r.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); jsontext.Value(data).Kind() != '{' {
		err = errors.New("it holds no JSON object")
	} else {
		err = jsonx.Unmarshal(data, into)
	}
	if err != nil {
		return true, IO.Errorf("%s is damaged, and was left as it is: %v", name, err)
	}
	return true, nil
}

// Read returns a file's content.
func (r Root) Read(name string) ([]byte, error) {
	path, err := r.Path(name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// WriteJSON replaces a file atomically.
func (r Root) WriteJSON(name string, value any) error {
	path, err := r.Path(name)
	data, failure := jsonx.Marshal(value, jsontext.WithIndent("  "))
	if err = cmp.Or(err, failure); err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append(data, '\n'), 0o666)
}

// Append adds text to a file, which it makes if need be.
func (r Root) Append(name, text string) error { return r.write(name, text, os.O_APPEND) }

// Create writes a file, with its folders, unless it is there already.
func (r Root) Create(name, text string) error {
	if err := r.write(name, text, os.O_EXCL); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (r Root) write(name, text string, mode int) error {
	path, err := r.Path(name)
	if err = cmp.Or(err, r.MakeFolder(filepath.Dir(name))); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// MakeFolder makes a folder and its parents.
func (r Root) MakeFolder(name string) error {
	path, err := r.Path(name)
	if err != nil {
		return err
	}
	return os.MkdirAll(path, 0o777)
}
