package kernel

import (
	"strings"
	"sync"
	"unicode/utf8"

	"omicos/internal/human"
)

const backlogLimit = 1 << 20

// outlet hands outputs to the running request. What threads and child processes
// write between requests waits for the next one.
type outlet struct {
	mu            sync.Mutex
	sink          func(Output)
	backlog       []Output
	size, dropped int
}

func (o *outlet) emit(output Output) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.sink != nil:
		o.sink(output)
	case o.size < backlogLimit:
		o.backlog, o.size = append(o.backlog, output), o.size+output.Size()
	default:
		o.dropped += output.Size()
	}
}

func (o *outlet) connect(sink func(Output)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sink = sink
	for _, output := range o.drainLocked() {
		sink(output)
	}
}

func (o *outlet) disconnect() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sink = nil
}

func (o *outlet) takeBacklog() []Output {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.drainLocked()
}

func (o *outlet) drainLocked() []Output {
	backlog := o.backlog
	if o.dropped > 0 {
		backlog = append(backlog, Notice("about "+human.Bytes(int64(o.dropped))+" more, written while no cell ran, was not kept"))
	}
	o.backlog, o.size, o.dropped = nil, 0, 0
	return backlog
}

// textDecoder turns one stream's bytes into text, holding back a character that a read has split.
type textDecoder struct {
	name string
	held []byte
}

func (d *textDecoder) decode(data []byte) Output {
	if len(d.held) > 0 {
		data = append(d.held, data...)
	}
	end := len(data)
	for i := end - 1; i >= max(0, end-utf8.UTFMax); i-- {
		if utf8.RuneStart(data[i]) {
			if !utf8.FullRune(data[i:]) {
				end = i
			}
			break
		}
	}
	d.held = data[end:]
	return d.output(data[:end])
}

func (d *textDecoder) finish() Output {
	held := d.held
	d.held = nil
	return d.output(held)
}

func (d *textDecoder) output(data []byte) Output {
	text := string(data)
	if !utf8.Valid(data) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return Output{Type: Stream, Name: d.name, Text: text}
}
