package page

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strconv"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"omicos/figures/page/pngfile"
	"omicos/figures/svg"
	"omicos/figures/svg/shape"
)

// tracer writes an SVG's shapes as the content of a PDF form.
type tracer struct {
	sheet
	states, objects, patterns dict
	resources                 *stream
	tiles                     map[*svg.Tile][]byte
	// last is the latest path that was filled, and the latest that was stroked.
	last [2]marker
}

// sheet is one content stream.
type sheet struct {
	content []byte
	clip    *svg.Clip
	box     array
	// inks are those in force for filling and for stroking, and pen is too, if they are known.
	inks [2]*color.NRGBA
	pen  *shape.Pen
	// matrix is the last that was written, and matrixText how.
	matrix     shape.Matrix
	matrixText []byte
}

// marker is a path that may come again, as the points of a plot do.
type marker struct {
	path  shape.Path
	paint string
	reach float64
	// form is the name that it has once it has come again.
	form string
}

// trace makes a form, one unit square, of an SVG.
func trace(drawing *svg.Document, size shape.Point) (*stream, error) {
	t := &tracer{states: dict{}, objects: dict{}, patterns: dict{}, tiles: map[*svg.Tile][]byte{}}
	t.resources = &stream{Object: dict{"ExtGState": t.states, "XObject": t.objects, "Pattern": t.patterns}}
	box := boxOf(shape.Box{Max: size})
	var err error
	content := t.apart(box, func() { err = drawing.Trace(size, t) })
	if err != nil {
		return nil, fmt.Errorf("%w; save the panel as PDF", err)
	}
	return deflated(formOf(box, shape.Matrix{A: 1 / size.X, D: -1 / size.Y, F: 1}, t.resources), content), nil
}

func boxOf(b shape.Box) array { return reals(b.Min.X, b.Min.Y, b.Max.X, b.Max.Y) }

// apart gives what draw paints as a content stream of its own.
func (t *tracer) apart(box array, draw func()) []byte {
	outer := t.sheet
	defer func() { t.sheet = outer }()
	t.sheet = sheet{content: []byte("q\n"), box: box}
	draw()
	return append(t.content, 'Q')
}

// enter names a resource.
func enter(kind dict, object types.Object) string {
	key := "R" + strconv.Itoa(len(kind))
	kind[key] = object
	return "/" + key
}

func (t *tracer) add(operator string, operands ...float64) {
	for _, operand := range operands {
		t.content = appendNumber(t.content, operand)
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

// clipTo changes the clip, which loses the inks and the pen.
func (t *tracer) clipTo(within *svg.Clip) {
	if within == t.clip {
		return
	}
	t.add("Q q")
	t.inks, t.pen = [2]*color.NRGBA{}, nil
	for t.clip = within; within != nil; within = within.Outer {
		if t.path(within.Path); len(within.Path) == 0 {
			t.add("re", 0, 0, 0, 0)
		}
		t.add(withRule("W", within.EvenOdd) + " n")
	}
}

// begin saves the state, and applies a matrix. The caller restores it.
func (t *tracer) begin(m shape.Matrix) {
	if m != t.matrix || t.matrixText == nil {
		start := len(t.content)
		t.add("cm", m.A, m.B, m.C, m.D, m.E, m.F)
		t.matrix, t.matrixText, t.content = m, append(t.matrixText[:0], t.content[start:]...), t.content[:start]
	}
	t.content = append(append(t.content, "q "...), t.matrixText...)
}

// place draws an image or a group.
func (t *tracer) place(object *stream, m shape.Matrix, within *svg.Clip, state dict) {
	t.clipTo(within)
	t.begin(m)
	t.add(enter(t.states, state) + " gs " + enter(t.objects, object) + " Do Q")
}

func faded(opacity float64) dict { return dict{"ca": types.Float(opacity), "CA": types.Float(opacity)} }

// The sides of a shape, as indexes.
const (
	inside = iota
	edge
)

// setInk writes only what has changed, which from one point of a plot to the next is little.
func (t *tracer) setInk(side int, ink color.NRGBA) {
	last := t.inks[side]
	if last == nil || last.A != ink.A {
		key := [...]string{"ca", "CA"}[side]
		state := key + strconv.Itoa(int(ink.A))
		t.states[state] = dict{key: types.Float(float64(ink.A) / 255)}
		t.add("/" + state + " gs")
	}
	if last == nil || last.R != ink.R || last.G != ink.G || last.B != ink.B {
		t.add([...]string{"rg", "RG"}[side], float64(ink.R)/255, float64(ink.G)/255, float64(ink.B)/255)
	}
	if last == nil || *last != ink {
		t.inks[side] = new(ink)
	}
}

func (t *tracer) setPen(pen *shape.Pen) {
	if last := t.pen; last != nil && last.Width == pen.Width && last.Cap == pen.Cap && last.Join == pen.Join &&
		last.MiterLimit == pen.MiterLimit && last.DashOffset == pen.DashOffset && slices.Equal(last.Dashes, pen.Dashes) {
		return
	}
	t.pen = new(*pen)
	t.add("w", pen.Width)
	t.add("J", float64(pen.Cap))
	t.add("j", float64(shape.Sharp-pen.Join))
	t.add("M [", max(1, pen.MiterLimit))
	t.add("]", pen.Dashes...)
	t.add("d", pen.DashOffset)
}

func withRule(operator string, evenOdd bool) string {
	if evenOdd {
		return operator + "*"
	}
	return operator
}

func (t *tracer) Paint(path shape.Path, m shape.Matrix, within *svg.Clip, ink svg.Ink, pen *shape.Pen, evenOdd bool) {
	if ink.A == 0 {
		return
	}
	pattern := t.pattern(ink)
	t.clipTo(within)
	side, setPattern, paint, reach := inside, "/Pattern cs %s scn", "f", 1.0
	if pen != nil {
		side, setPattern, paint = edge, "/Pattern CS %s SCN", "S"
		reach += pen.Width * max(1, pen.MiterLimit)
		t.setPen(pen)
	} else if evenOdd {
		paint = "f*"
	}
	t.setInk(side, ink.NRGBA)
	if t.begin(m); pattern != "" {
		t.add(fmt.Sprintf(setPattern, pattern))
	}
	last := &t.last[side]
	direct := func() { t.path(path); t.add(paint) }
	if pattern != "" || last.paint != paint || last.reach != reach || !slices.Equal(last.path, path) {
		*last = marker{path: append(last.path[:0], path...), paint: paint, reach: reach}
		direct()
		t.add("Q")
		return
	}
	if last.form == "" {
		bounds, margin := path.Bounds(), shape.Point{X: reach, Y: reach}
		box := boxOf(shape.Box{Min: bounds.Min.Sub(margin), Max: bounds.Max.Add(margin)})
		last.form = enter(t.objects, &stream{formOf(box, shape.Identity(), dict{}), t.apart(box, direct)}) + " Do Q"
	}
	t.add(last.form)
}

func (t *tracer) Image(img image.Image, m shape.Matrix, within *svg.Clip) {
	size := pointOf(img.Bounds().Size())
	t.place(sampled(img, 8, pngfile.Colour{Channels: 3}), m.Mul(shape.Matrix{A: size.X, D: -size.Y, F: size.Y}), within, faded(1))
}

func (t *tracer) group(draw func()) *stream {
	entries := formOf(t.box, shape.Identity(), t.resources)
	entries["Group"] = dict{"S": name("Transparency"), "CS": name("DeviceRGB"), "I": types.Boolean(true)}
	return deflated(entries, t.apart(t.box, draw))
}

func (t *tracer) Group(opacity float64, draw func()) {
	t.place(t.group(draw), shape.Identity(), nil, faded(opacity))
}

func (t *tracer) Mask(byAlpha bool, mask, draw func()) {
	kind := map[bool]name{false: "Luminosity", true: "Alpha"}[byAlpha]
	state := faded(1)
	state["SMask"] = dict{"S": kind, "G": t.group(mask)}
	t.place(t.group(draw), shape.Identity(), nil, state)
}
