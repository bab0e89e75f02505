package result

import (
	"fmt"
	"slices"
	"sort"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/human"
)

// shortest is how far a string is cut before anything else is given up.
const shortest = 200

// bounds say how much of a tree is written.
type bounds struct {
	// text is the most bytes of a string, and items the most of a list or a large object.
	text, items int
	// all applies them even to pages and to what is spared.
	all bool
	// limit is the size at which writing gives up.
	limit int
}

// within writes the tree in at most limit bytes. It shortens the longest strings first, since that keeps
// every record in sight. If that is not enough it makes the items of pages brief, and then cuts the other lists.
func (n *node) within(limit int) string {
	b := bounds{text: limit, items: limit, limit: limit}
	if whole := n.write(nil, b); len(whole) <= limit {
		return string(whole)
	}
	// raise gives one bound its largest value that fits, and reports whether that is at least least.
	raise := func(bound *int, least int) bool {
		overflows := func(value int) bool {
			*bound = value
			return len(n.write(nil, b)) > limit
		}
		if overflows(least) {
			return false
		}
		*bound = least + sort.Search(limit-least, func(more int) bool { return overflows(least + more + 1) })
		return true
	}
	n.member("memory").spare() // half of a confirmed fact may say the opposite
	fits := raise(&b.text, shortest) || n.briefPages() && raise(&b.text, shortest/5) || raise(&b.items, 1)
	if !fits {
		b.all = true
		raise(&b.items, 0)
	}
	return string(n.write(nil, b))
}

func (n *node) spare() {
	for _, child := range n.items() {
		child.spared = true
		child.spare()
	}
}

// briefPages leaves the items of each page with what tells them apart, and reports whether there is a page.
func (n *node) briefPages() (found bool) {
	const largestMember = 120
	for _, holder := range append([]*node{n}, n.children...) {
		page := holder.member("items")
		if page == nil || page.kind != '[' || holder.kind != '{' {
			continue
		}
		for _, item := range page.children {
			item.drop("digest", "operationId", "sessionId", "kernelGeneration", "startedAt")
			item.children = slices.DeleteFunc(item.children, func(member *node) bool {
				member.drop("session", "approval", "actor", "assessedDigest")
				return member.children != nil && len(member.write(nil, bounds{shortest, shortest, true, largestMember})) > largestMember
			})
		}
		page.page, found = true, true
		holder.add("brief", "[… details of these items left out …]; read one by its id for all of it")
	}
	return found
}

// write appends JSON.
func (n *node) write(out []byte, b bounds) []byte {
	if n.spared && !b.all {
		b.text, b.items = b.limit, b.limit
	}
	switch n.kind {
	case '"':
		return quote(out, human.Cut(n.text, b.text))
	case '{', '[':
	default:
		return append(out, n.text...)
	}
	out = append(out, byte(n.kind))
	for i, child := range n.shown(b) {
		if len(out) > b.limit {
			break
		}
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == '{' {
			out = append(quote(out, child.name), ':')
		}
		out = child.write(out, b)
	}
	if n.kind == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}

// shown keeps both ends of a list, since the newest is at one of them.
func (n *node) shown(b bounds) []*node {
	// A record keeps all its fields; only an object as large as a table is cut.
	const fields = 64
	kept, count := b.items, len(n.children)
	if n.kind == '{' {
		kept = max(kept, min(fields, kept*fields))
	}
	if kept >= count || n.page && !b.all {
		return n.children
	}
	from, to := kept-kept/2, count-kept/2
	note := &node{name: "…", kind: '"', text: fmt.Sprintf("[… numbers %d to %d of %d left out …]", from+1, to, count)}
	return slices.Concat(n.children[:from], []*node{note}, n.children[to:])
}

func quote(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it replaces what is not UTF-8
	return out
}
