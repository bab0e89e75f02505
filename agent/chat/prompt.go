package chat

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"

	"omicos/research/memory"
	"omicos/store"
)

var (
	//go:embed prompts/scientist.md
	scientistPrompt string
	//go:embed prompts/pi.md
	piPrompt string
	//go:embed prompts/fix.md
	fixPrompt string
)

// briefing is the system prompt, made afresh for each turn and never stored. What the
// Scientist must know of the project as it is now, such as its memory, belongs here.
func (t *turn) briefing() string {
	if t.choice.Persona == PI {
		return piPrompt
	}
	return scientistPrompt + fmt.Sprintf("\nThe project is the folder %q.", t.service.host.Project.Root) + memory.Briefing(t.service.host.Ledger, Session)
}

// prepare gathers what the model gets: the briefing, the tools and the conversation.
func (t *turn) prepare() error {
	failed, err := t.addConnections()
	if err == nil && failed != nil {
		err = t.notify("These connections failed, so their tools are missing: " + strings.Join(failed, ", ") + ".")
	}
	if err != nil {
		return err
	}
	model := t.client.Model
	tokens := cmp.Or(model.ContextTokens, DefaultContextTokens)
	t.window = window{choice: t.choice, system: t.briefing(), tools: t.tools.declarations(), budget: tokens - min(tokens/4, cmp.Or(model.ReplyTokens, 16_000))}
	if model.Toolsets == nil && t.choice.Persona == Scientist {
		t.window.fewer = t.tools.narrowings()
	}
	if least := t.window.least(); least > t.window.budget {
		return fmt.Errorf("the instructions and tools take about %d tokens, which leaves too little of the %d that %s has; "+
			`raise the server's context and context_tokens, or set fewer toolsets, such as ["default"] or ["none"]`, least, tokens, model.Name)
	}
	return t.service.read(func(tx store.Tx) error { return t.window.load(tx, t.service.state.Horizons[model.Name]) })
}
