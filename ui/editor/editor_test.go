package editor

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"omicos/ui/syntax"
)

// open makes an editor from text in which ‸ is the cursor and « the anchor.
func open(marked string, options Options) *Editor {
	cursor := strings.Index(strings.Replace(marked, "«", "", 1), "‸")
	anchor := strings.Index(strings.Replace(marked, "‸", "", 1), "«")
	if anchor < 0 {
		anchor = cursor
	}
	e := New(strings.NewReplacer("«", "", "‸", "").Replace(marked), options)
	e.Select(anchor, cursor)
	return e
}

func marked(e *Editor) string {
	text := e.text[:e.cursor] + "‸" + e.text[e.cursor:]
	switch anchor := e.anchor; {
	case anchor < e.cursor:
		return text[:anchor] + "«" + text[anchor:]
	case anchor > e.cursor:
		anchor += len("‸")
		return text[:anchor] + "«" + text[anchor:]
	}
	return text
}

func keyNamed(name string) tea.KeyPressMsg {
	var key tea.KeyPressMsg
	for _, part := range strings.Split(name, "+") {
		key.Mod |= map[string]tea.KeyMod{"ctrl": tea.ModCtrl, "alt": tea.ModAlt, "shift": tea.ModShift}[part]
		name = part
	}
	key.Code = map[string]rune{
		"left": tea.KeyLeft, "right": tea.KeyRight, "up": tea.KeyUp, "down": tea.KeyDown,
		"home": tea.KeyHome, "end": tea.KeyEnd, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown,
		"enter": tea.KeyEnter, "tab": tea.KeyTab, "esc": tea.KeyEscape,
		"backspace": tea.KeyBackspace, "delete": tea.KeyDelete,
	}[name]
	if key.Code == 0 {
		key.Code = rune(name[0])
	}
	return key
}

// press types keys, in which ‹name› is a special key, and returns the last result.
func press(e *Editor, keys string) (result Result) {
	for keys != "" {
		if rest, special := strings.CutPrefix(keys, "‹"); special {
			var name string
			name, keys, _ = strings.Cut(rest, "›")
			result = e.Update(keyNamed(name))
			continue
		}
		r := []rune(keys)[0]
		result, keys = e.Update(tea.KeyPressMsg{Code: r, Text: string(r)}), keys[len(string(r)):]
	}
	return result
}

func TestKeys(t *testing.T) {
	for _, c := range []struct{ name, before, keys, after string }{
		{"typing replaces the selection", "a«bc‸d", "x", "ax‸d"},
		{"a combining mark goes with its letter", "ae\u0301‸", "‹backspace›", "a‸"},
		{"an emoji family is one character", "‸👨‍👩‍👧x", "‹delete›", "‸x"},
		{"CRLF is one step", "a‸\r\nb", "‹right›", "a\r\n‸b"},
		{"CRLF is deleted whole", "a\r\n‸b", "‹backspace›", "a‸b"},
		{"enter follows the text's endings", "a‸\r\nb", "‹enter›", "a\r\n‸\r\nb"},
		{"down keeps its column", "abc‸d\nx\n基因ab", "‹down›‹down›", "abcd\nx\n基‸因ab"},
		{"words", "‸sc.pl_a  b", "‹ctrl+right›‹ctrl+right›‹ctrl+shift+right›", "sc.«pl_a‸  b"},
		{"delete a word", "one two ‸", "‹ctrl+w›", "one ‸"},
		{"home stops at the indentation", "  ab‸", "‹home›", "  ‸ab"},
		{"left leaves a selection", "a«bc‸", "‹left›", "a‸bc"},
		{"a block is indented", "if x:‸", "‹enter›", "if x:\n    ‸"},
		{"a comment opens no block", "# note:‸", "‹enter›", "# note:\n‸"},
		{"return ends a block", "    return 1‸", "‹enter›", "    return 1\n‸"},
		{"tabs stay tabs", "\tif x:‸", "‹enter›", "\tif x:\n\t\t‸"},
		{"brackets open out", "f(‸)", "‹enter›", "f(\n    ‸\n)"},
		{"a closer lines up", "  f(\n      g(1),\n      ‸", ")", "  f(\n      g(1),\n  )‸"},
		{"backspace takes a level", "        ‸x", "‹backspace›", "    ‸x"},
		{"indent", "«a\n\nb\n‸c", "‹tab›", "«    a\n\n    b\n‸c"},
		{"dedent", "«      a\n\tb‸", "‹shift+tab›", "«  a\nb‸"},
		{"comment", "  «a\r\n\r\n    b‸", "‹ctrl+_›", "  # «a\r\n\r\n  #   b‸"},
		{"uncomment", "«# a\n  #b‸", "‹ctrl+/›", "«a\n  b‸"},
		{"undo goes by words", "‸", "one two‹ctrl+z›", "one‸"},
		{"undo restores the selection", "«ab‸", "x‹ctrl+z›", "«ab‸"},
		{"redo", "‸", "ab‹ctrl+z›‹ctrl+y›", "ab‸"},
		{"cut a line and paste it", "a‸\nb\n", "‹ctrl+x›‹down›‹ctrl+v›", "b\na\n‸"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := open(c.before, Options{Language: syntax.Python})
			press(e, c.keys)
			if got := marked(e); got != c.after {
				t.Errorf("got %q, want %q", got, c.after)
			}
		})
	}
}

func TestResults(t *testing.T) {
	code, prompt := Options{Language: syntax.Python}, Options{SingleLine: true}
	for _, c := range []struct {
		options      Options
		before, keys string
		want         Result
	}{
		{code, "‸", "x", Result{Handled: true, Changed: true}},
		{code, "a‸\nb", "‹up›", Result{}},
		{code, "a‸\nb", "‹down›", Result{Handled: true}},
		{code, "a\nb‸", "‹down›", Result{}},
		{code, "adata.‸", "‹tab›", Result{}},
		{code, "a‸", "‹esc›", Result{}},
		{code, "a‸", "‹ctrl+c›", Result{}},
		{code, "«a‸", "‹ctrl+c›", Result{Handled: true, Copied: "a"}},
		{code, "«a‸", "‹ctrl+x›", Result{Handled: true, Changed: true, Copied: "a"}},
		{prompt, "a‸", "‹enter›", Result{}},
		{prompt, "‸", "‹tab›", Result{}},
		{Options{Masked: true}, "«secret‸", "‹ctrl+c›", Result{}},
		{Options{Masked: true}, "«secret‸", "‹ctrl+x›", Result{}},
		{Options{Vi: true}, "a‸", "‹esc›", Result{Handled: true}},
		{Options{Vi: true}, "a‸", "‹esc›‹esc›", Result{}},
		{Options{Vi: true}, "a‸", "‹esc›j", Result{}},
	} {
		if got := press(open(c.before, c.options), c.keys); got != c.want {
			t.Errorf("%s on %q: got %+v, want %+v", c.keys, c.before, got, c.want)
		}
	}
}

func TestPasteIsVerbatimAndOneStep(t *testing.T) {
	e := open("if x:‸", Options{Language: syntax.Python})
	e.Update(tea.PasteMsg{Content: "\r\ta:\r\n\tb"})
	if got := e.Text(); got != "if x:\n\ta:\n\tb" {
		t.Errorf("pasted %q", got)
	}
	if e.Do("undo"); e.Text() != "if x:" {
		t.Errorf("undo left %q", e.Text())
	}
	prompt := New("", Options{SingleLine: true})
	if prompt.Update(tea.PasteMsg{Content: "a\nb\n"}); prompt.Text() != "a b" {
		t.Errorf("the prompt holds %q", prompt.Text())
	}
}

func TestFindAndReplace(t *testing.T) {
	e := open("‸a.b A.B axb a.b", Options{})
	e.SetQuery(NewQuery("a.b"))
	check := func(ok bool, want string) {
		t.Helper()
		if got := marked(e); !ok || got != want {
			t.Fatalf("got %q (%v), want %q", got, ok, want)
		}
	}
	check(!e.ReplaceMatch("x"), "‸a.b A.B axb a.b")
	check(e.FindNext(), "«a.b‸ A.B axb a.b")
	check(e.FindNext(), "a.b «A.B‸ axb a.b")
	check(e.ReplaceMatch("$1"), "a.b $1‸ axb a.b")
	check(e.FindPrevious(), "«a.b‸ $1 axb a.b")
	check(!e.FindPrevious(), "«a.b‸ $1 axb a.b")
	check(e.ReplaceAll("$0") == 2, "$0 $1 axb $0‸")
	check(e.Do("undo").Changed, "«a.b‸ $1 axb a.b")
	if matches := NewQuery("A").Matches("a A"); len(matches) != 1 {
		t.Errorf("a capital should match case: %v", matches)
	}
}

func TestDefaultKeys(t *testing.T) {
	for _, action := range defaultActions() {
		for _, key := range action.Keys {
			if bound := defaultKeymap().byKey[keyNamed(key).Keystroke()]; bound == nil || bound.ID != action.ID {
				t.Errorf("%s does not reach %s", key, action.ID)
			}
		}
	}
	for _, key := range strings.Fields("ctrl+r ctrl+e ctrl+s ctrl+p ctrl+q ctrl+o alt+enter shift+enter ctrl+enter") {
		for _, options := range []Options{{}, {Vi: true}} {
			if press(New("a", options), "‹esc›‹"+key+"›").Handled {
				t.Errorf("%s belongs to the app", key)
			}
		}
	}
}

func TestRebinding(t *testing.T) {
	keymap, err := NewKeymap(map[string][]string{"line-start": {"ctrl+a"}})
	if err != nil {
		t.Fatal(err)
	}
	e := open("ab‸", Options{Keymap: keymap})
	if press(e, "‹home›").Handled || !press(e, "‹ctrl+a›").Handled || marked(e) != "‸ab" {
		t.Errorf("got %q", marked(e))
	}
	for want, rebound := range map[string]map[string][]string{
		"unknown editor action": {"fly": {"ctrl+f"}},
		"bound to both":         {"undo": {"f2"}, "redo": {"f2"}},
		"needed for typing":     {"undo": {"u"}},
	} {
		if _, err := NewKeymap(rebound); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
