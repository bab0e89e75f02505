package llm

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

const (
	messagesPath = "/messages"
	// anthropicVersion is the one that compatible servers know too.
	anthropicVersion = "2023-06-01"
	// defaultReplyTokens is for this format alone, which insists on a limit.
	defaultReplyTokens = 16_384
)

// anthropic is the Messages format.
type anthropic struct {
	prefix string
	blocks []*growingBlock
	usage  anthropicUsage
	ending Ending
}

// block is a content block, of the kinds that a reply can hold.
type block struct {
	Type      string         `json:"type"`
	Text      string         `json:"text,omitempty"`
	ID        string         `json:"id,omitempty"`
	Name      string         `json:"name,omitempty"`
	Input     jsontext.Value `json:"input,omitzero"`
	Thinking  *string        `json:"thinking,omitzero"`
	Signature string         `json:"signature,omitempty"`
	Data      string         `json:"data,omitempty"`
}

type growingBlock struct {
	block
	// added is its thinking or its arguments.
	added strings.Builder
}

type anthropicUsage struct {
	Input   int `json:"input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Output  int `json:"output_tokens"`
}

func (a *anthropic) prepare(c Client, request Request, header http.Header) (string, any) {
	header.Set("Anthropic-Version", anthropicVersion)
	if c.Key != "" {
		header.Set("X-Api-Key", c.Key)
	}
	body := object{
		"model": c.Model.Model, "max_tokens": cmp.Or(c.Model.ReplyTokens, defaultReplyTokens), "stream": true,
		"system": request.System, "cache_control": object{"type": "ephemeral"},
	}
	var tools []object
	for _, tool := range request.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Schema})
	}
	if tools != nil {
		body["tools"] = tools
	}
	// The API refuses a thinking block if anything before it has changed, so such a one is left out.
	prefix := sha256.New()
	prefix.Write(jsonx.Raw(body))
	var messages []object
	add := func(role Role, content []any) {
		if len(content) > 0 {
			messages = append(messages, object{"role": role, "content": content})
			prefix.Write(jsonx.Raw(messages[len(messages)-1]))
		}
	}
	for _, m := range request.Messages {
		add(m.Role, contentOf(m, m.Thinking.Prefix == hex.EncodeToString(prefix.Sum(nil))))
		add(User, resultsOf(m))
	}
	a.prefix, body["messages"] = hex.EncodeToString(prefix.Sum(nil)), messages
	return messagesPath, body
}

func contentOf(m Message, withThinking bool) (content []any) {
	if strings.TrimSpace(m.Text) != "" {
		content = append(content, block{Type: "text", Text: m.Text})
	}
	for _, call := range m.Calls {
		content = append(content, block{Type: "tool_use", ID: call.ID, Name: call.Name, Input: call.input()})
	}
	if withThinking && content != nil {
		for _, signed := range m.Thinking.Blocks {
			content = slices.Insert(content, min(signed.Index, len(content)), any(signed.Block))
		}
	}
	return content
}

func resultsOf(m Message) (results []any) {
	for _, call := range m.Calls {
		content := []object{{"type": "text", "text": call.Result}}
		for _, image := range call.Images {
			content = append(content, object{"type": "image", "source": object{"type": "base64", "media_type": image.MIME, "data": image.Data}})
		}
		results = append(results, object{"type": "tool_result", "tool_use_id": call.ID, "content": content, "is_error": call.Failed})
	}
	return results
}

type event struct {
	Type    string `json:"type"`
	Index   int    `json:"index"`
	Block   block  `json:"content_block"`
	Message struct {
		Usage anthropicUsage `json:"usage"`
	} `json:"message"`
	Delta struct {
		Text      string `json:"text"`
		JSON      string `json:"partial_json"`
		Thinking  string `json:"thinking"`
		Signature string `json:"signature"`
		Stop      string `json:"stop_reason"`
	} `json:"delta"`
	Usage anthropicUsage `json:"usage"`
}

func (a *anthropic) take(data []byte) (text string, size int, err error) {
	var next event
	if err := jsonx.Unmarshal(data, &next); err != nil {
		return "", 0, err
	}
	switch delta := next.Delta; next.Type {
	case "error":
		return "", 0, inStream(data)
	case "message_start":
		a.usage = next.Message.Usage
	case "content_block_start":
		a.blocks = append(a.blocks, &growingBlock{block: next.Block})
		return next.Block.Text, len(data), nil
	case "content_block_delta":
		if next.Index < 0 || next.Index >= len(a.blocks) {
			return "", 0, errors.New("a delta for no block")
		}
		a.blocks[next.Index].added.WriteString(delta.JSON + delta.Thinking)
		a.blocks[next.Index].Signature += delta.Signature
		return delta.Text, len(delta.Text) + len(delta.JSON) + len(delta.Thinking) + len(delta.Signature), nil
	case "message_delta":
		// These counts are totals, and those that have not changed may be absent.
		old, now := a.usage, next.Usage
		a.usage = anthropicUsage{cmp.Or(now.Input, old.Input), cmp.Or(now.Written, old.Written), cmp.Or(now.Read, old.Read), now.Output}
		switch delta.Stop {
		case "":
		case "max_tokens", "model_context_window_exceeded":
			a.ending = TooLong
		case "refusal":
			a.ending = Refused
		default:
			a.ending = Complete
		}
	case "message_stop":
		return "", 0, io.EOF
	}
	return "", 0, nil
}

func (a *anthropic) reply() Reply {
	reply := Reply{Ending: a.ending, Usage: Usage{a.usage.Input + a.usage.Written + a.usage.Read, a.usage.Read, a.usage.Output}}
	for i, b := range a.blocks {
		switch b.Type {
		case "tool_use":
			reply.Calls = append(reply.Calls, Call{ID: b.ID, Name: b.Name, Arguments: cmp.Or(b.added.String(), string(b.Input))})
		case "thinking":
			b.Thinking = new(b.added.String())
			fallthrough
		case "redacted_thinking":
			reply.Thinking.Blocks, reply.Thinking.Prefix = append(reply.Thinking.Blocks, Signed{i, b.block}), a.prefix
		}
	}
	return reply
}
