package result

import (
	"bytes"
	"cmp"
	"slices"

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
	// page marks a list that must keep all its items, since its cursor would pass those left out. spared marks text that is cut last.
	page, spared bool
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
