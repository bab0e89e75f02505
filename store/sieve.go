package store

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"omicos/internal/jsonx"
)

// Member is how a record stores a member with that value, for Query.Has.
func Member(name string, value any) string { return `"` + name + `":` + string(jsonx.Raw(value)) }

// Sieve rules out JSON that cannot hold some text in any letter case, many times faster than decoding it would.
// It is for JSON that escapes no more than it must.
type Sieve struct {
	// needle is the longest piece of the text that is stored alike in every case, once folded.
	needle needle
	// letters has the spellings of each letter beyond ASCII that has several.
	letters [][]string
}

// NewSieve returns the sieve of a text.
func NewSieve(text string) *Sieve {
	s := &Sieve{}
	longest := ""
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool {
		cased := r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
		if cased {
			spellings := []string{string(r)}
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				spellings = append(spellings, string(other))
			}
			s.letters = append(s.letters, spellings)
		}
		return cased || r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError
	}) {
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	s.needle = needle{longest, caseBit}
	return s
}

// Passes reports whether data may hold the text.
func (s *Sieve) Passes(data []byte) bool { return s.needle.in(data) >= 0 && s.hasLetters(data) }

func (s *Sieve) hasLetters(data []byte) bool {
	for _, spellings := range s.letters {
		if !slices.ContainsFunc(spellings, func(spelling string) bool { return bytes.Contains(data, []byte(spelling)) }) {
			return false
		}
	}
	return true
}

// passesIn is Passes for the values of some members of compact JSON, at any depth, which are strings or lists of them.
func (s *Sieve) passesIn(data []byte, names []string) bool {
	if s.needle.text == "" || names == nil {
		return s.Passes(data)
	}
	for from := 0; from < len(data); {
		at := s.needle.in(data[from:])
		if at < 0 {
			break
		}
		at += from
		from = nextQuote(data, at) + 1
		if isName := from < len(data) && data[from] == ':'; !isName && isUnder(data[:at], names) {
			return s.hasLetters(data)
		}
	}
	return false
}

// nextQuote finds the first that is not escaped, or else the end.
func nextQuote(data []byte, at int) int {
	for ; ; at++ {
		ahead := bytes.IndexByte(data[at:], '"')
		if ahead < 0 {
			return len(data)
		} else if at += ahead; !isEscaped(data, at) {
			return at
		}
	}
}

func isEscaped(data []byte, at int) bool { return (at-len(bytes.TrimRight(data[:at], `\`)))%2 == 1 }

// isUnder reports whether the last member that begins in data has one of the names.
func isUnder(data []byte, names []string) bool {
	for end := len(data) - 2; end > 0; end-- {
		// A string that begins with a colon looks like the end of a name, but for what is before it.
		if data[end] == '"' && data[end+1] == ':' && !isEscaped(data, end) && !strings.ContainsRune(":[,", rune(data[end-1])) {
			return slices.Contains(names, string(data[bytes.LastIndexByte(data[:end], '"')+1:end]))
		}
	}
	return false
}

// caseBit tells the cases of ASCII apart. Ignoring it makes some other bytes alike too, which only lets a little more through.
const caseBit = 0x20

// needle is text to find, whatever some bits of each byte are.
type needle struct {
	text    string
	ignored byte
}

// in is bytes.Index. It looks for the first and the last byte together, at eight places at a time.
func (n needle) in(data []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if n.text == "" {
		return 0
	}
	span, at := len(n.text)-1, 0
	ignored := ones * uint64(n.ignored)
	first, last := ones*uint64(n.text[0])|ignored, ones*uint64(n.text[span])|ignored
	for ends := data[min(span, len(data)):]; at+8 <= len(ends); at += 8 {
		differences := (binary.LittleEndian.Uint64(data[at:at+8:at+8]) | ignored ^ first) | (binary.LittleEndian.Uint64(ends[at:at+8:at+8]) | ignored ^ last)
		for zeros := (differences - ones) &^ differences & highs; zeros != 0; zeros &= zeros - 1 {
			if place := at + bits.TrailingZeros64(zeros)/8; n.begins(data[place:]) {
				return place
			}
		}
	}
	for ; at+span < len(data); at++ {
		if n.begins(data[at:]) {
			return at
		}
	}
	return -1
}

func (n needle) begins(data []byte) bool {
	for i := range len(n.text) {
		if data[i]|n.ignored != n.text[i]|n.ignored {
			return false
		}
	}
	return true
}
