package records

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestExactlyTheEvidenceOfAChangedInputIsFlagged(t *testing.T) {
	p := project(t)
	p.Write("a.csv", "1\n")
	p.Write("b.csv", "2\n")
	p.Write("plan.toml", planFile)
	fromA, fromB := run(p, "print(open('a.csv').read())"), run(p, "print(open('b.csv').read())")
	plan := save(p, "plan", "new", "plan.toml").ID
	p.Fails(1, []string{"needs a terminal"}, "plan", "approve", plan, "-m", "by a script")
	decide(p, "plan", "approve", plan)
	p.AtTerminal("", "plan", "complete", plan, "qc", "--cite", run(p, "1/0"), "-m", "done").Expect(t, 1, "is failed")
	decide(p, "plan", "complete", plan, "1", "--cite", fromA[:8])
	decide(p, "dossier", "review", save(p, "dossier", "new", "--title", "Of a", "--finding", "one", "--cite", fromA, "--cite", "plan:"+plan).ID)
	save(p, "dossier", "new", "--title", "Of b", "--finding", "two", "--cite", fromB)
	p.Write("b.csv", "2\n")
	testenv.Contains(t, p.Must("dossier", "check"), "All cited evidence holds")

	p.Write("a.csv", "3\n")
	flagged := p.Fails(1, []string{"2 citations"}, "dossier", "check").Stdout
	testenv.Contains(t, flagged, "reviewed: Of a", "step qc", "is stale: a.csv has changed")
	lacks(t, flagged, "Of b", "plan:")
}

func TestAChangedSourceIsCapturedAnewBeforeAReview(t *testing.T) {
	p := project(t)
	p.WriteNotebook("qc.ipynb", "python3", "x = 1")
	p.Write("raw/counts.csv", "1\n")
	p.Must("data", "import", "raw/counts.csv", ".")
	var imports struct{ Items []saved }
	p.JSON(&imports, "call", "omicos_data_import_state")
	id := save(p, "dossier", "new", "--title", "NK", "--finding", "more", "--cite", "qc.ipynb", "--cite", "import:"+imports.Items[0].ID).ID
	p.WriteNotebook("qc.ipynb", "python3", "x = 2")
	p.Write("counts.csv", "an import's pin covers its receipt\n")
	p.AtTerminal("", "dossier", "review", id, "-m", "fine").Expect(t, 1, "notebook:qc.ipynb is changed")
	p.Must("dossier", "recapture", id)
	decide(p, "dossier", "review", id)
	_ = os.Remove(p.Path("qc.ipynb"))
	testenv.Contains(t, p.Must("dossier", "show", id), "revision 3, reviewed", "qc.ipynb is missing")
}

func TestAWithdrawnMethodBlocksThePipelineThatPinsIt(t *testing.T) {
	p := project(t)
	p.Write("qc.toml", "\ufeff"+strings.ReplaceAll(methodText, "\n", "\r\n"))
	p.Write("run.toml", "methods = ['qc@1.0']\n[[steps]]\nid = 'a'\ncode = 'print(1)'\n")
	p.Must("method", "import", "qc.toml")
	p.Fails(1, []string{"qc@1.0 is not published"}, "pipeline", "run", "run.toml")
	lacks(t, p.Must("capabilities", "doublet"), "Doublet removal")
	decide(p, "method", "publish", "qc@1.0")
	testenv.Contains(t, p.Must("capabilities", "doublet"), "Doublet removal")
	var ran struct {
		ID    string
		Steps []struct{ ExecutionID string }
	}
	p.JSON(&ran, "pipeline", "run", "run.toml", "--json")
	id := save(p, "dossier", "new", "--title", "NK", "--finding", "more", "--cite", "pipeline-run:"+ran.ID, "--cite", "pipeline-execution:"+ran.Steps[0].ExecutionID).ID
	testenv.Contains(t, p.Must("dossier", "export", id), `"reviewRevision": 2`)

	p.Write("gated.toml", p.Read("run.toml")+"[[steps]]\nid = 'b'\ngate = true\ncode = 'open(\"ran\", \"w\")'\n")
	running := p.Command(testenv.Binary, "pipeline", "run", "gated.toml")
	if err := running.Start(); err != nil {
		t.Fatal(err)
	}
	gate := waiting(p, 1)[0].ID
	decide(p, "method", "withdraw", "qc")
	p.AtTerminal("", "approve", gate, "--yes").Expect(t, 1, "is not published")
	_, _ = running.Process.Kill(), running.Wait()
	if p.Must("dossier", "check"); p.Exists("ran") {
		t.Error("the step ran")
	}

	other := testenv.NewProject(t)
	other.Write("pack.json", p.Must("method", "export", "qc@1.0"))
	testenv.Contains(t, other.Must("method", "import", "pack.json"), "revision 1, draft")
}

func TestTextFromTheEditorIsNeverLost(t *testing.T) {
	p := project(t)
	p.Write("plan.toml", strings.Replace(planFile, "'Remove them'", `"One \"line\"\nC:\\new\""`, 1))
	id := save(p, "plan", "new", "plan.toml").ID
	p.Env = append(p.Env, "TMPDIR="+t.TempDir(), "VISUAL=sed -i.old s/Filter/Trim/")
	p.AtTerminal("", "plan", "edit", id).Expect(t, 0)
	testenv.Contains(t, p.Must("plan", "show", id), "Trim", "One \"line\"\n  C:\\new\"\n")
	p.Env = append(p.Env, "VISUAL=sed -i.old s/Trim//")
	p.AtTerminal("", "plan", "edit", id).Expect(t, 1, "step 1: title", "Your text is kept in", "omicos plan edit "+id[:8])
}

func TestACitedNotebookGoesStaleHoweverItRan(t *testing.T) {
	p := project(t)
	p.Write("omicos.toml", "")
	p.Write("analysis/n.csv", "1\n")
	for _, name := range []string{"headless", "hosted", "idle"} {
		p.WriteNotebook("analysis/"+name+".ipynb", "python3", "print(open('n.csv').read())")
	}
	p.Must("run", "analysis/headless.ipynb")
	var state struct{ Cells []saved }
	p.JSON(&state, "call", "omicos_notebook_state", `{"id": "analysis/hosted.ipynb"}`)
	p.Must("call", "omicos_notebook_run", `{"id": "analysis/hosted.ipynb", "revision": 1, "operation_id": "1", "cell_id": "`+state.Cells[0].ID+`"}`)
	id := save(p, "dossier", "new", "--title", "N", "--finding", "one", "--cite", "analysis/headless.ipynb", "--cite", "analysis/headless.out.ipynb",
		"--cite", "analysis/hosted.ipynb", "--cite", "analysis/idle.ipynb").ID
	p.Must("dossier", "check")

	p.Write("analysis/n.csv", "2\n")
	p.Must("run", "analysis/headless.ipynb")
	lacks(t, p.Fails(1, []string{"3 citations"}, "dossier", "check").Stdout, "idle")
	p.AtTerminal("", "dossier", "review", id, "-m", "fine").Expect(t, 0, "evidence that no longer holds")
	p.Fails(1, []string{"does not cite"}, "dossier", "edit", id, "--uncite", "other.ipynb")
	p.Must("dossier", "edit", id, "--uncite", "analysis/hosted.ipynb")
	p.Must("dossier", "check")
}

func TestAFindingIsReplacedOrContradicted(t *testing.T) {
	p := project(t)
	p.Write("n.csv", "1\n")
	p.Must("research", "init")
	p.Must("research", "hypothesis", "It rises")
	p.Must("research", "experiment", "Discovery", "--hypothesis", "H1")
	p.Must("research", "experiment", "Validation", "--hypothesis", "H1")
	p.Must("research", "findings", "E01", "Ninefold", "--conclusion", "supported", "--cite", run(p, "open('n.csv').read()"))
	p.Write("n.csv", "2\n")
	p.Fails(1, []string{"--replaces"}, "dossier", "check")
	p.Fails(1, []string{"has no finding 2"}, "research", "findings", "E01", "Fivefold", "--replaces", "2")
	p.Must("research", "findings", "E01", "Fivefold", "--replaces", "1", "--cite", run(p, "open('n.csv').read()"))
	p.Must("dossier", "check")
	testenv.Contains(t, p.Must("research", "findings", "E02", "No rise", "--conclusion", "refuted"), "H1 was supported until now")
	p.Fails(1, []string{"cannot become supported"}, "research", "findings", "E02", "A rise", "--conclusion", "supported")
	testenv.Contains(t, strings.Join(strings.Fields(p.Must("research")), " "), "H1 refuted", "replaced 1. Ninefold")
}

func TestASummaryOutlastsTheConfirmingAndMovingOfItsSource(t *testing.T) {
	p := project(t)
	fact := save(p, "memory", "add", "The reference is GRCh38").ID
	summary := save(p, "memory", "add", "All is on GRCh38", "--kind", "summary", "--source", "memory:"+fact).ID
	p.Must("memory", "confirm", fact)
	p.Must("memory", "confirm", summary, "--supersede")
	p.Must("memory", "move", fact, save(p, "memory", "add", "--kind", "topic", "--title", "Genome", "--confirm").ID)
	testenv.Contains(t, p.Must("memory", "context"), "All is on GRCh38")
	p.Write("new.toml", "text = 'The reference is T2T'\nsources = ['user:ada']")
	p.Must("memory", "edit", fact, "new.toml")
	lacks(t, p.Must("memory", "context"), "GRCh38")
}

func TestTheReportReplacesOnlyAReport(t *testing.T) {
	p := project(t)
	for _, name := range []string{"paper.md", "paper.html"} {
		p.Write(name, "my manuscript")
		p.Fails(1, []string{"is not a report"}, "report", name)
		p.Must("report", "new-"+name)
		p.Must("report", "new-"+name)
	}
}

func TestACitedNotebookMayOverwriteItsOwnFile(t *testing.T) {
	p := project(t)
	p.Write("omicos.toml", "")
	p.Write("raw", "1")
	var cells []string
	for _, name := range "abcdefgh" {
		cells = append(cells, fmt.Sprintf("open('%c', 'w').write(open('raw').read())", name),
			fmt.Sprintf("x = open('%c').read()", name), fmt.Sprintf("open('%c', 'w').write(x + x)", name))
	}
	p.WriteNotebook("n.ipynb", "python3", cells...)
	p.Must("run", "n.ipynb")
	save(p, "dossier", "new", "--title", "N", "--finding", "one", "--cite", "n.ipynb", "--cite", "n.out.ipynb")
	p.Must("dossier", "check")
	p.Write("raw", "22")
	p.Fails(1, []string{"2 citations"}, "dossier", "check")
}

func TestACitedNotebookIsStaleWhenOnlyItsUpperCellsRanAgain(t *testing.T) {
	p := project(t)
	var writers, readers, reasons []string
	for _, name := range "abcde" {
		writers = append(writers, fmt.Sprintf("open('%c', 'a').write('1')", name))
		readers = append(readers, fmt.Sprintf("open('%c').read()", name))
		reasons = append(reasons, fmt.Sprintf("%c has changed", name))
	}
	p.WriteNotebook("n.ipynb", "python3", slices.Concat(writers, readers)...)
	for _, code := range slices.Concat(writers, readers, writers) {
		run(p, code)
	}
	save(p, "dossier", "new", "--title", "N", "--finding", "one", "--cite", "n.ipynb")
	testenv.Contains(t, p.Fails(1, []string{"1 citation"}, "dossier", "check").Stdout, reasons...)
}
