package environments

import (
	"os"
	"path/filepath"
	"testing"

	"omicos/internal/testenv"
)

func TestTheOmicVerseExampleAndItsFunctions(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Env = append(p.Env, "NUMBA_DISABLE_JIT=1") // compiling would take ten times as long as the analysis
	p.Must("env", "use", testenv.Python(t, "omicverse"))
	example, err := os.ReadFile(filepath.Join(testenv.Root(), "examples", "omicverse.ipynb"))
	must(t, err)
	p.Write("omicverse.ipynb", string(example))
	p.Must("run", "omicverse.ipynb", "out.ipynb")
	cells := p.Notebook("out.ipynb").Cells
	testenv.Contains(t, cells[len(cells)-1].Text(), "570 of 600 cells pass, in 3 clusters", "planted types: 1.00", "Mono-")
	if cells[len(cells)-2].Figures() != 1 {
		t.Error("there is no embedding")
	}
	p.Must("capabilities", "--index")
	testenv.Contains(t, p.Must("capabilities", "omicverse", "qc"), "omicverse.pp.qc")
	testenv.Contains(t, p.Must("capabilities", "pyDEG"), "omicverse.bulk.pyDEG")
}
