package assemblies

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"omicos/figures/assembly"
	"omicos/figures/page"
	"omicos/ui/form"
	"omicos/ui/shelf"
	"omicos/ui/syntax"
)

// fetch learns what some origins show, and gives them to then, pinned. One that fails is reported, and given as zero.
func (e *editor) fetch(origins []assembly.Origin, then func([]assembly.Origin)) {
	shelf.Fetch(e.env, func(r shelf.Reader) (all []assembly.Picture, failures error) {
		for _, origin := range origins {
			p, err := e.gallery.fetch(r, origin)
			all, failures = append(all, p.Picture), errors.Join(failures, err)
		}
		return all, failures
	}, func(all []assembly.Picture, err error) {
		if err != nil {
			e.env.Fail(err)
		}
		var pinned []assembly.Origin
		for _, p := range all {
			e.pictures[p.Origin], pinned = p, append(pinned, p.Origin)
		}
		then(pinned)
	})
}

func (e *editor) add(origins ...assembly.Origin) {
	e.fetch(origins, func(pinned []assembly.Origin) {
		for _, origin := range pinned {
			if len(e.Layout.Panels) == page.MaxPanels {
				e.env.Warn("An assembly has at most %d panels.", page.MaxPanels)
			} else if origin != (assembly.Origin{}) {
				e.change(func() { e.addBelow(origin) })
				e.list.Index = len(e.Layout.Panels) - 1
			}
		}
	})
}

// addBelow gives a new panel a row of its own, and the first letter that is free.
func (e *editor) addBelow(origin assembly.Origin) {
	layout := &e.Layout
	frames, _ := page.Grid(layout.Width, 0, 2, []page.Cell{{Aspect: e.pictures[origin].Aspect}})
	frame := frames[0]
	for _, panel := range layout.Panels {
		frame.Y = min(page.MaxSide-frame.Height, max(frame.Y, panel.Y+panel.Height+page.Gap))
	}
	for i := range page.MaxPanels {
		frame.Label, _ = assembly.Lettering(e.lettering, i)
		if !slices.ContainsFunc(layout.Panels, func(p assembly.Panel) bool { return p.Label == frame.Label }) {
			break
		}
	}
	layout.Height, layout.Panels = max(layout.Height, frame.Y+frame.Height), append(layout.Panels, assembly.Panel{Origin: origin, Frame: frame})
}

func (e *editor) fillGrid() {
	const usualAspect = 0.75
	var cells []page.Cell
	for _, panel := range e.Layout.Panels {
		cells = append(cells, page.Cell{Aspect: cmp.Or(e.pictures[panel.Origin].Aspect, usualAspect)})
	}
	var frames []page.Frame
	frames, e.Layout.Height = page.Grid(e.Layout.Width, e.height, cmp.Or(e.columns, assembly.UsualColumns(len(cells))), cells)
	for i, frame := range frames {
		frame.Label, _ = assembly.Lettering(e.lettering, i)
		e.Layout.Panels[i].Frame = frame
	}
}

// recogniseGrid lets a saved grid go on arranging itself. Only its frames were stored.
func (e *editor) recogniseGrid() {
	for columns := 0; !e.gridded && columns <= page.MaxPanels; columns++ {
		trial := editor{state: e.state, pictures: e.pictures}
		trial.columns, trial.Layout.Panels = columns, slices.Clone(e.Layout.Panels)
		if trial.fillGrid(); trial.Layout.Size == e.Layout.Size && slices.Equal(trial.Layout.Panels, e.Layout.Panels) {
			e.gridded, e.columns = true, columns
		}
	}
}

func (e *editor) remove() {
	e.change(func() { e.Layout.Panels = slices.Delete(e.Layout.Panels, e.list.Index, e.list.Index+1) })
}

// swap exchanges two pictures. Places and letters stay.
func (e *editor) swap(by int) {
	if from, to := e.list.Index, e.list.Index+by; to >= 0 && to < len(e.Layout.Panels) {
		e.change(func() {
			panels := e.Layout.Panels
			panels[from].Origin, panels[to].Origin = panels[to].Origin, panels[from].Origin
		})
		e.list.Index = to
	}
}

// nudge moves or sizes the selected panel by steps, as far as the page lets it. The page grows downwards.
func (e *editor) nudge(by page.Frame) {
	e.change(func() {
		f, layout := &e.Layout.Panels[e.list.Index].Frame, &e.Layout
		step := max(1, layout.Width/90)
		f.Width, f.Height = max(page.MinPanel, min(layout.Width, f.Width+step*by.Width)), max(page.MinPanel, min(page.MaxSide, f.Height+step*by.Height))
		f.X, f.Y = max(0, min(layout.Width-f.Width, f.X+step*by.X)), max(0, min(page.MaxSide-f.Height, f.Y+step*by.Y))
		e.gridded, layout.Height = false, max(layout.Height, f.Y+f.Height)
	})
}

func (e *editor) useLatest() {
	var old, latest []assembly.Origin
	for _, panel := range e.Layout.Panels {
		old, latest = append(old, panel.Origin), append(latest, panel.Latest())
	}
	e.fetch(latest, func(pinned []assembly.Origin) {
		e.change(func() {
			for i, panel := range e.Layout.Panels {
				if at := slices.Index(old, panel.Origin); at >= 0 {
					e.Layout.Panels[i].Origin = cmp.Or(pinned[at], panel.Origin)
				}
			}
		})
	})
}

// try makes a change from a form, or shows there why the layout cannot have it.
func (e *editor) try(f *form.Form, step func()) {
	e.change(step)
	content := e.Content
	content.Title = e.Name()
	err := content.Layout.Check()
	if len(content.Layout.Panels) > 0 {
		err = content.Check()
	}
	if err != nil {
		e.undo()
		f.Fail(err)
	} else {
		f.Close()
	}
}

// askWords calls then once the assembly has a title.
func (e *editor) askWords(verb string, then func()) {
	t := e.env.T
	title, caption := form.Text(t("Title"), cmp.Or(e.Title, t("Figure")+" 1")).Required(), form.Long(t("Caption"), e.Caption, syntax.Plain)
	if e.Title == "" {
		title.Suggested()
	}
	form.Open(e.env, t("Title and caption"), verb, []*form.Field{title, caption}, func(f *form.Form) {
		if e.try(f, func() { e.Title, e.Caption = title.Value(), caption.Value() }); !e.env.Showing(f) {
			then()
		}
	}).Guarded = true
}

func (e *editor) askPanel() {
	t, index := e.env.T, e.list.Index
	frame := e.Layout.Panels[index].Frame
	numbers, fields := []*int{&frame.X, &frame.Y, &frame.Width, &frame.Height}, []*form.Field{form.Text(t("Label"), frame.Label)}
	for i, name := range []string{t("From the left"), t("From the top"), t("Width"), t("Height")} {
		fields = append(fields, form.Text(name, strconv.Itoa(*numbers[i])))
	}
	form.Open(e.env, e.pictures[e.Layout.Panels[index].Origin].Title, t("apply"), fields, func(f *form.Form) {
		for i, number := range numbers {
			var ok bool
			if *number, ok = f.Int(fields[i+1]); !ok {
				return
			}
		}
		frame.Label = fields[0].Value()
		e.try(f, func() { e.gridded, e.Layout.Panels[index].Frame = false, frame })
	}).Note = t("In pixels, on a page of %d×%d.", e.Layout.Width, e.Layout.Height)
}

func (e *editor) askPage() {
	t := e.env.T
	now, _ := page.Page{Size: e.Layout.Size}.Millimetres()
	var widths []form.Option
	for _, column := range page.Columns() {
		widths = append(widths, form.Option{Value: fmt.Sprint(column.MM), Label: fmt.Sprintf("%g mm", column.MM)})
	}
	current := fmt.Sprintf("%.5g", now)
	if !slices.ContainsFunc(widths, func(o form.Option) bool { return o.Value == current }) {
		current = "other"
	}
	width := form.Choice(t("Width"), current, append(widths, form.Option{Value: "other", Label: t("other")})...).Help(t("Nature's columns are 89 and 183 mm; Cell's are 85 and 174."))
	other := form.Text(t("Width in mm"), fmt.Sprintf("%.5g", now)).When(func() bool { return width.Value() == "other" })
	height := form.Text(t("Height in mm"), blankIfZero(math.Round(float64(e.height)*now/float64(e.Layout.Width)))).Placeholder(t("as the panels need"))
	grid := form.Toggle(t("Fill a grid"), e.gridded).Help(t("It replaces the places and labels that were set by hand."))
	columns := form.Text(t("Columns"), blankIfZero(e.columns)).Placeholder(t("as the panels need")).When(grid.On)
	letters := form.Choice(t("Letters"), e.lettering, append(form.Options("a", "A", "1"), form.Option{Value: "none", Label: t("none")})...).When(grid.On)
	form.Open(e.env, t("Page"), t("apply"), []*form.Field{width, other, height, grid, columns, letters}, func(f *form.Form) {
		if width.Value() != "other" {
			other.Set(width.Value())
		}
		mm, isWidth := f.Float(other)
		tall, isHeight := f.Float(height)
		if count, isCount := f.Int(columns); isWidth && isHeight && isCount {
			e.try(f, func() {
				e.gridded, e.columns, e.height, e.lettering = grid.On(), max(0, min(count, page.MaxPanels)), page.Pixels(tall), letters.Value()
				e.resize(page.Size{Width: page.Pixels(mm), Height: e.height, WidthMM: mm})
			})
		}
	})
}

func blankIfZero[N int | float64](n N) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

// resize scales the panels to a page's width. A height of zero becomes what they need.
func (e *editor) resize(size page.Size) {
	scale := func(length int) int { return length * size.Width / max(1, e.Layout.Width) }
	bottom := page.MinSide
	for i := range e.Layout.Panels {
		f := &e.Layout.Panels[i].Frame
		f.X, f.Y, f.Width, f.Height = scale(f.X), scale(f.Y), scale(f.Width), scale(f.Height)
		bottom = max(bottom, f.Y+f.Height)
	}
	size.Height = cmp.Or(size.Height, bottom)
	e.Layout.Size = size
}
