// Package scripted is a model server for tests, on loopback, since no provider can be reached from them.
// It speaks both wire formats, and fails the test on a request that the providers document as invalid.
package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"omicos/internal/config"
)

// Reply is the answer to one request.
type Reply struct {
	Thinking, Text string
	Calls          []Call
	// Hold, if set, is waited for after Text. Rest follows it.
	Hold chan struct{}
	Rest string
	// Break drops the connection after Text, and Fail sends an error event there.
	Break bool
	Fail  string
	// TooLong ends it as a reply that met its limit.
	TooLong bool

	// Status, if set, is sent with Body and Header in place of all that.
	Status int
	Body   string
	Header http.Header
}

// Call is a tool call. Arguments need not be JSON.
type Call struct{ ID, Name, Arguments string }

// Calling is a reply with one call.
func Calling(tool string, arguments map[string]any) Reply {
	spelled, _ := json.Marshal(arguments)
	return Reply{Calls: []Call{{"call_1", tool, string(spelled)}}}
}

// Server gives its replies in order.
type Server struct {
	API, URL string

	t        testing.TB
	mu       sync.Mutex
	replies  []Reply
	requests []Request
}

// Start starts a server in one format.
func Start(t testing.TB, api string, replies ...Reply) *Server {
	s := &Server{API: api, t: t, replies: replies}
	server := httptest.NewServer(s)
	s.URL = server.URL
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return s
}

// Settings is the server's table for a user's file. More of its settings may follow.
func (s *Server) Settings(name string) string {
	return fmt.Sprintf("[[chat.models]]\nmodel = %q\napi = %q\nurl = %q\n", name, s.API, s.URL)
}

// Add adds replies.
func (s *Server) Add(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, replies...)
}

// Requests are those so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last is the latest request.
func (s *Server) Last() Request {
	all := s.Requests()
	return all[len(all)-1]
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request, err := parse(s.API, r, body)
	s.mu.Lock()
	s.requests = append(s.requests, request)
	if err != nil || len(s.replies) == 0 {
		s.t.Errorf("the model's server got %v: %.3000s", cmp.Or(err, fmt.Errorf("a request too many")), body)
		s.replies = slices.Insert(s.replies, 0, Reply{Status: http.StatusBadRequest})
	}
	reply := s.replies[0]
	s.replies = s.replies[1:]
	s.mu.Unlock()

	for name, values := range reply.Header {
		w.Header()[name] = values
	}
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, reply.Body)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	out := stream{w, r}
	if s.API == config.Anthropic {
		out.anthropic(reply)
	} else {
		out.openAI(reply)
	}
}

type (
	object = map[string]any
	stream struct {
		http.ResponseWriter
		request *http.Request
	}
)

func (s stream) send(name string, data any) {
	spelled, _ := json.Marshal(data)
	if name != "" {
		_, _ = fmt.Fprintf(s, "event: %s\n", name)
	}
	_, _ = fmt.Fprintf(s, "data: %s\n\n", spelled)
	s.ResponseWriter.(http.Flusher).Flush()
}

// pieces splits text as a model would, but a long one into no more than some hundreds.
func pieces(text string, each func(string)) {
	for piece := range slices.Chunk([]rune(text), 5+len(text)/200) {
		each(string(piece))
	}
}

// text sends a reply's, and reports whether the reply goes on.
func (s stream) text(reply Reply, each func(string)) bool {
	pieces(reply.Text, each)
	if reply.Hold != nil {
		select {
		case <-reply.Hold:
		case <-s.request.Context().Done():
			return false
		}
	}
	if pieces(reply.Rest, each); reply.Break {
		panic(http.ErrAbortHandler)
	}
	if reply.Fail != "" {
		s.send("error", object{"type": "error", "error": object{"type": "overloaded_error", "message": reply.Fail}})
	}
	return reply.Fail == ""
}

func (r Reply) ending(complete, calls, tooLong string) string {
	switch {
	case r.TooLong:
		return tooLong
	case r.Calls != nil:
		return calls
	}
	return complete
}

// Every reply reports 100 tokens in, 60 of them cached, and 7 out.
func (s stream) openAI(reply Reply) {
	delta := func(delta object, finish any) {
		s.send("", object{"object": "chat.completion.chunk", "usage": nil, "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	_, _ = io.WriteString(s, ": keep-alive\n\n")
	delta(object{"role": "assistant", "content": nil}, nil)
	pieces(reply.Thinking, func(piece string) { delta(object{"content": nil, "reasoning_content": piece}, nil) })
	if !s.text(reply, func(piece string) { delta(object{"content": piece}, nil) }) {
		return
	}
	for i, call := range reply.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}}}}, nil)
		pieces(call.Arguments, func(piece string) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}}, nil)
		})
	}
	delta(object{}, reply.ending("stop", "tool_calls", "length"))
	s.send("", object{"choices": []object{}, "usage": object{"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": object{"cached_tokens": 60}}})
	_, _ = io.WriteString(s, "data: [DONE]\n\n")
}

func (s stream) anthropic(reply Reply) {
	index := -1
	event := func(kind string, data object) {
		data["type"] = kind
		s.send(kind, data)
	}
	start := func(block object) {
		if index++; index > 0 {
			event("content_block_stop", object{"index": index - 1})
		}
		event("content_block_start", object{"index": index, "content_block": block})
	}
	delta := func(kind, field string) func(string) {
		return func(piece string) {
			event("content_block_delta", object{"index": index, "delta": object{"type": kind, field: piece}})
		}
	}
	event("message_start", object{"message": object{"role": "assistant", "content": []any{}, "usage": object{
		"input_tokens": 10, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 60, "output_tokens": 1,
	}}})
	event("ping", object{})
	if reply.Thinking != "" {
		start(object{"type": "thinking", "thinking": "", "signature": ""})
		pieces(reply.Thinking, delta("thinking_delta", "thinking"))
		delta("signature_delta", "signature")("signed " + strings.ToUpper(reply.Thinking))
	}
	if reply.Text+reply.Rest != "" {
		start(object{"type": "text", "text": ""})
	}
	if !s.text(reply, delta("text_delta", "text")) {
		return
	}
	for _, call := range reply.Calls {
		start(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}})
		pieces(call.Arguments, delta("input_json_delta", "partial_json"))
	}
	event("content_block_stop", object{"index": index})
	event("message_delta", object{"delta": object{"stop_reason": reply.ending("end_turn", "tool_use", "max_tokens")}, "usage": object{"output_tokens": 7}})
	event("message_stop", object{})
}
