package kernel

import (
	"strings"

	"omicos/internal/jsonx"
	"omicos/kernel/frame"
)

// messageContent covers the outputs and comm messages of the Jupyter protocol. A comm's data lands in Data.
type messageContent struct {
	Output
	Transient struct {
		DisplayID string `json:"display_id"`
	} `json:"transient"`
	CommID string `json:"comm_id"`
}

type message = frame.Envelope[messageContent]

// decodeJSON reads what a kernel wrote, which may have Python's bare NaN.
func decodeJSON[T any](payload []byte) (value T, err error) {
	if err = jsonx.Unmarshal(payload, &value); err != nil {
		if repaired, changed := jsonx.QuoteNonFinite(payload); changed {
			return decodeJSON[T](repaired)
		}
	}
	return value, err
}

func malformed(err error) Output {
	return Notice("an output was malformed and is left out: " + err.Error())
}

func decodeOutput(payload []byte) Output {
	output, err := decodeJSON[Output](payload)
	if err != nil {
		return malformed(err)
	}
	return output
}

func (w *widgets) handleMessage(payload []byte) {
	m, err := decodeJSON[message](payload)
	switch kind := OutputType(m.Type); {
	case strings.HasPrefix(m.Type, "comm_"):
		if err == nil {
			w.comm(m)
		}
	case kind != Stream && kind != DisplayData && kind != ExecuteResult && kind != Error && kind != UpdateDisplay && kind != ClearOutput:
	case err != nil:
		w.emit(malformed(err))
	default:
		output := m.Content.Output
		output.Type, output.DisplayID = kind, m.Content.Transient.DisplayID
		w.emit(output)
	}
}
