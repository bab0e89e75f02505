package e2e

import (
	"encoding/base64"
	"encoding/json"
	"image/png"
	"os"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

type object = map[string]any

// normalised reads a notebook with its streams merged and its tracebacks left
// out, and gives each cell, and then the notebook's metadata, to keep.
func normalised(p *project, name string, keep func(object) any) (parts []string) {
	var notebook struct {
		Cells    []object `json:"cells"`
		Metadata object   `json:"metadata"`
	}
	if err := json.Unmarshal([]byte(p.Read(name)), &notebook); err != nil {
		p.T.Fatal(err)
	}
	for _, cell := range append(notebook.Cells, object{"metadata": notebook.Metadata}) {
		var merged []any
		outputs, _ := cell["outputs"].([]any)
		for _, entry := range outputs {
			output := entry.(object)
			delete(output, "traceback")
			if output["output_type"] == "stream" {
				output["text"] = joined(output["text"])
				if last := len(merged) - 1; last >= 0 && merged[last].(object)["name"] == output["name"] {
					output["text"], merged = merged[last].(object)["text"].(string)+output["text"].(string), merged[:last]
				}
			}
			merged = append(merged, output)
		}
		cell["outputs"], cell["source"] = merged, joined(cell["source"])
		text, _ := json.MarshalIndent(keep(cell), "", " ")
		parts = append(parts, string(text))
	}
	return parts
}

func joined(value any) string {
	var lines testenv.Lines
	raw, _ := json.Marshal(value)
	_ = json.Unmarshal(raw, &lines)
	return string(lines)
}

func sameNotebooks(p *project, ours, theirs string, keep func(object) any) {
	p.T.Helper()
	got, want := normalised(p, ours, keep), normalised(p, theirs, keep)
	if len(got) != len(want) {
		p.T.Fatalf("%d cells, and the peer has %d", len(got)-1, len(want)-1)
	}
	for i := range got {
		equal(p.T, got[i], want[i])
	}
}

func results(cell object) any { return []any{cell["source"], cell["execution_count"], cell["outputs"]} }

// sizesForPixels is for R, where IRkernel lays a plot out on one device and
// draws it on another, which moves text by a fraction of a pixel.
func sizesForPixels(cell object) {
	outputs, _ := cell["outputs"].([]any)
	for _, output := range outputs {
		if data, _ := output.(object)["data"].(object); data["image/png"] != nil {
			size := must(png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(joined(data["image/png"])))))
			data["image/png"] = []int{size.Width, size.Height}
		}
	}
}

func likeJupyter(t *testing.T, kernelspec string, cells ...string) {
	p := testenv.NewProject(t)
	p.WriteNotebook("in.ipynb", kernelspec, cells...)
	testenv.Finish(p.Command("jupyter", "execute", "in.ipynb", "--output", "theirs")).Expect(t, 0)
	p.Must("run", "in.ipynb", "ours.ipynb")
	sameNotebooks(p, "ours.ipynb", "theirs.ipynb", func(cell object) any {
		if kernelspec == "ir" {
			sizesForPixels(cell)
		}
		return results(cell)
	})
	p.Validate("ours.ipynb")
}

func TestPythonOutputsEqualJupyters(t *testing.T) {
	likeJupyter(t, "python3",
		"#markdown\n# Title",
		"print('é α 😀'); print('no newline', end='')",
		"import sys\nfor i in range(3):\n    print('out', i, flush=True)\n    print('err', i, file=sys.stderr, flush=True)",
		"{'b': list(range(60)), 'a': {1, 2}}", "_['a'], In[1][:5], Out[3] is _", "1;", "", "None",
		"sys.stdout.isatty(), sys.stdout.encoding.lower(), __name__, type(get_ipython()).__name__",
		"import numpy as np, pandas as pd\nframe = pd.DataFrame(np.arange(3000).reshape(100, 30))\nframe",
		"frame.describe().T.head(2).style.set_uuid('fixed').to_html()[:80]",
		"from IPython.display import *\ndisplay(HTML('<b>a</b>\\nb'), Markdown('*a*'), JSON({'k': [1, None]}), Latex('$x$'), SVG('<svg xmlns=\"http://www.w3.org/2000/svg\"/>'))",
		"handle = display('first', display_id=True)", "handle.update('second')",
		"print('gone'); clear_output(); print('gone too'); clear_output(wait=True); display(1)",
		"import matplotlib.pyplot as plt\nplt.plot([1, 3, 2]); plt.show(); print('between')\nplt.imshow(np.eye(3));",
		"%matplotlib inline\n%config InlineBackend.figure_format = 'retina'\nfigure, axes = plt.subplots(figsize=(2, 1))",
		"figure",
		"!echo one; echo two >&2", "files = !echo a b\nfiles", "%%bash\necho bash", "%env SAMPLE=007", "%%capture held\nprint('quiet')", "held.stdout", "len?",
		"import asyncio\nawait asyncio.sleep(0, 'awaited')",
		"import logging; logging.warning('logged')",
		"#tags: raises-exception\nprint('before'); {}['key']",
		"#tags: raises-exception\nraise ValueError('two\\nlines')",
		"#tags: skip-execution\nprint('skipped')",
		"import scanpy as sc\nadata = sc.datasets.pbmc68k_reduced()\nadata", "sc.pl.umap(adata, color='bulk_labels')",
	)
}

func TestROutputsEqualJupyters(t *testing.T) {
	likeJupyter(t, "ir",
		"cat('é α\\n'); print(1:30)", "x <- 2", "x; invisible(3); c(a = 1, b = 2)", ".Last.value", "NULL", "'text'",
		"head(iris, 3)", "list(a = 1, b = list('c'))", "matrix(1:4, 2)", "factor(c('u', 'v'))", "summary(lm(mpg ~ wt, mtcars))$coefficients",
		"f <- function(x) {\n  x  # kept\n}\nf", "tibble::tibble(n = 1:2)",
		"message('note'); cat('out\\n'); warning('careful'); as.integer('x')",
		"hist(islands); cat('after\\n')", "for (i in 1:4) { print(i); plot(i, main = 'loop') }",
		"options(repr.plot.width = 4, repr.plot.height = 3)\nlibrary(ggplot2)\nggplot(mtcars, aes(wt, mpg)) + geom_point()",
		"IRdisplay::display_html('<b>a</b>'); IRdisplay::display_markdown('*b*')",
		"#tags: raises-exception\ncat('before\\n'); stop('boom')\ncat('after\\n')",
		"#tags: raises-exception\nlog(-1:1 + 'a')",
	)
}

func TestSeuratAndDESeq2EqualJupyters(t *testing.T) {
	likeJupyter(t, "ir",
		"suppressPackageStartupMessages({ library(Seurat); library(DESeq2) })",
		"cells <- CreateSeuratObject(GetAssayData(pbmc_small, 'counts'))\ncells",
		"cells <- ScaleData(FindVariableFeatures(NormalizeData(cells, verbose = FALSE), verbose = FALSE), verbose = FALSE)\ncells <- RunPCA(cells, npcs = 10)",
		"cells <- FindClusters(FindNeighbors(cells, verbose = FALSE), verbose = FALSE)\nDimPlot(cells)",
		"head(FindMarkers(cells, ident.1 = 0, verbose = FALSE))", "VlnPlot(cells, c('CD79A', 'LYZ'), pt.size = 0)",
		"set.seed(1); experiment <- DESeq(makeExampleDESeqDataSet(n = 200, m = 6))",
		"found <- results(experiment)\nhead(found)", "plotMA(found); plotDispEsts(experiment)",
	)
}

// papermillRecord keeps what papermill's users read, with times reduced to whether they are set.
func papermillRecord(cell object) any {
	metadata := cell["metadata"].(object)
	record, _ := metadata["papermill"].(object)
	for _, name := range []string{"start_time", "end_time", "duration", "version"} {
		if value, present := record[name]; present {
			record[name] = value != nil
		}
	}
	times, _ := metadata["execution"].(object)
	if strings.Contains(joined(metadata["tags"]), "papermill-error-cell-tag") {
		return "a marker, in our own words"
	}
	return []any{results(cell), record, metadata["tags"], metadata["jupyter"], len(times)}
}

// likePapermill runs a command line with the real papermill and with the link, each in a copy of the files.
func likePapermill(t *testing.T, line string, arrange func(*project)) (ours, theirs *project) {
	t.Helper()
	ours, theirs = testenv.NewProject(t), testenv.NewProject(t)
	if err := os.Symlink(testenv.Binary, ours.Home+"/papermill"); err != nil {
		t.Fatal(err)
	}
	arrange(ours)
	arrange(theirs)
	got, want := script(ours, `PATH=$HOME:$PATH; `+line), script(theirs, line)
	if got.Code != want.Code {
		t.Fatalf("%s\nours: %s\npapermill's: %s", line, got, want)
	}
	return ours, theirs
}

func standardNotebook(p *project) {
	p.WriteNotebook("nb/in.ipynb", "python3", "#markdown\ntext", "#tags: parameters\nsample = '001'  # an ID\nn: int = 1",
		"import os, sys; print(sample, n, os.path.basename(os.getcwd()), flush=True); print('err', file=sys.stderr)")
	p.Write("values.yaml", "n: 2\nbase: &b {k: [1, 2.5, ~, no, 010, 0x1F, 1e3, 1.0e+3, 2020-01-01, 1:30, 1_000, .5, 'é\"\\n']}\nmore: {<<: *b, z: On}\ntext: |\n  two\n  lines\n")
}

func TestTheLinkMatchesPapermill(t *testing.T) {
	for name, flags := range map[string]string{
		"typing": `-p sample 007 -p a 1_2 -p b 1e3 -p c true -p d '[1,2]' -p e None -p f False -p g -5 -p h 1e22 -p i 0x10 -p j 123456789012345678901234 -r k 1 -p l 'α😀\'`,
		"order":  `-r n raw -p n 5 -y 'n: 4' -f values.yaml -b "$(echo '{n: 3, b64: yes}' | base64)" --parameters_raw sample 1 --parameters o 1`,
		"paths":  "--inject-paths --cwd nb --report-mode -k python3 -l python --engine nbclient --start_timeout 60 --execution-timeout 0",
		"logs": "--log-output --no-progress-bar --log-level DEBUG --stdout-file o.txt --stderr-file e.txt --autosave-cell-every 0 " +
			"--no-request-save-on-cell-execute --inject-input-path --no-report-mode --prepare-execute",
		"prepare": "--prepare-only -p n 2 --inject-output-path --progress-bar --no-log-output --request-save-on-cell-execute",
	} {
		t.Run(name, func(t *testing.T) {
			ours, theirs := likePapermill(t, "papermill nb/in.ipynb out.ipynb "+flags, standardNotebook)
			ours.Write("theirs.ipynb", theirs.Read("out.ipynb"))
			if name == "prepare" {
				// papermill leaves the new cell without the empty record that the others get.
				sameNotebooks(ours, "out.ipynb", "theirs.ipynb", results)
			} else {
				sameNotebooks(ours, "out.ipynb", "theirs.ipynb", papermillRecord)
			}
			ours.Validate("out.ipynb")
			if name == "logs" {
				equal(t, ours.Read("o.txt")+ours.Read("e.txt"), theirs.Read("o.txt")+theirs.Read("e.txt"))
			}
		})
	}
}

func TestTheLinkMatchesPapermillOnPathsAndReruns(t *testing.T) {
	ours, theirs := likePapermill(t, `set -e
papermill nb/in.ipynb 'first-{n:03d}-{{x}}.ipynb' -p n 7 -p sample a
papermill 'first-007-{{x}}.ipynb' -p n 8 | cat >piped.ipynb
papermill - out.ipynb <piped.ipynb
papermill out.ipynb '{pm[current_datetime_utc]:%Y}.ipynb' --prepare-only; test -f $(date -u +%Y).ipynb`, standardNotebook)
	ours.Write("theirs.ipynb", theirs.Read("out.ipynb"))
	sameNotebooks(ours, "out.ipynb", "theirs.ipynb", papermillRecord)
}

func TestTheLinkMatchesPapermillForR(t *testing.T) {
	ours, theirs := likePapermill(t, `papermill in.ipynb out.ipynb -p _n 7 -y '{m: {k: [1, true, null, 2.5]}, s: "a\"b"}'`, func(p *project) {
		p.WriteNotebook("in.ipynb", "ir", "#tags: parameters\nn <- 1", "str(list(n, m, s))")
	})
	ours.Write("theirs.ipynb", theirs.Read("out.ipynb"))
	sameNotebooks(ours, "out.ipynb", "theirs.ipynb", papermillRecord)
}

func TestTheLinkFailsAsPapermillDoes(t *testing.T) {
	withCell := func(cell string) func(*project) {
		return func(p *project) { p.WriteNotebook("in.ipynb", "python3", "print(1)", cell, "print(3)") }
	}
	ours, theirs := likePapermill(t, "papermill in.ipynb out.ipynb", withCell("1 / 0"))
	ours.Write("theirs.ipynb", theirs.Read("out.ipynb"))
	sameNotebooks(ours, "out.ipynb", "theirs.ipynb", papermillRecord)
	ours.Run("run", "out.ipynb", "--inplace")
	equal(t, ours.Notebook("out.ipynb").Statuses(), "completed failed pending")

	// The exit codes agree, and the statuses are true where papermill's are not.
	for cell, statuses := range map[string]string{
		"import sys; sys.exit(0)":            "completed completed pending",
		"import sys; sys.exit(3)":            " completed  failed pending",
		"import os; os.kill(os.getpid(), 9)": "completed failed pending",
		"import time; time.sleep(60)":        "completed failed pending",
	} {
		ours, _ := likePapermill(t, "papermill in.ipynb out.ipynb --execution-timeout 5", withCell(cell))
		equal(t, ours.Notebook("out.ipynb").Statuses(), statuses)
	}
	for _, flags := range []string{
		"gone.ipynb out.ipynb", "in.ipynb no/out.ipynb", "in.ipynb '{x}.ipynb'", "in.ipynb --help-notebook", "in.ipynb out.ipynb -k nope",
		"in.ipynb out.ipynb -p x", "in.ipynb out.ipynb --nope", "in.ipynb out.ipynb --log-level LOUD", "in.ipynb out.ipynb -y '['",
		"in.ipynb out.ipynb -f gone.yaml", "in.ipynb out.ipynb --engine nope", "in.ipynb out.ipynb --cwd gone", "", "--version", "-h",
	} {
		likePapermill(t, "papermill "+flags, withCell("2"))
	}
}

func TestPapermillsFaultsAreNotCopied(t *testing.T) {
	p := quickProject(t)
	p.Write("in.ipynb", notebookOf(4, "",
		`{"cell_type": "code", "metadata": {"tags": ["raises-exception"], "jupyter": {"outputs_hidden": true}}, "execution_count": null, "outputs": [], "source": "1/0"}`))
	input := p.Read("in.ipynb")
	script(p, "ln -s $(which omicos) papermill; echo | ./papermill in.ipynb --report-mode >out.ipynb").Expect(t, 0)
	equal(t, p.Read("in.ipynb"), input)
	equal(t, p.Notebook("out.ipynb").Statuses(), "completed")
	testenv.Contains(t, p.Read("out.ipynb"), `"outputs_hidden": true`, `"source_hidden": true`, `"nbformat_minor": 5`)
}

func TestTheFlagsOfJupyterExecute(t *testing.T) {
	p := quickProject(t)
	for _, name := range []string{"a", "sub/b"} {
		p.WriteNotebook(name+".ipynb", "python3", "1 / 0", "#tags: slow\n2", "3")
	}
	p.Must("run", "a.ipynb", "sub/b.ipynb", "--output={notebook_name}.v2", "--allow-errors", "--timeout=-1",
		"--startup_timeout=60", "--kernel_name=python3", "--NbClientApp.skip_cells_with_tag=slow")
	equal(t, p.Notebook("a.v2.ipynb").Statuses()+", "+p.Notebook("sub/b.v2.ipynb").Statuses(), "failed skipped completed, failed skipped completed")
	p.Fails(2, says("{notebook_name}"), "run", "a.ipynb", "sub/b.ipynb", "--output=same")
}
