package kernel

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"omicos/internal/jsonx"
)

const (
	widgetMIME  = "application/vnd.jupyter.widget-view+json"
	redrawEvery = 100 * time.Millisecond
)

// view is a displayed widget, kept current through updates to its display.
type view struct {
	root *model
	// display is the output as it was last sent.
	display Output
	// figures are the pictures inside the widget. Text cannot hold them, so each has a display of its own.
	figures     []Bundle
	sent, stale bool
}

type views struct {
	byDisplay map[string]*view
	stale     []*view
}

// displayed returns the widget that an output shows, or nil.
func (w *widgets) displayed(output Output) *model {
	var reference struct {
		ID string `json:"model_id"`
	}
	if !output.IsWidget() || jsonx.Unmarshal(output.Data[widgetMIME], &reference) != nil {
		return nil
	}
	return w.models[reference.ID]
}

// show returns what the cell gets for an output that no widget has captured.
func (w *widgets) show(output Output) []Output {
	if !w.live {
		return []Output{output}
	}
	if replaced := w.views.byDisplay[output.DisplayID]; replaced != nil {
		replaced.root = nil
		delete(w.views.byDisplay, output.DisplayID)
	}
	root := w.displayed(output)
	if root == nil {
		return []Output{output}
	}
	if output.DisplayID == "" {
		output.DisplayID = "widget-" + root.id
		if earlier := w.views.byDisplay[output.DisplayID]; earlier != nil {
			earlier.root = nil // the new view updates both displays
		}
	}
	v := &view{root: root, display: output}
	if w.views.byDisplay == nil {
		w.views.byDisplay = map[string]*view{}
	}
	w.views.byDisplay[output.DisplayID] = v
	return w.draw(v)
}

// touch schedules a redraw of the views that show m.
func (w *widgets) touch(m *model) {
	for _, v := range m.shownIn {
		if v.stale {
			continue
		}
		if v.stale, w.views.stale = true, append(w.views.stale, v); len(w.views.stale) == 1 {
			time.AfterFunc(redrawEvery, w.redraw)
		}
	}
	m.shownIn = nil // drawing finds them again
}

func (w *widgets) redraw() {
	w.pass(func() (outputs []Output) {
		for _, v := range w.views.stale {
			if v.stale = false; v.root != nil {
				outputs = append(outputs, w.draw(v)...)
			}
		}
		w.views.stale = nil
		return outputs
	})
}

// draw returns the outputs that bring a view up to date.
func (w *widgets) draw(v *view) (outputs []Output) {
	d := drawing{widgets: w, view: v}
	text := jsonx.Raw(d.text(v.root))
	if !v.sent || !slices.Equal(text, v.display.Data["text/plain"]) {
		v.display.Data = maps.Clone(v.display.Data)
		v.display.Data["text/plain"] = text
		outputs = append(outputs, v.display)
		v.display.Type, v.sent = UpdateDisplay, true
	}
	for len(d.figures) < len(v.figures) {
		d.figures = append(d.figures, Bundle{"text/plain": jsonx.Raw("")})
	}
	for i, figure := range d.figures {
		output := Output{Type: DisplayData, Data: figure, DisplayID: fmt.Sprint(v.display.DisplayID, "/", i)}
		if i < len(v.figures) {
			if output.Type = UpdateDisplay; maps.EqualFunc(figure, v.figures[i], slices.Equal) {
				continue
			}
		}
		outputs = append(outputs, output)
	}
	v.figures = d.figures
	return outputs
}
