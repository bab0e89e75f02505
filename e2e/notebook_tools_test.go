package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"omicos/execution"
	"omicos/internal/testenv"
)

type notebookState struct {
	ID, Path string
	Revision int
	Cells    []struct {
		ID, Source, Stale, ImportedOutputs string
		Runs                               []object
		Result                             *receipt
	}
}

func stateOf(p *project, id string) notebookState {
	return call[notebookState](p, "omicos_notebook_state", "id", id)
}

func cellsJSON(sources ...string) string {
	var cells []object
	for i, source := range sources {
		cells = append(cells, object{"id": fmt.Sprint("c", i+1), "kind": "code", "source": source})
	}
	return string(must(json.Marshal(cells)))
}

func runCell(p *project, id, cell string, more ...any) receipt {
	p.T.Helper()
	revision := stateOf(p, id).Revision
	return call[receipt](p, "omicos_notebook_run",
		append([]any{"id", id, "revision", revision, "cell_id", cell, "operation_id", fmt.Sprint(id, revision)}, more...)...)
}

func TestANotebookIsCreatedRunAndEditedThroughTools(t *testing.T) {
	p := quickProject(t)
	made := call[notebookState](p, "omicos_notebook_update", "action", "create", "title", "../QC: day 1", "cells_json", cellsJSON("x = 6", "x * 7"))
	equal(t, fmt.Sprint(made.Path, made.Revision, len(status(p).Kernels)), "QC-day-1.ipynb1 0")

	run := []any{"id", made.ID, "revision", 1, "cell_id", "c1", "operation_id", "first"}
	first := call[receipt](p, "omicos_notebook_run", run...)
	equal(t, first.SessionID, "notebook:"+made.ID+":c1")
	equal(t, call[receipt](p, "omicos_notebook_run", run...).ID, first.ID)
	p.Fails(1, says("revision 2, not 1"), "call", "omicos_notebook_run", arguments(append(run, "operation_id", "second")...))
	equal(t, runCell(p, made.ID, "c2").Output, "42\n")
	testenv.Eventually(t, "the result in the file", func() bool { return p.Notebook(made.Path).Cells[1].Text() == "42" })

	save := []any{"action", "save", "title", "QC", "id", made.ID, "revision", 3, "cells_json", cellsJSON("x = 6", "x * 8")}
	edited := call[notebookState](p, "omicos_notebook_update", save...)
	equal(t, fmt.Sprint(edited.Cells[1].Stale, edited.Cells[1].Result == nil, len(edited.Cells[1].Runs), edited.Cells[0].Result.ID == first.ID), "sourcetrue 1 true")
	equal(t, fmt.Sprint(p.Notebook(made.Path).Cells[1].Text(), p.Notebook(made.Path).Cells[1].Metadata.Omicos["stale"]), "42true")
	p.Fails(1, says("revision 4, not 3"), "call", "omicos_notebook_update", arguments(save...))

	p.Write("export.ipynb", p.Must("call", "omicos_notebook_state", arguments("id", made.ID, "export", true)))
	exported := p.Notebook("export.ipynb")
	equal(t, fmt.Sprint(exported.Cells[0].Metadata.Omicos["invocation_id"], exported.Cells[0].Count, len(exported.Cells[1].Outputs)), first.ID+"1 0")
	p.Validate(made.Path, "export.ipynb")

	p.Must("stop")
	undone := call[notebookState](p, "omicos_notebook_update", append(save, "revision", 4, "cells_json", cellsJSON("x = 6", "x * 7"))...)
	equal(t, undone.Cells[1].Stale+undone.Cells[1].Result.Output, "42\n")
	equal(t, len(p.Notebook(made.Path).Cells[1].Metadata.Omicos), 0)
}

func TestImportedOutputsAreUnverifiedAndNothingRuns(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("in.ipynb", "python3", "print('\\x1b]52;c;x\\x07result'); open('ran', 'a').write('x');")
	p.Must("run", "in.ipynb", "--inplace")
	imported := call[notebookState](p, "omicos_notebook_update", "action", "create", "title", "in", "imported_json", p.Read("in.ipynb"))
	equal(t, fmt.Sprint(imported.Path, imported.Cells[0].ID, imported.Cells[0].ImportedOutputs, imported.Cells[0].Result == nil), "in-2.ipynbc1result\ntrue")
	equal(t, p.Read("ran"), "x")
	p.Fails(1, says("outside the project"), "call", "omicos_notebook_state", arguments("id", "../home/in.ipynb"))
}

func TestEachNotebookHasItsOwnKernelInItsFolder(t *testing.T) {
	p := quickProject(t)
	for _, name := range []string{"a", "b"} {
		p.WriteNotebook(name+"/n.ipynb", "python3", "import os; x = os.path.basename(os.getcwd())")
		runCell(p, name+"/n.ipynb", "c1")
	}
	equal(t, p.Must("exec", "x")+p.Must("exec", "--kernel", "a/n.ipynb", "x"), "'b'\n'a'\n")

	p.Must("stop")
	p.Write("omicos.toml", "share_kernel = true")
	equal(t, runCell(p, "a/n.ipynb", "c1").Kernel+runCell(p, "b/n.ipynb", "c1").Kernel, "pythonpython")
}

func TestAChangeOnDiskIsAConflictAndNeverOverwritten(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("n.ipynb", "python3", waitsFor("go")+"print('done')")
	running := runCell(p, "n.ipynb", "c1", "background", true)
	revision := stateOf(p, "n.ipynb").Revision
	p.WriteNotebook("n.ipynb", "python3", waitsFor("go")+"print('done')", "'added by an editor'")
	p.Fails(1, says("revision"), "call", "omicos_notebook_update", arguments("action", "save", "title", "n", "id", "n.ipynb", "revision", revision, "cells_json", "[]"))
	p.Write("go", "")
	awaitState(p, running.ID, execution.Succeeded)
	p.Must("stop")
	cells := p.Notebook("n.ipynb").Cells
	equal(t, cells[0].Text()+string(cells[1].Source), "done\n'added by an editor'")
}

func TestResultsReachTheFileAfterACrash(t *testing.T) {
	p := quickProject(t)
	p.WriteNotebook("n.ipynb", "python3", "print('so far')\n"+waitsFor("never"))
	runCell(p, "n.ipynb", "c1", "background", true)
	testenv.Eventually(t, "output on disk", func() bool { return script(p, "grep -q 'so far' .omicos-lab/*/outputs/*").Code == 0 })
	_ = syscall.Kill(status(p).Process.PID, syscall.SIGKILL)
	equal(t, stateOf(p, "n.ipynb").Cells[0].Result.State, execution.Interrupted)
	p.Must("stop")
	equal(t, strings.HasPrefix(p.Notebook("n.ipynb").Cells[0].Text(), "so far\nInterrupted: the host stopped"), true)
}
