package termgfx

import (
	"errors"
	"image"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func svgOf(body string) Image {
	return Image{Data: []byte(`<svg xmlns="http://www.w3.org/2000/svg" width="300pt" height="150pt" viewBox="0 0 400 200">` + body + `</svg>`)}
}

func TestSVGIsSizedAndDrawn(t *testing.T) {
	g := offscreen(t, Blocks)
	must(t, g.Add("plot", svgOf(`<rect y="100" width="400" height="100" fill="red"/>`)))
	size := g.Fit("plot", Size{100, 100})
	if size != (Size{40, 10}) {
		t.Fatalf("size %v", size)
	}
	rows := g.Rows("plot", size, 0, 10)
	if top, bottom := drawn(g, rows[0]), drawn(g, rows[9]); !strings.Contains(top, "2;255;255;255") || !strings.Contains(bottom, "2;255;0;0") {
		t.Errorf("top %q, bottom %q", top, bottom)
	}
}

func TestZoomedSVGStaysSharp(t *testing.T) {
	file, err := openSource(svgOf(`<path d="M0 0H205.5V200H100z"/>`).Data)
	must(t, err)
	paint, err := file.load()
	must(t, err)
	canvas, err := paint(image.Rect(200, 100, 220, 110), image.Pt(40, 10), image.Pt(10, 20))
	must(t, err)
	if left, right := canvas.RGBAAt(109, 50), canvas.RGBAAt(110, 50); left.R != 0 || right.R != 0xff {
		t.Errorf("the edge goes from %v to %v", left, right)
	}
}

func TestSVGThatCannotBeDrawnSaysWhy(t *testing.T) {
	g := offscreen(t, Sixel)
	for body, want := range map[string]string{`<foreignObject/>`: "it uses <foreignObject>", `<g>`: "damaged SVG"} {
		must(t, g.Add("plot", svgOf(body)))
		if frame := ansi.Strip(drawn(g, g.Rows("plot", Size{60, 10}, 0, 1)[0])); !strings.Contains(frame, want) {
			t.Errorf("%s: %q", body, frame)
		}
	}
	if err := g.Add("plot", Image{Data: []byte("<html><svg/></html>")}); !errors.Is(err, ErrFormat) {
		t.Errorf("HTML: %v", err)
	}
}
