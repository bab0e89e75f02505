package svg

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"omicos/figures/svg/syntax"
)

// Document is a parsed file. It keeps what it learns while drawing, so only one
// goroutine may use it at a time.
type Document struct {
	file        File
	root        *node
	ids         map[string]*node
	rules       []syntax.Rule // the weakest first
	fonts       []embeddedFont
	styles      map[string][]syntax.Declaration
	images      map[*node]*image.RGBA
	imagePixels int
}

// node is an element or, with no name, the characters between two tags.
type node struct {
	name       string
	text       string
	attributes []syntax.Declaration
	parent     *node
	children   []*node
	// foreignInside says that a child with no prefix is not SVG.
	foreignInside bool
}

func newNode(start xml.StartElement, parent *node) *node {
	n := &node{name: start.Name.Local, parent: parent, attributes: make([]syntax.Declaration, 0, len(start.Attr))}
	for _, a := range start.Attr {
		if name := a.Name.Local; a.Name.Space == "" || name == "href" || name == "space" {
			n.attributes = append(n.attributes, syntax.Declaration{Name: name, Value: strings.TrimSpace(a.Value)})
		}
	}
	return n
}

func (n *node) get(name string) string {
	for _, a := range n.attributes {
		if a.Name == name {
			return a.Value
		}
	}
	return ""
}

// Parse reads the whole document.
func (f File) Parse() (*Document, error) {
	d := &Document{file: f, ids: map[string]*node{}, styles: map[string][]syntax.Declaration{}, images: map[*node]*image.RGBA{}}
	b := builder{Document: d, text: string(f.data)}
	b.source = strings.NewReader(b.text)
	b.decoder = newDecoder(b.source)
	for d.root == nil || b.open != nil {
		if err := b.readToken(); err != nil {
			return nil, err
		}
	}
	rules, unread, ok := syntax.StyleSheet(b.css.String())
	if !ok {
		return nil, unsupported("the CSS %.40q", unread)
	} else if len(rules) > maxSelectors {
		return nil, tooMany(maxSelectors, "CSS selectors")
	}
	slices.SortStableFunc(rules, func(a, b syntax.Rule) int { return cmp.Compare(a.Specificity, b.Specificity) })
	d.rules, d.fonts = rules, embeddedFonts(b.css.String())
	return d, nil
}

type builder struct {
	*Document
	text         string
	source       *strings.Reader // what the decoder has left of text
	decoder      *xml.Decoder
	open         *node
	depth, count int
	css          strings.Builder
}

func (b *builder) readToken() error {
	token, err := b.decoder.Token()
	if mistake, ok := errors.AsType[*xml.SyntaxError](err); ok {
		mistake.Line = 1 + strings.Count(b.text[:len(b.text)-b.source.Len()], "\n")
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	switch token := token.(type) {
	case xml.StartElement:
		n := newNode(token, b.open)
		n.foreignInside = b.open != nil && b.open.foreignInside
		for _, a := range token.Attr {
			if a.Name == (xml.Name{Local: "xmlns"}) {
				n.foreignInside = isForeign(xml.Name{Space: a.Value})
			}
		}
		return b.start(n, isForeign(token.Name))
	case xml.EndElement:
		b.end()
		err = b.readPlainElements()
	case xml.CharData:
		b.characters(token)
	case xml.ProcInst:
		if token.Target == "xml-stylesheet" {
			return unsupported("a style sheet in another file")
		}
	}
	if b.count > maxElements {
		return tooMany(maxElements, "elements")
	}
	return err
}

// readPlainElements goes ahead of the decoder, which takes several times as long, over the points of a plot.
// After an end tag the decoder has read no further.
func (b *builder) readPlainElements() error {
	for b.open != nil && (b.open.name == "g" || b.open.name == "svg") && !b.open.foreignInside && b.count <= maxElements {
		tags, rest := syntax.PlainElement(b.text[len(b.text)-b.source.Len():])
		if tags == nil {
			break
		}
		for _, tag := range tags {
			if err := b.start(&node{name: tag.Name, attributes: tag.Attributes, parent: b.open}, false); err != nil {
				return err
			}
		}
		for range tags {
			b.end()
		}
		b.source.Reset(rest)
	}
	return nil
}

func (b *builder) end() { b.open, b.depth = b.open.parent, b.depth-1 }

func (b *builder) start(n *node, foreign bool) error {
	switch n.name {
	case "script", "set", "animate", "animateTransform", "animateMotion", "animateColor":
		return unsupported("<%s>", n.name)
	}
	if b.depth, b.count = b.depth+1, b.count+1; b.depth > maxDepth {
		return tooMany(maxDepth, "levels of elements")
	}
	if foreign {
		n.name = "metadata"
	}
	if id := n.get("id"); id != "" && b.ids[id] == nil {
		b.ids[id] = n
	}
	if b.open == nil {
		b.root = n
	} else if n.name != "metadata" && n.name != "title" && n.name != "desc" {
		b.open.children = append(b.open.children, n)
	}
	b.open = n
	return nil
}

func (b *builder) characters(text []byte) {
	if b.open == nil {
		return
	}
	switch b.open.name {
	case "style":
		b.css.Write(text)
	case "text", "tspan", "a":
		b.open.children = append(b.open.children, &node{text: string(text)})
		b.count++
	}
}
