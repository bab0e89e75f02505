package cells

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	"omicos/research/cells"
	"omicos/store"
)

type object = map[string]any

const root = "bio-projects/demo/"

func project(t *testing.T, environment string, arguments ...string) *testenv.Project {
	t.Parallel()
	testenv.Program(t, "git")
	p := testenv.NewProject(t)
	p.Configure(fmt.Sprintf("python = %q\n", testenv.Python(t, environment)))
	p.Must(append([]string{"cell", "init", "demo"}, arguments...)...)
	return p
}

func text(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func run(p *testenv.Project, tool string, arguments object) (ran cells.Ran) {
	p.T.Helper()
	if p.JSON(&ran, "call", tool, text(arguments)); ran.GitError != "" {
		p.T.Error(ran.GitError)
	}
	return ran
}

func manifest(p *testenv.Project) (m cells.Manifest) {
	if err := jsonx.Unmarshal([]byte(p.Read(root+"manifest.json")), &m); err != nil {
		p.T.Fatal(err)
	}
	return m
}

func git(p *testenv.Project, arguments ...string) string {
	return testenv.Finish(p.Command("git", append([]string{"-C", root}, arguments...)...)).Stdout
}

func hashes(p *testenv.Project, cell string) (all []string) {
	for _, artifact := range manifest(p).Artifacts {
		if artifact.ProducedBy == cell {
			all = append(all, *artifact.OutputHash)
		}
	}
	return all
}

func TestASeedGivesTheSameBytesTwiceInPython(t *testing.T) {
	p := project(t, testenv.Plots)
	const code = `import random, numpy as np, matplotlib.pyplot as plt
drawn = [random.random(), np.random.rand(), np.random.default_rng().random(), hash("CD3E")]
print(*drawn, sep="\n", file=open("results/drawn.txt", "w"))
plt.plot(drawn[:3])
for form in "png", "svg", "pdf": plt.savefig("figures/line." + form)
print(params, seed, __name__)`
	arguments := object{"title": "Draw", "code": code, "outputs": []string{"results/drawn.txt"}, "params": json.RawMessage(`{"rate": 1.0, "gene": "a\"\n)"}`)}
	first := run(p, "bio_run_cell", arguments)
	if want := "{'gene': 'a\"\\n)', 'rate': 1.0} 42 __main__\n"; first.StdoutTail != want || len(first.Artifacts) != 4 {
		t.Fatalf("%+v", first)
	}
	drawn := p.Read(root + "results/drawn.txt")
	again := run(p, "bio_rerun_cell", object{"cellId": first.CellID, "editedCode": code})
	if again.CellID != "cell_0001_v2" || !slices.Equal(hashes(p, first.CellID), hashes(p, again.CellID)) {
		t.Errorf("%v, then %v", hashes(p, first.CellID), hashes(p, again.CellID))
	}
	arguments["seed"] = 7
	run(p, "bio_run_cell", arguments)
	for line := range strings.Lines(drawn) {
		if strings.Contains(p.Read(root+"results/drawn.txt"), line) {
			t.Errorf("another seed also gave %s", line)
		}
	}
	if kept := p.Read(root + manifest(p).Artifacts[3].KeptAt); kept != drawn {
		t.Errorf("the first version's output became %q", kept)
	}
	testenv.Contains(t, p.Must("why", root+"figures/cell_0001_line.png"), "demo/cell_0001", `"rate"`)
	var receipt struct{ Artifacts []struct{ SHA256 string } }
	if p.JSON(&receipt, "history", first.ExecutionID, "--json"); len(receipt.Artifacts) != 3 || !slices.Contains(hashes(p, first.CellID), receipt.Artifacts[0].SHA256) {
		t.Errorf("the receipt has %+v", receipt)
	}
}

func TestASeedGivesTheSameBytesTwiceInR(t *testing.T) {
	testenv.Program(t, "Rscript")
	p := project(t, testenv.Bare, "--language", "r")
	p.Write("draw.R", "\uFEFFx <- rnorm(params$n)\r\nwrite.csv(x, 'data/x.csv')\r\nplot(x)\r\nlength(x)\r\n")
	testenv.Contains(t, p.Must("cell", "run", "draw.R", "-p", "n", "5", "-o", "data/x.csv"), "[1] 5", "figures/cell_0001_figure.png", "data/x.csv")
	p.Must("cell", "rerun", "cell_0001")
	if first := hashes(p, "cell_0001"); len(first) != 2 || !slices.Equal(first, hashes(p, "cell_0001_v2")) {
		t.Error(first, hashes(p, "cell_0001_v2"))
	}
	testenv.Contains(t, p.Read(root+"code/cell_0001.R"), "# @cell: cell_0001\n# @title: draw\n# @language: R\n# @seed: 42\n# @params: {\"n\":5}\n# @inputs: []\n# @outputs: [\"data/x.csv\"]\n\nx <-")
	testenv.Contains(t, p.Read(root+"environment.lock"), "# interpreter: R 4.", "\nstats==4.")
	if files := git(p, "ls-files"); strings.Contains(files, "data/") || !strings.Contains(files, "figures/cell_0001_v2_figure.png") {
		t.Error(files)
	}
}

func TestACellFromItsFirstRunToItsDeletion(t *testing.T) {
	p := project(t, testenv.Bare)
	p.Write(root+"data/in.txt", "abc")
	first := run(p, "bio_run_cell", object{
		"title": "Count\n$(touch x)", "inputs": []string{"data/in.txt", "data/none.txt"}, "outputs": []string{"out.csv", "forgotten.csv"},
		"code": "open('data/in.txt', 'w').write('changed'); open('out.csv', 'w').write('1'); open('figures/a.svg', 'w').write('<svg/>')",
	})
	testenv.Contains(t, strings.Join(first.Warnings, "\n"), "input data/none.txt has no hash: it is missing", "output forgotten.csv was not written")
	if inputs := manifest(p).Artifacts[0].InputHashes; !strings.HasPrefix(*inputs["data/in.txt"], "ba7816bf") || inputs["data/none.txt"] != nil {
		t.Errorf("the inputs were %s", text(inputs))
	}
	testenv.Contains(t, p.Run("why", root+"out.csv").Stdout, "data/in.txt")
	p.Must("cell", "feedback", "figures/cell_0001_a.svg", "use `red`")
	p.Fails(1, []string{"no artifact"}, "cell", "feedback", "figures/a.svg", "x")
	p.Write("second.py", "open('figures/cell_0001_a.svg', 'w').write('over')\nraise ValueError('no')")
	p.Fails(1, []string{"ValueError", "cell_0001_v2 failed"}, "cell", "rerun", "cell_0001", "second.py")
	if parent := p.Read(root + "figures/cell_0001_a.svg"); parent != "<svg/>" {
		t.Errorf("the parent's figure became %q", parent)
	}
	p.Must("cell", "mark", "cell_0001")
	testenv.Contains(t, p.Must("cell", "show", "cell_0001"), "ok, final", "use `red`", "changed since: data/in.txt", "cell_0001_v2  error")
	testenv.Contains(t, p.Read(root+"index.md"), "Final: yes", "Figure: figures/cell_0001_a.svg", "Derived from: cell_0001")
	if found := p.Must("cell", "list", "ERROR"); !strings.Contains(found, "cell_0001_v2") || strings.Count(found, "\n") != 2 {
		t.Error(found)
	}
	p.Must("cell", "init", "demo")
	p.Must("cell", "delete", "cell_0001_v2", "--yes")
	if again := run(p, "bio_rerun_cell", object{"cellId": "cell_0001", "editedCode": "import sys; sys.exit(0)"}); again.CellID != "cell_0001_v3" || again.Status != "ok" {
		t.Errorf("%+v", again)
	}
	p.Must("call", "bio_mark_cell", `{"cellId": "cell_0001"}`)
	p.Must("cell", "delete", "cell_0001", "--yes")
	if p.Exists(root+"figures/cell_0001_a.svg") || p.Exists(root+"code/cell_0001.py") || !p.Exists(root+"out.csv") || len(manifest(p).Artifacts) != 0 {
		t.Error("the wrong things were deleted")
	}
	const want = "delete cell_0001\nunmark final cell_0001\nrerun cell_0001_v3 (derived from cell_0001, ok)\ndelete cell_0001_v2\nmark final cell_0001\n" +
		"rerun cell_0001_v2 (derived from cell_0001, error)\nfeedback on figures/cell_0001_a.svg: use `red`\ncell cell_0001: Count $(touch x) (ok)\ninit demo\n"
	if log := git(p, "log", "--format=%s") + git(p, "status", "--short"); log != want {
		t.Error(log)
	}
}

func TestDriftIsShownUntilTheLockIsWrittenAnew(t *testing.T) {
	p := project(t, testenv.Plots)
	p.Write(root+"environment.lock", strings.Replace(p.Read(root+"environment.lock"), "\nnumpy==", "\nScikit_Gone==1.0\r\nnumpy==0.", 1))
	drift := run(p, "bio_run_cell", object{"title": "One", "code": "1"}).Drift
	if len(drift) != 2 || !strings.HasPrefix(drift[0], "numpy: 0.") || drift[1] != "scikit-gone: 1.0 → not installed" {
		t.Error(drift)
	}
	p.Must("cell", "lock")
	if drift := run(p, "bio_run_cell", object{"title": "Two", "code": "1"}).Drift; drift != nil {
		t.Error(drift)
	}
}

func TestARunGetsAKernelsVariablesAndEndsWithItsHost(t *testing.T) {
	p := project(t, testenv.Bare)
	p.Env = append(p.Env, "LAB_TOKEN=secret", "OMP_NUM_THREADS=3")
	p.Write("long.py", `import os, subprocess, time
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
open("state", "w").write(f"{os.getpid()} {child.pid} {os.environ.get('LAB_TOKEN')} {os.environ['OMP_NUM_THREADS']}\n")
time.sleep(600)`)
	start := func() (wait func() error, pids []string) {
		_ = os.Remove(p.Path(root + "state"))
		command := p.Command(testenv.Binary, "cell", "run", "long.py")
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		testenv.Eventually(t, "the cell", func() bool { return p.Exists(root+"state") && strings.HasSuffix(p.Read(root+"state"), "\n") })
		testenv.Contains(t, p.Read(root+"state"), " None 3\n")
		return command.Wait, strings.Fields(p.Read(root + "state"))[:2]
	}
	ended := func(wait func() error, pids []string) {
		if wait() == nil {
			t.Error("the command succeeded")
		}
		for _, word := range pids {
			pid, _ := strconv.Atoi(word)
			testenv.Eventually(t, "the end of "+word, func() bool { return !testenv.Alive(pid) })
		}
	}
	wait, pids := start()
	testenv.Contains(t, p.Must("cell", "list"), "running")
	p.Fails(1, []string{"1 reproducible cell"}, "stop")
	p.Must("cell", "stop")
	ended(wait, pids)

	wait, pids = start()
	var status struct{ Process struct{ PID int } }
	p.JSON(&status, "status", "--json")
	if status.Process.PID <= 0 || syscall.Kill(status.Process.PID, syscall.SIGKILL) != nil {
		t.Fatalf("%+v", status)
	}
	ended(wait, pids)
	testenv.Contains(t, p.Must("cell", "list"), "cell_0002  interrupted", "cell_0001  error")

	p.Configure("[research]\ncell_timeout = 0.5")
	p.Fails(1, []string{"cell_timeout"}, "cell", "run", "long.py", "--python", testenv.Python(t, testenv.Bare))
}

func TestFoldersAreDeclaredAndPathsAreTakenAsTheShellHasThem(t *testing.T) {
	p := project(t, testenv.Bare)
	p.Write(root+"data/10x/matrix.mtx", "abc")
	const anew = "import os, shutil\nshutil.rmtree('out/a.zarr', True); os.makedirs('out/a.zarr/X'); print(params)\n"
	p.Write("one.py", anew+"for name in 'X/0', 'X/1', '.zattrs': open('out/a.zarr/' + name, 'w').write('one')")
	p.Write("two.py", anew+"for name, text in ('X/0', 'two'), ('.zattrs', 'one'): open('out/a.zarr/' + name, 'w').write(text)")
	testenv.Contains(t, p.Must("cell", "run", "one.py", "-i", root+"data/10x", "-o", "out/a.zarr", "-p", "sample", "007", "-p", "n", "7"), "{'n': 7, 'sample': '007'}")
	p.Must("cell", "rerun", "cell_0001", "two.py")
	p.Must("cell", "feedback", root+"out/a.zarr", "fine")
	m := manifest(p)
	listed := store.Hash([]byte(store.Hash([]byte("abc")) + "  matrix.mtx\n"))
	if len(m.Artifacts) != 2 || len(m.Cells[0].Warnings) > 0 || *m.Artifacts[0].InputHashes["data/10x"] != listed {
		t.Fatal(text(m))
	}
	if kept := root + m.Artifacts[0].KeptAt; p.Read(kept+"/X/0")+p.Read(kept+"/X/1") != "oneone" || p.Exists(root+"out/a.zarr/X/1") {
		t.Error("the versions are mixed")
	}
	testenv.Contains(t, p.Must("why", root+"out/a.zarr/X/0"), "cell_0001_v2", "data/10x/matrix.mtx")
	p.Write(root+"data/10x/more", "")
	testenv.Contains(t, p.Must("cell", "show", "cell_0001"), "changed since: data/10x\n")
}

func TestADeclaredFolderLosesNothingThatOthersKeepInIt(t *testing.T) {
	p := project(t, testenv.Bare)
	p.Write(root+"figures/panels/mine.png", "mine")
	p.Write("one.py", "open('out/de.csv', 'w').write('one')")
	p.Write("two.py", "import os\nopen('out/de.csv', 'w').write('two'); os.symlink('gone', 'out/latest'); open('figures/panels/b.png', 'w').write('b')")
	p.Must("cell", "run", "one.py", "-o", "out/de.csv")
	p.Must("cell", "run", "two.py", "-o", "out", "-o", "figures/panels")
	if m := manifest(p); len(m.Artifacts) != 3 || p.Read(root+m.Artifacts[0].KeptAt) != "one" {
		t.Fatal(text(m))
	}
	p.Must("call", "bio_delete_cell", `{"cellId": "cell_0002"}`)
	if p.Read(root+"figures/panels/mine.png") != "mine" {
		t.Error("another's file has changed")
	}
}

func TestAFigureThatIsOnlyShownIsKeptBesideASavedOne(t *testing.T) {
	p := project(t, testenv.Plots)
	const saved = "import matplotlib.pyplot as plt\nplt.plot([1]); plt.savefig('figures/a.png'); plt.show()\n"
	for code, want := range map[string]int{saved: 1, saved + "plt.plot([2])": 3} {
		if ran := run(p, "bio_run_cell", object{"title": "Draw", "code": code}); len(ran.Artifacts) != want {
			t.Errorf("%q made %v", code, ran.Artifacts)
		}
	}
}

func TestACopyOfAProjectKeepsToItsOwnCells(t *testing.T) {
	p := project(t, testenv.Bare)
	for _, folder := range []string{"bio-projects", "cells"} {
		p.Must("cell", "dir", folder)
		p.Must("cell", "init", "demo")
		if saved := p.Read(".dsh-science-workbench.json"); strings.Contains(saved, "/") || !p.Exists(folder+"/demo/manifest.json") {
			t.Error(saved)
		}
	}
	p.Must("cell", "init", "other")
	inside := p.Command(testenv.Binary, "cell", "list", "--json")
	inside.Dir = p.Path("cells/demo/figures")
	testenv.Contains(t, testenv.Finish(inside).Stdout, `"demo"`)
}
