package result

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/human"
	"omicos/internal/jsonx"
)

// node is a JSON value that keeps the order of its members and the spelling of its numbers.
type node struct {
	// name is set in an object's member.
	name string
	kind jsontext.Kind
	// text is a string's content, or the JSON of another scalar.
	text     string
	children []*node
}

func parse(encoded []byte) (*node, error) {
	return read(jsontext.NewDecoder(bytes.NewBuffer(encoded), jsonx.Lenient()))
}

func read(dec *jsontext.Decoder) (*node, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &node{kind: token.Kind(), text: token.String()}
	if n.kind != '{' && n.kind != '[' {
		return n, nil
	}
	for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
		name := &node{}
		if n.kind == '{' {
			if name, err = read(dec); err != nil {
				return nil, err
			}
		}
		child, err := read(dec)
		if err != nil {
			return nil, err
		}
		child.name, n.children = name.text, append(n.children, child)
	}
	_, err = dec.ReadToken()
	return n, err
}

func (n *node) member(name string) *node {
	for _, child := range n.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

// items and value take a member that is missing for an empty one.
func (n *node) items() []*node { return cmp.Or(n, &node{}).children }
func (n *node) value() string  { return cmp.Or(n, &node{}).text }

func (n *node) add(name, text string) {
	n.children = append(n.children, &node{name: name, kind: '"', text: text})
}

func (n *node) drop(names ...string) {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return slices.Contains(names, child.name) })
}

// thin takes out what only repeats: a receipt's two streams, which its output holds, its colours,
// and the packages that omicos_environment gives; and of a cell's run, all but what came of it.
func (n *node) thin() {
	if output := n.member("output"); output != nil && n.member("stdout") != nil && n.member("operationId") != nil {
		n.drop("stdout", "stderr", "digest")
		output.text = human.Text(output.text)
		if state := n.member("state").value(); state == "queued" || state == "running" {
			n.add("next", "It goes on. Do not run it again: call omicos_execution_status with this id and wait=true.")
		}
		if environment := n.member("environment"); environment != nil {
			environment.drop("packages")
		}
	}
	for _, child := range n.children {
		child.thin()
	}
	if n.member("source") != nil && n.member("runs") != nil {
		n.drop("runs", "metadata")
		if run := n.member("result"); run != nil {
			run.children = slices.DeleteFunc(run.children, func(field *node) bool {
				return !slices.Contains([]string{"id", "state", "output", "truncated", "error"}, field.name)
			})
		}
	}
}

// within writes the tree in at most limit bytes. It shortens the longest strings first, since
// that keeps every record in sight, and the longest lists only if that is not enough.
func (n *node) within(limit int) string {
	const shortest = 200
	if whole := n.write(nil, limit, limit, limit); len(whole) <= limit {
		return string(whole)
	}
	largest := func(over func(int) bool) int { return sort.Search(limit, over) - 1 }
	items := limit
	text := largest(func(text int) bool { return len(n.write(nil, text, items, limit)) > limit })
	if text < shortest {
		text = shortest
		items = largest(func(items int) bool { return len(n.write(nil, text, items, limit)) > limit })
	}
	return string(n.write(nil, text, max(items, 0), limit))
}

// write appends JSON whose strings have at most text bytes, and whose lists and objects at most
// that many items. It gives up once it is past limit.
func (n *node) write(out []byte, text, items, limit int) []byte {
	switch n.kind {
	case '"':
		return quote(out, human.Cut(n.text, text))
	case '{', '[':
	default:
		return append(out, n.text...)
	}
	// A record keeps all its fields; only an object as large as a table is cut.
	const fields = 64
	kept, closing := min(len(n.children), items), byte(']')
	if n.kind == '{' {
		kept, closing = min(len(n.children), max(items, min(fields, items*fields))), '}'
	}
	shown := slices.Clip(n.children[:kept])
	if rest := len(n.children) - kept; rest > 0 {
		shown = append(shown, &node{name: "…", kind: '"', text: fmt.Sprintf("[… %d more left out …]", rest)})
	}
	out = append(out, byte(n.kind))
	for i, child := range shown {
		if len(out) > limit {
			break
		}
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == '{' {
			out = append(quote(out, child.name), ':')
		}
		out = child.write(out, text, items, limit)
	}
	return append(out, closing)
}

func quote(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it replaces what is not UTF-8
	return out
}
