package supervisor

import (
	"cmp"
	"slices"
	"syscall"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sys/unix"

	"omicos/internal/jsonx"
	"omicos/kernel/frame"
	"omicos/kernel/jupyter"
)

const (
	// settleTime lets a kernel get from announcing code to running it. A signal
	// in between is lost on some kernels, and ends IRkernel.
	settleTime = time.Second
	// overdueAfter is how long the reply and the idle status may be apart before one is suspected lost.
	overdueAfter = 500 * time.Millisecond
)

// request follows one request to a Jupyter kernel, which is over once it has both replied and gone idle.
type request struct {
	id                   string
	executes, answerable bool

	reply         []byte
	replied, idle bool
	// fence is a later request. What has not come before its reply or its idle status never will.
	fence   string
	overdue <-chan time.Time

	settled                               <-chan time.Time
	interruptible, wantsStop, interrupted bool

	prompt   *jupyter.Header
	password bool
}

func (b *bridge) follow(message jupyter.Incoming) {
	r := b.request
	ours := message.Parent.ID == r.id
	if message.Type == "input_request" {
		b.prompt(message.Message)
		return
	}
	if !ours && (r.fence == "" || message.Parent.ID != r.fence) {
		return
	}
	switch {
	case message.Channel == jupyter.Shell:
		if r.replied = true; ours {
			r.reply = message.Content
		}
	case message.Type == "status":
		var status struct {
			State string `json:"execution_state"`
		}
		_ = jsonx.Unmarshal(message.Content, &status)
		if r.idle = r.idle || status.State == "idle"; ours && status.State == "busy" {
			r.settled = time.After(settleTime)
		}
	case message.Type != "execute_input":
		b.allowInterrupts()
	}
	switch {
	case r.replied && (r.idle || !r.executes):
		b.finish()
	case (r.replied || r.idle) && r.overdue == nil && r.fence == "":
		r.overdue = time.After(overdueAfter)
	}
}

func (b *bridge) allowInterrupts() {
	if b.request.interruptible = true; b.request.wantsStop {
		b.interrupt()
	}
}

func (b *bridge) interrupt() {
	r := b.request
	if r == nil || r.replied || r.idle {
		return
	}
	if r.wantsStop = !r.interruptible; r.wantsStop {
		return
	}
	r.interrupted = true
	if b.launch.Jupyter.InterruptByMessage {
		b.send(jupyter.Control, "interrupt_request", struct{}{})
	} else {
		b.signal(syscall.SIGINT)
	}
}

// prompt shows an input request as a terminal would, or ends the input if nobody is there.
func (b *bridge) prompt(message jupyter.Message) {
	var asked struct {
		Prompt   string `json:"prompt"`
		Password bool   `json:"password"`
	}
	_ = jsonx.Unmarshal(message.Content, &asked)
	r := b.request
	if r.prompt, r.password = &message.Header, asked.Password; !r.answerable {
		b.answer(b.endOfInput, "")
		return
	}
	b.owner.queue(frame.Stdout, []byte(asked.Prompt))
	b.owner.queue(frame.Prompt, jsonx.Raw(map[string]any{"output_type": "input_request", "text": asked.Prompt, "password": asked.Password}))
	b.allowInterrupts()
}

func (b *bridge) answer(value, echo string) {
	r := b.request
	if r == nil || r.prompt == nil {
		return
	}
	if r.password {
		echo = ""
	}
	if r.answerable {
		b.owner.queue(frame.Stdout, []byte(echo+"\n"))
	}
	b.client.Send(jupyter.Stdin, "input_reply", jsonx.Raw(map[string]string{"value": value}), *r.prompt)
	r.prompt = nil
}

type executeReply struct {
	Status  string `json:"status"`
	Name    string `json:"ename"`
	Value   string `json:"evalue"`
	Payload []struct {
		Source string         `json:"source"`
		Data   jsontext.Value `json:"data"`
	} `json:"payload,omitempty"`
}

func (b *bridge) finish() {
	r := b.request
	b.request = nil
	if !r.executes {
		answer := map[string]any{"answer": jsontext.Value(r.reply)}
		if !jsontext.Value(r.reply).IsValid(jsonx.Lenient()) {
			answer = map[string]any{"problem": "the kernel gave no answer"}
		}
		b.owner.queue(frame.Done, jsonx.Raw(answer))
		return
	}
	var reply executeReply
	content, _ := jsonx.QuoteNonFinite(r.reply)
	_ = jsonx.Unmarshal(content, &reply)
	for _, payload := range reply.Payload {
		// Jupyter shows help in a pager and saves none of it; only a person needs it.
		if payload.Source == "page" && payload.Data != nil && b.launch.Interactive {
			b.owner.queue(frame.Output, jsonx.Raw(map[string]any{"output_type": "display_data", "data": payload.Data}))
		}
	}
	b.reportUse(b.owner.queue)
	b.owner.queue(frame.Done, jsonx.Raw(reply.result(r.interrupted)))
}

// result words a reply as the driver would have.
func (e executeReply) result(interrupted bool) executeReply {
	switch {
	case e.Status == "ok":
		return executeReply{Status: "ok"}
	case interrupted || e.Name == "KeyboardInterrupt":
		return executeReply{Status: "interrupted", Name: cmp.Or(e.Name, "KeyboardInterrupt"), Value: e.Value}
	case e.Name == "SystemExit" && slices.Contains([]string{"", "0", "None"}, e.Value):
		return executeReply{Status: "exited"}
	case e.Status == "error":
		return executeReply{Status: "error", Name: e.Name, Value: e.Value}
	}
	return executeReply{Status: "error", Name: "Aborted", Value: "the kernel gave up on the code without saying why"}
}

func machine() string {
	var system unix.Utsname
	_ = unix.Uname(&system)
	return unix.ByteSliceToString(system.Machine[:])
}
