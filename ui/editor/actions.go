package editor

// An Action is something that a key can do.
type Action struct {
	ID   string
	Keys []string // as tea.Key.Keystroke spells them
	Help string

	run       func(*Editor) bool // false leaves the key to the owner
	multiLine bool               // it has no meaning in a prompt
}

const pageRows = 20

func defaultActions() []Action {
	action := func(id, help string, run func(*Editor) bool, keys ...string) Action {
		return Action{ID: id, Keys: keys, Help: help, run: run}
	}
	multiLine := func(a Action) Action {
		a.multiLine = true
		return a
	}
	return []Action{
		action("left", "move left", move((*Editor).left), "left"),
		action("right", "move right", move((*Editor).right), "right"),
		multiLine(action("up", "move up", moveRows(-1), "up")),
		multiLine(action("down", "move down", moveRows(1), "down")),
		multiLine(action("page-up", "move a page up", moveRows(-pageRows), "pgup")),
		multiLine(action("page-down", "move a page down", moveRows(pageRows), "pgdown")),
		action("word-left", "move a word left", move((*Editor).wordLeft), "ctrl+left", "alt+left", "alt+b"),
		action("word-right", "move a word right", move((*Editor).wordRight), "ctrl+right", "alt+right", "alt+f"),
		action("line-start", "go to the start of the line", move((*Editor).home), "home"),
		action("line-end", "go to the end of the line", move((*Editor).lineEnd), "end"),
		action("text-start", "go to the start", move((*Editor).textStart), "ctrl+home"),
		action("text-end", "go to the end", move((*Editor).textEnd), "ctrl+end"),

		action("select-left", "select left", extend((*Editor).previous), "shift+left"),
		action("select-right", "select right", extend((*Editor).next), "shift+right"),
		multiLine(action("select-up", "select up", extendRows(-1), "shift+up")),
		multiLine(action("select-down", "select down", extendRows(1), "shift+down")),
		action("select-word-left", "select a word left", extend((*Editor).wordLeft), "ctrl+shift+left", "alt+shift+left"),
		action("select-word-right", "select a word right", extend((*Editor).wordRight), "ctrl+shift+right", "alt+shift+right"),
		action("select-line-start", "select to the start of the line", extend((*Editor).home), "shift+home"),
		action("select-line-end", "select to the end of the line", extend((*Editor).lineEnd), "shift+end"),
		action("select-text-start", "select to the start", extend((*Editor).textStart), "ctrl+shift+home"),
		action("select-text-end", "select to the end", extend((*Editor).textEnd), "ctrl+shift+end"),
		action("select-all", "select all", always(func(e *Editor) { e.Select(0, len(e.text)) }), "ctrl+a"),
		multiLine(action("deselect", "drop the selection", (*Editor).deselect, "esc")),

		multiLine(action("newline", "start a new line", always((*Editor).breakLine), "enter")),
		action("delete-left", "delete left", erase((*Editor).backspaceTarget), "backspace", "shift+backspace", "ctrl+h"),
		action("delete-right", "delete right", erase((*Editor).next), "delete"),
		action("delete-word-left", "delete a word left", erase((*Editor).wordLeft), "ctrl+w", "alt+backspace", "ctrl+backspace"),
		action("delete-word-right", "delete a word right", erase((*Editor).wordRight), "ctrl+delete", "alt+delete"),
		action("delete-line-start", "delete to the start of the line", erase((*Editor).lineStart), "ctrl+u"),
		action("delete-line-end", "delete to the end of the line", erase((*Editor).restOfLine), "ctrl+k"),

		multiLine(action("tab", "indent here, or the selection", (*Editor).tab, "tab")),
		multiLine(action("indent", "indent the lines", always((*Editor).indent), "ctrl+]")),
		multiLine(action("dedent", "dedent the lines", always((*Editor).dedent), "shift+tab")),
		// Most terminals send ctrl+/ as ctrl+_.
		multiLine(action("comment", "comment or uncomment", (*Editor).toggleComment, "ctrl+/", "ctrl+_", "alt+/")),

		action("undo", "undo", always((*Editor).undo), "ctrl+z"),
		action("redo", "redo", always((*Editor).redo), "ctrl+y", "ctrl+shift+z"),
		action("copy", "copy the selection", (*Editor).copySelection, "ctrl+c"),
		action("cut", "cut the selection or the line", (*Editor).cut, "ctrl+x"),
		action("paste", "paste what was last cut or copied", always((*Editor).pasteClipboard), "ctrl+v"),
	}
}

func always(do func(*Editor)) func(*Editor) bool {
	return func(e *Editor) bool {
		do(e)
		return true
	}
}

func move(to motion) func(*Editor) bool {
	return always(func(e *Editor) { e.moveTo(to(e, e.cursor), false) })
}

func extend(to motion) func(*Editor) bool {
	return always(func(e *Editor) { e.moveTo(to(e, e.cursor), true) })
}

func erase(to motion) func(*Editor) bool {
	return always(func(e *Editor) { e.erase(to) })
}

func moveRows(count int) func(*Editor) bool {
	return func(e *Editor) bool { return e.moveRows(count, false) }
}

func extendRows(count int) func(*Editor) bool {
	return func(e *Editor) bool { return e.moveRows(count, true) }
}
