package why_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"omicos/internal/testenv"
	"omicos/provenance"
)

const countsPipeline = `title = "Genes"
language = "r"
[parameters]
least = 2
[[steps]]
id = "keep"
code = 'saveRDS(subset(read.csv("sorted.csv"), a >= pipeline_parameters$least), "kept.rds")'
[[steps]]
id = "table"
code = 'write.csv(readRDS("kept.rds"), "kept.csv")'
outputs = ["kept.csv"]
[[steps]]
id = "count"
shell = "wc -l < kept.csv > count.txt"
`

func TestATrailCrossesNotebooksAndAPipelineBackToItsImport(t *testing.T) {
	eachWay(t, testenv.Full, func(t *testing.T, s study) {
		testenv.Program(t, "Rscript")
		source := filepath.Join(s.Home, "counts.csv")
		equal(t, os.WriteFile(source, []byte("a,b\n3,4\n1,2\n"), 0o600), nil)
		s.shell("mkdir data")
		s.Must("data", "import", source, "data")
		s.Write("other.csv", "x\n1\n")
		s.Write("cells.h5ad", "from an earlier attempt")
		s.WriteNotebook("load.ipynb", "python3", "import anndata, pandas as pd", "#tags: parameters\nscale = 1",
			"table = pd.read_csv('data/counts.csv')", "other = pd.read_csv('other.csv')",
			"anndata.AnnData(table.values * scale).write_h5ad('cells' + '.h5' 'ad')")
		s.WriteNotebook("plot.ipynb", "python3", "import anndata, matplotlib.pyplot as plt\ncells = anndata.read_h5ad('cells.h5ad')",
			"plt.plot(cells.X)\nplt.savefig('plot.png')", "cells.to_df().set_axis(['a', 'b'], axis=1).to_csv('table.csv', index=False)", "!sort -r table.csv > sorted.csv")
		s.Write("p.toml", countsPipeline)
		s.Must("run", "load.ipynb", "-p", "scale", "2")
		s.Must("run", "plot.ipynb")
		s.Must("pipeline", "run", "p.toml")

		inputs := func(file string) (all string) {
			for _, step := range s.why(file).Steps {
				for _, input := range step.Inputs {
					all += string(input.Path) + " "
				}
			}
			return all
		}
		equal(t, inputs("plot.png"), "cells.h5ad data/counts.csv ")
		equal(t, inputs("count.txt"), "kept.csv kept.rds sorted.csv table.csv cells.h5ad data/counts.csv ")
		tree := s.Must("why", "count.txt")
		t.Log(tree)
		testenv.Contains(t, tree, "written by pipeline count", `parameters {"least":2}`, `parameters {"scale":2}`, "!sort -r table.csv",
			"used table from run load.ipynb [4]", "imported from "+source, "No recorded input has changed.")

		s.Write("other.csv", "x\n2\n")
		s.shell("touch data/counts.csv")
		equal(t, s.changes("count.txt"), "")
		s.shell("chmod u+w data/counts.csv; sed -i s/3/5/ data/counts.csv; rm kept.rds")
		equal(t, s.changes("count.txt"), "data/counts.csv changed, kept.rds missing")
		equal(t, s.changes("plot.png"), "data/counts.csv changed")
	})
}

func TestRReadsAndWrites(t *testing.T) {
	eachWay(t, testenv.Bare, func(t *testing.T, s study) {
		testenv.Program(t, "Rscript")
		s.Write("in.csv", "a\n2\n1\n")
		s.Write("unused.csv", "a\n")
		for _, code := range []string{
			`x <- read.csv("in.csv")`, `y <- read.csv("unused.csv")`, `saveRDS(x, t <- tempfile(tmpdir = ".")); file.rename(t, paste0("x", ".r", "ds"))`,
			`name <- paste0("p", ".p", "df"); pdf(name)`, `plot(readRDS("x.rds")$a)`, `dev.off()`, `plot(1); system2("sort", "in.csv", stdout = "sorted.csv")`,
		} {
			s.Must("exec", "-l", "r", code)
		}
		s.traces("x.rds", "r [3]", "r [1] < in.csv")
		s.traces("p.pdf", "r [6]", "r [5] < x.rds", "r [4]", "r [3]", "r [1] < in.csv")
		s.traces("sorted.csv", "r [7] < in.csv")
		equal(t, s.changes("p.pdf"), "")
		s.Fails(1, nil, "exec", "-l", "r", `readRDS("none.rds")`)
	})
}

func TestTwoKernelsAtWorkAtOnce(t *testing.T) {
	eachWay(t, testenv.Full, func(t *testing.T, s study) {
		var runs sync.WaitGroup
		for name, other := range map[string]string{"a": "b", "b": "a"} {
			s.Write(name+".in", name+"\n")
			// Each waits for the other, so that all the files change while both cells run.
			s.WriteNotebook(name+".ipynb", "python3", strings.NewReplacer("ME", name, "IT", other).Replace(`import os, time
def meet(stage):
    os.mkdir("ME" + stage)
    while not os.path.exists("IT" + stage): time.sleep(0.01)
meet("1")
open("ME.txt", "w").write(open("ME.in").read())
!sort ME.in > ME.sorted
meet("2")`))
			runs.Go(func() { s.Run("run", name+".ipynb").Expect(t, 0) })
		}
		runs.Wait()
		for _, name := range []string{"a", "b"} {
			s.traces(name+".txt", "run "+name+".ipynb [1] < "+name+".in")
			s.traces(name+".sorted", "run "+name+".ipynb [1] < "+name+".in")
		}
	})
}

func TestOnlyTheCellsThatAFileDependsOn(t *testing.T) {
	eachWay(t, testenv.Bare, func(t *testing.T, s study) {
		for _, name := range []string{"a.txt", "b.txt", "out.txt", "log.txt"} {
			s.Write(name, name)
		}
		s.Write("helpers.py", "def twice(x): return x * 2")
		s.exec("import os; out = 'out.txt'", "a = [open('a.txt').read()]", "b = open('b.txt').read(); print(b, file=open('log.txt', 'a'), flush=True)", "a.append('!')",
			"with open('tmp', 'w') as f, open('log.txt', 'a') as log: f.write(''.join(a)); log.write('done')\nos.replace('tmp', out)")
		s.traces("out.txt", "python [1]", "python [2] < a.txt", "python [4]", "python [5]")
		s.exec("import helpers", "open('twice.txt', 'w').write(helpers.twice('x'))")
		s.traces("twice.txt", "python [6] < helpers.py", "python [7]")
		testenv.Contains(t, s.Must("why", "log.txt"), "b.txt")
	})
}

func TestMovedCopiedEditedAndPurgedFiles(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	scratch := t.TempDir()
	s.shell("echo reads > " + scratch + "/reads.txt; ln -s " + scratch + " scratch; echo by hand > notes.txt")
	s.exec("from pathlib import Path; Path('scratch/out.txt').write_text(Path('scratch/reads.txt').read_text() * 2)",
		"Path('big.bin').write_bytes(Path('scratch/out.txt').read_bytes() * 500_000)")
	s.traces(scratch+"/out.txt", "python [1] < scratch/reads.txt")
	s.shell("cp big.bin copy.bin; cp scratch/out.txt 'a copy.txt'")
	for _, name := range []string{"copy.bin", "a copy.txt"} {
		equal(t, s.why(name).File.Origin.Match, provenance.SameContent)
	}
	s.shell("mv big.bin moved.bin; rm " + scratch + "/reads.txt")
	equal(t, s.why("moved.bin").File.Origin.Path, "big.bin")
	equal(t, s.why("big.bin").File.Status, provenance.Missing)
	equal(t, s.changes("moved.bin"), "scratch/reads.txt missing")
	s.shell("echo more >> scratch/out.txt")
	testenv.Contains(t, s.Must("why", "scratch/out.txt"), "changed since", "this made an earlier version")
	testenv.Contains(t, s.Must("why", "notes.txt"), "origin unknown")
	s.Fails(1, []string{"cannot trace", "nothing in this project's history"}, "why", "never.txt")
	testenv.Contains(t, s.Must("call", "omicos_why", `{"path": "moved.bin"}`), "scratch/reads.txt", "missing")
}

func TestAFileThatChangesBeforeItIsHashedGetsNoWrongHash(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	s.WriteNotebook("n.ipynb", "python3", "from pathlib import Path\nPath('big').write_bytes(b'1' * 70_000_000)",
		"Path('first').write_bytes(Path('big').read_bytes()[:1])", "Path('big').write_bytes(b'2' * 70_000_000)")
	s.Must("run", "n.ipynb")
	input := s.traces("first", "run n.ipynb [1]", "run n.ipynb [2] < big").Steps[0].Inputs[0]
	equal(t, input.SHA256, "")
	equal(t, input.Status, provenance.Unverified)
}

func TestChildrenAndOddNames(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	s.Write("in.txt", "b\na\n")
	s.Write("script.py", "open('by script.txt', 'w').write(open('in.txt').read())")
	s.exec("import multiprocessing, os, shutil, subprocess, sys; subprocess.run([sys.executable, 'script.py'])",
		"subprocess.run(['gzip', '-k', 'in.txt'])",
		"fork = multiprocessing.get_context('fork').Process(target=shutil.copy, args=('in' + '.t' 'xt', 'forked')); fork.start(); fork.join()",
		`name = os.fsdecode(b'\xff\x1b[2J'); open(name, 'w').write('x')`, "open('odd', 'w').write(open(name).read())",
		"subprocess.run('a=he; exec 9>${a}ld; echo x >&9; until [ -e stop ]; do sleep 0.5; touch stop; done', shell=True)")
	s.traces("by script.txt", "python [1] < in.txt script.py")
	testenv.Contains(t, s.Must("why", "in.txt.gz"), "written by python [2]", "a guess", "read in.txt")
	s.traces("forked", "python [3] < in.txt")
	s.traces("odd", "python [4]", "python [5] < \xff\x1b[2J")
	equal(t, strings.Contains(s.Must("why", "odd"), "\x1b"), false)
	testenv.Contains(t, s.Must("why", "held"), "written by python [6]", "seen held open")
}

func TestLibrariesThatOpenFilesInCompiledCodeOrThreads(t *testing.T) {
	s := newStudy(t, testenv.Full, "")
	s.exec(`import anndata, pyarrow, pyarrow.parquet as pq; pq.write_table(pyarrow.table({"a": [1.0]}), ".".join("ab"))`,
		`anndata.AnnData(pq.read_table(".".join("ab")).to_pandas()).write_zarr("z.zarr")`,
		`open("n", "w").write(str(anndata.read_zarr("z.zarr").shape))`)
	testenv.Contains(t, s.Must("why", "n", "--all"), "written by python [2]", "read a.b", "written by python [1]")
	for _, step := range s.why("n").Steps {
		for _, input := range step.Inputs {
			equal(t, input.Origin != nil, true)
		}
	}
}

func TestAJupyterKernelIsFollowedByItsWords(t *testing.T) {
	s := newStudy(t, testenv.Full, "")
	s.Write("in.txt", "b\na\n")
	s.WriteNotebook("n.ipynb", "python3", "!sort in.txt > sorted", "open('out.txt', 'w').write(open('./sorted').read())")
	s.Must("run", "n.ipynb", "--engine", "jupyter")
	s.traces("out.txt", "run n.ipynb [1] < in.txt", "run n.ipynb [2] < sorted")
	testenv.Contains(t, s.Must("why", "out.txt"), "only files that its code names")
}

func TestASlurmJobRecordsItsFiles(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	s.Slurm()
	s.Write("in.txt", "x")
	s.Write("p.toml", "[[steps]]\nid = 'copy'\ncode = \"open('out', 'w').write(open('in.txt').read())\"")
	s.Must("pipeline", "run", "p.toml", "--slurm")
	s.traces("out", "pipeline copy < in.txt")
}

func TestRecordingLeavesSetuidProgramsWorking(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	own, err := os.ReadFile("/proc/self/status")
	if err != nil || !strings.Contains(string(own), "NoNewPrivs:\t0") {
		t.Skip("no program can gain privileges here anyway")
	}
	testenv.Contains(t, s.Must("exec", "import os; os.system('grep NoNewPrivs /proc/self/status')"), "NoNewPrivs:\t0")
}

func TestWhatWasWrittenBeforeAKernelDied(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	s.Run("exec", "import os; print(1, file=open('half', 'w'), flush=True); os._exit(3)")
	testenv.Contains(t, s.Must("why", "half"), "written by python [1] (interrupted)")
}

func TestRecordingCanBeOff(t *testing.T) {
	s := newStudy(t, testenv.Bare, `record_files = "off"`)
	s.exec("open('out', 'w').write('x')")
	testenv.Contains(t, s.Must("why", "out"), "origin unknown")
	s.Write("omicos.toml", `record_files = "yes"`)
	testenv.Contains(t, s.Run("why", "out").Stderr, `record_files is "interpreter"`)
	s.Write("omicos.toml", "")
}

func TestATemporaryFileThatIsGoneIsNoChange(t *testing.T) {
	eachWay(t, testenv.Bare, func(t *testing.T, s study) {
		s.Write("in.txt", "a")
		s.exec("import shutil, tempfile\nwith tempfile.TemporaryDirectory() as own: shutil.copy(shutil.copy('in.txt', own), 'direct')",
			"folder = tempfile.mkdtemp(); half = shutil.copy('in.txt', folder)", "shutil.copy(half, 'out')")
		s.traces("direct", "python [1] < in.txt")
		half := s.why("out").Steps[0].Inputs[0].Path
		equal(t, os.WriteFile(filepath.Join(filepath.Dir(string(half)), "by hand"), []byte("b"), 0o600), nil)
		s.exec("shutil.copy(folder + '/by hand', 'other')", "shutil.rmtree(folder)")
		equal(t, s.changes("out"), "")
		testenv.Contains(t, s.Must("why", "out"), "a temporary file, since removed", "read in.txt")
		equal(t, s.changes("other"), filepath.Dir(string(half))+"/by hand missing")
	})
}

func TestScriptCellsGlobsAndPartitionedTables(t *testing.T) {
	s := newStudy(t, testenv.Full, "")
	s.shell("mkdir in; echo a > in/a; echo b > in/b")
	s.exec("%%bash\ncat in/* > all", "import pandas as pd; pd.DataFrame({'a': [1], 'b': 2}).to_parquet('table', partition_cols=['a'], basename_template='{i}')",
		"pd.read_parquet('table').to_csv('table.csv')")
	s.traces("all", "python [1] < in/a in/b")
	s.traces("table.csv", "python [3] < table/a=1/0")
}

func TestAFailedAssignmentAndALoadLeadToTheRealSource(t *testing.T) {
	s := newStudy(t, testenv.Bare, "")
	s.Write("a.txt", "a\n")
	s.Write("b.txt", "b\n")
	s.exec("x = open('a.txt').read()")
	s.Fails(1, nil, "exec", "x = open('none.txt').read()")
	s.exec("open('out', 'w').write(x)")
	s.traces("out", "python [1] < a.txt", "python [3]")

	testenv.Program(t, "Rscript")
	for _, code := range []string{`x <- readLines("a.txt"); save(x, file = "x.RData")`, `x <- readLines("b.txt")`, `load("x.RData")`, `cat(x, file = "by R")`} {
		s.Must("exec", "-l", "r", code)
	}
	s.traces("by R", "r [1] < a.txt", "r [3] < x.RData", "r [4]")
}

func TestAFigureLeadsToWhatWasDrawnOnItsAxes(t *testing.T) {
	s := newStudy(t, testenv.Plots, "")
	s.shell("for name in a b c; do echo 1 > $name.txt; done")
	s.exec("import numpy as np, matplotlib.pyplot as plt; fig, (left, right) = plt.subplots(1, 2)",
		"other, grid = plt.subplots(2, 2)",
		"left.plot([np.loadtxt('a.txt')])", "grid[0, 1].plot([np.loadtxt('c.txt')])", "for ax in [right]: ax.hist([np.loadtxt('b.txt')])",
		"fig.savefig('fig.png')", "other.savefig('other.png')")
	s.traces("fig.png", "python [1]", "python [3] < a.txt", "python [5] < b.txt", "python [6]")
	s.traces("other.png", "python [2]", "python [4] < c.txt", "python [7]")
}
