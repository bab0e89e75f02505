package render

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Stream lays out what a program wrote to a terminal, such as a kernel's
// output or a traceback. Colours are kept. Carriage returns, backspaces, tabs,
// relative cursor moves and erasures within the text are applied, so a
// progress bar leaves one row. Every other control and sequence is dropped.
// A final newline adds no row.
func Stream(text string, width int) []string {
	s := screen{width: max(width, 1), lines: make([][]cell, 1), pens: newPenCase()}
	for text != "" {
		text = text[s.consume(text):]
	}
	return s.finish()
}

// consume applies what text begins with, and returns its size.
func (s *screen) consume(text string) int {
	const tabStop = 8
	switch text[0] {
	case '\n':
		s.newline()
	case '\r':
		s.column = 0
	case '\b':
		s.column = max(s.column-1, 0)
	case '\t':
		s.column += tabStop - s.column%tabStop
	case ansi.ESC:
		if len(text) == 1 {
			return 1
		}
		return 1 + s.escape(text[1], text[2:])
	default:
		return s.print(text)
	}
	return 1
}

func (s *screen) print(text string) int {
	if size := asciiRun(text); size > 0 {
		s.putASCII(text[:size])
		return size
	}
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == utf8.RuneError:
		s.put(string(r), 1)
	case r >= 0x80 && r <= 0x9f:
		return size + s.shortEscape(byte(r-0x40), text[size:])
	case !unicode.IsControl(r):
		glyph := FirstGlyph(text)
		if !glyph.Hidden {
			s.put(glyph.Text, glyph.Width)
		}
		return glyph.Size
	}
	return size
}

// asciiRun measures the printable ASCII that text begins with, less a last
// letter that a combining mark might follow.
func asciiRun(text string) int {
	size := 0
	for size < min(len(text), longestLine) && isPrintableASCII(text[size]) {
		size++
	}
	if size > 0 && size < len(text) && text[size] >= utf8.RuneSelf {
		size--
	}
	return size
}

// escape applies the sequence made of ESC, kind and the start of rest. It
// returns the size of what follows the ESC.
func (s *screen) escape(kind byte, rest string) int {
	switch {
	case kind == '[':
		end := span(rest, ' ', '?')
		if span(rest[end:], '@', '~') == 0 {
			return 1 + end
		}
		s.control(rest[:end], rest[end])
		return 2 + end
	case opensString(kind):
		return 1 + stringSize(rest)
	case kind >= ' ' && kind <= '/':
		end := span(rest, ' ', '/')
		if end < len(rest) && isPrintableASCII(rest[end]) {
			end++
		}
		return 1 + end
	case isPrintableASCII(kind):
		return 1
	}
	return 0
}

// shortEscape applies a C1 control, the short form of ESC and kind, and returns
// how much of rest belongs to it. Most come from text in the wrong encoding, so
// a string counts only if it is terminated nearby.
func (s *screen) shortEscape(kind byte, rest string) int {
	const nearby = 256
	line, _, _ := strings.Cut(rest[:min(len(rest), nearby)], "\n")
	if opensString(kind) && stringSize(line) == len(line) {
		return 0
	}
	return s.escape(kind, line) - 1
}

func opensString(kind byte) bool { return strings.IndexByte("]P_^X", kind) >= 0 }

// span counts the leading bytes that lie from low to high.
func span(text string, low, high byte) int {
	size := 0
	for size < len(text) && text[size] >= low && text[size] <= high {
		size++
	}
	return size
}

// stringSize measures the payload of an OSC, DCS or similar string. One that
// is never terminated ends with its line, so it cannot hide later output.
func stringSize(text string) int {
	end := strings.IndexAny(text, "\a\x1b\x18\x1a\u009c")
	if end >= 0 && (text[end] != ansi.ESC || strings.HasPrefix(text[end:], "\x1b\\")) {
		return end
	}
	if end < 0 {
		end = len(text)
	}
	line, _, _ := strings.Cut(text[:end], "\n")
	return len(line)
}

// control applies a CSI sequence.
func (s *screen) control(parameters string, final byte) {
	if span(parameters, '0', ';') < len(parameters) {
		return // a private sequence
	}
	if final == 'm' {
		s.pen = s.pens.after(s.pen, parameters)
		return
	}
	argument, _, _ := parseParameters(parameters).Param(0, 0)
	count := min(max(argument, 1), farthestMove)
	switch final {
	case 'A', 'F':
		s.row = max(s.row-count, 0)
	case 'B', 'E':
		s.row = min(s.row+count, len(s.lines)-1)
	case 'C':
		s.column = max(s.column, min(s.column+count, farthestMove))
	case 'D':
		s.column = max(s.column-count, 0)
	case 'G':
		s.column = count - 1
	case 'K':
		s.eraseInLine(argument)
	case 'J':
		if argument == 0 {
			s.eraseInLine(0)
			s.lines = s.lines[:s.row+1]
		}
	}
	if final == 'E' || final == 'F' {
		s.column = 0
	}
}
