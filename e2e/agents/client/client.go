// Package client lets a test act as an agent, through the official Python MCP SDK.
package client

import (
	_ "embed"
	"encoding/json"
	"os"
	"sync"
	"testing"
	"time"

	"omicos/internal/testenv"
)

//go:embed client.py
var program string

// Object is a JSON object.
type Object = map[string]any

// Agent is one MCP client with its own server.
type Agent struct {
	t testing.TB
	// Leave disconnects, and waits until the client has ended.
	Leave func()

	mu       sync.Mutex
	requests *json.Encoder
	replies  []chan reply
}

type reply struct {
	Number   int
	Result   json.RawMessage
	Failure  string
	Progress []string
}

// Start connects to the server that command starts. mode is the SDK's: auto, or legacy for the older handshake.
func Start(p *testenv.Project, mode string, command ...string) *Agent {
	p.T.Helper()
	python := p.Command(testenv.Python(p.T, testenv.Full), append([]string{"-c", program, mode}, command...)...)
	python.Stderr = os.Stderr
	input, _ := python.StdinPipe()
	output, _ := python.StdoutPipe()
	if err := python.Start(); err != nil {
		p.T.Fatal(err)
	}
	a := &Agent{t: p.T, requests: json.NewEncoder(input), Leave: sync.OnceFunc(func() {
		_ = input.Close()
		_ = python.Wait()
	})}
	p.T.Cleanup(a.Leave)
	go func() {
		for lines := json.NewDecoder(output); ; {
			var next reply
			if lines.Decode(&next) != nil {
				return
			}
			a.mu.Lock()
			a.replies[next.Number] <- next
			a.mu.Unlock()
		}
	}()
	return a
}

// Connect starts an agent on omicos mcp.
func Connect(p *testenv.Project, flags ...string) *Agent {
	p.T.Helper()
	return Start(p, "auto", append([]string{testenv.Binary, "mcp"}, flags...)...)
}

func (a *Agent) send(method string, arguments Object) (wait func() reply) {
	a.mu.Lock()
	defer a.mu.Unlock()
	replies := make(chan reply, 1)
	_ = a.requests.Encode(Object{"number": len(a.replies), "method": method, "arguments": arguments})
	a.replies = append(a.replies, replies)
	return func() reply {
		select {
		case got := <-replies:
			return got
		case <-time.After(2 * testenv.Patience):
			return reply{Failure: "no answer to " + method}
		}
	}
}

// Ask calls a method of the SDK's client, such as list_tools, and decodes its result.
func (a *Agent) Ask(into any, method string, arguments Object) {
	a.t.Helper()
	if got := a.send(method, arguments)(); got.Failure != "" || json.Unmarshal(got.Result, into) != nil {
		a.t.Fatalf("%s: %s %s", method, got.Failure, got.Result)
	}
}

// Result is a tool's answer.
type Result struct {
	IsError bool
	Content []struct {
		Type, Text, MimeType string
		Data                 []byte
	}
	// Failure is the SDK's own, such as its time-out.
	Failure  string
	Progress []string
}

// Begin calls a tool. A timeout of zero means none.
func (a *Agent) Begin(tool string, arguments Object, timeout time.Duration) (wait func() Result) {
	call := Object{"name": tool, "arguments": arguments}
	if timeout > 0 {
		call["read_timeout_seconds"] = timeout.Seconds()
	}
	replied := a.send("call_tool", call)
	return func() Result {
		got := replied()
		result := Result{Failure: got.Failure, Progress: got.Progress}
		_ = json.Unmarshal(got.Result, &result)
		return result
	}
}

// Call calls a tool, and waits.
func (a *Agent) Call(tool string, arguments Object) Result { return a.Begin(tool, arguments, 0)() }

// Text is what a model would read.
func (r Result) Text() string {
	if len(r.Content) == 0 {
		return r.Failure
	}
	return r.Content[0].Text
}

// Decode reads a result that must not be an error.
func Decode[T any](t testing.TB, r Result) (value T) {
	t.Helper()
	if r.IsError || json.Unmarshal([]byte(r.Text()), &value) != nil {
		t.Fatalf("the tool answered: %.2000s", r.Text())
	}
	return value
}
