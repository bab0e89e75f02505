// Package sixel encodes images as DEC sixel graphics. Choosing the palette is
// a step of its own, so each crop of a scrolling figure costs one quick pass.
package sixel

import (
	"fmt"
	"image"
	"strconv"

	"github.com/charmbracelet/x/ansi"
)

const (
	bandHeight = 6
	// keepBackground stops the terminal from filling up the last band, which
	// would paint over the text below the image.
	keepBackground = 1
)

// Encode returns the escape sequence that draws img at the cursor. The image
// may be a sub-image.
func Encode(img *image.Paletted) string {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	b := band{width: width, dots: make([]byte, width*len(img.Palette))}
	var body []byte
	for top := 0; top < height; top += bandHeight {
		if top > 0 {
			body = append(body, '-')
		}
		for y := top; y < min(top+bandHeight, height); y++ {
			b.addRow(img.Pix[y*img.Stride:][:width], y-top)
		}
		body = b.flush(body)
	}

	payload := fmt.Appendf(nil, `"1;1;%d;%d`, width, height)
	// Unused colours are defined too: tmux fills a gap in the palette with a
	// definition that makes xterm drop the image.
	for i, c := range img.Palette {
		red, green, blue, _ := c.RGBA()
		payload = fmt.Appendf(payload, "#%d;2;%d;%d;%d", i, percent(red), percent(green), percent(blue))
	}
	return ansi.SixelGraphics(0, keepBackground, 0, append(payload, body...))
}

func percent(channel uint32) uint32 { return (channel*100 + 0x7fff) / 0xffff }

// A band collects six rows of pixels as one row of dot patterns per colour.
type band struct {
	width int
	dots  []byte
	end   [MaxColors]int // per colour, one past its last column in this band
}

func (b *band) addRow(pixels []byte, row int) {
	for x, c := range pixels {
		b.dots[int(c)*b.width+x] |= 1 << row
		b.end[c] = max(b.end[c], x+1)
	}
}

// flush appends the band to out and empties it.
func (b *band) flush(out []byte) []byte {
	start := len(out)
	for c, end := range &b.end {
		if end == 0 {
			continue
		}
		if len(out) > start {
			out = append(out, '$')
		}
		dots := b.dots[c*b.width:][:end]
		out = appendRuns(strconv.AppendInt(append(out, '#'), int64(c), 10), dots)
		clear(dots)
		b.end[c] = 0
	}
	return out
}

func appendRuns(out, dots []byte) []byte {
	for len(dots) > 0 {
		n := 1
		for n < len(dots) && dots[n] == dots[0] {
			n++
		}
		if n > 3 {
			out = strconv.AppendInt(append(out, '!'), int64(n), 10)
		} else {
			n = 1
		}
		out = append(out, '?'+dots[0])
		dots = dots[n:]
	}
	return out
}
