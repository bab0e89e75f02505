package table

import (
	"bytes"
	"slices"
	"strings"
)

// line is what matters about a record for finding the header.
type line struct {
	index               int // counting blank ones
	start, end          int64
	width, used, filled int
	// indent counts the blank fields that it begins with.
	indent int
	// numbers marks which of the first fields are numbers, or say that one is missing.
	numbers      uint64
	first        string
	quoted, hash bool
	// prose says that the first field has a space, and sentence that one follows the first separator.
	prose, sentence bool
	// fractional says that every field is a number, and some could not be a label.
	fractional bool
	afterGap   bool
	// encloses says that some field is in quotes.
	encloses bool
}

// remark reports whether the line could hardly be a row.
func (l line) remark() bool {
	return l.first == "#" && l.used == 1 || strings.HasPrefix(l.first, "# ") || strings.HasPrefix(l.first, "##")
}

func describeLine(r *records) line {
	l := line{
		start: r.offset, end: r.offset + int64(r.size), width: r.width(), used: r.used(), first: string(r.field(0)),
		quoted: begins(r.line, `"`), prose: bytes.ContainsRune(r.field(0), ' '), hash: begins(r.field(0), "#", "```", "!Series_", "!Sample_", "!series_"),
	}
	l.sentence, l.encloses = r.separator == ' ' || begins(r.field(1), " "), r.enclosed
	if r.separator == ' ' && l.first == "#" {
		l.first = "# "
	}
	l.indent = slices.IndexFunc(r.fields, filled)
	numeric := true
	for i, field := range r.fields[:min(l.used, 64)] {
		if _, isNumber := number(field, r.separator != ','); isNumber || missing(field) && !blank(field) {
			l.numbers |= 1 << i
			l.fractional = l.fractional || bytes.ContainsAny(field, ".,-")
		} else {
			numeric = false
		}
		if !blank(field) {
			l.filled++
		}
	}
	l.fractional = l.fractional && numeric
	return l
}

// sample describes the first lines that are not blank, less the empty columns to their left.
func (t *text) sample(from int64) (lines []line, err error) {
	t.margin = 0
	lines, err = t.firstLines(from)
	if t.margin = marginOf(lines); t.margin > 0 {
		return t.firstLines(from)
	}
	return lines, err
}

// marginOf disregards comments, and titles above the first line that has several values.
func marginOf(lines []line) (margin int) {
	top := slices.IndexFunc(lines, func(l line) bool { return !l.hash && l.used-l.indent > 1 })
	if top > 0 && lines[top-1].hash && !lines[top-1].remark() && lines[top-1].used > 1 { // a header such as #OTU ID
		return 0
	}
	margin = -1
	for _, l := range lines[max(top, 0):] {
		if (!l.hash || l.used > 1 && !l.remark()) && (margin < 0 || l.indent < margin) {
			margin = l.indent
		}
	}
	return max(margin, 0)
}

// firstLines keeps the last few of the comments above them.
func (t *text) firstLines(from int64) (lines []line, err error) {
	const mostLines, mostBytes, leastLines, mostComments = 200, 256 << 10, 8, 32 << 20
	index, body, gap := -1, -1, false
	err = t.lines(from, func(r *records) bool {
		if index++; r.empty() {
			gap = true
			return r.offset < mostComments
		}
		l := describeLine(r)
		l.index, l.afterGap, gap = index, gap, false
		if body < 0 && len(lines) == 2*mostLines {
			lines = slices.Delete(lines, mostLines, mostLines+1)
		}
		if body < 0 && !l.hash {
			body = len(lines)
		}
		if lines = append(lines, l); body < 0 {
			return r.offset < mostComments
		}
		return len(lines) < body+leastLines || len(lines) < body+mostLines && l.end < lines[body].start+mostBytes
	})
	return lines, err
}
