// Package svg draws the SVG that plotting libraries write: that of matplotlib,
// R's svg(), svglite and Graphviz, and simple drawings made by hand. It reads no
// file and makes no request, whatever a document refers to.
//
// # Drawn
//
//   - Paths and the basic shapes, with both fill rules, caps, joins, dashes and markers.
//   - g, a, use, symbol, switch and nested svg, with transforms and view boxes.
//   - Clip paths, masks, opacity, linear and radial gradients, and patterns.
//   - PNG, JPEG and GIF images in base64 data URLs.
//   - text and tspan, with anchors, baselines, lists of positions and textLength.
//   - Style attributes, and style sheets that select by element, class, id,
//     ancestor and parent.
//
// # Drawn differently from a browser
//
//   - Text has no kerning. Unless its font is embedded as WOFF, TTF or OTF, it is
//     set in the Go fonts, whose italics are slanted and whose monospace has no bold.
//   - An enlarged image keeps square pixels, as the cells of a heat map should.
//   - Upright rectangles with no stroke snap to pixels, so a mesh has no seams.
//
// # Refused
//
// [ErrUnsupported] names what cannot be drawn faithfully: filters (but for the
// colour matrices in cairo's masks), foreignObject, textPath, scripts, animation,
// blend modes, CSS transforms and variables, other selectors, at-rules but
// @font-face, vertical, right-to-left, decorated or gradient-filled text,
// characters that those fonts lack (Go's have Latin, Greek, Cyrillic and common
// symbols), clips, masks and patterns sized by a bounding box, and references
// outside the document.
//
// # Limits
//
// [ErrTooLarge] is returned past 64 MiB of SVG, 500,000 elements, 2,000,000
// elements drawn (counting each use), 2,000,000 segments in a path, 100,000
// characters in a text, 2,000 CSS selectors, 128 levels of nesting or reference,
// 8 levels of layers, masks and patterns (fewer above 16 megapixels), 50
// megapixels of embedded images, 40 megapixels of output, or as much work as
// painting a thousand million pixels. Fonts past 64, or 64 MiB, are passed over.
package svg

import (
	"errors"
	"fmt"

	"omicos/figures/termgfx/raster"
)

const (
	maxBytes       = 64 << 20
	maxElements    = 500_000
	maxVisits      = 2_000_000
	maxCharacters  = 100_000
	maxSelectors   = 2000
	maxDepth       = 128
	maxFonts       = 64
	maxFontBytes   = 64 << 20
	maxLayers      = 8
	maxLayerPixels = 128_000_000
	maxImagePixels = 50_000_000
	maxPixels      = 40_000_000
	maxWork        = 1_000_000_000
)

var (
	// ErrFormat means that the data does not start as SVG does.
	ErrFormat = errors.New("not an SVG image")
	// ErrDamaged means that the document breaks the rules of XML or SVG.
	ErrDamaged = errors.New("damaged SVG")
	// ErrUnsupported means that the document needs something that is not drawn.
	ErrUnsupported = errors.New("cannot draw this SVG")
	// ErrTooLarge means that one of the limits was passed.
	ErrTooLarge = raster.ErrTooLarge
	// ErrTooSlow is the ErrTooLarge for too much work. A smaller size may succeed.
	ErrTooSlow = fmt.Errorf("%w: it would take too long to draw", ErrTooLarge)
)

func unsupported(format string, arguments ...any) error {
	return fmt.Errorf("%w: it uses %s", ErrUnsupported, fmt.Sprintf(format, arguments...))
}

func unreadable(name, value string) error { return unsupported("%.40s=%.40q", name, value) }

func tooMany(limit int, what string) error {
	return fmt.Errorf("%w: more than %d %s", ErrTooLarge, limit, what)
}
