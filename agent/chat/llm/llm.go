// Package llm streams replies from model servers, in OpenAI's chat completions
// format or Anthropic's Messages format. It reads no environment variable.
package llm

import (
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

// Role is who wrote a Message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is a question, or a reply with the results of its tool calls.
type Message struct {
	Role     Role     `json:"role"`
	Text     string   `json:"text,omitempty"`
	Calls    []Call   `json:"calls,omitempty"`
	Thinking Thinking `json:"thinking,omitzero"`
}

// Thinking is a model's reasoning, which its server wants back and nobody is shown.
type Thinking struct {
	// Text is OpenAI-compatible servers' reasoning_content.
	Text string `json:"text,omitempty"`
	// Blocks are Anthropic's. They are valid only after the request that Prefix is the hash of.
	Blocks []Signed `json:"blocks,omitempty"`
	Prefix string   `json:"prefix,omitempty"`
}

// Signed is a thinking block, and its place among those of its message.
type Signed struct {
	Index int   `json:"index"`
	Block block `json:"block"`
}

// Call is one use of a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments are as the model wrote them, so perhaps not JSON.
	Arguments string `json:"arguments"`
	Result    string `json:"result,omitempty"`
	Failed    bool   `json:"failed,omitzero"`
	// Images are not stored: a model sees them only in the turn that made them.
	Images []Image `json:"-"`
}

// Object returns the arguments, if they are a JSON object. None at all are an empty one.
func (c Call) Object() (object jsonx.Object, err error) {
	if c.Arguments != "" {
		err = jsonx.Unmarshal([]byte(c.Arguments), &object)
	}
	return object, err
}

// input is the arguments as a server takes them back: some refuse a history with broken JSON.
func (c Call) input() jsontext.Value {
	if object, err := c.Object(); err == nil && len(object) > 0 {
		return jsonx.Raw(object)
	}
	return jsontext.Value("{}")
}

// Image is a picture in a tool's result.
type Image struct {
	MIME string
	Data []byte
}

// Tool is what a model is told of one.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Schema      jsontext.Value `json:"parameters"`
}

// Request is all that a model sees.
type Request struct {
	System   string
	Tools    []Tool
	Messages []Message
}

// Usage counts tokens. Input includes Cached.
type Usage struct {
	Input  int `json:"input"`
	Cached int `json:"cached,omitzero"`
	Output int `json:"output"`
}

// Plus adds two counts.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Input + other.Input, u.Cached + other.Cached, u.Output + other.Output}
}

// Ending is why a model stopped.
type Ending uint8

// The endings.
const (
	unended Ending = iota
	Complete
	// TooLong means that the reply met its limit, or the end of the context.
	TooLong
	Refused
)

// Reply is a model's message. Its text is what Stream passed on.
type Reply struct {
	Message
	Usage  Usage
	Ending Ending
}
