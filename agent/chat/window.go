package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"omicos/agent/chat/llm"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/store"
)

const (
	// DefaultContextTokens is for a model whose settings give none.
	DefaultContextTokens = 128_000
	// bytesPerToken errs low for English and suits code and JSON. The server has the last word.
	bytesPerToken = 3
	imageTokens   = 1600
	// leastResult is how far a tool's result is ever shortened, in bytes.
	leastResult = 600
)

// horizon is how much of the conversation fits one model. It moves seldom and far, which keeps servers' caches of the rest.
type horizon struct {
	// From is the first question that is sent, and Whole the first that is sent with its tool calls. Empty is the beginning.
	From  string `json:"from,omitempty"`
	Whole string `json:"whole,omitempty"`
	// Narrowed is how often the tools were narrowed. Each turn finds that anew, and tells only of a change.
	Narrowed int `json:"narrowed,omitzero"`
}

// horizons are by model.
type horizons map[string]horizon

// window is the part of the conversation that a model gets.
type window struct {
	choice Choice
	system string
	tools  []llm.Tool
	// fewer are the ever smaller sets of tools that may take their place. narrowed counts those that did, and told those that were noted.
	fewer          [][]llm.Tool
	narrowed, told int
	// budget is in tokens, less room for a reply.
	budget int
	// steps begin with a question. whole is the index of horizon.Whole.
	steps []*step
	whole int
	// resultLimit, once set, cuts the results of this turn.
	resultLimit int
	// used are the IDs of calls.
	used map[string]bool
	// note says what has been given up since the last reply.
	note string
}

func (w *window) load(tx store.Tx, h horizon) error {
	for before := ""; ; {
		page, err := steps.Page(tx, store.Query[*step]{Before: before})
		if err != nil {
			return err
		}
		first := slices.IndexFunc(page.Items, func(s *step) bool { return s.Fresh || s.ID == h.From })
		if before = page.Next; first >= 0 {
			page.Items, before = page.Items[:first+1], ""
		}
		if w.steps = append(w.steps, page.Items...); before == "" {
			break
		}
	}
	slices.Reverse(w.steps)
	w.told = h.Narrowed
	w.whole = max(0, slices.IndexFunc(w.steps, func(s *step) bool { return s.ID == h.Whole }))
	return nil
}

// questions are indexes into steps. The last is this turn's.
func (w *window) questions() (at []int) {
	for i, s := range w.steps {
		if s.Role == llm.User {
			at = append(at, i)
		}
	}
	return at
}

func (w *window) current() []*step { return w.steps[slices.Max(w.questions()):] }

// request has another model's or persona's steps as text alone: their tools are not this one's, and servers refuse foreign reasoning.
func (w *window) request() llm.Request {
	request := llm.Request{System: w.system, Tools: w.tools}
	whole := w.whole
	if w.tools == nil {
		whole = len(w.steps) - len(w.current())
	}
	for i, s := range w.steps {
		m := s.Message
		if i < whole || s.Choice != w.choice {
			m = llm.Message{Role: m.Role, Text: m.Text}
		}
		m.Calls = slices.Clone(m.Calls)
		for j := range m.Calls {
			call := &m.Calls[j]
			call.Result = cmp.Or(call.Result, "The turn ended before this call returned. It may or may not have happened; check before you repeat it.")
			if w.resultLimit > 0 {
				call.Result, call.Images = human.Cut(call.Result, w.resultLimit), nil
			}
		}
		last := len(request.Messages) - 1
		switch {
		case m.Text == "" && m.Calls == nil:
		case last >= 0 && request.Messages[last].Role == m.Role && request.Messages[last].Calls == nil && m.Calls == nil:
			request.Messages[last].Text += "\n\n" + m.Text // many chat templates insist that the roles alternate
		default:
			request.Messages = append(request.Messages, m)
		}
	}
	return request
}

// fit shrinks ahead of the server's refusal, since some servers silently cut a request instead.
// It returns the tokens that the request then takes.
func (w *window) fit() int {
	for {
		if tokens := estimate(w.request()); tokens <= w.budget || !w.shrink() {
			return tokens
		}
	}
}

// least is the tokens that a request takes before any message.
func (w *window) least() int {
	tools := w.tools
	if len(w.fewer) > 0 {
		tools = w.fewer[len(w.fewer)-1]
	}
	return estimate(llm.Request{System: w.system, Tools: tools})
}

func (w *window) narrow() bool {
	if len(w.fewer) == 0 {
		return false
	}
	w.tools, w.fewer, w.narrowed = w.fewer[0], w.fewer[1:], w.narrowed+1
	return true
}

func estimate(request llm.Request) int {
	tokens := len(jsonx.Raw(request)) / bytesPerToken
	for _, m := range request.Messages {
		for _, call := range m.Calls {
			tokens += imageTokens * len(call.Images)
		}
	}
	return tokens
}

// shrink gives up the least that it can: tools while they outweigh the messages, then earlier tool calls,
// then the older half of the turns, then half of this turn's results.
func (w *window) shrink() bool {
	questions := w.questions()
	asked := questions[len(questions)-1]
	switch {
	case estimate(llm.Request{Tools: w.tools}) > estimate(llm.Request{Messages: w.request().Messages}) && w.narrow():
	case slices.ContainsFunc(w.steps[w.whole:asked], func(s *step) bool { return s.Calls != nil }):
		w.whole, w.note = asked, "The context was full, so the model no longer sees the tool results of earlier turns."
	case asked > 0:
		from := questions[len(questions)/2]
		w.steps, w.whole = w.steps[from:], max(0, w.whole-from)
		w.note = "The context was full, so the model no longer sees the oldest messages."
	default:
		longest := 0
		for _, s := range w.steps {
			for _, call := range s.Calls {
				longest = max(longest, len(call.Result)+bytesPerToken*imageTokens*len(call.Images))
			}
		}
		if longest = min(longest, cmp.Or(w.resultLimit, longest)); longest <= leastResult {
			return w.narrow()
		}
		w.resultLimit, w.note = max(leastResult, longest/2), "The context was full, so the model saw shortened tool results."
	}
	return true
}

// settle returns what a request that was answered had given up, and its horizon.
func (w *window) settle() (note string, h horizon) {
	if w.narrowed > w.told {
		note = fmt.Sprintf("The context is too small for all tools, so the model has only the %d main ones.", len(w.tools))
	}
	note, w.note, w.told = strings.TrimSpace(note+" "+w.note), "", w.narrowed
	return note, horizon{w.steps[0].ID, w.steps[w.whole].ID, w.narrowed}
}

// tidy gives a call an ID and a name that a server will take back. Some give no ID, or the same one each time.
func (w *window) tidy(call llm.Call) llm.Call {
	if w.used == nil {
		w.used = map[string]bool{"": true}
		for _, s := range w.steps {
			for _, earlier := range s.Calls {
				w.used[earlier.ID] = true
			}
		}
	}
	if w.used[call.ID] {
		call.ID = "call_" + uuid.NewString()[:18]
	}
	w.used[call.ID], call.Name = true, cmp.Or(strings.TrimSpace(call.Name), "unnamed")
	return call
}
