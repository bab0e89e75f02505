package editor

import (
	"slices"
	"strings"

	"omicos/ui/syntax"
)

// indentUnit is one level: a tab on a line that is indented with tabs.
func (e *Editor) indentUnit() string {
	if strings.HasPrefix(e.line(e.cursor), "\t") {
		return "\t"
	}
	return strings.Repeat(" ", e.indentWidth())
}

func (e *Editor) indentWidth() int {
	if e.options.Language == syntax.R || e.options.Language == syntax.Markdown {
		return 2
	}
	return 4
}

func (e *Editor) isCode() bool {
	language := e.options.Language
	return language != syntax.Plain && language != syntax.Markdown && !e.options.SingleLine
}

// breakLine starts a line at the indentation that the code calls for.
func (e *Editor) breakLine() {
	e.history.begin(single)
	e.insert("")
	before := e.beforeCursor()
	indent, code := indentOf(before), strings.TrimSpace(before)
	inner := indent
	if e.isCode() && code != "" && code[0] != '#' {
		inner = e.indentAfter(code, indent)
	}
	start := e.cursor
	if code == "" {
		start -= len(before) // a blank line keeps no indentation
	}
	rest := e.text[e.cursor:e.lineEnd(e.cursor)]
	e.replace(start, e.cursor, e.newline()+inner)
	if len(inner) > len(indent) && strings.IndexAny(rest, closers) == 0 {
		cursor := e.cursor
		e.insert(e.newline() + indent)
		e.place(cursor, cursor)
	}
}

const (
	openers = "([{"
	closers = ")]}"
)

func (e *Editor) indentAfter(code, indent string) string {
	isPython := e.options.Language == syntax.Python
	last := code[len(code)-1:]
	leaves := slices.Contains([]string{"return", "pass", "break", "continue", "raise"}, strings.Fields(code)[0])
	switch {
	case strings.Contains(openers, last) || isPython && last == ":":
		return indent + e.indentUnit()
	case isPython && leaves && last != "," && last != `\`:
		return strings.TrimSuffix(indent, e.indentUnit())
	}
	return indent
}

// alignCloser gives a closing bracket that begins a line the indentation of
// the line that opened it.
func (e *Editor) alignCloser(text string) {
	kind := strings.Index(closers, text)
	if len(text) != 1 || kind < 0 || !e.isCode() || !e.inIndent() {
		return
	}
	if opener := e.unmatched(e.cursor-1, -1, openers[kind], closers[kind]); opener >= 0 {
		e.replace(e.lineStart(e.cursor), e.cursor, indentOf(e.line(opener)))
	}
}

// unmatched steps from an offset to the first wanted bracket that no partner
// on the way accounts for. It returns -1 if there is none.
func (e *Editor) unmatched(from, step int, wanted, partner byte) int {
	depth := 1
	for i := from; i >= 0 && i < len(e.text); i += step {
		switch e.text[i] {
		case partner:
			depth++
		case wanted:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// tab declines after a word, where the owner completes instead.
func (e *Editor) tab() bool {
	if e.hasSelection() {
		e.indent()
		return true
	}
	before := e.beforeCursor()
	if e.isCode() && !e.inIndent() && !strings.HasSuffix(before, " ") {
		return false
	}
	unit := e.indentUnit()
	e.history.begin(single)
	e.insert(unit[len(before)%len(unit):])
	return true
}

func (e *Editor) indent() {
	unit := e.indentUnit()
	e.editLines(func(line string) edit {
		if line == "" {
			return edit{}
		}
		return edit{inserted: unit}
	})
}

func (e *Editor) dedent() {
	e.editLines(func(line string) edit {
		if strings.HasPrefix(line, "\t") {
			return edit{removed: "\t"}
		}
		spaces := len(line) - len(strings.TrimLeft(line, " "))
		return edit{removed: line[:min(spaces, e.indentWidth())]}
	})
}

// toggleComment comments the selected lines, unless all of them already are.
func (e *Editor) toggleComment() bool {
	if !e.isCode() {
		return false
	}
	start, end := e.selectedLines()
	margin, allComments := end-start, true
	for line := range strings.Lines(e.text[start:end]) {
		if code := strings.TrimSpace(line); code != "" {
			margin = min(margin, len(indentOf(line)))
			allComments = allComments && line[len(indentOf(line))] == '#'
		}
	}
	e.editLines(func(line string) edit {
		indent := len(indentOf(line))
		switch {
		case strings.TrimSpace(line) == "":
			return edit{}
		case !allComments:
			return edit{offset: margin, inserted: "# "}
		case strings.HasPrefix(line[indent:], "# "):
			return edit{offset: indent, removed: "# "}
		}
		return edit{offset: indent, removed: "#"}
	})
	return true
}

// selectedLines spans the lines that the selection touches, without the last
// one's ending.
func (e *Editor) selectedLines() (start, end int) {
	start, end = e.Selection()
	if end > start && end == e.lineStart(end) {
		end = e.previous(end)
	}
	return e.lineStart(start), e.lineEnd(end)
}

// editLines makes one edit in each selected line, at an offset within the
// line, and keeps the selection on the same text.
func (e *Editor) editLines(change func(line string) edit) {
	start, end := e.selectedLines()
	var out strings.Builder
	moved := e.selection
	lineStart := start
	for line := range strings.Lines(e.text[start:end]) {
		c := change(strings.TrimRight(line, "\r\n"))
		out.WriteString(line[:c.offset] + c.inserted + line[c.offset+len(c.removed):])
		shift := func(offset int) int {
			past := offset - lineStart - c.offset
			if past < 0 || offset == lineStart && e.hasSelection() {
				return 0
			}
			return len(c.inserted) - min(past, len(c.removed))
		}
		moved.anchor += shift(e.anchor)
		moved.cursor += shift(e.cursor)
		lineStart += len(line)
	}
	e.history.begin(single)
	e.replace(start, end, out.String())
	e.place(moved.anchor, moved.cursor)
}
