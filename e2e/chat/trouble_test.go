package chat

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"omicos/agent/chat/llm/scripted"
	"omicos/host"
	"omicos/internal/config"
	"omicos/internal/testenv"
)

func limited(seconds string) reply {
	return reply{Status: 429, Body: `{"error":{"message":"Slow down"}}`, Header: http.Header{"Retry-After": {seconds}}}
}

func TestRateLimitsAndBrokenStreamsAreRetriedUntilTextHasBeenShown(t *testing.T) {
	inBothFormats(t, func(t *testing.T, api string) {
		s := newStudy(t, api, reply{Thinking: "Hm", Break: true}, limited("0.2"), reply{Text: "<think>Hm.</think>\nAt last."})
		result := s.Run("ask", "One")
		result.Expect(t, 0, "broke off; trying again", "429: Slow down; trying again")
		equal(t, result.Stdout, "At last.\n")

		soon := limited("0.01")
		s.model.Add(reply{Text: "The first half", Break: true}, limited("7200"), soon, soon, soon, soon, soon, reply{})
		equal(t, s.Fails(1, []string{"Interrupted: the server's reply broke off."}, "ask", "Two").Stdout, "The first half\n")
		s.Fails(1, []string{"try again in 2 h"}, "ask", "Go on")
		s.Fails(1, []string{"No answer: the server answered 429"}, "ask", "Please")
		s.Fails(1, []string{"empty"}, "ask", "Well?")
		equal(t, strings.Join(s.model.Last().Texts, "|"), "One|At last.|Two|The first half|Go on\n\nPlease\n\nWell?")
	})
}

func TestMalformedCallsGoBackToTheModelAndDoNotLoop(t *testing.T) {
	inBothFormats(t, func(t *testing.T, api string) {
		broken := reply{Calls: []scripted.Call{
			{Name: "omicos_run_python", Arguments: `{"code": "print(`}, {ID: "x", Name: "run"}, {ID: "x", Name: "omicos_run_python", Arguments: `{"code": 1}`},
			{ID: "y", Name: "omicos_run_python", Arguments: `["1"]`}, {ID: "z", Name: "omicos_edit_cell", Arguments: `{"notebook": "a", "cell_id": "b"}`},
		}}
		cut := scripted.Calling("omicos_run_python", arguments{"code": "1"})
		cut.TooLong = true
		s := newStudy(t, api, broken, broken, broken, broken, cut)
		s.Fails(1, []string{"4 times in a row"}, "ask", "Try")
		testenv.Contains(t, strings.Join(s.model.Last().Results, "\n"), "not one JSON object", `no tool called "run"`, "must be of type string", "needs notebook, cell_id and source")
		s.Fails(1, []string{"Cut short"}, "ask", "Again")
		lacks(t, s.Must("status"), "python")
	})
}

func TestASmallContextGivesUpToolsBeforeTheConversation(t *testing.T) {
	ok := reply{Text: "ok"}
	s := newStudy(t, config.OpenAI, reply{Status: 400, Body: `{"error":{"message":"prompt is too long"}}`}, ok)
	s.Run("ask", "0").Expect(t, 0, "too small for all tools")
	settings, said := s.Read(settingsFile), "0"
	for _, tokens := range []int{16384, 8192, 4096} {
		s.Write(settingsFile, fmt.Sprintf("%scontext_tokens = %d\n", settings, tokens))
		s.model.Add(ok)
		result := s.Run("ask", "1")
		said += " ok 1"
		sent := s.model.Last()
		equal(t, strings.Join(sent.Texts, " "), said)
		equal(t, strings.Contains(result.Stdout+result.Stderr, "too small for all tools"), tokens == 4096)
		if len(sent.Body) > 3*tokens || !slices.Contains(sent.Tools, "omicos_run_python") {
			t.Errorf("for %d tokens it sent %d bytes, with %q", tokens, len(sent.Body), sent.Tools)
		}
	}
	s.Fails(1, []string{"does not fit", "context_tokens is 4096"}, "ask", strings.Repeat("word ", 4000))
	for _, lines := range []string{"context_tokens = 1000", "context_tokens = 16384\ntoolsets = ['all']"} {
		s.Write(settingsFile, settings+lines)
		s.Fails(1, []string{"instructions and tools take", "set fewer toolsets"}, "ask", "2")
	}
}

func TestAFullContextGivesUpToolResultsAndThenTheOldestTurns(t *testing.T) {
	inBothFormats(t, func(t *testing.T, api string) {
		ok, full := reply{Text: "ok"}, reply{Status: 400, Body: `{"error":{"message":"prompt is too long"}}`}
		skill := scripted.Calling("omicos_scientific_skill", arguments{"id": "single-cell-qc"})
		s := newStudy(t, api, skill, ok, ok, full, ok, full, ok, ok)
		s.configure(`toolsets = ["default"]`)
		asks := func(question, says, sends string) {
			t.Helper()
			s.Run("ask", question).Expect(t, 0, says)
			equal(t, strings.Join(s.model.Last().Texts, " "), sends)
		}
		s.Must("ask", "1")
		s.Must("ask", "2")
		asks("3", "tool results of earlier turns", "1 ok 2 ok 3")
		equal(t, len(s.model.Last().Results), 0)
		asks("4", "oldest messages", "3 ok 4")
		asks("5", "", "3 ok 4 ok 5")

		s.model.Add(full, full, full, ok)
		s.Fails(1, []string{"does not fit the model's context"}, "ask", "huge")
		asks("6", "", "3 ok 4 ok 5 ok [A question that was too long for you.]\n\n6")

		s.model.Add(skill, full, full, full, full, ok)
		asks("7", "shortened tool results", "7")
		testenv.Contains(t, s.model.Last().Result(), "characters left out")
	})
}

func TestStopEndsAReplyARequestOrRunningCode(t *testing.T) {
	sleep := scripted.Calling("omicos_run_python", arguments{"code": "import time; open('began', 'w'); time.sleep(600)"})
	s := newStudy(t, config.Anthropic, reply{Text: "So far", Hold: make(chan struct{})}, sleep, sleep, reply{Text: "Fine."})
	a := s.startAsking("One")
	a.prints(t, "So far")
	s.Fails(1, []string{"still being answered"}, "ask", "Meanwhile")
	s.Fails(1, []string{"a reply in the chat"}, "stop")
	_ = a.Process.Signal(os.Interrupt)
	a.end().Expect(t, 1, "Stopped.")

	a = s.startAsking("Two")
	s.request()
	s.Must("chat", "stop")
	a.end().Expect(t, 1, "Stopped.")
	equal(t, len(s.waiting()), 0)

	a = s.startAsking("Three")
	s.approve()
	testenv.Eventually(t, "the code", func() bool { return s.Exists("began") })
	s.Must("chat", "stop")
	a.end().Expect(t, 1, "Stopped.")
	equal(t, s.Must("exec", "'time' in dir()"), "True\n")
	equal(t, s.Must("ask", "Four"), "Fine.\n")
}

func TestAReplyOutlivesItsTerminal(t *testing.T) {
	hold := make(chan struct{})
	s := newStudy(t, config.OpenAI, reply{Text: "Before", Hold: hold, Rest: " and after."})
	a := s.startAsking("--operation-id", "q", "Well?")
	a.prints(t, "Before")
	_ = a.Process.Kill()
	a.end()
	a = s.startAsking("--operation-id", "q", "Well?")
	a.prints(t, "Before")
	close(hold)
	equal(t, a.end(), testenv.Result{Stdout: "Before and after.\n"})
}

func TestAHostThatDiesLeavesALabelledReplyAndRepeatsNothing(t *testing.T) {
	run := scripted.Calling("omicos_run_python", arguments{"code": "1"})
	s := newStudy(t, config.Anthropic, reply{Text: "Written so far", Hold: make(chan struct{})}, run, reply{Text: "Back."})
	kill := func(a *asking) {
		var status host.Status
		s.JSON(&status, "status", "--json")
		_ = syscall.Kill(status.Process.PID, syscall.SIGKILL)
		a.end().Expect(t, 1)
		testenv.Eventually(t, "the host's end", func() bool { return !testenv.Alive(status.Process.PID) })
	}
	a := s.startAsking("One")
	testenv.Eventually(t, "the draft", func() bool {
		ledger, _ := exec.Command("grep", "-rl", "Written so far", s.Dir).Output()
		return len(ledger) > 0
	})
	s.Must("chat", "history") // which waits for the draft's commit
	kill(a)
	testenv.Contains(t, s.Must("chat", "history"), "Written so far\n[Interrupted: the project's host ended.]")

	a = s.startAsking("Two")
	s.request()
	kill(a)
	equal(t, s.Must("ask", "Three"), "Back.\n")
	testenv.Contains(t, s.model.Last().Result(), "may or may not have happened")
	equal(t, len(s.model.Requests()), 3)
}
