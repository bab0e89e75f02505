package page

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strconv"

	"omicos/figures/page/pngfile"
	"omicos/figures/svg"
	"omicos/figures/svg/shape"
)

// tracer writes an SVG's shapes as the content of a PDF form.
type tracer struct {
	content         []byte
	clip            *svg.Clip
	box             array
	states, objects dict
	resources       *stream
}

// trace makes a form, one unit square, of an SVG.
func trace(drawing *svg.Document, size shape.Point) (*stream, error) {
	t := &tracer{content: []byte("q\n"), box: reals(0, 0, size.X, size.Y), states: dict{}, objects: dict{}}
	t.resources = &stream{Object: dict{"ExtGState": t.states, "XObject": t.objects}}
	if err := drawing.Trace(size, t); err != nil {
		return nil, fmt.Errorf("%w; save the panel as PDF", err)
	}
	return deflated(formOf(t.box, shape.Matrix{A: 1 / size.X, D: -1 / size.Y, F: 1}, t.resources), append(t.content, 'Q')), nil
}

func (t *tracer) add(operator string, operands ...float64) {
	for _, operand := range operands {
		t.content = append(strconv.AppendFloat(t.content, math.Round(operand*1e6)/1e6, 'f', -1, 64), ' ')
	}
	t.content = append(append(t.content, operator...), '\n')
}

func (t *tracer) path(path shape.Path) {
	for _, s := range path {
		switch s.Verb {
		case shape.Move:
			t.add("m", s.To.X, s.To.Y)
		case shape.Line:
			t.add("l", s.To.X, s.To.Y)
		case shape.Cubic:
			t.add("c", s.Control1.X, s.Control1.Y, s.Control2.X, s.Control2.Y, s.To.X, s.To.Y)
		case shape.Close:
			t.add("h")
		}
	}
}

// begin saves the state, within a clip. The caller restores it.
func (t *tracer) begin(within *svg.Clip, m shape.Matrix, opacity float64) {
	if within != t.clip {
		t.add("Q q")
		for t.clip = within; within != nil; within = within.Outer {
			if t.path(within.Path); len(within.Path) == 0 {
				t.add("re", 0, 0, 0, 0)
			}
			t.add(withRule("W", within.EvenOdd) + " n")
		}
	}
	t.add("q")
	t.add("cm", m.A, m.B, m.C, m.D, m.E, m.F)
	if opacity < 1 {
		state := fmt.Sprintf("A%.0f", 1000*opacity)
		t.states[state] = dict{"ca": reals(opacity)[0], "CA": reals(opacity)[0]}
		t.add("/" + state + " gs")
	}
}

func withRule(operator string, evenOdd bool) string {
	if evenOdd {
		return operator + "*"
	}
	return operator
}

func (t *tracer) Paint(path shape.Path, m shape.Matrix, within *svg.Clip, ink color.NRGBA, pen *shape.Pen, evenOdd bool) {
	if ink.A == 0 {
		return
	}
	t.begin(within, m, float64(ink.A)/255)
	setColour, paint := "rg", withRule("f", evenOdd)
	if pen != nil {
		setColour, paint = "RG", "S"
		t.add(fmt.Sprintf("w %d J %d j %sM [%s] %sd", pen.Cap, shape.Sharp-pen.Join, numbers(max(1, pen.MiterLimit)), numbers(pen.Dashes...), numbers(pen.DashOffset)), pen.Width)
	}
	t.add(setColour, float64(ink.R)/255, float64(ink.G)/255, float64(ink.B)/255)
	t.path(path)
	t.add(paint + " Q")
}

func (t *tracer) Image(img image.Image, m shape.Matrix, within *svg.Clip) {
	size := pointOf(img.Bounds().Size())
	t.begin(within, m.Mul(shape.Matrix{A: size.X, D: -size.Y, F: size.Y}), 1)
	t.place(sampled(img, 8, pngfile.Colour{Channels: 3}))
}

func (t *tracer) Group(opacity float64, draw func()) {
	outer, clip := t.content, t.clip
	t.content, t.clip = []byte("q\n"), nil
	draw()
	entries := formOf(t.box, shape.Identity(), t.resources)
	entries["Group"] = dict{"S": name("Transparency")}
	group := deflated(entries, append(t.content, 'Q'))
	t.content, t.clip = outer, clip
	t.begin(nil, shape.Identity(), opacity)
	t.place(group)
}

func (t *tracer) place(object *stream) {
	key := "X" + strconv.Itoa(len(t.objects))
	t.objects[key] = object
	t.add("/" + key + " Do Q")
}
