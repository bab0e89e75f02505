package kernel

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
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

func (s *streamText) output() Output {
	unfinished := string(s.visible())
	if s.returned {
		unfinished += "\r"
	}
	return Output{Type: Stream, Name: s.name, Text: s.finished.String() + unfinished}
}
