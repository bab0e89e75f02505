package theme

import (
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
)

func TestOverrides(t *testing.T) {
	for value, want := range map[string]Pen{
		"#ff8000":     "\x1b[38;2;255;128;0m",
		"#f80":        "\x1b[38;2;255;136;0m",
		"208":         "\x1b[38;5;208m",
		"bright-blue": "\x1b[94m",
		"default":     "",
	} {
		theme, err := New(Options{Colors: map[string]string{"string": value}})
		if err != nil {
			t.Fatal(err)
		}
		if got := theme.Pen(String); got != want {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}

func TestWrongOverrides(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"acent", "red", `unknown theme colour "acent"; the names are accent, `},
		{"accent", "#12", `theme colour "accent": "#12" is not a colour`},
		{"accent", "256", "from 0 to 255"},
		{"accent", "", "is not a colour"},
	} {
		_, err := New(Options{Colors: map[string]string{c.name: c.value}})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s = %q: got %v, want %q", c.name, c.value, err, c.want)
		}
	}
}

func TestMarksShowOnEveryTerminal(t *testing.T) {
	for _, profile := range []colorprofile.Profile{colorprofile.ASCII, colorprofile.ANSI, colorprofile.ANSI256} {
		theme, err := New(Options{Profile: profile})
		if err != nil {
			t.Fatal(err)
		}
		for _, token := range []Token{Keyword, Comment, Placeholder, Selected, Matched} {
			var shown strings.Builder
			terminal := colorprofile.Writer{Forward: &shown, Profile: profile}
			if _, err := terminal.WriteString(string(theme.Pen(token))); err != nil {
				t.Fatal(err)
			}
			if !strings.ContainsAny(shown.String(), "123456789") {
				t.Errorf("token %d is plain under %v", token, profile)
			}
		}
	}
}
