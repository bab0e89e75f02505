// Package frame is the protocol between a kernel's owner, its supervisor and
// the driver inside the interpreter. A frame is a kind byte, a big-endian
// 32-bit length and that many bytes.
package frame

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
)

// Kind says what a frame holds.
type Kind byte

// Frames from the owner. The supervisor passes Execute, Query and Shutdown on to the driver.
const (
	Start     Kind = 'L' // JSON Launch; always the first frame
	Execute   Kind = 'X' // "COUNT STDIN\n" (STDIN is 0 or 1), then the code
	Query     Kind = 'Q' // a question's name and its arguments, a line each; the last may be several
	Interrupt Kind = 'C'
	Answer    Kind = 'A' // a line for the terminal's input
	EndInput  Kind = 'E' // end-of-file on the terminal's input
	Shutdown  Kind = 'T'
)

// Frames from the driver. All that it wrote to its streams before a frame is
// sent on before that frame. After Sync, Output, Prompt, Heard and Message it
// waits for one byte from the supervisor, so that what it writes next comes after.
const (
	Ready  Kind = 'R' // JSON kernel.Info
	Begun  Kind = 'B' // the code can be interrupted from now on; not sent on
	Sync   Kind = 'S' // not sent on
	Output Kind = 'O' // JSON kernel.Output
	Prompt Kind = 'I' // JSON kernel.Output of type input_request
	Heard  Kind = 'h' // a prompt's answer has been read; not sent on
	Done   Kind = 'D' // JSON: the result of an Execute or a Query
)

// Message goes either way, and holds a JSON Envelope. From a Jupyter kernel it
// is anything published; from and to the driver, only a widget's messages.
const Message Kind = 'M'

// Frames from the supervisor itself.
const (
	Sources Kind = 'P' // to the interpreter: the driver's files
	Spawned Kind = 'N' // the interpreter's PID, in decimal
	Stdout  Kind = '1'
	Stderr  Kind = '2'
	Files   Kind = 'F' // JSON observe.Record, before the Done of an Execute
	Used    Kind = 'H' // JSON usage.Record, before the Done of an Execute or before Ended
	Ended   Kind = 'Z' // JSON Exit; always the last frame
)

// Frames for a kernel with a profile, between its owner and its supervisor.
const (
	Order  Kind = 'W' // from the owner, in place of Start: JSON kernel.Order
	Place  Kind = 'G' // JSON kernel.Place
	Vitals Kind = 'V' // JSON: the interpreter's memory and packages
	Env    Kind = 'U' // the kernel's variables, with a zero byte between
	Pad    Kind = 'Y' // either way: a line end, which means nothing
)

// HeaderSize is the length of what precedes a payload.
const HeaderSize = 5

// MaxPayload bounds one frame, and so one rich output.
const MaxPayload = 1 << 30

// Launch tells a supervisor what to start.
type Launch struct {
	Language string   `json:"language"`
	Command  []string `json:"command"`
	Dir      string   `json:"dir"`
	// Env holds bytes because a variable need not be UTF-8.
	Env [][]byte `json:"env"`
	// Interactive makes the PTY the interpreter's input and controlling terminal.
	Interactive bool `json:"interactive"`
	// Observe records the files that the interpreter touches.
	Observe bool `json:"observe,omitzero"`
	// Track is the usage.How by which to find the files that code uses, or empty.
	Track string `json:"track,omitempty"`
	// Jupyter, if set, says that Command starts a Jupyter kernel instead of an interpreter for our driver.
	Jupyter *Jupyter `json:"jupyter,omitempty"`
}

// Jupyter says how to talk to a Jupyter kernel. To such a kernel a Query is a
// request's type, a newline and its content, and the answer is the reply's content.
type Jupyter struct {
	// TCP uses loopback ports instead of socket files.
	TCP                bool `json:"tcp"`
	InterruptByMessage bool `json:"interruptByMessage"`
}

// Envelope is a message of the Jupyter protocol.
type Envelope[Content any] struct {
	Type    string   `json:"type"`
	Buffers [][]byte `json:"buffers,omitempty"`
	Content Content  `json:"content"`
}

// Getenv returns one of the kernel's variables.
func (l Launch) Getenv(name string) string {
	for _, variable := range l.Env {
		if value, found := bytes.CutPrefix(variable, []byte(name+"=")); found {
			return string(value)
		}
	}
	return ""
}

// ParseExecute reads the payload of an Execute frame.
func ParseExecute(payload []byte) (code []byte, answerable bool) {
	header, code, _ := bytes.Cut(payload, []byte("\n"))
	return code, bytes.HasSuffix(header, []byte(" 1"))
}

// Exit says how the interpreter ended.
type Exit struct {
	// Problem is set when it could not be started or broke the protocol.
	Problem string `json:"problem,omitempty"`
	Code    int    `json:"code"`
	// Signal is a name such as SIGKILL.
	Signal      string `json:"signal,omitempty"`
	OutOfMemory bool   `json:"outOfMemory,omitzero"`
	PeakBytes   int64  `json:"peakBytes,omitzero"`
	LimitBytes  int64  `json:"limitBytes,omitzero"`
}

// Append adds one frame to buffer.
func Append(buffer []byte, kind Kind, payload []byte) []byte {
	buffer = binary.BigEndian.AppendUint32(append(buffer, byte(kind)), uint32(len(payload)))
	return append(buffer, payload...)
}

// Write sends one frame in a single write.
func Write(w io.Writer, kind Kind, payload []byte) error {
	_, err := w.Write(Append(make([]byte, 0, HeaderSize+len(payload)), kind, payload))
	return err
}

// ParseHeader decodes the first HeaderSize bytes of a frame.
func ParseHeader(header []byte) (Kind, int, error) {
	size := binary.BigEndian.Uint32(header[1:])
	if size > MaxPayload {
		return 0, 0, fmt.Errorf("a message of %d bytes is over the limit of 1 GiB", size)
	}
	return Kind(header[0]), int(size), nil
}

// Read returns the next frame.
func Read(r io.Reader) (Kind, []byte, error) {
	var header [HeaderSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	kind, size, err := ParseHeader(header[:])
	if err != nil {
		return 0, nil, err
	}
	// Any five bytes can claim a gigabyte, so past this size memory follows what arrives.
	const trusted = 4 << 20
	payload := make([]byte, min(size, trusted))
	_, err = io.ReadFull(r, payload)
	for filled := len(payload); err == nil && filled < size; filled = len(payload) {
		payload = append(payload, make([]byte, min(size-filled, 3*filled))...)
		_, err = io.ReadFull(r, payload[filled:])
	}
	return kind, payload, err
}
