package table

import (
	"bytes"
	"slices"
)

// longestQuote is how far to look for a closing quote before taking the opening one for a plain character.
const longestQuote = 8 << 20

func (r *records) opensQuote() bool {
	for _, c := range r.rest {
		if c != ' ' && (c != '\t' || r.separator != ' ') {
			return c == '"'
		}
	}
	return false
}

// splitQuoted takes a field that begins with a quote. One that is not properly closed is taken as written.
func (r *records) splitQuoted() bool {
	start := len(r.line) - len(r.rest) + bytes.IndexByte(r.rest, '"') + 1
	text := r.unread[start:min(len(r.unread), start+longestQuote)]
	escapes := [...]byte{'"', '\\'}
	if r.separator == ' ' { // write.table's default, in which \" before a space closes nothing
		slices.Reverse(escapes[:])
	}
	for _, escape := range escapes {
		length, after := r.closeQuote(text, escape)
		if after == len(text) && len(text) < longestQuote && !r.atEOF() {
			return false
		}
		if length < 0 {
			r.unclosed = r.unclosed || after == len(text) && escape == '"'
			continue
		}
		if after += start; after > len(r.line) && !r.lineEnd(after) {
			return false
		}
		value := text[:length]
		if bytes.IndexByte(value, '"') >= 0 {
			value = bytes.ReplaceAll(value, []byte{escape, '"'}, []byte{'"'})
		}
		if r.fields, r.rest, r.enclosed, r.unclosed = append(r.fields, value), nil, true, false; after < len(r.line) {
			r.rest = r.line[after+1:]
		}
		return true
	}
	r.split()
	return true
}

// closeQuote gives the length of a quoted value, or -1, and how far it read.
func (r *records) closeQuote(text []byte, escape byte) (length, after int) {
	for {
		found := bytes.IndexByte(text[after:], '"')
		if found < 0 {
			return -1, len(text)
		}
		length, after = after+found, after+found+1
		if escape == '"' && after < len(text) && text[after] == '"' {
			after++
		} else if escape == '"' || length == 0 || text[length-1] != escape {
			break
		}
	}
	for r.separator != ' ' && after < len(text) && text[after] == ' ' {
		after++
	}
	if after < len(text) && !r.separates(text[after]) && text[after] != '\n' && text[after] != '\r' {
		return -1, after
	}
	return length, after
}

func (d dialect) separates(c byte) bool { return c == d.separator || d.separator == ' ' && c == '\t' }
