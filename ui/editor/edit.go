package editor

import "strings"

// insert puts text in place of the selection.
func (e *Editor) insert(text string) {
	start, end := e.Selection()
	e.replace(start, end, text)
}

func (e *Editor) hasSelection() bool {
	start, end := e.Selection()
	return start < end
}

// beforeCursor returns the line up to the cursor.
func (e *Editor) beforeCursor() string { return e.text[e.lineStart(e.cursor):e.cursor] }

func (e *Editor) inIndent() bool { return e.cursor <= e.indentEnd(e.cursor) }

func (e *Editor) typeText(text string) {
	// Undo takes typing back a word at a time.
	if text == " " && !strings.HasSuffix(e.beforeCursor(), " ") {
		e.history.begin(single)
	}
	e.history.begin(typing)
	if !e.hasSelection() {
		e.alignCloser(text)
	}
	e.insert(text)
}

// paste inserts text as it is, but for line endings: terminals send CR.
func (e *Editor) paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if e.options.SingleLine {
		text = strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", " ")
	}
	e.history.begin(single)
	e.insert(strings.ReplaceAll(text, "\n", e.newline()))
}

// erase removes the selection, or else the text from the cursor to a target.
func (e *Editor) erase(target motion) {
	e.history.begin(erasing)
	start, end := e.Selection()
	if start == end {
		other := target(e, e.cursor)
		start, end = min(start, other), max(end, other)
	}
	e.replace(start, end, "")
}

// backspaceTarget takes a whole level of an indentation made of spaces.
func (e *Editor) backspaceTarget(offset int) int {
	before := e.beforeCursor()
	if before == "" || strings.Trim(before, " ") != "" || e.options.SingleLine {
		return e.previous(offset)
	}
	return offset - 1 - (len(before)-1)%len(e.indentUnit())
}

// restOfLine takes the line ending when nothing else is left.
func (e *Editor) restOfLine(offset int) int {
	return max(e.lineEnd(offset), e.next(offset))
}

func (e *Editor) copyRange(start, end int, wholeLines bool) {
	e.copied = strings.Clone(e.text[start:end])
	if wholeLines && !strings.HasSuffix(e.copied, "\n") {
		e.copied += e.newline()
	}
	if e.copied != "" {
		*e.options.Clipboard = Clipboard{e.copied, wholeLines}
	}
}

func (e *Editor) copySelection() bool {
	if !e.hasSelection() || e.options.Masked {
		return false
	}
	start, end := e.Selection()
	e.copyRange(start, end, false)
	return true
}

// cut takes the line when nothing is selected.
func (e *Editor) cut() bool {
	if e.options.Masked {
		return false
	}
	start, end := e.Selection()
	if start == end {
		start, end = e.lineStart(start), e.nextLineStart(end)
	}
	e.copyRange(start, end, false)
	e.history.begin(single)
	e.replace(start, end, "")
	return true
}

func (e *Editor) pasteClipboard() {
	text := e.options.Clipboard.text
	if e.options.SingleLine {
		e.paste(text)
		return
	}
	e.history.begin(single)
	e.insert(text)
}

func (e *Editor) deselect() bool {
	had := e.hasSelection()
	e.SetOffset(e.cursor)
	return had
}
