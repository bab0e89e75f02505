package tui

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"
	"testing"
	"time"

	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

type agentResult struct {
	Revision, NotebookRevision int
	State, Output, Kernel      string
	Cells                      []struct{ ID string }
}

// approves answers the request that shows these texts, and goes back to the notebook.
func (u user) approves(texts ...string) user {
	u.t.Helper()
	return u.sees("Approvals ●1").press("4").sees(append(texts, "y approve")...).press("y").loses("●1").press("1")
}

func TestAnAgentAnalysesPBMCWhileTheOwnerApproves(t *testing.T) {
	p := python(t, "species = 'human'", "print(species * 2)")
	u := open(p, tall).press("R").sees("humanhuman")
	agent := client.Connect(p)

	wait := agent.Begin("omicos_run_python", client.Object{"code": "import scanpy as sc\nadata = sc.datasets.pbmc68k_reduced()\nspecies, adata.shape", "operation_id": "load"}, 0)
	u.approves("python-sdk", "Kernel    a.ipynb", "2 │ adata = sc.datasets.pbmc68k_reduced()")
	loaded := client.Decode[agentResult](t, wait())
	if loaded.Output != "('human', (700, 765))\n" || loaded.Kernel != "a.ipynb" {
		t.Fatalf("%+v", loaded)
	}

	read := client.Decode[agentResult](t, agent.Call("omicos_notebook_state", client.Object{"id": "a.ipynb"}))
	wait = agent.Begin("omicos_notebook_update", client.Object{
		"action": "save", "id": "a.ipynb", "title": "a", "revision": read.Revision, "patch": true,
		"cells_json": fmt.Sprintf(`[{"id": %q, "source": "print(adata.n_obs, 'cells')"}, {"id": "umap", "source": "sc.pl.umap(adata, color='bulk_labels')"}]`, read.Cells[1].ID),
	}, 0)
	u.approves("Edit a.ipynb", "- │ print(species * 2)", "+ │ print(adata.n_obs, 'cells')", "cell 3: new code", "1 cell unchanged")
	u.sees("╭ a.ipynb", "print(adata.n_obs, 'cells')", "sc.pl.umap(adata")

	revision := client.Decode[agentResult](t, wait()).Revision
	wait = agent.Begin("omicos_notebook_run", client.Object{"id": "a.ipynb", "revision": revision, "cell_id": read.Cells[1].ID, "operation_id": "count"}, 0)
	u.sees("●1").press("4").sees("Run cell 2 of a.ipynb", "g grant").press("g").sees("Grant to python-sdk").press(enter).sees("◆ grant").press("1").sees("700 cells")
	revision = client.Decode[agentResult](t, wait()).NotebookRevision
	plotted := agent.Call("omicos_notebook_run", client.Object{"id": "a.ipynb", "revision": revision, "cell_id": "umap", "operation_id": "plot"})
	if len(plotted.Content) != 2 || plotted.Content[1].MimeType != "image/png" {
		t.Fatalf("no figure came with %s", plotted.Text())
	}
	if figure, err := png.DecodeConfig(bytes.NewReader(plotted.Content[1].Data)); err != nil || figure.Width < 300 {
		t.Fatalf("%+v, %v", figure, err)
	}
	u.sees("[5]")
	testenv.Eventually(t, "the figure in the file", func() bool { return p.Notebook("a.ipynb").Cells[2].Figures() == 1 })

	u.press("4").sees("✓ granted").click("◆ grant").sees("x withdraw", "omicos_notebook_run").press("x").loses("◆ grant")
	wait = agent.Begin("omicos_run_python", client.Object{"code": "del adata", "operation_id": "drop"}, 0)
	u.sees("1 │ del adata").press("n").sees("Deny: Run Python").press("I still need it", enter).sees("denied", "Reason    I still need it")
	testenv.Contains(t, wait().Text(), "Their reason: I still need it")
}

func TestAKeyApprovesOnlyWhatHasBeenRead(t *testing.T) {
	p := python(t, "1")
	u := open(p, small).press("4").sees("Nothing waits for you", "omicos mcp config", "no sandbox")
	agent := client.Connect(p)
	first := agent.Begin("omicos_run_python", client.Object{"code": "first = 1", "operation_id": "1"}, 0)
	u.sees("first = 1")
	second := agent.Begin("omicos_run_python", client.Object{"code": "open('second', 'w')", "operation_id": "2"}, 0)
	u.sees("●2", "1 │ first = 1", "y approve")

	// The key is held down while the next request takes the place of the first.
	for range 30 {
		u.press("y")
		time.Sleep(50 * time.Millisecond)
	}
	client.Decode[agentResult](t, first())
	u.sees("●1", "1 │ open('second', 'w')", "only just appeared").press("n").sees("Deny:").press(enter).loses("●1")
	testenv.Contains(t, second().Text(), "denied")

	long := agent.Begin("omicos_run_python", client.Object{"code": "harmless = 1" + strings.Repeat("\n", 90) + "open('hidden', 'w')", "operation_id": "3"}, 0)
	u.sees("harmless = 1", "more lines", "space more")
	time.Sleep(time.Second)
	u.press("y").sees("Read to the end first").press("G").sees("91 │ open('hidden', 'w')", "y approve")
	if p.Exists("second") || p.Exists("hidden") {
		t.Fatal("unread code has run")
	}
	u.press("y")
	client.Decode[agentResult](t, long())
}
