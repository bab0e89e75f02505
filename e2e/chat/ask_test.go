package chat

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"omicos/agent/chat"
	"omicos/agent/chat/llm"
	"omicos/agent/chat/llm/scripted"
	"omicos/internal/config"
	"omicos/internal/testenv"
)

func TestTheScientistRunsApprovedCodeAndTheConversationOutlastsItsHost(t *testing.T) {
	inBothFormats(t, func(t *testing.T, api string) {
		run := scripted.Calling("omicos_run_python", arguments{"code": "n = globals().get('n', 40) + 1; n", "operation_id": "1"})
		run.Text, run.Thinking = "Counting.", "Private thoughts."
		s := newStudy(t, api, run, run, reply{Text: "It is done."}, reply{Text: "Yes."})
		a := s.startAsking("Count", "twice")
		s.approve()
		s.approve()
		result := a.end()
		result.Expect(t, 0, "omicos approve ")
		equal(t, result.Stdout, "Counting.\nCounting.\nIt is done.\n")
		testenv.Contains(t, s.model.Last().Result(), `"output":"42`, `"sessionId":"scientist"`)
		testenv.Contains(t, s.model.Last().System, "Never normalize")
		equal(t, s.Must("exec", "n"), "42\n")

		s.Must("stop")
		var answer chat.Answer
		s.JSON(&answer, "ask", "--json", "Sure?")
		equal(t, answer.Tokens, chat.Tokens{Turn: llm.Usage{Input: 100, Cached: 60, Output: 7}, Total: llm.Usage{Input: 400, Cached: 240, Output: 28}, Context: 107})
		equal(t, strings.Join(s.model.Last().Texts, "|"), "Count twice|Counting.|Counting.|It is done.|Sure?")
		equal(t, len(s.model.Last().Thinking), 2)
		lacks(t, s.Must("chat", "history", "--json"), "Private", "globals", "sessionId")
	})
}

func TestADeniedCallDoesNothingAndTheModelHearsWhy(t *testing.T) {
	s := newStudy(t, config.OpenAI, scripted.Calling("omicos_run_python", arguments{"code": "open('made', 'w')"}), reply{Text: "Then not."})
	a := s.startAsking("Make it")
	s.person("deny", s.request(), "--reason", "not on a login node", "--yes")
	a.end().Expect(t, 0)
	testenv.Contains(t, s.model.Last().Result(), "not on a login node")
	equal(t, s.Exists("made"), false)
}

func TestAModelThatSeesImagesGetsItsFigures(t *testing.T) {
	inBothFormats(t, func(t *testing.T, api string) {
		const code = "from PIL import Image; display(Image.new('RGB', (8, 8)), include=['image/png'])"
		s := newStudy(t, api, scripted.Calling("omicos_run_python", arguments{"code": code}), reply{Text: "Black."})
		s.configure("images = true")
		a := s.startAsking("Draw")
		s.approve()
		a.end().Expect(t, 0)
		equal(t, s.model.Last().Images, 1)
	})
}

func TestThePIHasOnlyWispToolsAndChoicesAreRemembered(t *testing.T) {
	s := newStudy(t, config.OpenAI, scripted.Calling("omicos_science_context", arguments{}), reply{Text: "Empty."})
	other := scripted.Start(t, config.Anthropic, scripted.Calling("omicos_run_python", arguments{"code": "1"}), reply{Text: "Nothing was sent."})
	s.configure(other.Settings("other"))
	s.Must("ask", "Look")
	lacks(t, strings.Join(s.model.Last().Tools, " "), "wisp_")
	s.Must("chat", "use", "other", "--persona", "PI")
	s.Must("stop")
	equal(t, s.Must("ask", "Run it"), "Nothing was sent.\n")
	equal(t, strings.Join(other.Last().Tools, " "), "wisp_list_projects wisp_project_snapshot")
	equal(t, strings.Join(other.Last().Results, "|"), `Error: you have no tool called "omicos_run_python"`)
	lacks(t, other.Last().System, "Scientist")

	s.Write(settingsFile, s.model.Settings("tiny"))
	s.Fails(1, []string{"no model called other", "choose tiny"}, "ask", "Where does this go?")
}

func TestKeysComeOnlyFromTheNamedVariableAndGoOnlyToTheServer(t *testing.T) {
	inBothFormats(t, func(t *testing.T, api string) {
		const key = "sk-test-0123456789"
		s := newStudy(t, api, reply{Text: "Hi."}, reply{Status: 401, Body: `{"error":{"message":"Bad key ` + key + `"}}`}, reply{Text: "You said " + key + "."})
		s.Env = append(s.Env, "OPENAI_API_KEY=unasked", "ANTHROPIC_API_KEY=unasked")
		s.Must("ask", "Hello")
		equal(t, s.model.Last().Key, "")

		s.configure(`key_env = "LC_MODEL"`) // a name that kernels would otherwise get
		s.Fails(1, []string{"LC_MODEL, which is not set"}, "ask", "Hello")
		s.Env = append(s.Env, "LC_MODEL="+key)
		s.Fails(1, []string{"401: Bad key [secret]", "check the key"}, "ask", "Hello")
		equal(t, s.Must("ask", "My key is "+key), "You said [secret].\n")
		equal(t, s.model.Last().Key, key)
		lacks(t, s.model.Last().Body, key)

		const look = "import os; print('LC_MODEL' in os.environ, 'OPENAI_API_KEY' in os.environ)"
		equal(t, s.Must("exec", "--pass-env", "LC_MODEL", look), "False False\n")
		s.WriteNotebook("a.ipynb", "python3", look)
		s.Must("run", "a.ipynb")
		testenv.Contains(t, s.Read("a.out.ipynb"), "False True")
		s.keepsNo(key)
	})
}

func TestFaultySettingsAreExplained(t *testing.T) {
	s := newStudy(t, config.OpenAI)
	const pasted = "hf_aBcDeFgHiJkLmNoPqRsTuVwXyZ"
	model := s.model.Settings("tiny")
	for settings, says := range map[string]string{
		"":                                    "no model is set up",
		model + model:                         "two models are called tiny",
		model + `key_env = "` + pasted + `"`:  "not its value",
		model + `api_key = "` + pasted + `"`:  "no setting called",
		model + `toolsets = ["nope"]`:         `no toolset "nope"`,
		"[[chat.models]]\nmodel = 'tiny'":     "the url of tiny",
		"[[chat.models]]\nurl = 'localhost'":  "needs model",
		strings.Replace(model, "ai", "ia", 1): "openai or anthropic",
	} {
		s.Write(settingsFile, settings)
		lacks(t, s.Fails(1, []string{says}, "ask", "Hello").Stderr, pasted)
	}
	s.Write(settingsFile, "")
	s.Write("omicos.toml", model)
	s.Fails(1, []string{"a project cannot set chat"}, "ask", "Hello")
	s.Write("omicos.toml", "")
	equal(t, len(s.history().Messages), 0)
}

func TestHistoryPagesFromAFixedMessageAndCallsNoModel(t *testing.T) {
	s := newStudy(t, config.OpenAI)
	for i := range 30 {
		s.model.Add(reply{Text: fmt.Sprint("a", i)})
		s.Must("ask", "--operation-id", fmt.Sprint(i), fmt.Sprint("q", i))
	}
	equal(t, s.Must("ask", "--operation-id", "3", "q3"), "a3\n")
	latest := s.history()
	equal(t, len(latest.Messages), 50)

	long := strings.Repeat("基因 ", 50_000)
	s.model.Add(reply{Text: long}, reply{Text: long + long})
	equal(t, s.Must("ask", "--fresh", "Long") == long+"\n", true)
	equal(t, slices.Equal(s.model.Last().Texts, []string{"Long"}), true)
	s.Fails(1, []string{"Cut short"}, "ask", "--fresh", "Longer")
	equal(t, len(s.history().Messages) < 3, true)

	earlier := s.history("--before", latest.Next)
	equal(t, fmt.Sprint(len(earlier.Messages), earlier.Messages[0].Text, earlier.Messages[9].Text, earlier.Next), "10q0a4")
	equal(t, len(s.model.Requests()), 32)
}
