package store

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"omicos/internal/jsonx"
)

// Member is how a record stores a member with that value, for Query.Has.
func Member(name string, value any) string { return `"` + name + `":` + string(jsonx.Raw(value)) }

// Sieve rules out JSON that cannot hold some text in any letter case, many times faster than decoding it would.
// It is for one goroutine, and for JSON that escapes no more than it must.
type Sieve struct {
	// needle is the longest piece of the text that is stored alike in every case, once folded.
	needle []byte
	// letters has the spellings of each letter beyond ASCII that has several.
	letters [][]string
	folded  []byte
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
	s.needle = bytes.Clone(s.fold([]byte(longest)))
	return s
}

// fold sets the bit that tells the cases of ASCII apart in every byte, eight at a time. That makes some
// other bytes alike too, which only lets a little more through.
func (s *Sieve) fold(data []byte) []byte {
	s.folded = append(s.folded[:0], data...)
	rest := s.folded
	for ; len(rest) >= 16; rest = rest[16:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)|0x2020202020202020)
		binary.LittleEndian.PutUint64(rest[8:], binary.LittleEndian.Uint64(rest[8:])|0x2020202020202020)
	}
	for i := range rest {
		rest[i] |= 0x20
	}
	return s.folded
}

// Passes reports whether data may hold the text.
func (s *Sieve) Passes(data []byte) bool {
	for _, spellings := range s.letters {
		found := false
		for _, spelling := range spellings {
			found = found || bytes.Contains(data, []byte(spelling))
		}
		if !found {
			return false
		}
	}
	return len(s.needle) == 0 || bytes.Contains(s.fold(data), s.needle)
}

// passesIn narrows a Passes of the same data to the values of some members, at any depth, which are strings or lists.
func (s *Sieve) passesIn(data []byte, keys [][]byte) bool {
	if len(s.needle) == 0 {
		return true
	}
	for _, key := range keys {
		for _, rest, found := bytes.Cut(data, key); found; _, rest, found = bytes.Cut(rest, key) {
			if bytes.Contains(s.folded[len(data)-len(rest):][:valueLength(rest)], s.needle) {
				return true
			}
		}
	}
	return false
}

// valueLength is exact for a string or a list of them. For anything else it may be too much.
func valueLength(data []byte) int {
	if !bytes.HasPrefix(data, []byte("[")) {
		return stringLength(data)
	}
	at := 0
	for at < len(data) && data[at] != ']' && !bytes.HasPrefix(data[at:], []byte("[]")) {
		at += 1 + stringLength(data[at+1:]) // after the bracket or a comma
	}
	return at
}

// stringLength is all of data if that does not begin with a string.
func stringLength(data []byte) int {
	for at := 1; len(data) > 0 && data[0] == '"'; at++ {
		quote := bytes.IndexByte(data[at:], '"')
		if quote < 0 {
			break
		}
		at += quote
		if escapes := at - len(bytes.TrimRight(data[:at], `\`)); escapes%2 == 0 {
			return at + 1
		}
	}
	return len(data)
}
