package page

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

// inline appends an SVG as elements, which drawing programs can edit. Its IDs and style sheets are confined to
// the group with that ID. What runs code, leads outside the file or says who made it is left out.
func inline(out []byte, p picture, id string, box shape.Box) ([]byte, error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimLeft(p.data, "\ufeff \t\r\n")))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for depth, opened := 0, false; depth > 0 || !opened; opened = opened || depth > 0 {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			switch element := token.Name.Local; {
			case element == "metadata", element == "foreignObject", token.Name.Space != "" && token.Name.Space != "http://www.w3.org/2000/svg":
				err = decoder.Skip()
			case element == "style":
				var sheet string
				err = decoder.DecodeElement(&sheet, &token)
				out = fmt.Appendf(out, "<style>%s</style>", escaped(confined(sheet, id)))
			default:
				if out = append(append(out, '<'), element...); depth == 0 {
					out, token.Attr = append(append(out, ' '), placement(box)...), rootAttributes(token.Attr, p.size)
				}
				out, depth = append(appendAttributes(out, token.Attr, id), '>'), depth+1
			}
		case xml.EndElement:
			out, depth = fmt.Appendf(out, "</%s>", token.Name.Local), depth-1
		case xml.CharData:
			out = append(out, strings.ReplaceAll(escaped(string(token)), "&#xA;", "\n")...)
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

func rootAttributes(attributes []xml.Attr, size shape.Point) []xml.Attr {
	if !slices.ContainsFunc(attributes, func(a xml.Attr) bool { return a.Name.Local == "viewBox" }) {
		attributes = append(attributes, xml.Attr{Name: xml.Name{Local: "viewBox"}, Value: numbers(0, 0, size.X, size.Y)})
	}
	return slices.DeleteFunc(attributes, func(a xml.Attr) bool { return slices.Contains([]string{"x", "y", "width", "height"}, a.Name.Local) })
}

func appendAttributes(out []byte, attributes []xml.Attr, id string) []byte {
	linked := false
	for _, a := range attributes {
		key, value := a.Name.Local, strings.TrimSpace(a.Value)
		switch {
		case key == "href" && !linked && strings.HasPrefix(value, "#"):
			key, value, linked = "xlink:href", "#"+id+"-"+value[1:], true
		case key == "href" && !linked && strings.HasPrefix(value, "data:image/"):
			key, value, linked = "xlink:href", strings.Join(strings.Fields(value), ""), true
		case key == "space":
			key = "xml:space"
		case a.Name.Space != "", key == "href", key == "xmlns", strings.HasPrefix(strings.ToLower(key), "on"):
			continue
		case key == "id":
			value = id + "-" + value
		default:
			value = withLocalURLs(strings.ReplaceAll(value, "\n", " "), id)
		}
		out = fmt.Appendf(out, ` %s="%s"`, key, escaped(value))
	}
	return out
}

// confined rewrites a style sheet so that it applies only below the element with that ID.
func confined(sheet, id string) string {
	rules, _, _ := syntax.StyleSheet(sheet) // it was read when the picture was parsed
	var css []string
	block := func(declarations []syntax.Declaration) {
		css = append(css, "{")
		for _, d := range declarations {
			css = append(css, d.Name, ":", withLocalURLs(d.Value, id), map[bool]string{true: " !important"}[d.Important], ";")
		}
		css = append(css, "}")
	}
	// A viewer joins the subsets that several panels have of one font.
	for _, face := range syntax.FontFaces(sheet) {
		css = append(css, "@font-face")
		block(face)
	}
	for _, rule := range rules {
		css = append(css, "#", id)
		for _, step := range rule.Selector {
			css = append(css, map[bool]string{false: " ", true: " > "}[step.Child], step.Element)
			if step.Element == "" {
				css = append(css, "*")
			}
			if step.ID != "" {
				css = append(css, "#", id, "-", step.ID)
			}
			css = append(css, strings.Join(append([]string{""}, step.Classes...), "."))
		}
		block(rule.Declarations)
	}
	return strings.Join(css, "")
}

var cssURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)url\([^)]*\)?`) })

// withLocalURLs confines the references in a value to the panel with that ID, and drops those that lead out of the file.
func withLocalURLs(value, id string) string {
	if !strings.Contains(value, "(") {
		return value
	}
	return cssURL().ReplaceAllStringFunc(value, func(call string) string {
		target := strings.Trim(call[len("url("):], "\"') \t\r\n")
		if local, isLocal := strings.CutPrefix(target, "#"); isLocal {
			return "url(#" + id + "-" + local + ")"
		} else if strings.HasPrefix(target, "data:") {
			return call
		}
		return "none"
	})
}
