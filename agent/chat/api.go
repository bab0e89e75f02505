// Package chat is a project's one conversation with a model. It runs in the
// host, and reaches the project only through the tools and approvals of any agent.
package chat

import (
	"time"

	"omicos/agent/chat/llm"
	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/store"
)

// Session names the conversation in receipts and approval requests.
const Session = "scientist"

// The bounds of what is shown, in characters. No message is longer than MaxShown.
const (
	MaxShown = 200_000
	MaxLive  = 100_000
)

// Persona is a model's part.
type Persona string

// The personas.
const (
	Scientist Persona = "scientist"
	PI        Persona = "pi"
)

// Title is the persona's name for people.
func (p Persona) Title() string {
	if p == PI {
		return "PI"
	}
	return "Scientist"
}

// Message is what people are shown: never reasoning, tools or added context. It does not change.
type Message struct {
	store.Header
	// Turn is the ID of the question that it is, or answers.
	Turn    string    `json:"turn"`
	Role    llm.Role  `json:"role"`
	Persona Persona   `json:"persona"`
	Model   string    `json:"model"`
	At      time.Time `json:"at"`
	Text    string    `json:"text"`
	// Note is omicos's own label, such as why the text was cut.
	Note string `json:"note,omitempty"`
	// Unfinished says that the turn ended here before its time.
	Unfinished bool `json:"unfinished,omitzero"`
}

// Choice is a model's name and a persona. What is empty stays as it is.
type Choice struct {
	Model   string  `json:"model,omitempty"`
	Persona Persona `json:"persona,omitempty"`
}

// AskInput is a question, or with Cell a request to fix that cell of Notebook.
type AskInput struct {
	OperationID string `json:"operationId"`
	Text        string `json:"text,omitempty"`
	// Choice is for this turn only.
	Choice
	// Fresh keeps all earlier messages from the model, from now on.
	Fresh bool `json:"fresh,omitzero"`
	// Notebook is the path of the one that the user has in front, and Kernel its kernel.
	Notebook string `json:"notebook,omitempty"`
	Kernel   string `json:"kernel,omitempty"`
	Cell     string `json:"cell,omitempty"`
}

// WatchInput waits for a version other than Seen. After is the ID of the last message that the caller has.
type WatchInput struct {
	Seen  uint64 `json:"seen"`
	After string `json:"after,omitempty"`
	// Live is the reply of which the caller has the first Have bytes.
	Live string `json:"live,omitempty"`
	Have int    `json:"have,omitzero"`
}

// View is the conversation now.
type View struct {
	Version uint64 `json:"version"`
	// Messages follow After, oldest first. Without After they are the latest page.
	Messages []*Message `json:"messages"`
	// Earlier says that there are more before the latest page.
	Earlier bool `json:"earlier,omitzero"`
	// Behind says that more messages follow these, and that Live has been left out.
	Behind bool `json:"behind,omitzero"`
	// Live is nil between turns.
	Live *Live `json:"live,omitempty"`
	Choice
	Tokens Tokens `json:"tokens"`
	// Problem says why the last turn could not be recorded.
	Problem string `json:"problem,omitempty"`
}

// Live is the reply being written. It becomes the Message with the same ID.
type Live struct {
	ID   string `json:"id"`
	Turn string `json:"turn"`
	Choice
	// Text is what follows the first From bytes: at most MaxLive characters.
	From int    `json:"from"`
	Text string `json:"text"`
	// Tool names the one that is being called.
	Tool string `json:"tool,omitempty"`
	// Retry says why the model will be asked again, at RetryAt.
	Retry   string    `json:"retry,omitempty"`
	RetryAt time.Time `json:"retryAt,omitzero"`
}

// Tokens is use as the servers report it.
type Tokens struct {
	// Turn is the running or the last one.
	Turn  llm.Usage `json:"turn"`
	Total llm.Usage `json:"total"`
	// Context is the size of the last request with its reply.
	Context int `json:"context"`
}

// HistoryInput asks for the page before the message with this ID, or for the latest.
type HistoryInput struct {
	Before string `json:"before,omitempty"`
}

// History is up to 50 messages and MaxShown characters, oldest first.
type History struct {
	Messages []*Message `json:"messages"`
	// Next is the Before of the page before, if there is one.
	Next string `json:"next,omitempty"`
}

// Setup is the caller's models.
type Setup struct {
	File   string         `json:"file"`
	Models []config.Model `json:"models"`
}

// Chosen names the model that the next question would go to, if there is one.
func (s Setup) Chosen(choice Choice) string {
	if choice.Model == "" && len(s.Models) > 0 {
		return s.Models[0].Name
	}
	return choice.Model
}

// The owner's operations. Only OpAsk calls a model or starts a server; it returns the question at once.
var (
	OpAsk     = op.Def[AskInput, Message]{Name: "chat.ask", Class: op.OwnerOnly}
	OpStop    = op.Def[op.None, op.None]{Name: "chat.stop", Class: op.Stop}
	OpChoose  = op.Def[Choice, op.None]{Name: "chat.choose", Class: op.OwnerOnly}
	OpWatch   = op.Def[WatchInput, View]{Name: "chat.watch", Class: op.Read}
	OpHistory = op.Def[HistoryInput, History]{Name: "chat.history", Class: op.Read}
	OpSetup   = op.Def[op.None, Setup]{Name: "chat.setup", Class: op.Read}
)
