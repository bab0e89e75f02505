package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"omicos/internal/testenv"
	"omicos/pipeline"
)

func (s study) fails(says ...string) {
	s.T.Helper()
	s.Fails(1, says, "pipeline", "run", "p.toml")
}

func (s study) awaitFile(name string) {
	s.T.Helper()
	testenv.Eventually(s.T, name+" to be made", func() bool { return s.Exists(name) })
}

func TestANotebookNeverRunsWithItsOwnValueInPlaceOfAGivenOne(t *testing.T) {
	s := newStudy(t)
	s.WriteNotebook("nb.ipynb", "python3", "#tags: parameters\nsample_id = 'pilot'\nmin_genes = 200", "print(sample_id, min_genes)")
	s.WriteNotebook("untagged.ipynb", "python3", "min_genes = 200", "print(min_genes)")
	const step = "[[steps]]\nid = 'nb'\nnotebook = 'nb.ipynb'\n"
	const each = step + "each = 's.csv'\n"
	for _, c := range [][3]string{
		{each, "sample\nA\nB\n", "does not declare the column sample of s.csv; did you mean sample_id?"},
		{each + "outputs = ['out/{sample}.ipynb']", "sample,min_genes\nA,1\n", "did you mean sample_id?"},
		{each, "donor\nA\nB\n", "the same for every sample"},
		{each, "sample_id,min_gene\nA,1\n", "did you mean min_genes?"},
		{"[parameters]\nmin_gene = 5\n" + step, "", "does not declare the parameter min_gene; did you mean min_genes?"},
		{"[parameters]\nmin_genes = 5\n" + strings.Replace(step, "nb.ipynb", "untagged.ipynb", 1), "", `tag the cell that sets it "parameters"`},
	} {
		s.Write("p.toml", c[0])
		s.Write("s.csv", c[1])
		s.fails(c[2])
	}
	s.Write("s.csv", "sample_id,notes\nA,fine\n")
	s.Write("p.toml", "[parameters]\nmax_genes = 9\nthreads = 2\n"+each+shell("other", "echo $max_genes"))
	s.Must("pipeline", "run", "p.toml")
	testenv.Contains(t, s.Must("pipeline", "log", "--step", "nb", "--sample", "A"), "A 200")
}

func TestAShellStepIsOverOnlyOnceItsWritersAre(t *testing.T) {
	s := newStudy(t)
	// Each reader begins its work only when bash is gone.
	const late = `>(while kill -0 $$ 2>/dev/null; do :; done; sort -r > %s)`
	s.Write("p.toml", shell("a", "seq 3 > "+fmt.Sprintf(late, "a"), "outputs = ['a']"))
	s.runs("a")
	equal(t, s.Read("a"), "3\n2\n1\n")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux finds a step's orphans")
	}
	s.Write("p.toml", shell("b", "exec > /dev/null 2>&1; seq 3 > "+fmt.Sprintf(late, "b"), "outputs = ['b']"))
	s.runs("b")
	equal(t, s.Read("b"), "3\n2\n1\n")

	s.Write("p.toml", shell("server", "sleep 600 & while :; do ps x > /dev/null; sleep 0.5; done &"))
	s.Run("pipeline", "run", "p.toml").Expect(t, 0, "sleep, which the command left idle")
	for _, step := range []string{
		shell("daemon", "exec 3> c; setsid sleep 600 &", "outputs = ['c']"),
		python("child", "import subprocess; subprocess.Popen(['sleep', '600'], stdout=open('c', 'w'))", "outputs = ['c']"),
	} {
		s.Write("p.toml", step)
		s.fails("sleep was still writing c")
	}
	s.Write("p.toml", python("pool", "import multiprocessing\nwith open('c', 'w') as f: pool = multiprocessing.get_context('fork').Pool(1)", "outputs = ['c']"))
	s.Must("pipeline", "run", "p.toml")

	s.Write("p.toml", shell("busy", "(while kill -0 $$ 2>/dev/null; do :; done; touch alone; while :; do :; done) &"))
	s.Must("pipeline", "run", "p.toml", "--detach")
	s.awaitFile("alone")
	s.Must("pipeline", "cancel")
	s.await(pipeline.Canceled)
}

func TestAFileThatArrivesAfterItsFolderWasListedIsNew(t *testing.T) {
	for _, top := range []string{"", "observe = false\n"} {
		t.Run(top, func(t *testing.T) {
			s := newStudy(t)
			s.Write("data/a.csv", "a")
			s.Write("p.toml", top+shell("merge", "cat data/*.csv > out/all; touch .omicos-lab/listed; until test -e .omicos-lab/go; do sleep 0.02; done", "outputs = ['out/all']"))
			s.Must("pipeline", "run", "p.toml", "--detach")
			s.awaitFile(".omicos-lab/listed")
			s.Write("data/b.csv", "b")
			s.Write(".omicos-lab/go", "")
			s.await(pipeline.Succeeded)
			s.runs("merge merge")
			equal(t, s.Read("out/all"), "ab")
		})
	}
}

func TestWhatAStepAddsToAFolderThatItListedIsNoChange(t *testing.T) {
	s := newStudy(t)
	s.Write("disk/old", "")
	equal(t, os.Symlink("disk", s.Path("out")), nil)
	s.WriteNotebook("nb.ipynb", "python3", "import os; os.listdir('reports')")
	s.Write("p.toml", shell("a", "ls disk; echo >> disk/log; touch out/a; ln -s none out/link; rm out/old", "outputs = ['out/a']")+
		"[[steps]]\nid = 'nb'\nnotebook = 'nb.ipynb'\noutputs = ['reports/nb.ipynb']")
	s.runs("a")
}

func TestAStepsKernelOutranksTheSettings(t *testing.T) {
	s := newStudy(t)
	other := testenv.Python(t, testenv.Plots)
	s.Write("jupyter/kernels/other/kernel.json", fmt.Sprintf(`{"language": "python", "argv": [%q, "-m", "ipykernel_launcher", "-f", "{connection_file}"]}`, other))
	s.Env = append(s.Env, "JUPYTER_PATH="+s.Path("jupyter"))
	const note = `import sys; open("prefixes", "a").write(sys.prefix.split("/")[-1] + " ")`
	s.WriteNotebook("nb.ipynb", "elsewhere", note)
	const notebook = "[[steps]]\nid = 'nb'\nnotebook = 'nb.ipynb'\n"
	steps := []string{python("py", note), shell("sh", "python3 -c '"+note+"'"), notebook}
	s.Write("p.toml", strings.Join(steps, "kernel = 'other'\n")+"kernel = 'other'\n"+strings.Replace(notebook, "'nb'", "'own'", 1))
	s.Must("pipeline", "run", "p.toml")
	name := filepath.Base(filepath.Dir(filepath.Dir(other))) + " "
	equal(t, s.Read("prefixes"), strings.Repeat(name, 3)+"bare ")
	for _, step := range steps {
		s.Write("p.toml", step+"kernel = 'typo'")
		s.fails(`there is no kernelspec "typo"`)
	}
	s.Write("omicos.toml", "python = 'gone/bin/python'")
	s.Write("p.toml", steps[1])
	s.fails("omicos.toml is missing")
}

func TestOwnCodeUnderLibAndAReinstallAreChanges(t *testing.T) {
	s := newStudy(t)
	for _, name := range []string{"lib/R/helpers.R", "lib/python3/helpers.py", "site/lab-1.0.dist-info/METADATA", "env/lib/python3.9/site-packages/lab-1.0.dist-info/METADATA"} {
		s.Write(name, "1")
	}
	s.Write("env/bin/tool", "#!/bin/sh\n")
	equal(t, os.Chmod(s.Path("env/bin/tool"), 0o700), nil)
	s.PrependPath("env/bin")
	s.Env = append(s.Env, "PYTHONPATH="+s.Path("site"))
	s.Write("p.toml", shell("r", "cat lib/R/helpers.R")+python("py", "open('lib/python3/helpers.py').read()")+shell("tool", "tool"))
	s.runs("r py tool")
	s.Write("lib/R/helpers.R", "2")
	s.Write("lib/python3/helpers.py", "2")
	s.runs("r py")
	for record, step := range map[string]string{"site": "py", "env/lib/python3.9/site-packages": "tool"} {
		equal(t, os.Chtimes(s.Path(record+"/lab-1.0.dist-info"), time.Time{}, time.Now().Add(time.Hour)), nil)
		s.runs(step)
	}
	s.Write("p.toml", shell("install", "tool; touch env/lib/*/*/lab*")+python("reinstall", "import os; os.utime('site/lab-1.0.dist-info')"))
	s.runs("install reinstall")
}

func TestARecoveryBuildsOnlyOnTheFilesOfItsOwnRun(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", "[parameters]\nk = 1\n"+shell("filter", "echo $k > declared; echo $k > undeclared; echo > scratch; echo > temporary", "outputs = ['declared', 'temporary']")+
		shell("tidy", "rm temporary")+
		python("fit", "open('x', 'w')", `checkpoint = { files = ["x"], restoreCode = "x = 1" }`)+
		python("final", "open('scratch', 'w').write('mine'); open('ok'); open('final', 'w').write(open('declared').read() + open('undeclared').read())"))
	s.fails("ok")
	first := s.show().ID
	s.Fails(1, []string{"ok"}, "pipeline", "run", "p.toml", "-p", "k", "2")
	s.Write("ok", "")
	for _, name := range []string{"declared", "undeclared"} {
		s.Fails(1, []string{"the file " + name + " has changed since an earlier step"}, "pipeline", "recover", first, "--yes")
		s.Write(name, "1\n")
	}
	s.Must("pipeline", "recover", first, "--yes")
	equal(t, s.Read("final"), "1\n1\n")
}

func TestARecoveryChecksTheFilesOfReusedStepsToo(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", shell("filter", "echo 1 > f", "outputs = ['f']")+python("fit", "open('x', 'w')", `checkpoint = { files = ["x"], restoreCode = "x = 1" }`)+python("final", "open('ok')"))
	s.fails("ok")
	s.fails("ok")
	equal(t, s.show().Steps[0].State, pipeline.Reused)
	s.Write("f", "2\n")
	s.Fails(1, []string{"the file f has changed"}, "pipeline", "recover", "--yes")
}

func TestAFailureKeepsTheLastGoodOutputAndItsOwn(t *testing.T) {
	s := newStudy(t)
	step := func(command string) { s.Write("p.toml", shell("a", command, "outputs = ['out/g.txt']")) }
	partials := func() []string {
		paths, _ := filepath.Glob(s.Path(".omicos-lab/*/failed/*g.txt"))
		return paths
	}
	step("echo good > out/g.txt")
	s.runs("a")
	step("echo half > out/g.txt; false")
	s.Run("pipeline", "run", "p.toml").Expect(t, 1, "status 1", "the earlier out/g.txt is back", filepath.Base(partials()[0]))
	half, _ := os.ReadFile(partials()[0])
	equal(t, s.Read("out/g.txt")+string(half), "good\nhalf\n")

	step("echo half > out/g.txt; touch begun; sleep 600")
	for _, stop := range []func(){func() { s.Must("pipeline", "cancel"); s.await(pipeline.Canceled) }, func() { s.killHost(s.hostPID()) }} {
		s.Must("pipeline", "run", "p.toml", "--detach")
		s.awaitFile("begun")
		equal(t, os.Remove(s.Path("begun")), nil)
		stop()
	}
	step("false")
	s.fails("status 1")
	equal(t, s.Read("out/g.txt"), "good\n")
	step("echo better > out/g.txt")
	s.Must("pipeline", "run", "p.toml")
	equal(t, len(partials()), 0)
}

func TestAShellScriptFindsItsNeighbours(t *testing.T) {
	s := newStudy(t)
	const script = "source \"$(dirname \"$0\")/common.sh\"\ncd /\nsource \"$(dirname \"${BASH_SOURCE[0]}\")/common.sh\"\n" +
		"cd - > /dev/null\nif [[ ${BASH_SOURCE[0]} == \"$0\" ]]; then echo \"$X $name\" > out; fi\n"
	s.Write("scripts/common.sh", "X=$((${X-0} + 1))")
	s.Write("p.toml", "[parameters]\nname = \"it's $(a)\"\n[[steps]]\nid = 'a'\nfile = 'scripts/a.sh'\noutputs = ['out']")
	for _, text := range []string{script, strings.ReplaceAll(script, "\n", "\r\n")} {
		s.Write("scripts/a.sh", text)
		s.Must("pipeline", "run", "p.toml", "--force")
		equal(t, s.Read("out"), "2 it's $(a)\n")
		s.runs("")
	}
	left, _ := os.ReadDir(s.Path("scripts"))
	equal(t, len(left), 2)
	s.Write("scripts/a.sh", "#!/bin/bash\n(return 0 2>/dev/null) || {\n"+script+"}")
	s.Must("pipeline", "run", "p.toml")
	equal(t, s.Read("out"), "2 it's $(a)\n")
	s.runs("")
	s.Write("scripts/a.sh", "true\nehco\ntrue")
	s.fails("status 127", "a.sh: line 2: ehco")
}

func TestAVariableThatIsWithheldIsNamed(t *testing.T) {
	s := newStudy(t)
	s.Env = append(s.Env, "SEED=5", "DEPTH=2", "UNNAMED=1", "PYTHONHASHSEED=7")
	s.Write("p.toml", python("a", "import os; UNNAMED = 1; print(os.environ.get('SEED'), os.environ['PYTHONHASHSEED'])")+shell("b", "echo ${DEPTH-}"))
	s.Run("pipeline", "run", "p.toml").Expect(t, 0, "--pass-env DEPTH,SEED")
	testenv.Contains(t, s.Must("pipeline", "log", "--step", "a"), "None 7")
	passed := s.Run("pipeline", "run", "p.toml", "--pass-env", "DEPTH,SEED")
	testenv.Contains(t, passed.Stdout, "5 7")
	equal(t, strings.Contains(passed.Stderr, "--pass-env"), false)
}

func TestATableReachesTheCodeInItsOrder(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", "[parameters]\ngroups = {wt = 'WT', ko = 'KO'}\n"+python("a", "open('out', 'w').write(' '.join(pipeline_parameters['groups'].values()))"))
	s.runs("a")
	equal(t, s.Read("out"), "WT KO")
	s.edit("p.toml", "wt = 'WT', ko = 'KO'", "ko = 'KO', wt = 'WT'")
	s.runs("a")
	equal(t, s.Read("out"), "KO WT")
}

func TestAShellStepGetsAListWholeOrNotAtAll(t *testing.T) {
	s := newStudy(t)
	const parameters = "[parameters]\ngenes = ['CD3E', 'MS4A1']\ncut = {low = 1}\n"
	for command, says := range map[string]string{
		"for gene in $genes; do :; done": `write "${genes[@]}" for all`,
		`tool genes="${genes:-none}"`:    `write "${genes[@]}" for all`,
		`echo "${cut:-none}"`:            "cut is a mapping",
	} {
		s.Write("p.toml", parameters+shell("a", command))
		s.fails(says)
	}
	s.Write("p.toml", parameters+shell("a", `echo "${genes[@]}" ${#genes[@]} | cut -c1- > a; : "frame\$genes" # $genes is an array`)+shell("b", "genes=own; echo $genes > b"))
	s.Must("pipeline", "run", "p.toml")
	equal(t, s.Read("a")+s.Read("b"), "CD3E MS4A1 2\nown\n")
}

func TestTwoStepsBuildASetInTheSameOrder(t *testing.T) {
	s := newStudy(t)
	const step = "[[steps]]\nid = '%s'\nfresh = true\ncode = 'open(\"%[1]s\", \"w\").write(str(set(map(str, range(50)))))'\n"
	s.Write("p.toml", fmt.Sprintf(step, "a")+fmt.Sprintf(step, "b"))
	s.Must("pipeline", "run", "p.toml")
	equal(t, s.Read("a"), s.Read("b"))
}

func TestAShellStepGetsANumberAsItsSheetSpellsIt(t *testing.T) {
	s := newStudy(t)
	s.Write("s.csv", "sample,dose\nA,0.10\n")
	for output, file := range map[string]string{"{dose}": "0.10", "{dose:.1f}": "0.1"} {
		s.Write("p.toml", shell("a", "echo > $dose", "each = 's.csv'", "outputs = ['"+output+"']"))
		s.Must("pipeline", "run", "p.toml")
		equal(t, s.Exists(file), true)
	}
}

func TestAWriterOfManyBriefCommandsOutlastsAMonitor(t *testing.T) {
	s := newStudy(t)
	const monitor = "while [ ! -s a ]; do sleep 0.5; done &"
	s.Write("p.toml", shell("a", monitor+" seq 3 > >(sleep 0.2; while ((SECONDS < 12)); do seq 500000 > /dev/null; done; cat > a)", "outputs = ['a']"))
	s.runs("a")
	equal(t, s.Read("a"), "1\n2\n3\n")
}
