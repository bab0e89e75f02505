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

// passesIn is Passes for the values of the members with some keys, at any depth, which are strings or lists.
func (s *Sieve) passesIn(data []byte, keys [][]byte) bool {
	for _, key := range keys {
		for _, rest, found := bytes.Cut(data, key); found; _, rest, found = bytes.Cut(rest, key) {
			if s.Passes(rest[:valueLength(rest)]) {
				return true
			}
		}
	}
	return false
}

func valueLength(data []byte) int {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && c == '[':
			depth++
		case !quoted && c == ']':
			depth--
		}
		if !quoted && depth <= 0 {
			return min(i+1, len(data))
		}
	}
	return len(data)
}
