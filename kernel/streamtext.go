package kernel

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"omicos/internal/human"
)

// streamText accumulates a stream. A line redrawn after a carriage return
// keeps only what a terminal would show in the end.
type streamText struct {
	name     string
	finished strings.Builder
	line     []byte // written since the last line end or return
	beneath  []byte // what earlier draws left on this line
	returned bool   // a return is pending: it is either a redraw or half of CRLF
}

func (s *streamText) write(text string) {
	for text != "" {
		if s.returned {
			text = strings.TrimLeft(text, "\r")
			switch {
			case text == "":
				return
			case text[0] == '\n':
				s.endLine("\r\n")
				text = text[1:]
			default:
				s.beneath, s.line = s.visible(), nil
			}
			s.returned = false
			continue
		}
		plain, rest, returned := strings.Cut(text, "\r")
		if first := strings.IndexByte(plain, '\n'); first >= 0 {
			last := strings.LastIndexByte(plain, '\n')
			s.line = append(s.line, plain[:first]...)
			s.endLine(plain[first : last+1])
			plain = plain[last+1:]
		}
		s.line = append(s.line, plain...)
		text, s.returned = rest, returned
	}
}

func (s *streamText) endLine(following string) {
	line := s.visible()
	s.finished.Grow(len(line) + len(following))
	s.finished.Write(line)
	s.finished.WriteString(following)
	s.line, s.beneath = s.line[:0], nil
}

// visible lays the current draw over the earlier ones. Escape sequences have no
// width, so a line that has them is replaced whole.
func (s *streamText) visible() []byte {
	const escape = 0x1b
	if len(s.beneath) == 0 || bytes.IndexByte(s.line, escape) >= 0 || bytes.IndexByte(s.beneath, escape) >= 0 {
		return s.line
	}
	rest := s.beneath
	for range utf8.RuneCount(s.line) {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return slices.Concat(s.line, rest)
}

func (s *streamText) size() int { return s.finished.Len() + max(len(s.line), len(s.beneath)) }

// last returns about the last limit bytes, and how many come before them.
func (s *streamText) last(limit int) (text string, omitted int) {
	line, finished := s.visible(), s.finished.String()
	if len(line) > limit {
		text = strings.ToValidUTF8(string(line[len(line)-limit:]), "")
	} else {
		text = LastLines(finished, limit) + string(line)
	}
	omitted = len(finished) + len(line) - len(text)
	if s.returned {
		text += "\r"
	}
	return text, omitted
}

// LastLines returns at most the last limit bytes of text, from the start of a line if one is among them.
func LastLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if _, lines, found := strings.Cut(text[len(text)-limit-1:], "\n"); found && lines != "" {
		return lines
	}
	return strings.ToValidUTF8(text[len(text)-limit:], "")
}

// Tail keeps the end of a text of any length, with redrawn lines collapsed.
type Tail struct {
	// Limit is in characters.
	Limit int

	text streamText
	cut  bool
}

// Write adds text.
func (t *Tail) Write(text string) {
	t.text.write(text)
	if t.text.size() > 2*utf8.UTFMax*t.Limit {
		kept, _ := t.Text()
		t.text, t.cut = streamText{}, true
		t.text.write(kept)
	}
}

// Text returns the last Limit characters, and whether there were more.
func (t *Tail) Text() (text string, cut bool) {
	whole, _ := t.text.last(math.MaxInt)
	text = human.Last(whole, t.Limit)
	return text, t.cut || len(text) < len(whole)
}
