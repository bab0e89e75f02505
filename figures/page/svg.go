package page

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

func escaped(text string) string {
	var safe strings.Builder
	_ = xml.EscapeText(&safe, []byte(text)) // a builder cannot fail
	return safe.String()
}

func (p *Plan) svg(ctx context.Context, notes *Notes) ([]byte, error) {
	parts := make([][]byte, len(p.Panels))
	err := p.each(ctx, func(i int, panel Panel) (err error) {
		picture, id := p.pictures[i], fmt.Sprint("panel", i+1)
		box := panel.fit(picture.size)
		part := fmt.Appendf(nil, "<g id=%q>\n", id)
		if picture.format == SVG {
			part, err = inline(part, picture, id, box)
		} else if _, err = picture.decode(); err == nil {
			part = fmt.Appendf(part, `<image %s xlink:href="data:image/%s;base64,`, placement(box), map[Format]string{PNG: "png", JPEG: "jpeg"}[picture.format])
			part = append(base64.StdEncoding.AppendEncode(part, picture.data), `"/>`...)
		}
		if parts[i] = append(part, "\n</g>\n"...); panel.Label != "" {
			parts[i] = fmt.Appendf(parts[i], `<text x="%d" y="%d" font-family="'Source Sans 3', Arial, sans-serif" font-weight="bold" font-size="%d">%s</text>`+"\n",
				panel.X, panel.Y+labelBaseline, labelSize, escaped(panel.Label))
		}
		return err
	})
	width, height := p.Millimetres()
	file := fmt.Appendf(nil, `%s<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="%.7gmm" height="%.7gmm" viewBox="0 0 %d %d">`+"\n",
		xml.Header, width, height, p.Width, p.Height)
	if notes != nil {
		file = fmt.Appendf(file, "<title>%s</title>\n<desc>%s</desc>\n<metadata>%s</metadata>\n", escaped(notes.Title), escaped(notes.Caption), escaped(string(notes.Provenance)))
	}
	file = fmt.Appendf(file, `<rect width="%d" height="%d" fill="white"/>`+"\n", p.Width, p.Height)
	return slices.Concat(file, slices.Concat(parts...), []byte("</svg>\n")), err
}

func placement(box shape.Box) string {
	return fmt.Sprintf(`x="%.3f" y="%.3f" width="%.3f" height="%.3f"`, box.Min.X, box.Min.Y, box.Size().X, box.Size().Y)
}

// inline appends an SVG as elements, which drawing programs can edit. Its IDs and style sheets are confined to
// the group with that ID. What runs code, leads outside the file or says who made it is left out.
func inline(out []byte, p picture, id string, box shape.Box) ([]byte, error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimLeft(p.data, "\ufeff \t\r\n")))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	local := strings.NewReplacer("url(#", "url(#"+id+"-", `url("#`, `url("#`+id+"-", "url('#", "url('#"+id+"-")
	for depth := 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return out, nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch element := token.Name.Local; {
			case element == "metadata", element == "foreignObject", token.Name.Space != "" && token.Name.Space != "http://www.w3.org/2000/svg":
				err = decoder.Skip()
			case element == "style":
				var sheet string
				err = decoder.DecodeElement(&sheet, &token)
				out = fmt.Appendf(out, "<style>%s</style>", escaped(local.Replace(confined(sheet, id))))
			default:
				if out = append(append(out, '<'), element...); depth == 0 {
					out, token.Attr = append(append(out, ' '), placement(box)...), rootAttributes(token.Attr, p.size)
				}
				out, depth = append(appendAttributes(out, token.Attr, id, local), '>'), depth+1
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
}

func rootAttributes(attributes []xml.Attr, size shape.Point) []xml.Attr {
	if !slices.ContainsFunc(attributes, func(a xml.Attr) bool { return a.Name.Local == "viewBox" }) {
		attributes = append(attributes, xml.Attr{Name: xml.Name{Local: "viewBox"}, Value: numbers(0, 0, size.X, size.Y)})
	}
	return slices.DeleteFunc(attributes, func(a xml.Attr) bool { return slices.Contains([]string{"x", "y", "width", "height"}, a.Name.Local) })
}

func appendAttributes(out []byte, attributes []xml.Attr, id string, local *strings.Replacer) []byte {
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
			value = local.Replace(strings.ReplaceAll(value, "\n", " "))
		}
		out = fmt.Appendf(out, ` %s="%s"`, key, escaped(value))
	}
	return out
}

// confined rewrites a style sheet so that it applies only below the element with that ID.
func confined(sheet, id string) string {
	rules, _, _ := syntax.StyleSheet(sheet) // it was read when the picture was parsed
	var css []string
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
		css = append(css, "{")
		for _, d := range rule.Declarations {
			css = append(css, d.Name, ":", d.Value, map[bool]string{true: " !important"}[d.Important], ";")
		}
		css = append(css, "}")
	}
	return strings.Join(css, "")
}
