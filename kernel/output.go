package kernel

import (
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

// OutputType is Jupyter's name for a kind of output.
type OutputType string

// The first four are stored in notebooks. The rest act on earlier outputs, or ask for input.
const (
	Stream        OutputType = "stream"
	DisplayData   OutputType = "display_data"
	ExecuteResult OutputType = "execute_result"
	Error         OutputType = "error"
	UpdateDisplay OutputType = "update_display_data"
	ClearOutput   OutputType = "clear_output"
	InputRequest  OutputType = "input_request"
)

// The names of the two streams.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// Output is one thing that code produced. Treat its maps and slices as read-only.
type Output struct {
	Type OutputType `json:"output_type"`
	// Name and Text are a stream's. Text is also an input request's prompt.
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`

	Data      Bundle       `json:"data,omitempty"`
	Metadata  jsonx.Object `json:"metadata,omitempty"`
	Count     int          `json:"execution_count,omitzero"`
	DisplayID string       `json:"display_id,omitempty"`

	ErrorName  string   `json:"ename,omitempty"`
	ErrorValue string   `json:"evalue,omitempty"`
	Traceback  []string `json:"traceback,omitempty"`

	// Wait puts a clear off until the next output.
	Wait     bool `json:"wait,omitzero"`
	Password bool `json:"password,omitzero"`
}

// Bundle holds one value in several forms, by MIME type.
type Bundle map[string]jsontext.Value

// Text returns a textual form, which notebooks may store as a list of lines.
func (b Bundle) Text(mime string) (string, bool) {
	return JoinedText(b[mime])
}

// Bytes returns a form's content: decoded if it is a binary one.
func (b Bundle) Bytes(mime string) ([]byte, bool) {
	text, ok := b.Text(mime)
	if !ok || IsTextual(mime) {
		return []byte(text), ok
	}
	data, err := base64.StdEncoding.DecodeString(text)
	return data, err == nil
}

// IsTextual reports whether a form is stored as text rather than as base64 or JSON.
func IsTextual(mime string) bool {
	return strings.HasPrefix(mime, "text/") || mime == "image/svg+xml" || mime == "application/javascript"
}

// JoinedText reads a JSON string, or a list of strings as one.
func JoinedText(value jsontext.Value) (string, bool) {
	var text string
	if value.Kind() == '"' {
		err := jsonx.Unmarshal(value, &text)
		return text, err == nil
	}
	var lines []string
	ok := value.Kind() == '[' && jsonx.Unmarshal(value, &lines) == nil
	return strings.Join(lines, ""), ok
}

// PlainText is the output as a console would show it, colours included.
func (o Output) PlainText() string {
	switch o.Type {
	case Stream:
		return o.Text
	case Error:
		if len(o.Traceback) == 0 {
			return Result{Name: o.ErrorName, Value: o.ErrorValue}.Summary() + "\n"
		}
		return strings.Join(o.Traceback, "\n") + "\n"
	case DisplayData, ExecuteResult, UpdateDisplay:
		if text, ok := o.Data.Text("text/plain"); ok {
			return text + "\n"
		}
	}
	return ""
}

// TeX is the output's TeX form, if its plain one only names the object that was displayed.
func (o Output) TeX() (string, bool) {
	tex, isTeX := o.Data.Text("text/latex")
	return tex, isTeX && NamesOnly(o.PlainText())
}

// NamesOnly reports whether the plain form of a display says nothing of its content.
func NamesOnly(plain string) bool {
	return strings.TrimSpace(plain) == "" || strings.HasPrefix(plain, "<IPython.core.display.")
}

// Size is roughly the memory that the output takes.
func (o Output) Size() int {
	const overhead = 200
	size := overhead + len(o.Text) + len(o.ErrorValue)
	for _, form := range o.Data {
		size += len(form)
	}
	return size
}

// ErrorOutput is an error that has no traceback.
func ErrorOutput(name, value string) Output {
	return Output{Type: Error, ErrorName: name, ErrorValue: value, Traceback: []string{name + ": " + value}}
}

// Notice is a line from omicos itself among a cell's outputs.
func Notice(text string) Output {
	return Output{Type: Stream, Name: Stderr, Text: "\n[omicos: " + text + "]\n"}
}

// IsWidget reports whether the output shows a widget, which an interactive kernel redraws at every change.
func (o Output) IsWidget() bool { return o.Data[widgetMIME] != nil }

// Stored is the output as nbformat holds it in memory.
func (o Output) Stored() jsonx.Object {
	var fields jsonx.Object
	add := func(name string, value any) {
		fields = append(fields, jsonx.Member{Name: name, Value: jsonx.Raw(value)})
	}
	add("output_type", o.Type)
	switch o.Type {
	case Stream:
		add("name", o.Name)
		add("text", o.Text)
	case Error:
		add("ename", o.ErrorName)
		add("evalue", o.ErrorValue)
		add("traceback", o.Traceback)
	default:
		add("metadata", o.Metadata)
		add("data", o.Data)
	}
	if o.Type == ExecuteResult {
		add("execution_count", o.Count)
	}
	return fields
}
