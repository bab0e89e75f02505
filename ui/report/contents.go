package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// deepestListed is the last level of heading in the table of contents.
const deepestListed = 3

type heading struct {
	level    int
	id, text string
}

// contents is the table of contents.
type contents struct {
	headings []heading
	// repeats has every ID, with the last number that was added to tell another from it.
	repeats map[string]int
}

// add names a heading as Jupyter does, so that the notebook's own links to it work.
func (c *contents) add(node *html.Node) {
	var text strings.Builder
	for part := range node.Descendants() {
		if part.Type == html.TextNode {
			text.WriteString(part.Data)
		}
	}
	words := strings.Fields(text.String())
	if len(words) == 0 {
		return
	}
	name := cmp.Or(attribute(node, "id"), strings.Join(words, "-"))
	found := heading{int(node.Data[1] - '0'), name, strings.Join(words, " ")}
	for c.repeats[found.id] > 0 {
		c.repeats[name]++
		found.id = fmt.Sprintf("%s-%d", name, c.repeats[name])
	}
	setAttribute(node, "id", found.id)
	c.headings, c.repeats[found.id] = append(c.headings, found), 1
}

func (c *contents) title() string {
	if len(c.headings) == 0 {
		return ""
	}
	return c.headings[0].text
}

// html is empty for a report with too few headings to need it.
func (c *contents) html() string {
	listed := slices.DeleteFunc(slices.Clone(c.headings), func(h heading) bool { return h.level > deepestListed })
	if len(listed) < 2 {
		return ""
	}
	top := slices.MinFunc(listed, func(a, b heading) int { return a.level - b.level }).level
	var markup strings.Builder
	markup.WriteString("<nav aria-label=\"Contents\">\n<p>Contents</p>\n")
	for _, h := range listed {
		fmt.Fprintf(&markup, "<a class=\"depth%d\" href=\"#%s\">%s</a>\n", h.level-top, html.EscapeString(h.id), html.EscapeString(h.text))
	}
	return markup.String() + "</nav>\n"
}
