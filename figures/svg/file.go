package svg

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"io"
	"math"
	"strings"

	"omicos/figures/svg/shape"
	"omicos/figures/svg/syntax"
)

const (
	// maxPrologue is how far into the data the root's tag must end.
	maxPrologue = 64 << 10
	maxSide     = 1 << 15
	// freeSide is the longer side of a drawing that gives only its proportions.
	freeSide = 640
)

// File is an SVG document of which only the root element has been read.
type File struct {
	// Size is the width and height at 96 pixels to the inch, shrunk if need be to
	// 32,768 on a side. Both are positive.
	Size     image.Point
	viewport shape.Point // the size before shrinking and rounding
	data     []byte
}

// Open reads only the root element of data, which it keeps without copying.
func Open(data []byte) (File, error) {
	data = bytes.TrimLeft(data, "\ufeff \t\r\n")
	if !bytes.HasPrefix(data, []byte("<")) {
		return File{}, ErrFormat
	}
	for decoder := newDecoder(bytes.NewReader(data[:min(len(data), maxPrologue)])); ; {
		token, err := decoder.Token()
		if err != nil && bytes.Contains(data[:min(len(data), maxPrologue)], []byte("<svg")) {
			return File{}, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		start, isStart := token.(xml.StartElement)
		switch {
		case err != nil, isStart && (start.Name.Local != "svg" || isForeign(start.Name)):
			return File{}, ErrFormat
		case isStart && len(data) > maxBytes:
			return File{}, tooMany(maxBytes>>20, "MiB of SVG")
		case isStart:
			return fileFor(newNode(start, nil), data)
		}
	}
}

func fileFor(root *node, data []byte) (File, error) {
	// A percentage comes out as zero: there is no page to take it from.
	width, hasWidth := syntax.Length(root.get("width"), 0, defaultFontSize)
	height, hasHeight := syntax.Length(root.get("height"), 0, defaultFontSize)
	hasWidth = hasWidth && !strings.HasSuffix(root.get("width"), "%")
	hasHeight = hasHeight && !strings.HasSuffix(root.get("height"), "%")

	size, scale := shape.Point{X: 300, Y: 150}, 1.0
	if box, ok := viewBox(root); ok {
		size = box.Size()
		switch {
		case hasWidth:
			scale = width / size.X
		case hasHeight:
			scale = height / size.Y
		default:
			scale = max(1, freeSide/max(size.X, size.Y))
		}
	}
	if size = size.Mul(scale); hasWidth {
		size.X = width
	}
	if hasHeight {
		size.Y = height
	}
	if (shape.Box{Max: size}).Empty() || math.IsInf(size.X+size.Y, 0) {
		return File{}, fmt.Errorf("%w: it has no area", ErrDamaged)
	}
	shown := size.Mul(min(1, maxSide/max(size.X, size.Y)))
	return File{Size: image.Pt(max(1, int(shown.X+0.5)), max(1, int(shown.Y+0.5))), viewport: size, data: data}, nil
}

func newDecoder(source io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(source)
	decoder.Entity = map[string]string{"nbsp": "\u00a0"}
	// A notebook holds SVG as Unicode, whatever the declaration says. Bytes that
	// are not UTF-8 are still refused.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder
}

func isForeign(name xml.Name) bool {
	return name.Space != "" && name.Space != "http://www.w3.org/2000/svg"
}
