package kernel

import (
	"html"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/jsonx"
)

// anyMessage is drawn from few names, so that widgets often hold, show and capture one another.
var anyMessage = rapid.Custom(func(t *rapid.T) []byte {
	id := rapid.SampledFrom([]string{"a", "b", "c"})
	value := rapid.SampledFrom([]any{
		nil, -1, 7, 0.5, true, "", "png", "IPY_MODEL_a", []int{9, 0}, []string{"IPY_MODEL_a", "IPY_MODEL_b"}, []any{nil, map[string]any{}},
	})
	state := rapid.MapOf(rapid.SampledFrom([]string{
		"value", "min", "max", "index", "_options_labels", "children", "titles", "layout", "outputs", "msg_id", "format",
	}), value).Draw(t, "state")
	state["_model_module"] = "@jupyter-widgets/output"
	state["_model_name"] = rapid.SampledFrom([]string{"OutputModel", "IntProgressModel", "HBoxModel", "ImageModel"}).Draw(t, "model")
	return jsonx.Raw(map[string]any{
		"type":    rapid.SampledFrom([]string{"comm_open", "comm_msg", "comm_close", "stream", "display_data", "clear_output", "other"}).Draw(t, "type"),
		"buffers": rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 0, 2).Draw(t, "buffers"),
		"content": map[string]any{"comm_id": id.Draw(t, "comm"), "name": Stdout, "text": "x", "data": map[string]any{
			"state": state, "buffer_paths": value.Draw(t, "paths"), widgetMIME: map[string]string{"model_id": id.Draw(t, "shown")},
		}},
	})
})

func TestAnyMessagesLeaveAStateThatCanBeSaved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := widgets{live: rapid.Bool().Draw(t, "live"), sink: func(Output) {}, models: map[string]*model{}}
		for _, payload := range rapid.SliceOfN(anyMessage, 5, 40).Draw(t, "messages") {
			if rapid.IntRange(0, 9).Draw(t, "damage") == 9 {
				payload = payload[:len(payload)/2]
			}
			w.handleMessage(payload)
			w.redraw()
		}
		if state := w.metadata(); state.IsValid() != (len(w.models) > 0) {
			t.Fatalf("got %s", state)
		}
	})
}

func TestALabelKeepsItsWordsAndLosesItsTags(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		if got := withoutTags("<b class='x'>" + html.EscapeString(text) + "</b>"); got != strings.Join(strings.Fields(text), " ") {
			t.Fatalf("got %q", got)
		}
	})
}
