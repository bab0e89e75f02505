package supervisor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/kernel/frame"
	"omicos/kernel/jupyter"
)

// greetEvery is how soon a kernel is asked again when it has replied but we have heard nothing published.
const greetEvery = 20 * time.Millisecond

// jupyterExitGrace is what Jupyter allows. Waiting longer does not pay: some kernels stall while exiting.
const jupyterExitGrace = 2500 * time.Millisecond

var errHungUp = errors.New("it closed its connection but did not exit")

type command struct {
	kind    frame.Kind
	payload []byte
}

// bridge turns the owner's frames into Jupyter's messages and back, on one goroutine.
type bridge struct {
	*process
	launch frame.Launch
	owner  *spool
	log    *processLog
	client *jupyter.Client

	ready bool
	// endOfInput is the answer that this kernel takes for end-of-file.
	endOfInput string
	request    *request
}

// connect returns once the kernel answers and its publications reach us: what
// it publishes before our subscription has arrived is lost.
func (b *bridge) connect(ctx context.Context, connection *jupyter.Connection) (err error) {
	if b.client, err = jupyter.Dial(ctx, connection); err != nil {
		return fmt.Errorf("%w: %w", errHungUp, err)
	}
	var description []byte
	var again <-chan time.Time
	b.askForInfo()
	for subscribed := false; description == nil || !subscribed; {
		select {
		case <-again:
			b.askForInfo()
		case message, open := <-b.client.Incoming:
			switch {
			case !open:
				return errHungUp
			case message.Err != nil:
				return message.Err
			case message.Channel == jupyter.IOPub:
				subscribed = true
			case message.Type == "kernel_info_reply":
				description, again = message.Content, time.After(greetEvery)
			}
		}
	}
	b.announce(description)
	return nil
}

func (b *bridge) askForInfo() string { return b.send(jupyter.Shell, "kernel_info_request", struct{}{}) }

func (b *bridge) send(channel jupyter.Channel, messageType string, content any) string {
	return b.client.Send(channel, messageType, jsonx.Raw(content), jupyter.Header{})
}

func (b *bridge) announce(description []byte) {
	var reply jsonx.Object
	var implementation, version string
	_ = jsonx.Unmarshal(description, &reply)
	reply.Decode("implementation", &implementation)
	language := reply.Child("language_info")
	language.Decode("version", &version)
	if implementation == "ipython" {
		b.endOfInput = string(rune(endOfFile))
	}
	b.ready = true
	b.owner.queue(frame.Ready, jsonx.Raw(map[string]any{
		"version": version, "executable": b.launch.Command[0], "platform": runtime.GOOS + "-" + machine(),
		"ipython": implementation == "ipython", "jupyter": true, "languageInfo": language,
	}))
}

// serve works until the kernel has closed its sockets and all its messages are passed on.
func (b *bridge) serve(commands <-chan command) error {
	for {
		var overdue, settled <-chan time.Time
		if b.request != nil {
			overdue, settled = b.request.overdue, b.request.settled
		}
		select {
		case command := <-commands:
			b.carryOut(command.kind, command.payload)
		case <-overdue:
			b.request.fence = b.askForInfo()
			b.request.overdue = nil
		case <-settled:
			b.allowInterrupts()
		case message, open := <-b.client.Incoming:
			if !open {
				return errHungUp
			}
			b.receive(message)
		}
	}
}

func (b *bridge) carryOut(kind frame.Kind, payload []byte) {
	switch kind {
	case frame.Execute:
		code, answerable := frame.ParseExecute(payload)
		b.log.forget()
		b.beginUse(payload)
		b.request = &request{executes: true, answerable: answerable, id: b.send(jupyter.Shell, "execute_request", map[string]any{
			"code": string(code), "silent": false, "store_history": true, "user_expressions": struct{}{},
			"allow_stdin": answerable, "stop_on_error": false,
		})}
	case frame.Query:
		messageType, content, _ := bytes.Cut(payload, []byte("\n"))
		b.request = &request{id: b.send(jupyter.Shell, string(messageType), jsontext.Value(content))}
	case frame.Message:
		var message frame.Envelope[jsontext.Value]
		if jsonx.Unmarshal(payload, &message) == nil {
			b.send(jupyter.Shell, message.Type, message.Content)
		}
	case frame.Interrupt:
		b.interrupt()
	case frame.Answer:
		b.answer(string(payload), string(payload))
	case frame.EndInput:
		b.answer(b.endOfInput, "")
	case frame.Shutdown:
		b.send(jupyter.Control, "shutdown_request", map[string]bool{"restart": false})
		b.insist(b.request != nil, jupyterExitGrace)
	}
}

func (b *bridge) receive(message jupyter.Incoming) {
	switch {
	case message.Err != nil:
		b.owner.queue(frame.Stderr, fmt.Appendf(nil, "\n[omicos: %v, and is ignored]\n", message.Err))
		return
	case message.Channel == jupyter.IOPub && message.Type != "status" && message.Type != "execute_input":
		// Spliced, because the content need not be strict JSON.
		b.owner.queue(frame.Message, fmt.Appendf(nil, `{"type":%s,"buffers":%s,"content":%s}`,
			jsonx.Raw(message.Type), jsonx.Raw(message.Buffers), message.Content))
	}
	if b.request != nil {
		b.follow(message)
	}
}
