package editor

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Range is the bytes from Start up to End.
type Range struct {
	Start, End int
}

func (r Range) holds(offset int) bool { return r.Start <= offset && offset < r.End }

// A Query is text to search for. The zero Query matches nothing.
type Query struct {
	pattern *regexp.Regexp
}

// NewQuery searches for text as it is written, ignoring case unless it has a
// capital letter.
func NewQuery(text string) Query {
	pattern := regexp.QuoteMeta(strings.ToValidUTF8(text, string(unicode.ReplacementChar)))
	if !strings.ContainsFunc(text, unicode.IsUpper) {
		pattern = "(?i)" + pattern
	}
	compiled, err := regexp.Compile(pattern)
	if text == "" || err != nil {
		return Query{}
	}
	return Query{compiled}
}

// Matches returns the matches in any text, so a cell can be searched without
// an editor.
func (q Query) Matches(text string) []Range {
	if q.pattern == nil {
		return nil
	}
	var matches []Range
	for _, match := range q.pattern.FindAllStringIndex(text, -1) {
		matches = append(matches, Range{match[0], match[1]})
	}
	return matches
}

// SetQuery sets what the editor highlights, finds and replaces.
func (e *Editor) SetQuery(query Query) { e.query = query }

func (e *Editor) matchesBetween(start, end int) []Range {
	matches := e.query.Matches(e.text[start:end])
	for i, match := range matches {
		matches[i] = Range{start + match.Start, start + match.End}
	}
	return matches
}

// FindNext selects the first match after the selection. It does not wrap
// around: on false, go on in the next cell or from offset 0.
func (e *Editor) FindNext() bool {
	_, end := e.Selection()
	for _, match := range e.query.Matches(e.text) {
		if match.Start >= end {
			e.Select(match.Start, match.End)
			return true
		}
	}
	return false
}

// FindPrevious is FindNext going backwards.
func (e *Editor) FindPrevious() bool {
	start, _ := e.Selection()
	for _, match := range slices.Backward(e.query.Matches(e.text)) {
		if match.End <= start {
			e.Select(match.Start, match.End)
			return true
		}
	}
	return false
}

// ReplaceMatch replaces the selection, if it is a match.
func (e *Editor) ReplaceMatch(text string) bool {
	start, end := e.Selection()
	if !slices.Contains(e.query.Matches(e.text), Range{start, end}) {
		return false
	}
	e.Replace(start, end, text)
	return true
}

// ReplaceAll replaces every match as one undo step, and returns their number.
func (e *Editor) ReplaceAll(text string) int {
	matches := e.query.Matches(e.text)
	if len(matches) > 0 {
		start, end := matches[0].Start, matches[len(matches)-1].End
		e.Replace(start, end, e.query.pattern.ReplaceAllLiteralString(e.text[start:end], text))
	}
	return len(matches)
}
