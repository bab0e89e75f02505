package page

import (
	"context"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"omicos/figures/svg/shape"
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
