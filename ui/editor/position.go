package editor

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"omicos/ui/render"
)

// A line ends in LF or CRLF, and the cursor never stands between the two. In a
// single-line editor they are ordinary control characters.

func (e *Editor) lineStart(offset int) int {
	if e.options.SingleLine {
		return 0
	}
	return strings.LastIndexByte(e.text[:offset], '\n') + 1
}

// lineEnd returns the offset of the line ending.
func (e *Editor) lineEnd(offset int) int {
	length := strings.IndexByte(e.text[offset:], '\n')
	if length < 0 || e.options.SingleLine {
		return len(e.text)
	}
	return len(strings.TrimSuffix(e.text[:offset+length], "\r"))
}

// nextLineStart returns the end of the text on the last line.
func (e *Editor) nextLineStart(offset int) int { return e.next(e.lineEnd(offset)) }

func (e *Editor) onLastLine(offset int) bool { return e.lineEnd(offset) == len(e.text) }

func (e *Editor) line(offset int) string {
	return e.text[e.lineStart(offset):e.lineEnd(offset)]
}

// indentEnd returns the offset of the line's first character that is not blank.
func (e *Editor) indentEnd(offset int) int {
	return e.lineStart(offset) + len(indentOf(e.line(offset)))
}

func indentOf(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// newline returns the line ending that the text already uses.
func (e *Editor) newline() string {
	if strings.HasPrefix(e.text[e.lineEnd(0):], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// next returns the offset after the character at offset.
func (e *Editor) next(offset int) int {
	switch {
	case offset >= len(e.text):
		return len(e.text)
	case !e.options.SingleLine && strings.HasPrefix(e.text[offset:], "\r\n"):
		return offset + 2
	}
	return offset + render.FirstGlyph(e.text[offset:]).Size
}

// previous returns the offset of the character that ends at or spans offset.
func (e *Editor) previous(offset int) int {
	if offset == 0 {
		return 0
	}
	// Characters can only be told apart going forwards, from a sure boundary:
	// the start of the line, or between two printable ASCII characters. Failing
	// those, no real character is longer than lookBack.
	const lookBack = 128
	start := offset - 1
	for start > 0 && e.text[start-1] != '\n' && (!isPlain(e.text[start-1]) || !isPlain(e.text[start])) {
		if offset-start >= lookBack && utf8.RuneStart(e.text[start]) {
			break
		}
		start--
	}
	for after := e.next(start); after < offset; after = e.next(start) {
		start = after
	}
	return start
}

func isPlain(b byte) bool { return b >= ' ' && b <= '~' }

// snap returns the first place at or after offset where the cursor can stand.
func (e *Editor) snap(offset int) int {
	if offset <= 0 {
		return 0
	}
	return e.next(e.previous(min(offset, len(e.text))))
}

type class uint8

const (
	space class = iota
	letter
	symbol
)

func classOf(r rune) class {
	switch {
	case unicode.IsSpace(r):
		return space
	case r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return letter
	}
	return symbol
}

// classAt takes a password for one word, so that moves reveal nothing of it.
func (e *Editor) classAt(offset int) class {
	if e.options.Masked {
		return letter
	}
	r, _ := utf8.DecodeRuneInString(e.text[offset:])
	return classOf(r)
}

func (e *Editor) skipRight(offset int, skipped class) int {
	for offset < len(e.text) && e.classAt(offset) == skipped {
		offset = e.next(offset)
	}
	return offset
}

func (e *Editor) skipLeft(offset int, skipped class) int {
	for offset > 0 {
		before := e.previous(offset)
		if e.classAt(before) != skipped {
			break
		}
		offset = before
	}
	return offset
}

// wordRight returns the end of the word at or after offset.
func (e *Editor) wordRight(offset int) int {
	offset = e.skipRight(offset, space)
	return e.skipRight(offset, e.classAt(offset))
}

// wordLeft returns the start of the word before offset.
func (e *Editor) wordLeft(offset int) int {
	offset = e.skipLeft(offset, space)
	return e.skipLeft(offset, e.classAt(e.previous(offset)))
}

// wordAround returns the word, or the run of blanks or symbols, at offset.
func (e *Editor) wordAround(offset int) (start, end int) {
	if offset == e.lineEnd(offset) && offset > e.lineStart(offset) {
		offset = e.previous(offset)
	}
	kind := e.classAt(offset)
	return max(e.skipLeft(offset, kind), e.lineStart(offset)), min(e.skipRight(offset, kind), e.lineEnd(offset))
}

// home goes to the end of the indentation, and from there to the margin.
func (e *Editor) home(offset int) int {
	if end := e.indentEnd(offset); offset != end && !e.options.SingleLine {
		return end
	}
	return e.lineStart(offset)
}

func (e *Editor) textStart(int) int { return 0 }
func (e *Editor) textEnd(int) int   { return len(e.text) }
