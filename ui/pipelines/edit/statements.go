package edit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// statement is a key with its value, or a table with all that is in it, as written.
type statement struct {
	// lead is the comments and empty lines above it.
	lead, text string
	// name is its key within its block, in lower case. A step's own header has none.
	name  string
	table bool
}

// block is the top of a file, or one step.
type block []statement

func (b block) String() string {
	var text strings.Builder
	for _, s := range b {
		text.WriteString(s.lead + s.text)
	}
	return text.String()
}

// split cuts valid TOML into blocks, and returns the comments at its end too.
func split(text string) (top block, steps []block, tail string) {
	into := &top
	for text != "" {
		if line, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(strings.TrimSpace(line)+"#", "#") {
			tail, text = tail+line+"\n", text[min(len(line)+1, len(text)):]
			continue
		}
		s, key := first(text)
		s.lead, tail, text = tail, "", text[len(s.text):]
		switch inSteps := s.table && strings.EqualFold(key[0], "steps"); {
		case inSteps && len(key) == 1:
			steps = append(steps, block{{lead: s.lead, text: s.text}})
			into = &steps[len(steps)-1]
			continue
		case inSteps && len(steps) > 0:
			into, key = &steps[len(steps)-1], key[1:]
		case s.table:
			into = &top
		case len(*into) > 0 && (*into)[len(*into)-1].table:
			(*into)[len(*into)-1].text += s.lead + s.text
			continue
		}
		s.name = strings.ToLower(key[0])
		*into = append(*into, s)
	}
	return top, steps, tail
}

// first finds where a statement ends by asking the parser, which alone knows what is inside a string.
func first(text string) (statement, toml.Key) {
	end, opening := 0, ""
	for line := range strings.Lines(text) {
		if end += len(line); opening != "" && !strings.Contains(line, opening) {
			continue // a long string cannot have ended
		}
		var discarded any
		if meta, err := toml.Decode(text[:end], &discarded); err == nil && len(meta.Keys()) > 0 { // a byte order mark alone has none
			return statement{text: text[:end], table: strings.HasPrefix(strings.TrimSpace(text), "[")}, meta.Keys()[0]
		}
		if _, value, _ := strings.Cut(line, "="); end == len(line) {
			if value = strings.TrimSpace(value); strings.HasPrefix(value, `"""`) || strings.HasPrefix(value, "'''") {
				opening = value[:3]
			}
		}
	}
	return statement{text: text}, toml.Key{""}
}

// with returns the block with a name written as this statement, or left out if that is empty.
func (b block) with(s statement) block {
	named := func(other statement) bool { return other.name == s.name }
	at := slices.IndexFunc(b, named)
	if at >= 0 {
		s.lead = b[at].lead
	}
	b = slices.DeleteFunc(slices.Clone(b), named)
	// A key must come before the block's tables, and a table after its keys.
	tables := slices.IndexFunc(append(b, statement{table: true}), func(other statement) bool { return other.table })
	if at < 0 || s.table && at < tables || !s.table && at > tables {
		at = tables
	}
	if s.text == "" {
		return b
	}
	return slices.Insert(b, at, s)
}

// assignment writes a key. A nil value gives the empty statement.
func assignment(name string, value any) statement {
	if value == nil {
		return statement{name: name}
	}
	return statement{name: name, text: name + " = " + literal(value) + "\n"}
}

func literal(value any) string {
	if table, ok := value.(map[string]any); ok {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(table)) {
			pairs = append(pairs, toml.Key{name}.String()+" = "+literal(table[name]))
		}
		return "{ " + strings.Join(pairs, ", ") + " }"
	}
	if code, ok := value.(string); ok && strings.Contains(code, "\n") && !strings.Contains(code, "\r") { // readable, if it reads back the same
		var back struct{ V string }
		if written := fmt.Sprintf("'''\n%s'''", code); toml.Unmarshal([]byte("V = "+written), &back) == nil && back.V == code {
			return written
		}
	}
	encoded, _ := toml.Marshal(map[string]any{"v": value})
	return strings.TrimSuffix(strings.TrimPrefix(string(encoded), "v = "), "\n")
}
