package chat

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/agent/chat/llm"
	"omicos/agent/chat/llm/scripted"
	"omicos/internal/config"
	_ "omicos/internal/testenv/seeded"
	"omicos/store"
)

// The scripted server fails the test on a request that a provider would refuse.
func TestAnyConversationIsAValidRequestHoweverFarItShrinks(t *testing.T) {
	for _, api := range []string{config.OpenAI, config.Anthropic} {
		server := scripted.Start(t, api)
		client := llm.Client{Model: config.Model{API: api, URL: server.URL, Model: "m"}, Transport: new(http.Transport)}
		rapid.Check(t, func(r *rapid.T) {
			w := window{choice: Choice{"m", Scientist}, tools: []llm.Tool{{Name: "look", Schema: []byte(`{"type":"object"}`)}}}
			add := func(choice Choice, m llm.Message) {
				w.steps = append(w.steps, &step{Header: store.Header{ID: fmt.Sprint(len(w.steps))}, Message: m, Choice: choice})
			}
			for turn := rapid.IntRange(0, 4).Draw(r, "earlier turns"); turn >= 0; turn-- {
				choice := w.choice
				if turn > 0 && rapid.Bool().Draw(r, "another model") {
					choice.Model = "other"
				}
				add(choice, llm.Message{Role: llm.User, Text: fmt.Sprint("question ", turn)})
				for _, size := range rapid.SliceOfN(rapid.IntRange(0, 3000), 0, 2).Draw(r, "results") {
					add(choice, llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: fmt.Sprint(len(w.steps)), Name: "look", Result: strings.Repeat("x", size)}}})
				}
				if turn > 0 && rapid.Bool().Draw(r, "answered") {
					add(choice, llm.Message{Role: llm.Assistant, Text: "answer"})
				}
			}
			for more := true; more; more = w.shrink() {
				server.Add(scripted.Reply{Text: "ok"})
				_, err := client.Stream(t.Context(), w.request(), func(string) {})
				if texts := server.Last().Texts; err != nil || !strings.HasSuffix(texts[len(texts)-1], "question 0") {
					r.Fatal(texts, err)
				}
			}
			if last := server.Last(); len(last.Texts) != 1 || len(last.Body) > 3000 {
				r.Fatalf("it shrank no further than %s", last.Body)
			}
		})
	}
}
