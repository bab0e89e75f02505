package tui

import (
	"context"
	"os"
	"strings"
	"testing"

	"omicos/draft"
	"omicos/host"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/testenv"
)

// awaitDrafts waits until the host's drafts satisfy done.
func awaitDrafts(p *testenv.Project, what string, done func([]*draft.Draft) bool) {
	p.T.Helper()
	testenv.Eventually(p.T, what, func() bool {
		client, err := host.Attach(project.Project{Root: p.Dir}, op.Caller{Role: op.Owner, Session: "test", Via: "test"})
		if err != nil {
			return false
		}
		defer client.Close()
		all, err := draft.OpList.Call(context.Background(), client, draft.ListInput{})
		return err == nil && done(all)
	})
}

func holding(text string) func([]*draft.Draft) bool {
	return func(all []*draft.Draft) bool { return len(all) == 1 && strings.Contains(string(all[0].Content), text) }
}

func TestLeavingAsksOnceAboutAllChanges(t *testing.T) {
	p := python(t, "one")
	p.WriteNotebook("b.ipynb", "python3", "two")
	open(p, small).press("q").exits()

	u := open(p, small).press(enter, "x", ctrl('o')).sees("b.ipynb").press("b.ip", enter).sees("two").press(enter, "y", ctrl('q'))
	u.sees("Unsaved changes", "a.ipynb, b.ipynb").press(esc).loses("Unsaved changes").sees("ytwo")
	u.click("^Q quit").sees("Unsaved changes").press("d").exits()
	if sources := sourcesOf(p, "a.ipynb"); sources[0] != "one" {
		t.Errorf("saved %q", sources)
	}
	open(p, small).press("D").sees("There is no draft")
}

func TestADraftSurvivesAHangUp(t *testing.T) {
	p := python(t, "open('ran', 'w')")
	open(p, small).press(enter, "precious = ").sees("precious =").HangUp()
	u := workbench(p, small, "a.ipynb").sees("never saved").press("v").sees("+ precious = open").press("q", "r").sees("│ precious = open", "a.ipynb *")
	if p.Exists("ran") || sourcesOf(p, "a.ipynb")[0] != "open('ran', 'w')" {
		t.Error("restoring ran or saved something")
	}
	u.saves(p, "precious = open('ran', 'w')")
	awaitDrafts(p, "the drafts to go", func(all []*draft.Draft) bool { return len(all) == 0 })
}

func TestADraftSurvivesACrashAndMergesWithALaterFile(t *testing.T) {
	p := python(t, "one", "two")
	u := open(p, small).press(enter, "precious ")
	awaitDrafts(p, "the draft", holding("precious one"))
	kill(u)
	p.Must("stop", "--force")
	p.WriteNotebook("a.ipynb", "python3", "one", "two from git")
	workbench(p, small, "a.ipynb").sees("never saved").press("r").saves(p, "precious one", "two from git")
}

func TestADraftHeldByAStuckTerminalCanBeTaken(t *testing.T) {
	p := python(t, "one")
	open(p, small).press(enter, "precious ")
	awaitDrafts(p, "the draft", holding("precious one"))
	open(p, small).sees("another terminal").press("D").sees("Restore them").press("r").saves(p, "precious one")
}

func TestTwoTerminalsStayInStep(t *testing.T) {
	p := python(t, "x = 6", "x * 7")
	first, second := open(p, tall), open(p, tall)
	second.press("j", enter, end, "0").sees("x * 70")
	first.press(enter, end, "0", ctrl('e')).sees("✓")
	second.sees("x = 60", "[1]", "x * 70").press(ctrl('e')).sees("  4200")
	first.sees("x * 70", "  4200").loses("a.ipynb *")
}

func TestAChangeOnDiskIsReloadedMergedOrShownAsAConflict(t *testing.T) {
	p := python(t, "one", "two")
	u := open(p, tall)
	p.WriteNotebook("a.ipynb", "python3", "one", "two", "three")
	u.sees("three").press(enter, "my ").sees("my one")
	p.WriteNotebook("a.ipynb", "python3", "one", "their two", "three")
	u.sees("their two", "my one")
	p.WriteNotebook("a.ipynb", "python3", "their one", "their two", "three")
	u.sees("Conflict", "- their one", "+ my one").press(ctrl('s')).sees("resolve the conflicts")
	u.press(ctrl('g')).sees("Keep both").press("b").saves(p, "their one", "my one", "their two", "three")

	p.Write("a.ipynb", "<<<<<<< HEAD")
	u.sees("! a.ipynb").command("save a copy").sees("a-copy.ipynb").press(enter).sees("Saved a-copy.ipynb", "my one")
	if p.Read("a.ipynb") != "<<<<<<< HEAD" {
		t.Error("the other program's file was overwritten")
	}
}

func TestARemovedFileIsWrittenAgainBySaving(t *testing.T) {
	p := python(t, "one")
	u := open(p, small)
	if err := os.Remove(p.Path("a.ipynb")); err != nil {
		t.Fatal(err)
	}
	u.press(ctrl('s')).sees("Saved a.ipynb").saves(p, "one")
}

func TestAnEarlierRevisionIsComparedAndRestored(t *testing.T) {
	p := python(t, "cutoff = 1", "gone")
	u := open(p, tall).press(enter, end, "0", esc, "jdd").saves(p, "cutoff = 10")
	u.press("U").sees("first opened").press(down, enter).sees("- cutoff = 10", "+ cutoff = 1", "Cell 2 is added")
	u.press(enter).sees("Restored revision 1").saves(p, "cutoff = 1", "gone")
}
