package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASavedLocaleKeepsTheRestOfTheFileAndWinsOverTheFlag(t *testing.T) {
	for _, before := range []string{
		"",
		"python = 'python3' # mine\n",
		"[ui] # mine\ngraphics = 'sixel'\n",
		"[ui]\n  locale = 'en' # mine\n",
		"[ui.keys.app] # mine\nquit = ['Q']\n",
	} {
		t.Setenv("XDG_CONFIG_HOME", t.TempDir())
		if before != "" {
			writeUserFile(t, before)
		}
		if err := SaveUI("locale", "zh"); err != nil {
			t.Fatal(err)
		}
		after, _ := os.ReadFile(UserFile())
		loaded, err := Load(t.TempDir(), Layer{UI: UI{Locale: "en", Graphics: "blocks"}})
		if err != nil || loaded.UI.Locale != "zh" || loaded.UI.Graphics != "blocks" || strings.Count(string(after), "# mine") != strings.Count(before, "# mine") {
			t.Errorf("%q became %q, which gives %+v, %v", before, after, loaded.UI, err)
		}
	}
}

func TestAFileThatCannotBeChangedSafelyIsLeftAlone(t *testing.T) {
	const inline = "ui = { locale = 'en' }\n"
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	writeUserFile(t, inline)
	err := SaveUI("locale", "zh")
	if after, _ := os.ReadFile(UserFile()); err == nil || string(after) != inline {
		t.Errorf("the file became %q, with %v", after, err)
	}
}

func writeUserFile(t *testing.T, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(UserFile()), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(UserFile(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
