package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"omicos/internal/config"
)

// Request is what a client sent, in the same terms for both formats.
type Request struct {
	Body, Key, System string
	Tools             []string
	// Texts are those of user and assistant, and Results those of tools.
	Texts, Results, Thinking []string
	Images                   int
}

// Result is the last tool result.
func (r Request) Result() string { return r.Results[len(r.Results)-1] }

type part struct {
	Type, Text, ID, Name, Thinking, Signature string
	Input                                     map[string]any
	Answers                                   string `json:"tool_use_id"`
	Content                                   []part
}

type message struct {
	Role      string
	Content   json.RawMessage
	Reasoning string `json:"reasoning_content"`
	Answers   string `json:"tool_call_id"`
	Calls     []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

// parts are the message's, in Anthropic's terms.
func (m message) parts() (parts []part, err error) {
	var text string
	if json.Unmarshal(m.Content, &text) != nil {
		err = json.Unmarshal(m.Content, &parts)
	} else if m.Role == "tool" {
		parts = []part{{Type: "tool_result", Answers: m.Answers, Content: []part{{Type: "text", Text: text}}}}
	} else if text != "" || m.Calls == nil {
		parts = []part{{Type: "text", Text: text}}
	}
	for _, call := range m.Calls {
		use := part{Type: "tool_use", ID: call.ID, Name: call.Function.Name}
		err = cmp.Or(err, json.Unmarshal([]byte(call.Function.Arguments), &use.Input))
		parts = append(parts, use)
	}
	return parts, err
}

func parse(api string, r *http.Request, data []byte) (Request, error) {
	type schema struct{ Type string }
	var body struct {
		Model, System string
		Stream        bool
		MaxTokens     int `json:"max_tokens"`
		Messages      []message
		Tools         []struct {
			Name     string
			Schema   schema `json:"input_schema"`
			Function struct {
				Name       string
				Parameters schema
			}
		}
	}
	request := Request{Body: string(data), Key: r.Header.Get("X-Api-Key") + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}
	if err := json.Unmarshal(data, &body); err != nil || body.Model == "" || !body.Stream || len(body.Messages) == 0 {
		return request, errors.Join(err, errors.New("no model, stream or messages"))
	}
	if request.System = body.System; api == config.Anthropic {
		if r.URL.Path != "/v1/messages" || r.Header.Get("Anthropic-Version") == "" || body.MaxTokens == 0 {
			return request, errors.New("a wrong path, or no version or max_tokens")
		}
	} else if r.URL.Path != "/v1/chat/completions" || body.Messages[0].Role != "system" || json.Unmarshal(body.Messages[0].Content, &request.System) != nil {
		return request, errors.New("a wrong path, or no system message")
	} else {
		body.Messages = body.Messages[1:]
	}
	valid := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	for _, tool := range body.Tools {
		name := tool.Name + tool.Function.Name
		if !valid.MatchString(name) || slices.Contains(request.Tools, name) || tool.Schema.Type+tool.Function.Parameters.Type != "object" {
			return request, fmt.Errorf("the invalid tool %q", name)
		}
		request.Tools = append(request.Tools, name)
	}
	if body.Messages[0].Role != "user" || body.Messages[len(body.Messages)-1].Role == "assistant" {
		return request, errors.New("a conversation that the assistant begins or ends")
	}
	return request, request.read(body.Messages)
}

// read insists that each call has an ID of its own, and its result before anything else is said.
func (r *Request) read(messages []message) error {
	var open, used []string
	for _, m := range messages {
		parts, err := m.parts()
		if err != nil || len(parts) == 0 {
			return errors.Join(err, errors.New("a message without content"))
		}
		if m.Reasoning != "" {
			r.Thinking = append(r.Thinking, m.Reasoning)
		}
		for _, p := range parts {
			switch {
			case p.Type == "tool_use" && p.ID != "" && p.Name != "" && p.Input != nil && !slices.Contains(used, p.ID):
				open, used = append(open, p.ID), append(used, p.ID)
			case p.Type == "tool_result" && len(open) > 0 && open[0] == p.Answers && p.Content[0].Text != "":
				open, r.Results, r.Images = open[1:], append(r.Results, p.Content[0].Text), r.Images+len(p.Content)-1
			case len(open) > 0:
				return fmt.Errorf("no result for the call %s", open[0])
			case p.Type == "text" && strings.TrimSpace(p.Text) != "":
				r.Texts = append(r.Texts, p.Text)
			case p.Type == "thinking" && p.Signature == "signed "+strings.ToUpper(p.Thinking):
				r.Thinking = append(r.Thinking, p.Thinking)
			case p.Type == "image_url":
				r.Images++
			default:
				return fmt.Errorf("the invalid block %+v", p)
			}
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("no result for the call %s", open[0])
	}
	return nil
}
