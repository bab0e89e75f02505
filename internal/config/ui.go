package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"

	"github.com/BurntSushi/toml"

	"omicos/internal/atomicfile"
)

// UI is the user's taste in the terminal. The workbench checks the values.
type UI struct {
	Locale   string `toml:"locale"`
	Graphics string `toml:"graphics"`
	// Theme is auto, dark or light.
	Theme       string `toml:"theme"`
	Vi          bool   `toml:"vi"`
	LineNumbers bool   `toml:"line_numbers"`
	Mouse       *bool  `toml:"mouse"`
	// NotifyAfter is the seconds that work must take for its end to ring the bell. Zero never rings.
	NotifyAfter *float64 `toml:"notify_after"`
	// Viewer is the command that opens a figure's file.
	Viewer string                         `toml:"viewer"`
	Colors map[string]string              `toml:"colors"`
	Keys   map[string]map[string][]string `toml:"keys"`
}

// with lays flags over the user's file. A locale given at launch is only a default.
func (u UI) with(later UI) UI {
	if reflect.ValueOf(u).IsZero() {
		return later
	}
	u.Locale, u.Graphics = cmp.Or(u.Locale, later.Locale), cmp.Or(later.Graphics, u.Graphics)
	return u
}

// SaveUI sets one text in the [ui] table of the user's file, and leaves the rest as it was written.
func SaveUI(name, value string) error {
	path := UserFile()
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, setting := string(old), fmt.Sprintf("%s = %q", name, value)
	assignment := regexp.MustCompile(`(?m)^[ \t]*` + regexp.QuoteMeta(name) + `[ \t]*=[ \t]*("[^"\n]*"|'[^'\n]*')`)
	table := regexp.MustCompile(`(?m)^[ \t]*\[ui\].*$`)
	switch {
	case assignment.MatchString(text):
		text = assignment.ReplaceAllLiteralString(text, setting)
	case table.MatchString(text):
		text = table.ReplaceAllString(text, "$0\n"+setting)
	default:
		text += "\n[ui]\n" + setting + "\n"
	}
	var parsed struct{ UI map[string]any }
	if _, err := toml.Decode(text, &parsed); err != nil || parsed.UI[name] != value {
		return fmt.Errorf("cannot change %s safely; put %s under [ui] yourself", path, setting)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, []byte(text), 0o600)
}
