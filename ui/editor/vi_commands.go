package editor

import "strings"

// A viCommand either runs or is short for other keys.
type viCommand struct {
	keys, help string
	means      string
	run        func(e *Editor, count int)
}

func viCommands() []viCommand {
	insertAt := func(to motion) func(*Editor, int) {
		return func(e *Editor, _ int) {
			e.SetOffset(to(e, e.cursor))
			e.vi.mode = Insert
		}
	}
	times := func(do func(*Editor)) func(*Editor, int) {
		return func(e *Editor, count int) {
			for range count {
				do(e)
			}
			e.place(min(e.anchor, e.cursor), min(e.anchor, e.cursor))
		}
	}
	return []viCommand{
		{keys: "i", help: "insert", run: insertAt((*Editor).snap)},
		{keys: "a", help: "insert after the cursor", run: insertAt((*Editor).rightInLine)},
		{keys: "I", help: "insert at the start of the line", run: insertAt((*Editor).indentEnd)},
		{keys: "A", help: "insert at the end of the line", run: insertAt((*Editor).lineEnd)},
		{keys: "o", help: "open a line below", run: (*Editor).viOpenBelow},
		{keys: "O", help: "open a line above", run: (*Editor).viOpenAbove},
		{keys: "v", help: "select", run: func(e *Editor, _ int) { e.vi.mode = Visual }},
		{keys: "V", help: "select lines", run: func(e *Editor, _ int) { e.vi.mode = VisualLine }},
		{keys: "d", help: `delete over a motion or an object such as iw, i" or a(; twice for the line`, means: "d"},
		{keys: "c", help: "change, likewise", means: "c"},
		{keys: "y", help: "copy, likewise", means: "y"},
		{keys: ">", help: "indent, likewise", means: ">"},
		{keys: "<", help: "dedent, likewise", means: "<"},
		{keys: "x", help: "delete the character", means: "dl"},
		{keys: "X", help: "delete the character before", means: "dh"},
		{keys: "s", help: "change the character", means: "cl"},
		{keys: "r", help: "replace the character with another", means: "r"},
		{keys: "D", help: "delete to the end of the line", means: "d$"},
		{keys: "C", help: "change to the end of the line", means: "c$"},
		{keys: "S", help: "change the line", means: "cc"},
		{keys: "Y", help: "copy the line", means: "yy"},
		{keys: "p", help: "put after", run: func(e *Editor, count int) { e.viPut(count, true) }},
		{keys: "P", help: "put before", run: func(e *Editor, count int) { e.viPut(count, false) }},
		{keys: "J", help: "join with the next line", run: (*Editor).viJoin},
		{keys: "u", help: "undo", run: times((*Editor).undo)},
		{keys: "U", help: "redo", run: times((*Editor).redo)},
		{keys: ".", help: "repeat the last change", run: (*Editor).viRepeat},
	}
}

func findViCommand(keys string) (viCommand, bool) {
	for _, command := range viCommands() {
		if command.keys == keys {
			return command, true
		}
	}
	return viCommand{}, false
}

func (e *Editor) toIndentEnd(offset int) { e.place(e.indentEnd(offset), e.indentEnd(offset)) }

func (e *Editor) viOpenBelow(int) {
	e.SetOffset(e.lineEnd(e.cursor))
	e.breakLine()
	e.vi.mode = Insert
}

func (e *Editor) viOpenAbove(int) {
	start := e.lineStart(e.cursor)
	e.replace(start, start, indentOf(e.line(start))+e.newline())
	e.toIndentEnd(start)
	e.vi.mode = Insert
}

func (e *Editor) viPut(count int, after bool) {
	clipboard := e.options.Clipboard
	text, at := strings.Repeat(clipboard.text, count), e.cursor
	switch {
	case text == "":
	case !clipboard.lines:
		if after {
			at = e.rightInLine(at)
		}
		e.replace(at, at, text)
		e.place(e.previous(e.cursor), e.previous(e.cursor))
	case after && e.onLastLine(at):
		at, newline := len(e.text), "\n"
		if strings.HasSuffix(text, "\r\n") {
			newline = "\r\n"
		}
		e.replace(at, at, newline+strings.TrimSuffix(text, newline))
		e.toIndentEnd(at + len(newline))
	default:
		if at = e.lineStart(at); after {
			at = e.nextLineStart(at)
		}
		e.replace(at, at, text)
		e.toIndentEnd(at)
	}
}

func (e *Editor) viJoin(lines int) {
	for joins := max(lines-1, 1); joins > 0 && !e.onLastLine(e.cursor); joins-- {
		end := e.lineEnd(e.cursor)
		e.replace(end, e.indentEnd(e.nextLineStart(end)), " ")
		e.place(end, end)
	}
}

func (e *Editor) viReplace(character string, count int) {
	start := e.cursor
	last := e.repeat((*Editor).rightInLine, start, count-1)
	if last < e.lineEnd(start) {
		e.replace(start, e.next(last), strings.Repeat(character, count))
		e.place(e.previous(e.cursor), e.previous(e.cursor))
	}
}
