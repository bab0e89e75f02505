package tui

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"omicos/internal/testenv"
)

// pipelines opens the pane on a project whose p.toml, if there is text for it, runs in plain Python.
func pipelines(t *testing.T, file string) (*testenv.Project, func() user) {
	p := python(t, "1")
	p.Write("omicos.toml", fmt.Sprintf("python = %q", testenv.Python(t, testenv.Bare)))
	if file != "" {
		p.Write("p.toml", file)
	}
	return p, func() user { return open(p, small).press("3").sees("╭ Runs") }
}

func (u user) startsPipeline() user {
	u.t.Helper()
	return u.sees("enter review").press(enter).sees("enter start").press(enter)
}

func TestAPipelineIsMadeAndRunWithFormsAlone(t *testing.T) {
	p, open := pipelines(t, "")
	u := open().sees("Press n to make one").press("n").sees("New pipeline").press("qc", enter).sees("New step")
	u.press("a b", tab, tab, tab, "x = 6", ctrl('s')).sees("letters, digits, _ and -")
	u.press(shiftTab, shiftTab, shiftTab, "\x7f\x7f", ctrl('s')).sees("Saved qc.toml")
	u.press("b").sees("New step").press("b", tab, tab, tab).paste("print('got', x * pipeline_parameters['n'], pipeline_parameters['id'])").press(ctrl('s')).loses("New step")
	u.press("t").sees("Parameters").press(tab, tab).paste("n = 1\nid = \"\"").press(ctrl('s')).loses("Parameters")
	testenv.Contains(t, p.Read("qc.toml"), "[parameters]\nn = 1\n", "\n[[steps]]\nid = \"a\"\ncode = \"x = 6\"\n")

	u.press("r").sees("Reuse results").press(tab, tab, "007", tab, "x", enter).sees("must be a number").press("\x7f\x7f7")
	u.press(enter).sees("will run", "it has not run before").press(enter).sees("✓ succeeded", "got 42 007")
	u.press("r").sees("Reuse results", "id is 007, not").press(enter).sees("is up to date")
}

func TestAMistakeInAPipelineShowsWithItsLineUntilItIsFixed(t *testing.T) {
	p, open := pipelines(t, "[[steps]]\nid = 'a'\ncod = '1'\n")
	u := open().sees("p.toml:3:", "open the file in your editor")
	p.Write("p.toml", "[[steps]]\nid = 'mended'\ncode = '1'\n")
	u.sees("· mended", "r run")
}

func TestAGateAFailureAndAGuidedRecovery(t *testing.T) {
	p, open := pipelines(t, `
[[steps]]
id = "load"
code = "x = 41; print('loaded', file=open('x.txt', 'a'), flush=True); print('look at this')"
checkpoint = { files = ["x.txt"], restoreCode = "x = 41" }
[[steps]]
id = "fit"
gate = true
code = "import os; open('half.txt', 'w'); assert os.path.exists('fixed'), 'not yet'; print('answer', x + 1)"
`)
	u := open().sees("r run").press("r").startsPipeline().sees("fit waits for your word", "look at this", "Pipelines ●1")
	u.press("a").sees("Continue").press("c").sees("✗ failed", "not yet", "to recover it")
	u.press("H").sees("Attempts", "✗ fit").press(enter).sees("Reason        AssertionError: not yet").press(esc).loses("Reason").press(esc).loses("Attempts")

	// A package arrives meanwhile.
	p.Write("fixed", "")
	p.Write("site/late-1.0.dist-info/METADATA", "Name: late\nVersion: 1.0\n")
	p.Env = append(p.Env, "PYTHONPATH="+p.Path("site"))
	u.press("q").exits()
	u = open().press(tab).sees("c recover").press("c").sees("after load", "half.txt").press(enter).sees("then turn this on")
	u.press(" ", enter).loses("I have checked").sees("environment", "c recover")
	u.press("c").sees("The environment has changed", "late").press(tab, " ", tab, " ", enter).sees("fit waits for your word")
	u.press("a").sees("Continue").press("c").sees("✓ succeeded", "answer 42")
	if p.Read("x.txt") != "loaded\n" {
		t.Errorf("the first step ran again: %q", p.Read("x.txt"))
	}

	u.press("H").sees("Attempts", "load · restore").press(down, down, enter).sees("State", "AssertionError: not yet").press(esc).sees("Attempts").press(esc).loses("Attempts")
	u.press("L").sees("Journal", "step/committed").press(esc).loses("Journal")
	u.press("X").sees("replayable").press(enter).sees("Saved run-")
}

func TestAFanOutListsItsSamplesAndCanBeCancelled(t *testing.T) {
	p, open := pipelines(t, "[[steps]]\nid = 'each'\neach = 's.csv'\nshell = 'echo log of $sample; case $sample in b) exit 3;; c) sleep 300;; esac'\n")
	p.Write("s.csv", "sample\na\nb\nc\n")
	u := open().sees("r run").press("r").startsPipeline().sees("1/3 · 1 failed · 1 running")
	u.press(enter).sees("  ✓ a", "  ✗ b").press("E").sees("╭ b ", "log of b")
	u.press("x").sees("Stop the run?").press("y").sees("■ canceled")
}

func TestOldRunsArePagedAndSearched(t *testing.T) {
	p, open := pipelines(t, "")
	for i := range 52 {
		p.Write("p.toml", fmt.Sprintf("title = 'study %02d'\n[[steps]]\nid = 'a'\nshell = 'echo said %[1]d'\n", i))
		p.Must("pipeline", "run", "p.toml")
	}
	u := open().press(tab).sees("1/52", "said 51").press(strings.Repeat("j", 49)).sees("50/52", "said 2")
	testenv.Eventually(t, "the next page", func() bool { return strings.Contains(u.press("j").Screen(), "52/52") })
	u.sees("said 0")
	u.press("/").sees("Title or ID").press("study 07", enter).sees("1/1", "said 7").press(esc).sees("/52")
	u.press("D").sees("Saved definitions", "steps: 1").press("study 03").sees("› study 03", " 1/1 ").press(enter).sees("Make a file").press("f").sees("New pipeline").press("old", enter).sees("Saved old.toml")
	testenv.Contains(t, p.Read("old.toml"), `shell = "echo said 3"`)
}

// Whatever a form makes of these keys is at most a meaningless word, and none of them leaves the pane.
func TestNoOrderOfKeysBreaksThePipelinesPane(t *testing.T) {
	p, open := pipelines(t, "[parameters]\nn = [1, 2]\n[[steps]]\nid = 'a'\ncode = 'open(\"kept\", \"w\")'\ncheckpoint = { files = ['kept'], restoreCode = '1' }\n"+
		"[[steps]]\nid = 'b'\ngate = true\neach = 's.csv'\ncode = \"1 / (pipeline_parameters['sample'] != 'b')\"\n")
	p.Write("s.csv", "sample\na\nb\n")
	u := open().sees("r run").press("r").startsPipeline().sees("waits for your word")
	keys := append(strings.Fields(`a c r R x y p F E H C V L v X D n s b dd J K j k g G h l 基`), esc, esc, esc, enter, enter, enter, tab, tab, " ", up, down, ctrl('s'), ctrl('f'))
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 15 {
		for range 60 {
			u.press(keys[random.IntN(len(keys))])
			time.Sleep(2 * time.Millisecond) // so that answers arrive between keys
		}
		u.press(strings.Repeat(esc+"d", 3))
		if err := u.Resize(120, 30); err != nil { // wide enough for every tab's name
			t.Fatal(err)
		}
		u.catchesUp(fmt.Sprint("#", round, "#"))
		if err := u.Resize(40+random.IntN(90), 12+random.IntN(30)); err != nil {
			t.Fatal(err)
		}
	}
}
