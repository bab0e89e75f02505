package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"omicos/notebook"
)

func newSanitiser() *bluemonday.Policy {
	policy := bluemonday.UGCPolicy()
	policy.AllowDataURIImages()
	policy.RequireNoFollowOnLinks(false)
	policy.AllowElements("kbd", "center")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^t-[a-z]+$`)).OnElements("span")
	policy.AllowAttrs("alt").OnElements("img")
	policy.AllowAttrs("name").OnElements("a")
	policy.AllowAttrs("id").OnElements("h1", "h2", "h3", "h4", "h5", "h6")
	policy.AllowStyles("color", "background-color", "font-weight", "font-style", "text-align", "text-decoration").Globally()
	return policy
}

// clean makes a notebook's HTML safe and self-contained, and notes its headings in contents unless that is nil.
// Parsing it first closes its tags, so that it cannot break the page around it.
func (r *report) clean(markup string, cell notebook.Cell, contents *contents) string {
	root := &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div}
	nodes, err := html.ParseFragment(strings.NewReader(markup), root)
	if err != nil {
		return "<pre>" + html.EscapeString(markup) + "</pre>"
	}
	for _, node := range nodes {
		root.AppendChild(node)
	}
	stylesByID := map[string]string{}
	for _, node := range slices.Collect(root.Descendants()) {
		if style := stylesByID[attribute(node, "id")]; style != "" {
			setAttribute(node, "style", style+attribute(node, "style"))
		}
		switch node.DataAtom {
		case atom.Style:
			collectStyles(node, stylesByID)
		case atom.Img:
			r.embedImage(node, cell)
		case atom.Svg:
			isolate(node)
		case atom.Input:
			showCheckbox(node)
		case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			if contents != nil {
				contents.add(node)
			}
		}
	}
	var closed strings.Builder
	for node := range root.ChildNodes() {
		closed.WriteString(serialise(node))
	}
	return r.sanitiser.Sanitize(closed.String())
}

// collectStyles keeps the rules by which pandas colours single cells, as style sheets are dropped.
func collectStyles(sheet *html.Node, byID map[string]string) {
	if sheet.FirstChild == nil {
		return
	}
	for rule := range strings.SplitSeq(sheet.FirstChild.Data, "}") {
		selectors, declarations, _ := strings.Cut(rule, "{")
		for selector := range strings.SplitSeq(selectors, ",") {
			if id, isID := strings.CutPrefix(strings.TrimSpace(selector), "#"); isID && id != "" {
				byID[id] += strings.Trim(declarations, "; \n") + ";"
			}
		}
	}
}

func serialise(node *html.Node) string {
	var markup strings.Builder
	_ = html.Render(&markup, node)
	return markup.String()
}

func (r *report) embedImage(image *html.Node, cell notebook.Cell) {
	source := attribute(image, "src")
	address, err := r.embed(source, cell)
	if err == nil {
		setAttribute(image, "src", address)
		return
	}
	r.Warn(fmt.Sprintf("the image %s is not embedded: %v", source, err))
	label := "[image: " + cmp.Or(attribute(image, "alt"), source) + "]"
	if isRemote(source) {
		become(image, atom.A, "href", source)
	} else {
		become(image, atom.Span, "class", "t-comment")
	}
	image.AppendChild(&html.Node{Type: html.TextNode, Data: label})
}

// isolate turns inline SVG into an image, which can neither run a script nor load anything.
func isolate(drawing *html.Node) {
	setAttribute(drawing, "xmlns", "http://www.w3.org/2000/svg")
	become(drawing, atom.Img, "src", dataAddress("image/svg+xml", []byte(serialise(drawing))))
}

// showCheckbox keeps the state of a task list's box, as the sanitiser drops all inputs.
func showCheckbox(input *html.Node) {
	has := func(name string) bool {
		return slices.ContainsFunc(input.Attr, func(a html.Attribute) bool { return a.Key == name })
	}
	if attribute(input, "type") == "checkbox" && has("disabled") {
		if input.Type, input.Data = html.TextNode, "☐"; has("checked") {
			input.Data = "☑"
		}
	}
}

func become(node *html.Node, element atom.Atom, name, value string) {
	node.DataAtom, node.Data, node.Namespace = element, element.String(), ""
	node.Attr, node.FirstChild, node.LastChild = []html.Attribute{{Key: name, Val: value}}, nil, nil
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func setAttribute(node *html.Node, name, value string) {
	others := slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
	node.Attr = append(others, html.Attribute{Key: name, Val: value})
}

func showsSomething(cleaned string) bool {
	for tokens := html.NewTokenizer(strings.NewReader(cleaned)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.DataAtom == atom.Img || token.Type == html.TextToken && strings.TrimSpace(token.Data) != "" {
			return true
		}
	}
	return false
}
