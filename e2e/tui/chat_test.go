package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"omicos/agent/chat/llm/scripted"
	"omicos/internal/config"
	"omicos/internal/testenv"
)

func withModel(p *testenv.Project, api string, replies ...scripted.Reply) *scripted.Server {
	model := scripted.Start(p.T, api, replies...)
	configure(p, model.Settings("tiny"))
	return model
}

func TestAModelIsSetUpInThePaneAndItsReplyOutlivesTheWorkbench(t *testing.T) {
	p := python(t, "1")
	hold := make(chan struct{})
	model := scripted.Start(t, config.OpenAI, scripted.Reply{Thinking: "Private", Text: "So \x1b]0;title\afar", Hold: hold, Rest: ", so good."},
		scripted.Reply{Text: "I advise", Hold: make(chan struct{})})
	u := open(p, small).press("7").sees("No model is set up").press(enter).sees("Where does it run?").press("c").sees("Key's variable")
	u.press("tiny", tab, model.URL, ctrl('s')).sees("Scientist · tiny", model.URL).press("Is it 7?", enter).sees("So far", "writing")
	u.press(ctrl('q')).exits()

	u = open(p, small).press("7").sees("Is it 7?", "So far")
	close(hold)
	u.sees("So far, so good.", "tokens: 107 context · 100 in, 7 out").loses("Private")
	testenv.Contains(t, model.Last().Texts[0], `notebook "a.ipynb" open`)
	u.press(alt("p")).sees("only advises").press("p").sees("PI · tiny").press("And?", enter).sees("I advise", "^C stop")
	u.press(ctrl('c')).sees("! Stopped.")
}

func TestOneKeyAsksForAFixWhichComesAsADifference(t *testing.T) {
	p := python(t, "genes = ['CD3E']", "print(gens)", "'last'")
	model := withModel(p, config.Anthropic)
	u := open(p, small).press(ctrl('r'), ctrl('r')).sees("NameError", "X fix")
	fix := scripted.Calling("omicos_edit_cell", map[string]any{"notebook": "a.ipynb", "cell_id": p.Notebook("a.ipynb").Cells[1].ID, "source": "print(genes[0])"})
	model.Add(fix, scripted.Reply{Text: "As you wish."}, scripted.Reply{Text: "A typo.\n```python\nprint(genes)\n```"})
	u.press("X").sees("Fix cell 2 of a.ipynb: NameError", "print(gens)", "print(genes[0])", "y approve").press("n").sees("Deny").press("all of them", enter).sees("As you wish.")
	testenv.Contains(t, model.Last().Texts[0], "genes = ['CD3E']", "genes list", "name 'gens' is not defined")
	testenv.Contains(t, model.Last().Result(), "all of them")

	// A model may also answer with only a block of code.
	u.loses("^C stop").press("1").sees("X fix").press("X").sees("A typo.", "y approve").press("y").sees("The cell was changed")
	if got := sourcesOf(p, "a.ipynb"); !slices.Equal(got, []string{"genes = ['CD3E']", "print(genes)", "'last'"}) {
		t.Errorf("the notebook holds %q", got)
	}
	u.press("1").sees("print(genes)", "stale")
}

func TestARequestThatComesInMidSentenceTakesNoKey(t *testing.T) {
	p := python(t, "1")
	run := scripted.Calling("omicos_run_python", map[string]any{"code": "open('made', 'w')"})
	run.Hold = make(chan struct{})
	withModel(p, config.OpenAI, run, scripted.Reply{Text: "Made."})
	u := open(p, small).press("7").sees("Scientist · tiny").press("Make it", enter).sees("thinking").press("and ").sees("› and")
	close(run.Hold)
	u.sees("open('made', 'w')", "esc answer").press("you may").sees("› and you may")
	if p.Exists("made") {
		t.Fatal("typing approved the request")
	}
	u.press(esc).sees("y approve").press("y").sees("Made.", "› and you may")
}

func TestAskTakesAnAnswerAtItsTerminal(t *testing.T) {
	p := python(t, "1")
	run := scripted.Calling("omicos_run_python", map[string]any{"code": "6 * 7"})
	run.Text = "Let me see."
	model := withModel(p, config.OpenAI, run, scripted.Reply{Text: "It is 42."})
	start(p, small, p.Command(testenv.Binary, "ask", "What is it?")).sees("Let me see.", "6 * 7", "Approve? y: once").press("y", enter).
		sees("It is 42.", "200 tokens in (120 cached), 14 out").exits()
	testenv.Contains(t, model.Last().Result(), `"output":"42`)
}

func TestAConnectionIsAddedAndEnabledWithForms(t *testing.T) {
	p := python(t, "1")
	server := filepath.Join(testenv.Root(), "e2e", "chat", "testdata", "server.py")
	u := open(p, small).press("7").sees("No model").command("MCP connections").sees("stays disabled").press("n").sees("Time limit")
	u.press("lims", tab, tab, "python3 ", server, tab, "TOKEN=abc", ctrl('s')).sees("keeps no values")
	u.press("\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f", ctrl('s')).sees("○ lims", "r enable").press("r").sees("your own permissions").press("for samples", enter)
	u.sees("registered", "mcp__lims__whoami", "for samples").press("x").sees("Why, for the record").press("done", enter).sees("○ lims", "disabled")
}

func TestEarlierMessagesStayPutWhileAReplyComes(t *testing.T) {
	p := python(t, "1")
	model := withModel(p, config.OpenAI)
	for i := range 27 {
		model.Add(scripted.Reply{Text: fmt.Sprintf("answer %d.", i)})
		p.Must("ask", fmt.Sprintf("question %d?", i))
	}
	hold := make(chan struct{})
	model.Add(scripted.Reply{Text: "Begun", Hold: hold, Rest: " and ended."})
	u := open(p, small).press("7").sees("answer 26.").press("More?", enter).sees("Begun")
	u.press(alt("h")).sees("Earlier messages", "question 0?", "question 2?", "writing")
	close(hold)
	u.loses("writing").sees("question 0?").press(esc).sees("Begun and ended.")
	u.press(esc, "\x1b[H").sees("For earlier messages, press alt+h", "question 3?", "more below")
}

func TestQuittingAsksAboutAnUnsentQuestion(t *testing.T) {
	p := python(t, "1")
	withModel(p, config.OpenAI)
	u := open(p, small).press("7").sees("Scientist · tiny").press("Why").sees("› Why").press(alt("1"), ctrl('q')).sees("not sent your question")
	u.press("k").sees("› Why").press(ctrl('q')).sees("not sent your question").press("d").exits()
}
