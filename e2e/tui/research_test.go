package tui

import (
	"fmt"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

const onePlan = "title = 'Dose study'\nobjective = 'Find the dose.'\n[[steps]]\nid = 'count'\ntitle = 'Count cells'\nrisk = 'Clumps.'\nacceptance = 'A number.'\n"

func study(t *testing.T, sources ...string) *testenv.Project {
	p := python(t, append(sources, "1")...)
	p.Write("omicos.toml", fmt.Sprintf("python = %q", testenv.Python(t, testenv.Bare)))
	return p
}

func newRecord(p *testenv.Project, arguments ...string) string {
	var made struct {
		ID string `json:"id"`
	}
	p.JSON(&made, append(arguments, "--json")...)
	return made.ID
}

// section goes to one of the Research pane's.
func (u user) section(title string) user {
	u.t.Helper()
	return u.press("6").sees("Overview  Loop").click(" " + title + " ")
}

func TestFromAQuestionToAReviewedDossierWithFormsAlone(t *testing.T) {
	p := study(t, "print('cells', len(open('cells.txt').read()))")
	p.Write("cells.txt", "xxxx")
	u := open(p, small).press(ctrl('e')).sees("cells 4").press("6").sees("Write down what this project asks", "Nothing waits.")
	u.press(enter).sees("This makes").press("How many cells?", ctrl('s')).sees("phase: literature", "Add a hypothesis")
	u.press(enter).sees("could refute").press("There are four", ctrl('s')).sees("H1 There are four")
	u.press("n").sees("An experiment").press("e").sees("Tests").press("Counting", enter).sees("phase: experiment")
	u.section("Plans").sees("Press n to write one").press("n").sees("Objective")
	u.press("Census", tab, "Count them.", tab, "Count", tab, "A number.", tab, "Clumps.", ctrl('s')).sees("0/1 steps · draft", "Count them.")
	u.press("a").sees("revision 1").press(enter).sees("This is needed.").press("fine", esc).sees("will be lost").press("k", enter).sees("0/1 steps · approved")

	u.press("1", esc, "@").sees("In a step of a plan").press("p").sees("1. Count").press(enter).sees("Cited in the step Count.")
	u.press("@", "f").sees("E01 Counting").press(enter).sees("Conclusion").press("Four of them", tab, tab, right, enter).sees("The phase is analysis.")
	u.press("@", "n").sees("Limitations").press("Four cells", tab, "We saw 四个细胞.", ctrl('s')).sees("Saved: Four cells (draft).")
	u.section("Plans").sees("execution · intact").press("a").sees("so far: 1").press(tab, tab, "counted", enter).sees("1/1 steps")
	u.section("Overview").sees("supported", "? Four cells").click("Four cells").sees("四个细胞", "a review").press("a", "seen", enter).sees("reviewed · revision 2")
	u.press(enter).sees("cells 4", "As it was cited", "cells.txt").press(esc).sees("四个细胞").press(esc).sees("Nothing waits.", "All that is cited is as it was.")

	p.Write("cells.txt", "xxxxx")
	u.sees("! Four cells", "! Census", "cells.txt has changed")
	u.press("X").sees("Write a report").press("report-1.html", enter).sees("Saved report-1.html (")
	u.press(ctrl('p')).sees("╭ Commands").paste("四个").sees("history for 四个").press(enter).sees("/ 四个", "We saw 四个细胞")
	u.press("X").sees("as JSON").press(enter).sees("-r2.json (").press("X", enter).sees("exists already")
}

func TestTextSurvivesAConflictAndALostTerminal(t *testing.T) {
	p := study(t)
	p.Write("plan.toml", onePlan)
	id := newRecord(p, "plan", "new", "plan.toml")
	u := open(p, small).section("Plans").sees("Find the dose.").press("b").sees("Done when", "esc cancel").press("Stain", tab, "Blue nuclei", tab, "Bleaching")
	awaitDrafts(p, "the draft", holding("Bleaching"))
	u.HangUp()

	u = open(p, small).section("Plans").sees("Find the dose.").press("b").sees("were never saved").press("r").sees("Blue nuclei")
	p.Write("plan.toml", strings.Replace(onePlan, "Find the dose.", "Find the lowest dose.", 1))
	p.Must("plan", "edit", id, "plan.toml")
	u.press(ctrl('s')).sees("It has changed meanwhile").press("v").sees("- Find the dose.", "+ Find the lowest dose.").press(esc).sees("Apply mine").press("a").sees("0/2 steps")
	testenv.Contains(t, p.Must("plan", "show", id), "Find the lowest dose.", "Blue nuclei")

	u.press(enter, "=").sees("revision 1").press(down, down, enter).sees("+ Find the lowest dose.").press(esc)
	u.press("H").sees("revision 1").press(down, down, enter).sees("draft · revision 1", "Find the dose.").press(esc).sees("draft · revision 3")
	u.press("J").sees("1. Stain").press("dd").sees("revision 5").loses("Count cells")
}

func TestALongListPagesSearchesAndKeepsItsSelection(t *testing.T) {
	p := study(t)
	note := func(n int) {
		p.Must("call", "omicos_project_memory_write", fmt.Sprintf(`{"id": "fact-%d", "text": "text %d \u001b[2J.", "source": "me"}`, n, n))
	}
	for n := range 55 {
		note(n)
	}
	u := open(p, small).section("Memory").sees("1/50+").press("G").sees("50/55").press("G").sees("55/55", "text 0 ")
	note(55)
	u.sees("56/56", "text 0 ").press("/", "text 17", enter).sees("1/1", "text 17 ").press("x", enter).sees("withdrawn · revision 2")
	u.press("n").sees("Sources").press("Genome", tab, "GRCh38", tab, tab, tab, "the core facility", ctrl('s')).sees("GRCh38", "proposed · revision 1")
	u.press("a", enter).sees("confirmed · revision 2")
	testenv.Contains(t, p.Must("call", "omicos_memory_tree", `{"context": true}`), "GRCh38")
}

func TestMethodsArtifactsAndTasksInThePane(t *testing.T) {
	p := study(t)
	p.Write("in.txt", "a")
	p.Write("out.txt", "a")
	u := open(p, small).section("Methods").sees("pipelines can pin").press("n").sees("Key")
	u.press("Counting", tab, "count", tab, tab, "By eye.", tab, "Look twice.", ctrl('s')).sees("count@1.0.0 · draft", "Look twice.")
	u.press("a", "ours", enter).sees("published · revision 2").press("X", enter).sees("Saved count-1.0.0.json (")
	u.press("I").sees("Import a pack").paste("count-1.0.0.json").press(enter).sees("once you have published it", "1/1")

	u.section("Artifacts").sees("An artifact keeps").press("n").sees("Command")
	u.press("copy", tab).paste("out.txt").press(tab, tab).paste("in.txt").press(tab, "cp in.txt out.txt", ctrl('s')).sees("Saved copy v1", "→ out.txt")
	u.press("c").sees("Every file is as it was saved").press(esc, "r").sees("scratch folder", "cp in.txt out.txt").press(enter).sees("✓ reproduced", "identical")
	u.press(esc, "x", "wrong", enter).sees("Not to be used · wrong")

	u.section("Atlas").sees("The atlas hands").press("n").sees("Constraints")
	u.press("Survey", tab, "Read all.", tab, "No preprints", tab, "Reviews", ctrl('s')).sees("active · revision 0", "No preprints")
}

func TestTheLoopIsReviewedAndMovedOnAndADeliveryIsRetried(t *testing.T) {
	p := python(t, "1")
	p.Must("research", "init", "--question", "How many cells?")
	p.AtTerminal("", "atlas", "init").Expect(t, 0)
	p.Must("atlas", "new", "Markers", "Find them", "--id", "markers")
	for _, stage := range []string{"first", "second"} {
		p.Must("atlas", "seal", "proposal_"+stage, "--run", strings.TrimSpace(p.Must("atlas", "begin", "markers")), "--done", "the "+stage+" look")
	}
	u := open(p, tall).section("Loop").sees("The loop goes").press("n").sees("A review of a claim").press("r").sees("Verdict")
	u.press("Four cells", tab, right, tab, "Count again.", ctrl('s')).sees("R01 Four cells", "needs work", "Count again.")
	u.press("n").sees("The next phase").press("p").sees("‹ hypothesis ›").press(enter).sees("The phase is hypothesis")

	u.section("Atlas").sees("awaiting review").click("proposal_first").sees("a accept").press("a").sees("Accept it").press("y").sees("The atlas answers")
	u.press(esc).sees("revision 1", "the first look").click("proposal_second").sees("a accept").press("a").sees("Accept it").press("y").sees("REVISION_CONFLICT")
	u.press(esc).click("failed · REVISION_CONFLICT").sees("the second look", "r retry").press("r").sees("is kept")
}
