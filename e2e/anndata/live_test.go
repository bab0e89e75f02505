package anndata

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"omicos/data/anndata"
	"omicos/execution"
	"omicos/internal/testenv"
)

type object = map[string]any

func marshal(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func call(p *testenv.Project, tool string, arguments object) (receipt execution.Receipt, printed object) {
	p.T.Helper()
	result := p.Run("call", tool, marshal(arguments))
	if err := json.Unmarshal([]byte(result.Stdout), &receipt); err != nil {
		p.T.Fatal(result)
	}
	if receipt.State.Active() { // on a loaded machine
		testenv.Eventually(p.T, "the execution to end", func() bool {
			receipt, printed = call(p, tool, arguments)
			return !receipt.State.Active()
		})
	}
	_ = json.Unmarshal([]byte(receipt.Stdout), &printed)
	return receipt, printed
}

func plot(p *testenv.Project, id, generation string, settings object) (execution.Receipt, object) {
	p.T.Helper()
	return call(p, "omicos_plot_anndata", object{"operation_id": id, "expected_generation": generation, "settings_json": marshal(settings)})
}

func TestNumbersAgreeWithScanpyAndHoldAtTheLimits(t *testing.T) {
	p := project(t)
	p.Must("exec", fmt.Sprintf("import runpy; checks = runpy.run_path(%q)", testdata("checks.py")))
	for _, check := range []string{"pbmc", "storage", "oddities", "atlas"} {
		p.Must("exec", "made = checks['"+check+"']()")
	}
	var genes []string
	for i := range anndata.MaxFeatures {
		genes = append(genes, strconv.Itoa(i))
	}
	p.Must("exec", "import matplotlib.pyplot as plt; plt.show(); plt.rc('figure', dpi=20)")
	receipt, printed := plot(p, "widest", "", object{"variable": "made", "plot": "dotplot", "features": genes, "groupBy": "fine", "allCells": true})
	cells, _ := printed["cells"].([]any)
	equal(t, "the dot plot "+receipt.Error, fmt.Sprint(len(cells), len(receipt.Artifacts), printed["plotted_n"]), "20000 1 60000")
}

func TestTheToolsArePinnedAndLeaveNothingBehind(t *testing.T) {
	p := withPBMC(t)
	p.Must("exec", "import anndata; adata = anndata.read_h5ad('pbmc.h5ad'); adata.uns['log1p'] = {}; number = 3")
	const names = "print([name for name in globals() if name[0] != '_'], list(adata.uns), list(adata.obs))"
	before := p.Must("exec", names)

	audited, audit := call(p, "omicos_inspect_anndata", object{"variable": "adata", "operation_id": "audit"})
	testenv.Contains(t, marshal(audit), `"X":{"dtype":"float32","shape":[700,765]}`, `"raw_shape":[700,765]`, `"X_pca":[700,50]`,
		`{"dtype":"category","name":"louvain"}`, `"transform_state":"unknown`, `"var_names_unique":true`, `"filename":null`)
	equal(t, "the number of the audit's fields", len(audit), 19)
	for variable, says := range map[string]string{"number": "not AnnData", "absent": "NameError"} {
		receipt, _ := call(p, "omicos_inspect_anndata", object{"variable": variable, "operation_id": variable})
		testenv.Contains(t, string(receipt.State)+receipt.Error, "failed", says)
	}
	p.Fails(1, []string{"variable is a name"}, "call", "omicos_inspect_anndata", `{"variable": "a); print(1", "operation_id": "x"}`)

	generation := audited.KernelGeneration
	settings := object{"variable": "adata", "plot": "violin", "color": "feature", "field": "LYZ", "source": "raw", "groupBy": "phase", "maxPoints": 300, "seed": 7}
	first, live := plot(p, "one", generation, settings)
	if first.State != execution.Succeeded || len(first.Artifacts) != 1 || strings.Contains(first.Stdout, "AAAGCC") {
		t.Fatalf("the plot gave %+v", first)
	}
	again, _ := plot(p, "one", generation, settings)
	equal(t, "a retry's execution", again.ID, first.ID)
	_, echoed := plot(p, "two", generation, live["settings"].(object))
	equal(t, "the plot from a receipt's settings", marshal(echoed), marshal(live))

	var stored object
	p.JSON(&stored, "data", "plot", "pbmc.h5ad", "a.pdf", "--kind", "violin", "--gene", "LYZ", "--raw", "--group-by", "phase", "--cells", "300", "--seed", "7", "--json")
	delete(live["settings"].(object), "variable")
	equal(t, "the file's receipt", marshal(stored), marshal(live))
	equal(t, "the namespace", p.Must("exec", names), before)

	p.Run("exec", "import os; os._exit(1)")
	late, _ := plot(p, "late", generation, settings)
	equal(t, "a plot for a kernel that has gone", late.State, execution.Interrupted)
}

func TestNotebookCodeRunsHeadlessAndInJupyter(t *testing.T) {
	p := withPBMC(t)
	const odd = "a\"b'\\\n%%time \u202e{x} $HOME"
	s := anndata.Defaults()
	s.Variable, s.Color, s.Field, s.AllCells = "adata", "obs", odd, true
	live, err := s.Checked()
	if err != nil {
		t.Fatal(err)
	}
	s.Plot, s.Features, s.GroupBy, s.Threshold = anndata.Dotplot, []string{"LYZ", "CD79A", "MS4A1", "GNLY", "FCGR3A", "CD8A"}, "louvain", 1e-7
	stored, _ := s.Checked()
	load := fmt.Sprintf("import anndata\nadata = anndata.read_h5ad('pbmc.h5ad')\nadata.obs[%s] = adata.obs.phase", marshal(odd))
	p.WriteNotebook("a.ipynb", "python3", stored.Code("pbmc.h5ad"), load, live.Code(""))
	p.Must("run", "a.ipynb", "ours.ipynb")
	for _, want := range []bool{true, false} {
		copied, err := anndata.CopyPackage(p.Dir)
		equal(t, "copying", fmt.Sprint(copied, err), fmt.Sprint(want, nil))
	}
	testenv.Finish(p.Command("jupyter", "execute", "a.ipynb", "--output", "theirs.ipynb")).Expect(t, 0)
	for _, name := range []string{"ours.ipynb", "theirs.ipynb"} {
		cells := p.Notebook(name).Cells
		equal(t, "the figures of "+name, fmt.Sprint(cells[0].Figures(), cells[2].Figures()), "1 1")
	}
}
