package tomlfile

import (
	"bytes"
	"reflect"
	"sort"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json/jsontext"
)

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n"))
}

// lineInJSON finds the line of a value or, if it is not there, of the nearest that would hold it.
func lineInJSON(data []byte, at jsontext.Pointer) int {
	line, depth := 1, 0
	for decoder := jsontext.NewDecoder(bytes.NewReader(data)); ; {
		if _, err := decoder.ReadToken(); err != nil {
			return line
		}
		if here := decoder.StackPointer(); len(here) > depth && here.Contains(at) {
			line, depth = lineAt(data, decoder.InputOffset()), len(here)
		}
	}
}

// lineInTOML does the same. The parser keeps no positions, so it looks for the shortest beginning of the file that has the value.
func lineInTOML(data []byte, at jsontext.Pointer) int {
	lines := bytes.SplitAfter(data, []byte("\n"))
	// upTo parses the most lines, of the first count, that do not end inside a value.
	upTo := func(count int) (document map[string]any, parsed int) {
		for ; ; count-- {
			text := bytes.Join(lines[:count], nil)
			document = nil
			err := toml.Unmarshal(text, &document)
			if err == nil {
				return document, count
			}
			// A long script is passed over at once, back to its quotes.
			for _, quotes := range []string{`"""`, "'''"} {
				if strings.Contains(err.Error(), quotes) {
					count = min(count, lineAt(text, int64(max(0, bytes.LastIndex(text, []byte(quotes))))))
				}
			}
		}
	}
	whole, _ := upTo(len(lines))
	for at != "" && !holds(whole, at) {
		at = at.Parent()
	}
	last := sort.Search(len(lines), func(count int) bool {
		document, _ := upTo(count)
		return holds(document, at)
	})
	_, before := upTo(max(last-1, 0))
	return before + 1
}

func holds(value any, at jsontext.Pointer) bool {
	plain := func(name string) string { return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name)) }
	for token := range at.Tokens() {
		var next any
		table, _ := value.(map[string]any)
		for name, member := range table {
			if plain(name) == plain(token) {
				next = member
			}
		}
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
			if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < list.Len() {
				next = list.Index(i).Interface()
			}
		}
		if value = next; value == nil {
			return false
		}
	}
	return true
}
