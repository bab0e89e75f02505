package kernel

import (
	"encoding/base64"
	"html"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/jsonx"
)

const (
	barWidth = 20
	// drawnTextLimit keeps each redraw of a talkative Output widget cheap.
	drawnTextLimit = 64 << 10
)

// drawing is one pass over a view's widgets.
type drawing struct {
	*widgets
	view    *view
	figures []Bundle
	// within guards against a box that holds itself.
	within []*model
}

// watch has the view redrawn when m changes.
func (d *drawing) watch(m *model) {
	if !slices.Contains(m.shownIn, d.view) {
		m.shownIn = append(m.shownIn, d.view)
	}
}

func (d *drawing) referred(reference string) *model {
	return d.models[strings.TrimPrefix(reference, "IPY_MODEL_")]
}

func (d *drawing) hidden(m *model) bool {
	layout := d.referred(field[string](m, "layout"))
	if layout == nil {
		return false
	}
	d.watch(layout)
	return field[string](layout, "display") == "none" || field[string](layout, "visibility") == "hidden"
}

// text is a widget as a terminal can show it.
func (d *drawing) text(m *model) string {
	if m == nil || m.closed || slices.Contains(d.within, m) {
		return ""
	}
	if d.watch(m); d.hidden(m) {
		return ""
	}
	d.within = append(d.within, m)
	defer func() { d.within = d.within[:len(d.within)-1] }()
	kind := strings.TrimSuffix(field[string](m, "_model_name"), "Model")
	switch {
	case m.capture != nil:
		return d.captured(m.capture.outputs)
	case m.state["children"] != nil:
		return d.box(m, kind == "HBox")
	case kind == "Image" && len(m.buffers) > 0 && slices.Contains([]string{"png", "jpeg"}, field[string](m, "format")):
		d.figures = append(d.figures, Bundle{
			"image/" + field[string](m, "format"): jsonx.Raw(base64.StdEncoding.EncodeToString(m.buffers[0].Data)),
			"text/plain":                          jsonx.Raw("Image"),
		})
		return ""
	}
	return control(m, kind)
}

func (d *drawing) box(m *model, row bool) string {
	var parts []string
	titles := field[[]string](m, "titles")
	for i, child := range field[[]string](m, "children") {
		if i < len(titles) && titles[i] != "" {
			parts = append(parts, titles[i]+":")
		}
		if part := d.text(d.referred(child)); part != "" {
			parts, row = append(parts, part), row && !strings.Contains(part, "\n")
		}
	}
	if row {
		return strings.Join(parts, " ")
	}
	return strings.Join(parts, "\n")
}

func (d *drawing) captured(outputs []Output) string {
	var text streamText
	for _, output := range outputs {
		if inner := d.displayed(output); inner != nil {
			text.write(d.text(inner) + "\n")
		} else if output.Data["image/png"] != nil || output.Data["image/jpeg"] != nil {
			d.figures = append(d.figures, output.Data)
		} else {
			text.write(LastLines(output.PlainText(), drawnTextLimit))
		}
	}
	shown, _ := text.last(drawnTextLimit)
	return strings.TrimRight(shown, "\r\n")
}

// control is a widget that holds no others, on one line.
func control(m *model, kind string) string {
	label, value := withoutTags(field[string](m, "description")), plainValue(m)
	switch {
	case strings.HasSuffix(kind, "Progress"):
		return strings.TrimSpace(label + " " + bar(field[float64](m, "value"), field[float64](m, "min"), field[float64](m, "max")))
	case kind == "Button":
		return "[" + label + "]"
	case kind == "Checkbox" || kind == "ToggleButton":
		return strings.TrimSpace(map[bool]string{true: "[x] ", false: "[ ] "}[field[bool](m, "value")] + label)
	case kind == "Password":
		value = strings.Repeat("•", min(len(value), 8))
	case strings.HasPrefix(kind, "HTML"):
		value = withoutTags(value)
	case m.state["_options_labels"] != nil:
		value = chosenOptions(m)
	case m.state["value"] == nil:
		value = "<" + kind + ">"
	}
	if label == "" {
		return value
	}
	return strings.TrimSuffix(label, ":") + ": " + value
}

func plainValue(m *model) string {
	if value := m.state["value"]; value.Kind() != '"' {
		return human.Headline(string(value), 200)
	}
	return field[string](m, "value")
}

func chosenOptions(m *model) string {
	labels, chosen := field[[]string](m, "_options_labels"), field[[]int](m, "index")
	if m.state["index"].Kind() == '0' {
		chosen = []int{field[int](m, "index")}
	}
	var names []string
	for _, i := range chosen {
		if i >= 0 && i < len(labels) {
			names = append(names, labels[i])
		}
	}
	return strings.Join(names, ", ")
}

func bar(value, low, high float64) string {
	filled := 0
	if share := (value - low) / (high - low); share > 0 {
		filled = int(min(share, 1) * barWidth)
	}
	return strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)
}

// withoutTags is the words of a label's HTML. tqdm pads its labels with figure spaces.
func withoutTags(markup string) string {
	var text strings.Builder
	for markup != "" {
		before, rest, opened := strings.Cut(markup, "<")
		tag, after, closed := strings.Cut(rest, ">")
		if !opened || !closed {
			text.WriteString(markup)
			break
		}
		text.WriteString(before)
		if name := strings.Trim(tag, "/ "); slices.Contains([]string{"br", "p", "div", "li", "td", "th"}, name) {
			text.WriteByte(' ')
		}
		markup = after
	}
	return strings.Join(strings.Fields(html.UnescapeString(text.String())), " ")
}
