package kernel

import (
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/kernel/frame"
)

// widgets plays the part of a browser for ipywidgets: it keeps every model's
// state, and diverts outputs into an Output widget while code is inside one.
// All of a kernel's outputs pass through it.
type widgets struct {
	// live keeps the text of displayed widgets current.
	live bool
	sink func(Output)

	// passing keeps outputs in order. It is apart from mu so that the sink may ask for the state.
	passing sync.Mutex
	mu      sync.Mutex
	models  map[string]*model
	// capturing are the Output widgets that code is inside, the innermost last.
	capturing []*model
	// unsent are the Output widgets whose content the kernel has not been told.
	unsent []*model
	views  views
}

// model is one widget.
type model struct {
	id      string
	state   map[string]jsontext.Value
	buffers []widgetBuffer
	closed  bool
	capture *capture // only an Output widget has one
	shownIn []*view
}

type widgetBuffer struct {
	Data     []byte         `json:"data"`
	Encoding string         `json:"encoding"`
	Path     jsontext.Value `json:"path"`
}

// field reads one value of a model's state; it is zero if absent or of another type.
func field[T any](m *model, name string) (value T) {
	_ = jsonx.Unmarshal(m.state[name], &value)
	return value
}

// pass changes the state, and sends on the outputs that come of it.
func (w *widgets) pass(change func() []Output) {
	w.passing.Lock()
	defer w.passing.Unlock()
	w.mu.Lock()
	outputs := change()
	w.mu.Unlock()
	for _, output := range outputs {
		w.sink(output)
	}
}

func (w *widgets) emit(output Output) {
	if output.Type == Stream && output.Text == "" {
		return
	}
	w.pass(func() []Output {
		if len(w.capturing) == 0 || output.Type == InputRequest || output.Type == UpdateDisplay {
			return w.show(output)
		}
		m := w.capturing[len(w.capturing)-1]
		if m.capture.add(output) && !slices.Contains(w.unsent, m) {
			w.unsent = append(w.unsent, m)
		}
		w.touch(m)
		return nil
	})
}

func (w *widgets) comm(message message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	id, data := message.Content.CommID, message.Content.Data
	m := w.models[id]
	if message.Type == "comm_close" && m != nil {
		m.closed = true
		w.touch(m)
	}
	var changes map[string]jsontext.Value
	// An echo repeats what we sent, and may be older than what we hold.
	if method, _ := data.Text("method"); method == "echo_update" || jsonx.Unmarshal(data["state"], &changes) != nil {
		return
	}
	if m == nil {
		if changes["_model_name"] == nil {
			return
		}
		m = &model{id: id, state: changes}
		w.models[id] = m
		if field[string](m, "_model_name") == "OutputModel" && field[string](m, "_model_module") == "@jupyter-widgets/output" {
			m.capture = &capture{}
		}
	}
	maps.Copy(m.state, changes)
	m.setBuffers(data["buffer_paths"], message.Buffers)
	if m.capture != nil && changes["outputs"] != nil {
		// A browser goes on from what the kernel sets; nbclient only from the first value.
		m.capture.setByKernel(field[[]Output](m, "outputs"), w.live || message.Type == "comm_open")
	}
	if m.capture != nil && changes["msg_id"] != nil {
		w.capturing = slices.DeleteFunc(w.capturing, func(other *model) bool { return other == m })
		if field[string](m, "msg_id") != "" {
			w.capturing = append(w.capturing, m)
		}
	}
	w.touch(m)
}

func (m *model) setBuffers(pathList jsontext.Value, contents [][]byte) {
	var paths []jsontext.Value
	_ = jsonx.Unmarshal(pathList, &paths)
	for i, path := range paths[:min(len(paths), len(contents))] {
		buffer := widgetBuffer{Data: contents[i], Encoding: "base64", Path: path}
		if at := slices.IndexFunc(m.buffers, func(old widgetBuffer) bool { return string(old.Path) == string(path) }); at >= 0 {
			m.buffers[at] = buffer
		} else {
			m.buffers = append(m.buffers, buffer)
		}
	}
}

// beginCell returns the messages that tell the kernel what its Output widgets hold.
func (w *widgets) beginCell() (messages [][]byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range w.unsent {
		if !m.closed {
			messages = append(messages, jsonx.Raw(frame.Envelope[any]{Type: "comm_msg", Content: map[string]any{
				"comm_id": m.id,
				"data":    map[string]any{"method": "update", "buffer_paths": []any{}, "state": map[string]any{"outputs": m.capture.stored()}},
			}}))
		}
	}
	w.capturing, w.unsent = nil, nil
	return messages
}

// metadata is the state in the form that notebooks store.
func (w *widgets) metadata() jsontext.Value {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.models) == 0 {
		return nil
	}
	models := map[string]any{}
	for id, m := range w.models {
		if m.capture != nil && m.capture.ahead {
			m.state["outputs"] = m.capture.stored()
		}
		entry := map[string]any{"state": m.state}
		for _, name := range []string{"model_name", "model_module", "model_module_version"} {
			entry[name] = m.state["_"+name]
		}
		if m.buffers != nil {
			entry["buffers"] = m.buffers
		}
		models[id] = entry
	}
	value, _ := jsonx.Canonical(map[string]any{ // every part was decoded from JSON
		"application/vnd.jupyter.widget-state+json": map[string]any{"state": models, "version_major": 2, "version_minor": 0},
	})
	return value
}
