package execution

import (
	"strings"

	"omicos/internal/human"
	"omicos/kernel"
)

// Transcript reduces an execution's outputs to the text that its receipt keeps.
type Transcript struct {
	all, stdout, stderr kernel.Tail
	traceback           string
	cut                 bool
	displays            kernel.Collector
}

// NewTranscript returns an empty transcript.
func NewTranscript() *Transcript {
	tail := kernel.Tail{Limit: MaxOutput}
	return &Transcript{all: tail, stdout: tail, stderr: tail}
}

// Add takes the next output.
func (t *Transcript) Add(output kernel.Output) {
	if output.Type != kernel.Stream {
		t.displays.Add(output)
	}
	text := output.PlainText()
	switch {
	case output.IsWidget():
		return // Text adds its last form
	case output.Type == kernel.Error:
		t.traceback = human.Last(strings.TrimSpace(human.Text(text)), MaxOutput)
		return
	case output.Type != kernel.Stream:
		if short := ShortResult(text); short != text {
			text, t.cut = short, true
		}
	case output.Name == kernel.Stderr:
		t.stderr.Write(text)
	default:
		t.stdout.Write(text)
	}
	t.all.Write(text)
}

// ShortResult cuts the text of a result to MaxResult characters.
func ShortResult(text string) string {
	count := 0
	for i := range strings.TrimSuffix(text, "\n") {
		if count++; count == MaxResult && i < len(text)-2 {
			return text[:i] + "…\n"
		}
	}
	return text
}

// Text returns what a receipt keeps.
func (t *Transcript) Text() Text {
	var text Text
	text.Output, text.Truncated = t.all.Text()
	for _, output := range t.displays.Outputs() {
		if output.IsWidget() {
			text.Output += output.PlainText()
		}
	}
	whole := text.Output
	text.Output = human.Last(whole, MaxOutput)
	text.Truncated = text.Truncated || t.cut || len(text.Output) < len(whole)
	text.Stdout, _ = t.stdout.Text()
	text.Stderr, _ = t.stderr.Text()
	return text
}

// Traceback returns the last error's, without colours.
func (t *Transcript) Traceback() string { return t.traceback }
