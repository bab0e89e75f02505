package journey

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

// study is ada's work so far. What it should find is planted by testdata/deliver.py.
type study struct {
	cluster
	window
}

func TestFromADeliveryOfCountsToAReport(t *testing.T) {
	ada := &study{cluster: startCluster(t)}
	for _, chapter := range []func(){
		ada.startsAProject,
		ada.importsTheCounts,
		ada.filtersAndClustersTheCells,
		ada.letsAnAgentFixHerMarkers,
		ada.testsInR,
		ada.losesHerConnectionAndTmux,
		ada.movesItAllToSlurm,
		ada.losesHerConnectionWhileTheJobWaits,
		ada.assemblesAFigure,
		ada.reviewsADossier,
		ada.writesTheReport,
		ada.leaves,
	} {
		if chapter(); t.Failed() {
			return
		}
	}
}

func (s *study) startsAProject() {
	s.prints("id -un; test $(id -u) != 0", "ada")
	s.send("testdata/deliver.py", "python - delivery")

	s.window = s.logIn()
	s.press("omicos init pbmc && cd pbmc", enter).sees("Next: omicos tui", "pbmc>")
	s.press("omicos tui", enter).sees("tour.ipynb", "New Python notebook", "pbmc · login1")
}

func (s *study) importsTheCounts() {
	s.press("2").sees("omicos.toml", "I import").press("I").sees("Import files")
	s.paste("~/delivery/*.gz").press(tab, tab, tab).sees("› Checksum").paste("~/delivery/md5sum.txt").press(ctrl('s'))
	s.sees("✓ data/barcodes.tsv.gz", "✓ data/features.tsv.gz", "✓ data/matrix.mtx.gz", "verified against its sum", "A 10x matrix")
	s.run("cd data && md5sum --check ~/delivery/md5sum.txt")

	s.press("i").sees(`sc.read_10x_mtx("data", gex_only=False)`).press(enter).sees("untitled.ipynb").press("qc", enter)
	s.sees("╭ qc.ipynb", `sc.read_10x_mtx("data", gex_only=False)`).press(ctrl('r')).sees("[1]", "✓", "editing · 2/2")
}

func (s *study) filtersAndClustersTheCells() {
	s.runs(`adata.var["mt"] = adata.var_names.str.startswith("MT-")
sc.pp.calculate_qc_metrics(adata, qc_vars=["mt"], percent_top=None, inplace=True)
delivered = adata.n_obs
adata = adata[adata.obs.pct_counts_mt < 10].copy()
print(adata.n_obs, "of", delivered, "cells pass")`).sees("600 of 660 cells pass")

	// UMAP is left out, since it takes long to compile.
	s.runs(`sc.pp.normalize_total(adata)
sc.pp.log1p(adata)
sc.pp.pca(adata, n_comps=10)
sc.pp.neighbors(adata, method="gauss")
sc.tl.leiden(adata, resolution=0.1, flavor="igraph", n_iterations=2)
sc.pl.pca(adata, color="leiden")`).sees("▀")
}

func (s *study) letsAnAgentFixHerMarkers() {
	s.runs(`sc.tl.rank_genes_groups(adata, "cluster")
markers = sc.get.rank_genes_groups_df(adata, None).groupby("group", observed=True).head(3)
kinds = markers.set_index("group").names.map({"CD3D": "T", "MS4A1": "B", "NKG7": "NK"}).dropna()
markers.assign(kind=markers.group.map(kinds)).to_csv("markers.csv", columns=["kind", "names"], index=False)
adata.obs.assign(kind=adata.obs.leiden.map(kinds)).to_csv("cells.csv")`).sees("KeyError: 'cluster'", "----> 1 sc.tl.rank_genes_groups")

	// The agent is on her laptop, and starts the server as omicos says to.
	_, server, _ := strings.Cut(s.run("omicos mcp config claude-code --ssh rig"), " -- ssh ")
	agent := client.Start(s.laptop, "auto", "sh", "-c", `exec ssh -F "$0" `+server, s.sshConfig)
	defer agent.Leave()
	type cell struct {
		ID, Source string
		Result     struct{ Error string }
	}
	type notebook struct {
		Revision int
		Cells    []cell
	}
	read := client.Decode[notebook](s.t, agent.Call("omicos_notebook_state", client.Object{"id": "qc.ipynb"}))
	at := slices.IndexFunc(read.Cells, func(c cell) bool { return strings.Contains(c.Result.Error, "KeyError: 'cluster'") })
	if at < 0 {
		s.t.Fatalf("the agent sees no failure in %+v", read)
	}
	failed := read.Cells[at]

	patch, _ := json.Marshal([]client.Object{{"id": failed.ID, "source": strings.Replace(failed.Source, "cluster", "leiden", 1)}})
	edited := agent.Begin("omicos_notebook_update", client.Object{
		"action": "save", "id": "qc.ipynb", "title": "qc", "revision": read.Revision, "patch": true, "cells_json": string(patch),
	}, 0)
	s.sees("Approvals ●1").press(alt("4"))
	s.sees(`- │ sc.tl.rank_genes_groups(adata, "cluster")`, `+ │ sc.tl.rank_genes_groups(adata, "leiden")`, "y approve").press("y")

	revision := client.Decode[notebook](s.t, edited()).Revision
	ran := agent.Begin("omicos_notebook_run", client.Object{"id": "qc.ipynb", "revision": revision, "cell_id": failed.ID, "operation_id": "fix"}, 0)
	s.sees("Run cell", "Kernel    qc.ipynb", "y approve")
	s.run("test ! -e markers.csv")
	s.press("y")
	// A slow call answers with a handle, before its code has ended.
	handle := client.Object{"id": client.Decode[struct{ ID string }](s.t, ran()).ID, "wait": true}
	testenv.Eventually(s.t, "the fixed cell to succeed", func() bool {
		return client.Decode[struct{ State string }](s.t, agent.Call("omicos_execution_status", handle)).State == "succeeded"
	})
	s.press("1").sees("╭ qc.ipynb", `(adata, "leiden")`, "idle")

	s.hasThePlantedMarkers()
	s.prints("omicos why markers.csv", "run by agent python-sdk, approved by ada", "imported from /home/ada/delivery/matrix.mtx.gz")
}

func (s *study) hasThePlantedMarkers() {
	s.prints("tail -n +2 markers.csv | LC_ALL=C sort | xargs", "B,CD79A B,CD79B B,MS4A1 NK,GNLY NK,GZMB NK,NKG7 T,CD3D T,CD3E T,IL7R")
}

// Welch's test of 9, 10 and 11 NK cells in 100 against 28, 30 and 32.
const plantedResult = "t = -15.492, df = 2.9412, p-value = 0.0006515"

func (s *study) testsInR() {
	s.press(ctrl('n')).sees("Which language").press("r").sees("untitled.ipynb").press("abundance", enter).sees("abundance.ipynb ─", "R · not started")
	s.runs(`cells <- read.csv("cells.csv")
shares <- aggregate(cbind(nk = kind == "NK") ~ sub(".*-", "", X), cells, mean)
shares$group <- rep(c("control", "treated"), each = 3)
t.test(nk ~ group, shares)`).sees(plantedResult)
	s.paste(`library(ggplot2)
ggplot(shares, aes(group, nk)) + geom_point() + labs(y = "Share of NK cells")`).sees("Share of NK cells")
}

func (s *study) losesHerConnectionAndTmux() {
	s.drop()
	s.run("tmux kill-server")
	testenv.Eventually(s.t, "the workbench to end", func() bool { return s.run("pgrep -fx 'omicos tui' || true") == "" })

	// The cell that she never saved is there, and so are the variables that it needs.
	s.window = s.logIn()
	s.press("cd pbmc && omicos tui abundance.ipynb", enter).sees("Unsaved draft").press("r").sees("abundance.ipynb *")
	s.press(ctrl('e')).sees("▀", "idle")
}

func (s *study) movesItAllToSlurm() {
	s.press("3").sees("Press n").press("n").sees("New pipeline").press(tab, "NK study", ctrl('s'))
	step := func(name string) {
		s.sees("New step").press(name, tab, tab, left).sees("● notebook").press(tab).paste(name + ".ipynb").press(ctrl('s'))
		s.loses("New step").sees("· " + name)
	}
	step("qc")
	s.press("b")
	step("abundance")

	// The jobs must make the results anew, and must wait: another has the whole cluster.
	s.run("rm markers.csv cells.csv && sbatch --job-name=other --nodes=2 --exclusive --output=/dev/null --wrap='sleep 1d'")
	s.press("r").sees("Run on").press(right).sees("● Slurm").press(enter).sees("will run · Slurm").press(enter).sees("queued", "job 2")
}

func (s *study) losesHerConnectionWhileTheJobWaits() {
	s.drop()
	s.run("scancel --name=other")

	s.window = s.logIn()
	s.sees("✓ qc").sees("✓ abundance", "succeeded")
	s.hasThePlantedMarkers()
	s.prints("omicos pipeline log --step abundance", plantedResult)
	s.prints("omicos pipeline show", "job 2", "job 3")
	s.prints("omicos pipeline run pipeline.toml --slurm 2>&1", "up to date")
}

func (s *study) assemblesAFigure() {
	// The newest two are the pipeline's.
	s.press("5").sees("pipeline abundance", "pipeline qc")
	s.press("s").sees("Save the figure").press("NK cells by group", enter).loses("Save the figure").sees("? NK cells by group")
	s.press(right, "s").sees("Save the figure").press("Three cell types", enter).loses("Save the figure").sees("? Three cell types")
	s.press(" ", left, " ", "A").sees("a  Three cell types", "b  NK cells by group")
	s.press("X").sees("Title and caption").press("Figure 1", enter).sees("figures/figure-1.pdf")
	s.press(ctrl('s')).sees("a  PDF, vector", "b  PDF, vector").press(enter).sees("Saved figures/figure-1.pdf")

	s.prints("pdftotext figures/figure-1.pdf -", "PC1", "Share of NK cells")
	s.prints("omicos why figures/figure-1.pdf", "panel a", "panel b", "read cells.csv", "imported from /home/ada/delivery/matrix.mtx.gz", "No recorded input has changed")
}

func (s *study) reviewsADossier() {
	s.press(esc).sees("╭ Assemblies", "? Figure 1").press("@").sees("In a new dossier").press("n").sees("Limitations")
	s.press("NK cells expand", tab, "From 10% to 30% of cells.", tab, "Three donors in a group.", ctrl('s')).loses("Limitations")
	s.press("3").sees("✓ abundance").press("@").sees("In a dossier that exists").press("d").sees("1 source").press(enter)
	s.sees("Cite NK study").press(ctrl('s')).sees("Saved: NK cells expand")

	s.press("6").sees("Write down what this project asks", "? NK cells expand").press("n").sees("› Question")
	s.press("Does the treatment expand NK cells?", ctrl('s')).loses("› Question").sees("Add a hypothesis", "? NK cells expand")
	s.press(down, down, enter).sees("From 10% to 30% of cells.", "✓ Figure 1", "✓ NK study: abundance", "a review")
	s.press("a").sees("› Note").press("The test agrees with the plot.", enter).sees("✓ reviewed")
}

func (s *study) writesTheReport() {
	s.press(esc).sees("Add a hypothesis", "X report").press("X").sees("Write a report").press("meeting", ctrl('s')).sees("Saved meeting.html (")
	s.prints("sed 's/base64,[^\"]*//' meeting.html",
		"Does the treatment expand NK cells?", "From 10% to 30% of cells.", "Three donors in a group.",
		"reviewed by ada", "The test agrees with the plot.", "Figure 1", "data:image/png", "data/matrix.mtx.gz", "scanpy", "ggplot2")
}

func (s *study) leaves() {
	s.press("q").sees("ada@login1 pbmc>")
	s.prints("omicos dossier check", "All cited evidence holds")

	// Were the counts to change, she would be told what rested on them.
	s.prints("rm data/matrix.mtx.gz && echo other >data/matrix.mtx.gz; omicos dossier check 2>&1 || true", "NK cells expand", "is stale: data/matrix.mtx.gz")
	s.run("omicos check && omicos stop --force")
}
