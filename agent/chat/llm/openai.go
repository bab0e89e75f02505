package llm

import (
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

// object is a piece of a request's body.
type object = map[string]any

// openAI is the chat completions format.
type openAI struct {
	reasoning strings.Builder
	calls     []*growingCall
	usage     Usage
	ending    Ending
}

type growingCall struct {
	index     int
	id, name  string
	arguments strings.Builder
}

func (*openAI) prepare(c Client, request Request, header http.Header) (string, any) {
	if c.Key != "" {
		header.Set("Authorization", "Bearer "+c.Key)
	}
	messages := []object{{"role": "system", "content": request.System}}
	for _, m := range request.Messages {
		messages = append(messages, openAIMessages(m)...)
	}
	body := object{"model": c.Model.Model, "messages": messages, "stream": true, "stream_options": object{"include_usage": true}}
	if c.Model.ReplyTokens > 0 {
		body["max_tokens"] = c.Model.ReplyTokens
	}
	var tools []object
	for _, tool := range request.Tools {
		tools = append(tools, object{"type": "function", "function": tool})
	}
	if tools != nil {
		body["tools"] = tools
	}
	return "/chat/completions", body
}

func openAIMessages(m Message) []object {
	messages := []object{{"role": m.Role, "content": m.Text}}
	if m.Thinking.Text != "" {
		messages[0]["reasoning_content"] = m.Thinking.Text // DeepSeek refuses a history of tool calls without it
	}
	var calls, images []object
	for _, call := range m.Calls {
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": string(call.input())}})
		messages = append(messages, object{"role": "tool", "tool_call_id": call.ID, "content": call.Result})
		for _, image := range call.Images {
			address := "data:" + image.MIME + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
			images = append(images, object{"type": "image_url", "image_url": object{"url": address}})
		}
	}
	if calls != nil {
		messages[0]["tool_calls"] = calls
	}
	if images != nil { // a tool's message holds only text
		messages = append(messages, object{"role": User, "content": append(images, object{"type": "text", "text": "These images are from the tool results above."})})
	}
	return messages
}

type chunk struct {
	Error   jsontext.Value `json:"error"`
	Choices []struct {
		Delta struct {
			Content   string      `json:"content"`
			Refusal   string      `json:"refusal"`
			Reasoning string      `json:"reasoning_content"`
			Calls     []callDelta `json:"tool_calls"`
		} `json:"delta"`
		Finish string `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
}

type callDelta struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"function"`
}

func (o *openAI) take(data []byte) (text string, size int, err error) {
	if string(data) == "[DONE]" {
		o.ending = max(o.ending, Complete)
		return "", 0, io.EOF
	}
	var next chunk
	if err := jsonx.Unmarshal(data, &next); err != nil {
		return "", 0, err
	}
	if len(next.Error) > 0 && next.Error.Kind() != 'n' {
		return "", 0, inStream(data)
	}
	if next.Usage != nil {
		o.usage = Usage{next.Usage.Input, next.Usage.Details.Cached, next.Usage.Output}
	}
	for _, choice := range next.Choices {
		text += choice.Delta.Content + choice.Delta.Refusal
		o.reasoning.WriteString(choice.Delta.Reasoning)
		size += len(choice.Delta.Reasoning)
		for _, delta := range choice.Delta.Calls {
			o.grow(delta)
			size += 1 + len(delta.ID) + len(delta.Function.Name) + len(delta.Function.Arguments)
		}
		switch choice.Finish {
		case "":
		case "length":
			o.ending = TooLong
		case "content_filter":
			o.ending = Refused
		case "insufficient_system_resource", "abort", "error":
			err = &Error{Kind: Passing, Message: "the server gave up in mid-reply (" + choice.Finish + ")"}
		default:
			o.ending = Complete
		}
	}
	return text, size + len(text), err
}

// grow goes by ID as well as by index, since some versions of Ollama give every call index 0.
func (o *openAI) grow(delta callDelta) {
	var call *growingCall
	for _, earlier := range slices.Backward(o.calls) {
		if earlier.index == delta.Index && (delta.ID == "" || delta.ID == earlier.id) {
			call = earlier
			break
		}
	}
	if call == nil {
		call = &growingCall{index: delta.Index, id: delta.ID}
		o.calls = append(o.calls, call)
	}
	if call.name == "" {
		call.name = delta.Function.Name
	}
	piece := string(delta.Function.Arguments) // a few servers send the object itself
	if delta.Function.Arguments.Kind() != '{' {
		_ = jsonx.Unmarshal(delta.Function.Arguments, &piece)
	}
	call.arguments.WriteString(piece)
}

func (o *openAI) reply() Reply {
	reply := Reply{Message{Thinking: Thinking{Text: o.reasoning.String()}}, o.usage, o.ending}
	for _, call := range o.calls {
		reply.Calls = append(reply.Calls, Call{ID: call.id, Name: call.name, Arguments: call.arguments.String()})
	}
	return reply
}
