package llm

import (
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"omicos/agent/chat/llm/scripted"
	"omicos/internal/config"
	"omicos/internal/jsonx"
	_ "omicos/internal/testenv/seeded"
)

func clientOf(s *scripted.Server) Client {
	return Client{Model: config.Model{API: s.API, URL: s.URL, Model: "m"}, Transport: new(http.Transport)}
}

func asking(messages ...Message) Request {
	return Request{System: "Be brief.", Messages: append([]Message{{Role: User, Text: "Hello?"}}, messages...)}
}

func TestAnyReplyArrivesWholeInBothFormats(t *testing.T) {
	for _, api := range []string{config.OpenAI, config.Anthropic} {
		server := scripted.Start(t, api)
		client := clientOf(server)
		rapid.Check(t, func(r *rapid.T) {
			sent := scripted.Reply{Text: rapid.String().Draw(r, "text"), Thinking: rapid.String().Draw(r, "thinking")}
			var want []Call
			for i, arguments := range rapid.SliceOfN(rapid.StringN(1, 30, -1), 0, 3).Draw(r, "calls") {
				id := string(rune('a' + i))
				sent.Calls, want = append(sent.Calls, scripted.Call{ID: id, Name: "tool", Arguments: arguments}), append(want, Call{ID: id, Name: "tool", Arguments: arguments})
			}
			server.Add(sent)
			var streamed string
			got, err := client.Stream(t.Context(), asking(), func(piece string) { streamed += piece })
			if err != nil || got.Text != sent.Text || streamed != sent.Text || !reflect.DeepEqual(got.Calls, want) || got.Usage != (Usage{100, 60, 7}) {
				r.Fatalf("%s: got %+v, %v", api, got, err)
			}
		})
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	refusal := func(status int, body string) scripted.Reply { return scripted.Reply{Status: status, Body: body} }
	for says, test := range map[string]struct {
		reply scripted.Reply
		kind  Kind
	}{
		"prompt is too long":        {refusal(400, `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 210000 tokens > 200000 maximum"}}`), Full},
		"maximum context length":    {refusal(400, `{"object":"error","message":"This model's maximum context length is 16384 tokens.","code":400}`), Full},
		"exceeds the available":     {refusal(500, `{"error":{"code":500,"message":"the request exceeds the available context size","type":"exceed_context_size_error"}}`), Full},
		"answered 413":              {refusal(413, `<html>`), Full},
		"529: Overloaded":           {refusal(529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), Passing},
		"answered 502":              {refusal(502, `<html>Bad Gateway</html>`), Passing},
		"No credit":                 {refusal(429, `{"error":{"message":"No credit","code":"insufficient_quota"}}`), Lasting},
		"check the key":             {refusal(401, `{"error":"Unauthorized"}`), Lasting},
		"model 'm' not found":       {refusal(404, `{"error":{"message":"model 'm' not found"}}`), Lasting},
		"not with a model's stream": {refusal(200, `<html>Log in</html>`), Lasting},
		"answered 307":              {scripted.Reply{Status: 307, Header: http.Header{"Location": {"/elsewhere"}}}, Lasting},
		"broke off":                 {scripted.Reply{Text: "Half", Break: true}, Passing},
		"in mid-reply: Overloaded":  {scripted.Reply{Text: "Half", Fail: "Overloaded"}, Passing},
	} {
		for _, api := range []string{config.OpenAI, config.Anthropic} {
			reply, err := clientOf(scripted.Start(t, api, test.reply)).Stream(t.Context(), asking(), func(string) {})
			if problem, ok := errors.AsType[*Error](err); !ok || problem.Kind != test.kind || !strings.Contains(err.Error(), says) || reply.Text != test.reply.Text {
				t.Errorf("%s, %s: got %q, %#v", api, says, reply.Text, err)
			}
		}
	}
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	for _, header := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		server := scripted.Start(t, config.OpenAI, scripted.Reply{Status: 429, Header: http.Header{"Retry-After": {header}}})
		_, err := clientOf(server).Stream(t.Context(), asking(), func(string) {})
		if problem, _ := errors.AsType[*Error](err); problem.Kind != Passing || problem.Wait.Round(10*time.Minute) != time.Hour {
			t.Errorf("%s: got %+v", header, problem)
		}
	}
}

func TestCallsThatShareAnIndexStayApart(t *testing.T) {
	body := `data:{"choices":[{"delta":{"tool_calls":[{"id":"a","index":0,"function":{"name":"one","arguments":"{\"x\":1}"}}]}}]}` + "\r\n\r\n" +
		`data: {"choices":[{"delta":{"tool_calls":[{"id":"b","index":0,"function":{"name":"two","arguments":{"y":2}}}]},"finish_reason":"stop"}]}` + "\r\n\r\n"
	server := scripted.Start(t, config.OpenAI, scripted.Reply{Status: 200, Body: body, Header: http.Header{"Content-Type": {"text/event-stream"}}})
	reply, err := clientOf(server).Stream(t.Context(), asking(), func(string) {})
	if want := []Call{{ID: "a", Name: "one", Arguments: `{"x":1}`}, {ID: "b", Name: "two", Arguments: `{"y":2}`}}; err != nil || !reflect.DeepEqual(reply.Calls, want) {
		t.Errorf("got %+v, %v", reply.Calls, err)
	}
}

func TestSignedThinkingGoesBackOnlyWhileAllBeforeItIsUnchanged(t *testing.T) {
	thinks := scripted.Calling("look", map[string]any{})
	thinks.Thinking = "I should look."
	server := scripted.Start(t, config.Anthropic, thinks, scripted.Reply{Text: "a"}, scripted.Reply{Text: "b"})
	client := clientOf(server)
	reply, _ := client.Stream(t.Context(), asking(), func(string) {})
	reply.Calls[0].Result = "Nothing."
	request := asking(reply.Message)
	for _, want := range [][]string{{"I should look."}, nil} {
		if _, err := client.Stream(t.Context(), request, func(string) {}); err != nil || !slices.Equal(server.Last().Thinking, want) {
			t.Errorf("want %q, got %q, %v", want, server.Last().Thinking, err)
		}
		request.System += " And new memory."
	}
}

func TestAnAddressMayBeGivenAsAnyDocumentationGivesIt(t *testing.T) {
	for base, want := range map[string]string{
		"http://h:1": "http://h:1/v1/chat/completions", "http://h/v1/": "http://h/v1/chat/completions",
		"http://h/v1/chat/completions": "http://h/v1/chat/completions", "http://h/api/v4": "http://h/api/v4/chat/completions",
		"http://h/": "http://h/v1/messages", "http://h/v1": "http://h/v1/messages", "http://h/anthropic": "http://h/anthropic/v1/messages",
	} {
		path := "/chat/completions"
		if strings.HasSuffix(want, messagesPath) {
			path = messagesPath
		}
		if got := endpoint(base, path); got != want {
			t.Errorf("%s: got %s", base, got)
		}
	}
}

// Whatever a server streams, the conversation can be stored and sent back.
func FuzzStream(f *testing.F) {
	f.Add(`data: {"choices":[{"delta":{"content":"a","tool_calls":[{"index":0,"id":"c","function":{"name":"t","arguments":{"a":1}}}]},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n")
	f.Add(`data: {"type":"content_block_start","content_block":{"type":"thinking","input":{}}}` + "\r\n\r\n" +
		`data: {"type":"content_block_delta","index":0,"delta":{"thinking":"t","signature":"s"}}` + "\n\n" + `data: {"type":"error","error":"x"}` + "\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		for _, wire := range []format{new(openAI), new(anthropic)} {
			_ = events(strings.NewReader(stream), func(data []byte) error {
				_, _, err := wire.take(data)
				return err
			})
			reply := wire.reply().Message
			_, body := wire.prepare(Client{}, asking(reply), http.Header{})
			if _, err := jsonx.Marshal([]any{reply, body}); err != nil {
				t.Fatal(err)
			}
		}
	})
}
