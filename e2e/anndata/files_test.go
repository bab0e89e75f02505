package anndata

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"strings"
	"testing"

	"omicos/data/anndata"
	"omicos/internal/testenv"
)

func TestEveryLayoutIsReadWithOnlyH5py(t *testing.T) {
	p := withPBMC(t)
	testenv.Finish(p.Command(testenv.Python(t, testenv.Full), testdata("samples.py"), "new")).Expect(t, 0)
	testenv.Finish(p.Command(testenv.Python(t, "old-anndata"), testdata("samples.py"), "old")).Expect(t, 0)
	data := func(arguments ...string) []string {
		return append([]string{"--python", testenv.Python(t, "h5py"), "data"}, arguments...)
	}
	info := func(name string) string { return strings.Join(strings.Fields(p.Must(data("info", name)...)), " ") }
	page := func(arguments ...string) string {
		var found struct {
			Columns []string
			Rows    [][]string
		}
		p.JSON(&found, data(append(arguments, "--json")...)...)
		return fmt.Sprintf("%q %q", found.Columns, found.Rows)
	}

	for _, name := range []string{"new.h5ad", "old.h5ad", "from_r.h5ad", "both.h5mu"} {
		testenv.Contains(t, info(name), "X float32 CSR, 41.7% filled, 4 × 3", "raw float32 CSR", "by_gene float32 CSC",
			"X_umap float64 4 × 2", "kind category 3: T, NK, B", "share float32 0.1, NA, 2.5, 1e-07", "b^[[31m", "log1p dict base", "title string sample")
	}
	equal(t, "0.7's obs", page("obs", "old.h5ad", "--skip", "2"),
		`["" "kind" "share" "kept" "note"] [["c3" "" "2.5" "True" "c"] ["细胞" "T" "1e-07" "True" "d"]]`)
	equal(t, "nullable columns", page("obs", "new.h5ad", "-n", "2"), `["" "kind" "share" "kept" "note" "reads" "doublet" "donor"] `+
		`[["007" "T" "0.1" "True" "a" "1152921504606846977" "True" "x"] ["c2" "B" "" "False" "b\x1b[31m" "" "" ""]]`)
	equal(t, "a page past the end", page("var", "bare.h5ad", "--skip", "9"), `[""] []`)
	equal(t, "a modality", page("var", "both.h5mu", "--modality", "adt"), `[""] [["CD4"] ["CD8"]]`)
	equal(t, "10x v3", page("var", "v3.h5", "-n", "1"), `["name" "gene_ids" "feature_types"] [["SEPT2" "E1" "Gene Expression"]]`)
	testenv.Contains(t, info("v2.h5"), "10x v2, 4 × 6", "mm10, 4 × 3 X int32 CSR")
	testenv.Contains(t, page("obs", "pbmc.h5ad", "-n", "1"), `["AAAGCCTGGCTAAC-1" "CD14+ Monocyte" "1003" "0.023856081"`)

	var old anndata.Summary
	p.JSON(&old, data("info", "pbmc.h5ad", "--json")...)
	equal(t, "0.6's summary", fmt.Sprint(old.Shape, old.Raw.Stored, old.Obs[0].Categories, old.Obsm[0].Shape, len(old.Uns)), "[700 765] 174400 10 [700 50] 6")
	p.Fails(1, []string{"Loom"}, data("info", "loom.h5ad")...)
	p.Fails(1, []string{`no modality "atac"`, "rna, adt"}, data("obs", "both.h5mu", "--modality", "atac")...)
	p.Fails(1, []string{"h5py/bin/python", "has no matplotlib"}, data("plot", "new.h5ad", "a.png")...)
	p.Fails(1, []string{"no X matrix", "modality"}, "data", "plot", "v2.h5", "a.png", "--kind", "distribution", "--gene", "LYZ")

	for _, part := range [][]string{{"v3.h5"}, {"v2.h5", "--modality", "mm10"}, {"both.h5mu", "--modality", "rna"}, {"old.h5ad", "--layer", "by_gene"}} {
		receipt := p.Must(append([]string{"data", "plot", part[0], "a.svg", "--kind", "distribution", "--gene", "LYZ", "--json"}, part[1:]...)...)
		testenv.Contains(t, receipt, `"plotted_n": 4`)
		testenv.Contains(t, p.Read("a.svg"), "<svg")
	}
	if p.Exists(".omicos-lab") || p.Exists("a.png") {
		t.Error("reading left files behind")
	}
}

func TestABadFileIsExplained(t *testing.T) {
	p := withPBMC(t)
	whole := p.Read("pbmc.h5ad")
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte(whole[:4096]))
	_ = packer.Close()
	for says, content := range map[string]string{
		"truncated: it has 100,000 of its": whole[:100_000],
		"truncated: it has only 20 bytes":  whole[:20],
		"is empty":                         "",
		"gzip":                             packed.String(),
		"web page":                         "\n<!DOCTYPE html><title>403</title>",
		"Git LFS":                          "version https://git-lfs.github.com/spec/v1\n",
		"it is text":                       "gene,count\nLYZ,3\n",
		"begins with zeros":                strings.Repeat("\x00", 4096),
		"damaged":                          whole[:96] + strings.Repeat("\xff", len(whole)-96),
	} {
		p.Write("Bad.H5AD", content)
		p.Fails(1, []string{"Bad.H5AD", says}, "data", "info", "Bad.H5AD")
	}
	p.Write("GSE1.h5ad.gz", packed.String())
	p.Fails(1, []string{"gunzip"}, "data", "info", "GSE1.h5ad.gz")
	p.Fails(1, []string{"there is no file"}, "data", "info", "absent.h5ad")
	p.Fails(1, []string{"bare/bin/python", "from --python", "has no h5py"}, "--python", testenv.Python(t, testenv.Bare), "data", "info", "pbmc.h5ad")
	p.Fails(1, []string{`no feature 'lyz'; did you mean LYZ`}, "data", "plot", "pbmc.h5ad", "a.png", "--gene", "lyz")
	p.Fails(2, []string{".png, .svg or .pdf"}, "data", "plot", "pbmc.h5ad", "pbmc.h5ad")
	p.Write("mislabelled.csv", whole)
	testenv.Contains(t, p.Must("data", "info", "mislabelled.csv"), "700 × 765")
}

func TestAReadRunsNothingThatAProjectHolds(t *testing.T) {
	p := withPBMC(t)
	mark := p.Path("ran")
	for _, name := range []string{"h5py.py", "numpy.py", "json.py", "types.py", "sitecustomize.py", "omicos_anndata/__init__.py"} {
		p.Write(name, fmt.Sprintf("open(%q, 'w')", mark))
	}
	p.Write(".venv/bin/python3", "#!/bin/sh\ntouch "+mark)
	if err := os.Chmod(p.Path(".venv/bin/python3"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.Write("omicos.toml", fmt.Sprintf("python = '.venv'\nsetup = 'touch %s'", mark))
	p.Env = append(p.Env, "PYTHONPATH=.:")
	testenv.Contains(t, p.Must("data", "info", "pbmc.h5ad"), "700 × 765")
	p.Write("../home/.config/omicos/config.toml", fmt.Sprintf("python = %q", testenv.Python(t, testenv.Bare)))
	p.Fails(1, []string{"has no h5py", ".venv", "setup line", "--python"}, "data", "info", "pbmc.h5ad")
	if p.Exists("ran") {
		t.Error("a read ran the project's code")
	}
}

func TestReadingNeverBlocksAWriter(t *testing.T) {
	p := withPBMC(t)
	p.Write("writer.py", `
import subprocess, sys, h5py
from omicos_anndata import Refused, hdf5

rewrite = [sys.executable, "-c", "import h5py; h5py.File('pbmc.h5ad', 'r+')['uns/added'] = 1"]
try:
    with hdf5.reading("pbmc.h5ad"):
        subprocess.run(rewrite, check=True)
except Refused as refusal:
    print(refusal)
held = h5py.File("pbmc.h5ad", "r+")
`)
	testenv.Contains(t, p.Must("exec", "import writer"), "changed while it was read")
	testenv.Contains(t, p.Must("data", "info", "pbmc.h5ad"), "added")
}

func TestANearlyConstantColumnHasAHistogram(t *testing.T) {
	p := withPBMC(t)
	testenv.Finish(p.Command(testenv.Python(t, testenv.Full), "-c", `import h5py, numpy as np
with h5py.File("pbmc.h5ad", "r+") as f:
    obs = f["obs"][:]
    obs["percent_mito"] = np.float32(0.1) + np.spacing(np.float32(0.1)) * (np.arange(len(obs)) % 3)
    f["obs"][:] = obs`)).Expect(t, 0)
	testenv.Contains(t, p.Must("data", "plot", "pbmc.h5ad", "a.png", "--kind", "distribution", "--obs", "percent_mito", "--json"), `"plotted_n": 700`)
}
