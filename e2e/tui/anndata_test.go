package tui

import (
	"fmt"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

// atlas makes a project with data.h5ad, whose notebook loads that as adata.
func atlas(t *testing.T) *testenv.Project {
	p := python(t, "import anndata\nadata = anndata.read_h5ad('data.h5ad')")
	const write = `
import anndata, numpy as np, pandas as pd
obs = pd.DataFrame({"cluster": pd.Categorical(["B", "T", "T", "T"])}, index=["c1", "c2", "c3", "last-cell"])
x, var = np.array([[0, 1], [2, 0], [5, 0], [0, 0.0]]), pd.DataFrame(index=["CD3E", "MS4A1"])
anndata.AnnData(x, obs, var, obsm={"X_umap": x}).write_h5ad("data.h5ad")`
	testenv.Finish(p.Command("python3", "-c", write)).Expect(t, 0)
	return p
}

// plotsDots fills in the form by completion, and reads the result.
func (u user) plotsDots() user {
	u.t.Helper()
	u.press("p").sees("○ dot").press(right, right, tab, "cd").sees("CD3E").press(tab, tab).sees("› Group by")
	u.press("clu").sees("│ cluster").press(tab, enter).loses("Group by").sees("n numbers")
	return u.press("n").sees("fraction", "2.33333", "0.666667").press("q").sees("n numbers")
}

func TestAnH5adFileIsExploredAndItsPlotGoesIntoTheNotebook(t *testing.T) {
	p := atlas(t)
	u := open(p, small).press("2").sees("I import", " kB").press(down).sees("4 cells × 2 features", "2: B, T")
	u.press(enter).sees("p plot").press("o").sees("last-cell", "row 1 of 4").press("q").sees("p plot").plotsDots()
	u.press("i").sees(`"data.h5ad", "dotplot", features=["CD3E"]`, "runs in Jupyter too").press(ctrl('e')).sees("✓")
	if !p.Exists("omicos_anndata/__init__.py") {
		t.Error("the package was not put beside the notebook")
	}
}

func TestALiveAnnDataIsExplored(t *testing.T) {
	p := atlas(t)
	u := open(p, small).press(ctrl('e')).sees("✓").press("V").sees("AnnData").press(enter).sees("4 cells × 2 features")
	u.press("v").sees("MS4A1").press("q").sees("p plot").plotsDots()
	u.press("c").sees(`adata, "dotplot"`).press("q").sees("n numbers")
	if history := p.Must("history"); strings.Count(history, "omicos_anndata") != 2 {
		t.Errorf("the audit and the plot have no receipts:\n%s", history)
	}
}

func TestAProjectsPythonReadsFilesOnlyOnceTrusted(t *testing.T) {
	p := atlas(t)
	p.Write(settingsFile, fmt.Sprintf("python = %q", testenv.Python(t, testenv.Bare)))
	p.Write("omicos.toml", fmt.Sprintf("python = %q\nsetup = 'touch %s'", testenv.Python(t, "h5py"), p.Path("ran")))
	u := open(p, tall).press("2").sees("I import", " kB").press(down).sees("Open the file to allow that")
	u.press(enter).sees("Use the project's Python?").press(enter).loses("I trust")
	if p.Exists("ran") {
		t.Fatal("the project's setup line ran unasked")
	}
	u.press("R").sees("I trust").press("y").sees("4 cells × 2 features")
}
