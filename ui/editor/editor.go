// Package editor is the text widget behind every cell and prompt.
//
// An Editor does no I/O. Its owner passes in keys, pastes and mouse positions,
// and draws the rows that it wants. The editor never scrolls up or down: the
// owner does, by Height and Cursor.
//
// Offsets count bytes of Text. The text is held as it was given, so whatever
// is not edited comes back unchanged.
package editor

import (
	tea "charm.land/bubbletea/v2"

	"omicos/ui/syntax"
)

// Options configure an Editor. The zero value is a plain multi-line editor.
type Options struct {
	Language    syntax.Language
	SingleLine  bool       // one row that scrolls sideways; enter, tab, up and down are left to the owner
	Masked      bool       // a password: single-line, drawn as dots, never copied
	Placeholder string     // a hint shown while the text is empty
	Vi          bool       // modal editing, starting in insert mode; ignored for a single line
	Keymap      *Keymap    // nil means the default keys
	Clipboard   *Clipboard // share one to paste between editors; nil means a private one
}

// A Clipboard holds the text last cut or copied.
type Clipboard struct {
	text  string
	lines bool // whole lines, which vi puts between lines
}

// Result says what came of an input.
type Result struct {
	// Handled is false when the input is the owner's to act on: an unbound
	// key, up on the first row, down on the last, tab after a word, copy with
	// nothing selected, or escape with nothing to leave.
	Handled bool
	Changed bool   // the text is different
	Copied  string // text for the system clipboard, if not empty
}

// An Editor is a text with a cursor, a selection and an undo history.
type Editor struct {
	options Options
	text    string
	selection
	goal    int // the column that moves up and down aim for, or noGoal
	history history
	query   Query
	copied  string // by the current input
	vi      *vi    // nil unless Options.Vi

	width       int
	layout      layout
	highlighter syntax.Highlighter
}

// selection is the text between anchor and cursor, in either order.
type selection struct {
	anchor, cursor int
}

const (
	noGoal       = -1
	defaultWidth = 80
)

// New returns an editor holding text, with the cursor at its start, or at its
// end in a single line.
func New(text string, options Options) *Editor {
	options.SingleLine = options.SingleLine || options.Masked
	if options.Keymap == nil {
		options.Keymap = defaultKeymap()
	}
	if options.Clipboard == nil {
		options.Clipboard = &Clipboard{}
	}
	e := &Editor{options: options, width: defaultWidth}
	if options.Vi && !options.SingleLine {
		e.vi = newVi()
	}
	e.Reset(text)
	return e
}

// Text returns the text.
func (e *Editor) Text() string { return e.text }

// Reset starts again with another text and no undo history. For a change that
// can be undone, use Replace.
func (e *Editor) Reset(text string) {
	e.text, e.history, e.layout = text, history{}, layout{}
	e.SetOffset(0)
	if e.options.SingleLine {
		e.SetOffset(len(text))
	}
}

// SetLanguage changes the highlighting, indentation and comments.
func (e *Editor) SetLanguage(language syntax.Language) { e.options.Language = language }

// Offset returns the position of the cursor.
func (e *Editor) Offset() int { return e.cursor }

// SetOffset moves the cursor and drops the selection.
func (e *Editor) SetOffset(offset int) { e.Select(offset, offset) }

// Selection returns the selected range, which is empty at the cursor when
// nothing is selected.
func (e *Editor) Selection() (start, end int) {
	start, end = min(e.anchor, e.cursor), max(e.anchor, e.cursor)
	switch e.Mode() {
	case Visual:
		return start, e.next(end)
	case VisualLine:
		return e.lineStart(start), e.nextLineStart(end)
	}
	return start, end
}

// Select selects from anchor to cursor. Both are moved into the text and out
// of the middle of a character.
func (e *Editor) Select(anchor, cursor int) {
	if e.Mode().isVisual() {
		e.vi.mode = Normal
	}
	e.history.seal()
	e.place(anchor, cursor)
}

func (e *Editor) place(anchor, cursor int) {
	e.selection, e.goal = selection{e.snap(anchor), e.snap(cursor)}, noGoal
}

// Replace puts text in place of a range, as one undo step, and leaves the
// cursor after it.
func (e *Editor) Replace(start, end int, text string) {
	start = min(max(start, 0), len(e.text))
	end = min(max(end, start), len(e.text))
	e.history.seal()
	e.replace(start, end, text)
	e.SetOffset(e.cursor)
}

// Update applies a tea.KeyPressMsg or a tea.PasteMsg, and ignores the rest.
func (e *Editor) Update(msg tea.Msg) Result {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return e.observe(func() bool {
			if e.vi != nil {
				return e.viKey(msg)
			}
			return e.key(msg)
		})
	case tea.PasteMsg:
		return e.observe(func() bool { e.paste(msg.Content); return true })
	}
	return Result{}
}

// Do runs the action with the given ID, as its key would.
func (e *Editor) Do(id string) Result {
	return e.observe(func() bool { return e.run(e.options.Keymap.byID[id]) })
}

func (e *Editor) observe(input func() bool) Result {
	before := e.text
	handled := input()
	result := Result{Handled: handled, Changed: e.text != before, Copied: e.copied}
	e.copied = ""
	return result
}

func (e *Editor) key(key tea.KeyPressMsg) bool {
	if text := typed(key); text != "" {
		e.typeText(text)
		return true
	}
	return e.run(e.options.Keymap.byKey[key.Keystroke()])
}

// typed returns the text that a key enters, if it is not a shortcut.
func typed(key tea.KeyPressMsg) string {
	if key.Mod&(tea.ModCtrl|tea.ModAlt|tea.ModMeta|tea.ModSuper) != 0 {
		return ""
	}
	return key.Text
}

func (e *Editor) run(action *Action) bool {
	if action == nil || action.multiLine && e.options.SingleLine {
		return false
	}
	return action.run(e)
}
