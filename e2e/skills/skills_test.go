package skills

import (
	"os"
	"slices"
	"strings"
	"testing"

	"omicos/agent/capability"
	"omicos/agent/skills"
	"omicos/internal/testenv"
)

func TestSkillsAreListedInstalledAndReplacedByTheUsersOwn(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	var listing skills.Listing
	if p.JSON(&listing, "call", "omicos_scientific_skill"); len(listing.Skills) < 4 || listing.Unreadable != "" {
		t.Fatal(listing)
	}
	const installed = ".agents/skills/single-cell-qc/SKILL.md"
	p.Must("skill", "install")
	p.Write(installed, p.Read(installed)+"\nOur kidneys go to 40%.\n")
	testenv.Contains(t, p.Must("call", "omicos_scientific_skill", `{"id": "single-cell-qc"}`), "Our kidneys", `"origin": "project"`)

	p.Write(".agents/skills/lab-rules/SKILL.md", "\uFEFF---\r\nname: lab-rules\r\ndescription: >\r\n  How we\r\n  work.\r\n---\r\n# Rules\x1b]0;x\a\r\n")
	if got := p.Must("skill", "read", "Lab-Rules"); strings.TrimSpace(got) != "# Rules" {
		t.Errorf("%q", got)
	}
	p.Must("skill", "install", "--user", "lab-rules")
	p.Write(".agents/skills/lab-rules/SKILL.md", "---\ndescription: Newer.\n---\n")
	p.Fails(1, []string{"there already"}, "skill", "install", "--user", "lab-rules")

	p.Write(".agents/skills/bare/SKILL.md", "# No header\n")
	_ = os.Mkdir(p.Home+"/outside", 0o755)
	_ = os.WriteFile(p.Home+"/outside/SKILL.md", []byte("---\ndescription: PRIVATE\n---\n"), 0o644)
	_ = os.Symlink(p.Home+"/outside", p.Path(".agents/skills/linked"))
	result := p.Run("skill", "list")
	if result.Expect(t, 0, "bare/SKILL.md: it must begin with a header"); strings.Contains(result.String(), "PRIVATE") {
		t.Error(result)
	}
	p.Fails(1, []string{`no skill "qc"`}, "skill", "read", "qc")
}

func TestCapabilitySearchFindsSkillsToolsAndScanpysFunctions(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Run("capabilities", "leiden").Expect(t, 0, "--index")
	p.Fails(1, []string{"neither scanpy nor omicverse"}, "capabilities", "--index", "--python", testenv.Python(t, testenv.Bare))
	p.Write("scanpy.py", "raise SystemExit('the project was imported')")
	testenv.Contains(t, p.Must("capabilities", "--index"), "functions of scanpy")
	for query, want := range map[string]string{
		"find highly variable genes": "scanpy.pp.highly_variable_genes", "leiden clustering": "scanpy.tl.leiden", "normalisation": "scanpy.pp.normalize_total",
		"如何做差异表达分析": "differential-expression", "细胞聚类": "scanpy.tl.leiden", "单细胞QC": "single-cell-qc", "cancel an execution": "omicos_cancel_execution",
	} {
		var result capability.Result
		p.JSON(&result, "call", "omicos_capabilities", `{"limit": 3, "query": "`+query+`"}`)
		if !slices.ContainsFunc(result.Hits, func(hit capability.Hit) bool { return hit.ID == want }) {
			t.Errorf("%s gave %v", query, result.Hits)
		}
	}
	testenv.Contains(t, p.Must("call", "omicos_capabilities"), `"scanpy.pp":`, `"skills":`)
	p.Fails(1, []string{"1 to 20"}, "capabilities", "umap", "--limit", "21")
}
