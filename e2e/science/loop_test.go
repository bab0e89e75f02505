package science

import (
	"os"
	"strings"
	"testing"

	"omicos/internal/testenv"
	"omicos/research/loop"
)

const manifest = "research-manifest.json"

func TestARoundFromQuestionToReview(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Fails(1, []string{"[ERR_NOT_INIT]"}, "research")
	p.Write("README.md", "mine")
	testenv.Contains(t, p.Must("research", "init", "--title", "干扰素 Response"), "no question yet")
	p.Must("research", "hypothesis", "ISG15 rises", "--question", "Which genes respond?")
	p.Must("research", "experiment", "Pseudobulk", "--hypothesis", "H1", "--plan", "sum, by donor", "--plan", "test")
	var receipt struct{ ID string }
	p.JSON(&receipt, "call", "omicos_run_python", `{"code": "9.1", "operation_id": "fold"}`)
	p.Fails(1, []string{"[ERR_NOT_FOUND]"}, "research", "findings", "E01", "unfounded", "--cite", "nothing.ipynb")
	p.Must("research", "findings", "E01", "It rises 9-fold", "--conclusion", "supported", "--cite", receipt.ID[:8], "--next-question", "In T cells too?")
	testenv.Contains(t, p.Must("research", "review", "the claim", "--verdict", "refuted", "--hypothesis", "H1", "--issues", "three donors"), "H1 stays supported")
	p.Fails(1, []string{"[ERR_VALIDATION]", "allow_phase_rewind"}, "research", "phase", "literature")
	p.Fails(1, []string{"[ERR_PATH]"}, "call", "research_init", `{"root": ".."}`)

	_ = os.Remove(p.Path("envs"))
	before := p.Read(manifest)
	if p.Must("research", "init", "--title", "Other"); p.Read(manifest) != before || !p.Exists("envs") || p.Read("README.md") != "mine" {
		t.Error("beginning again changed the project")
	}
	var state loop.State
	if p.JSON(&state, "call", "research_state"); state.Loop.Iteration != 1 || len(state.Loop.History) != 6 || state.Project.ID != "response" || len(state.Experiments[0].Findings[0].Evidence) != 1 {
		t.Errorf("%+v", state)
	}
	testenv.Contains(t, p.Must("research"), "In T cells too?", "Round 2, phase analysis", "It rises 9-fold")
	testenv.Contains(t, p.Read("experiments/E01/design.md")+p.Read("experiments/E01/log.md")+p.Read("reviews/R01/report.md"), "1. sum, by donor", receipt.ID, "- three donors")
	testenv.Contains(t, p.Read(".science.log"), `"tool":"research_phase","ok":false,"code":"ERR_VALIDATION"}`)
}

func TestOtherProgramsManifestsAreKeptOrLeftAlone(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	const first = "\ufeff" + `{"project": {"id": "old", "title": "Old", "funder": "NIH"}, "roadmap": [1.50],
		"hypotheses": [{"id": "H7", "text": "old", "status": "refuted", "experiments": ["E09"], "owner": "mei"}], "experiments": [{"id": "E09", "title": "x", "hypothesis": "H7"}]}`
	p.Write(manifest, first)
	if testenv.Contains(t, p.Must("call", "research_report"), `"phase": "literature"`, `"reviews": []`); p.Read(manifest) != first {
		t.Error("a read wrote")
	}
	testenv.Contains(t, p.Must("research", "experiment", "again", "--hypothesis", "H7")+p.Must("research", "hypothesis", "new"), "E10", "H8")
	testenv.Contains(t, p.Read(manifest), `"schema": 2`, `"funder": "NIH"`, `"owner": "mei"`, "1.50", `"status": "testing"`)

	for content, code := range map[string]string{`{"schema": 3}`: "schema 3", `{"schema": 2, "hypo`: "[ERR_IO]", ``: "[ERR_IO]", `null`: "[ERR_IO]", `{"hypotheses": 5}`: "[ERR_IO]"} {
		p.Write(manifest, content)
		for _, command := range []string{"init", "hypothesis x", "state"} {
			p.Fails(1, []string{code, "left as it is"}, strings.Fields("research "+command)...)
		}
		if p.Read(manifest) != content {
			t.Errorf("%q was replaced", content)
		}
	}
}
