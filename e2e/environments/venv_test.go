package environments

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"omicos/environment"
	"omicos/execution"
	"omicos/internal/proc"
	"omicos/internal/testenv"
)

func TestCreateThenAColleagueRebuildsOffline(t *testing.T) {
	t.Parallel()
	for _, installer := range []string{"uv", "pip"} {
		t.Run(installer, func(t *testing.T) {
			p := withWheels(t, installer)
			p.Write("simple/alpha/index.html", `<a href="/wheels/alpha-1.0-py3-none-any.whl">alpha-1.0-py3-none-any.whl</a>`)
			p.Write("simple/beta/index.html", `<a href="/wheels/beta-1.0-py3-none-any.whl">beta-1.0-py3-none-any.whl</a>`)
			index := httptest.NewServer(http.FileServer(http.Dir(p.Dir)))
			defer index.Close()
			p.Configure("[environments]\nindex = '" + index.URL + "/simple'")
			p.Write("pip.conf", "[global]\nno-index = true")
			p.Env = append(p.Env, "PIP_CONFIG_FILE="+p.Path("pip.conf"), "UV_CONFIG_FILE="+p.Path("pip.conf"))
			p.AtTerminal("y\n", "env", "create", "alpha").Expect(t, 0, "beta 1.0", "sha256:", "Install 2 packages")
			made := state(p)
			if made.Environments[0].Installer != installer || !made.Python.Selection.None() {
				t.Errorf("%+v", made)
			}
			p.Write("other/omicos.toml", "")
			p.Write("other/omicos.lock", p.Read("omicos.lock"))
			must(t, os.Rename(p.Path("wheels"), p.Path("other/wheels")))
			defer p.Run("-C", "other", "stop")
			p.Must("-C", "other", "env", "rebuild", "-y", "--use", "--wheels", "other/wheels")
			testenv.Contains(t, p.Must("-C", "other", "exec", "import alpha, beta; print(beta.answer)"), "42")
		})
	}
}

func TestASelectionReachesEverythingAndChangedFilesBlockIt(t *testing.T) {
	p := withWheels(t, "uv")
	var before, after execution.Receipt
	p.JSON(&before, "exec", "--json", "kept = 1")
	p.Fails(1, []string{"h5py/bin/python3 has no sklearn", "pip install scikit-learn"}, "exec", "import sklearn")
	testenv.Contains(t, p.Must("env", "create", "-y", "--use", "--wheels", "wheels", "alpha"), "until it restarts")
	testenv.Contains(t, p.Must("exec", "kept"), "1")
	p.Must("stop")
	p.Write("own.py", "")
	code := "import alpha, own, sys; assert sys.flags.isolated and sys.dont_write_bytecode"
	p.WriteNotebook("a.ipynb", "python3", code)
	p.Write("p.toml", "title = 'p'\n[[steps]]\nid = 'a'\ncode = 'import alpha'\n")
	p.Must("run", "a.ipynb", "out.ipynb")
	p.JSON(&after, "exec", "--json", code)
	p.Must("pipeline", "run", "p.toml")
	testenv.Contains(t, p.Must("env", "diff", before.ID[:8], after.ID), "alpha", "h5py", "(interpreter)")
	testenv.Contains(t, p.Must("call", environment.ToolState.Name, "{}"), "managed-venv")

	p.WriteNotebook("b.ipynb", "python3", "import gamma")
	p.Fails(1, []string{"has no gamma", "omicos env add --use gamma"}, "run", "b.ipynb", "out.ipynb")
	if strings.Contains(p.Read("out.ipynb"), "omicos env") {
		t.Error("the advice was saved")
	}
	p.Must("env", "add", "-y", "--use", "--wheels", "wheels", "gamma")
	p.Must("run", "b.ipynb", "out.ipynb")
	testenv.Contains(t, p.Read("omicos.lock"), "# requested: alpha gamma")
	p.Fails(1, []string{"a kernel runs in it"}, "env", "remove", "alpha")
	p.Must("stop")

	modules, _ := filepath.Glob(filepath.Join(state(p).Python.Selection.Trees[0].Folder, "lib/*/site-packages/beta.py"))
	must(t, os.WriteFile(modules[0], []byte("answer = 41\n"), 0o600))
	for _, command := range [][]string{{"exec", "1"}, {"run", "a.ipynb", "out.ipynb"}, {"pipeline", "run", "p.toml"}} {
		if result := p.Run(command...); result.Code == 0 || !strings.Contains(result.Stderr, "beta.py has changed; go back with omicos env rollback") {
			t.Error(result)
		}
	}
	p.Must("exec", "-l", "r", "1")
	p.Must("env", "rollback")
	p.Fails(1, []string{"cannot be selected"}, "env", "use", "alpha+gamma")
	testenv.Contains(t, p.Must("exec", which), "h5py/bin")
	testenv.Contains(t, p.Must("env", "history"), "(none)", "alpha+gamma")
	testenv.Contains(t, p.Must("env", "remove", "alpha"), "removed")
}

func TestAVenvStaysWhileAnythingNeedsIt(t *testing.T) {
	p := withWheels(t, "uv")
	p.Must("env", "create", "-y", "--use", "--wheels", "wheels", "alpha")
	python := state(p).Python.Next
	// At the gate no process is left to show that the venv is needed.
	p.Write("p.toml", "[[steps]]\nid = 'a'\nshell = 'touch begun'\n[[steps]]\nid = 'b'\ngate = true\nshell = 'python -c \"import alpha\"'\n")
	p.Must("pipeline", "run", "p.toml", "--detach")
	testenv.Eventually(t, "the gate", func() bool { return strings.Contains(p.Must("pipeline", "show"), "waiting") })
	p.Must("env", "rollback")
	p.Fails(1, []string{"a pipeline run uses alpha"}, "env", "remove", "alpha")
	p.Run("pipeline", "cancel")
	testenv.Eventually(t, "the run's end", func() bool { return strings.Contains(p.Must("pipeline", "show"), "canceled") })

	if runtime.GOOS == "linux" {
		own := p.Command(python, "-c", "print(flush=True); input()")
		input, _ := own.StdinPipe()
		output, _ := own.StdoutPipe()
		must(t, own.Start())
		_, _ = output.Read(make([]byte, 1))
		p.Fails(1, []string{fmt.Sprint("process ", own.Process.Pid)}, "env", "remove", "alpha")
		_, _ = input.Close(), own.Wait()
	}
	testenv.Contains(t, p.Must("env", "remove", "alpha"), "removed")
}

func TestACopiedProjectRunsNothingInAnotherPython(t *testing.T) {
	p := withWheels(t, "pip")
	bare := testenv.Python(t, testenv.Bare)
	p.Must("env", "use", bare)
	p.Must("stop")
	for _, choice := range [][]string{{"rollback"}, {"use", bare}} {
		copied := filepath.Join(p.Home, choice[0])
		must(t, p.Command("cp", "-a", p.Dir, copied).Run())
		p.Fails(1, []string{"moved or copied", "omicos env rollback"}, "-C", copied, "exec", "1")
		p.Must(append([]string{"-C", copied, "env"}, choice...)...)
		p.Must("-C", copied, "exec", "1")
		p.Must("-C", copied, "stop")
	}
}

func TestVenvRefusals(t *testing.T) {
	p := withWheels(t, "uv")
	p.AtTerminal("n\n", "env", "create", "--wheels", "wheels", "alpha").Expect(t, 1, "nothing was installed")
	if p.Exists("omicos.lock") {
		t.Error("a declined lock was written")
	}
	p.Fails(2, []string{"--yes"}, "env", "create")
	p.Fails(1, []string{"folder of the project"}, "env", "create", "-y", "--wheels", p.Home, "alpha")
	p.Fails(1, []string{"title"}, "env", "create", "-y", "--name", strings.Repeat("x", 201))
	p.Write("wheels/delta-1.0.tar.gz", "")
	p.Fails(1, []string{"delta"}, "env", "create", "-y", "--wheels", "wheels", "delta")
	for range 2 {
		p.Must("env", "create", "-y", "--wheels", "wheels", "--operation-id", "once", "alpha")
	}
	p.Fails(1, []string{"another install"}, "env", "create", "-y", "--operation-id", "once")
	p.Fails(1, []string{"nothing to clean"}, "env", "clean", "alpha")
	lock := p.Read("omicos.lock")
	p.Write("short.txt", lock[:strings.Index(lock, "beta==")])
	p.Fails(1, []string{"beta", "omicos env clean"}, "env", "rebuild", "-y", "--wheels", "wheels", "short.txt")
	wheel(p, "beta", "Summary: other bytes\n")
	p.Fails(1, []string{"Hash mismatch"}, "env", "rebuild", "-y", "--wheels", "wheels", "--name", "bad")
	p.Fails(1, []string{"only one that is ready"}, "env", "use", "bad")
	testenv.Contains(t, p.Must("env", "clean", "bad"), "removed")
	if all := state(p).Environments; len(all) != 3 {
		t.Errorf("%+v", all)
	}
	p.Write("omicos.lock", "mine")
	p.Fails(1, []string{"left alone"}, "env", "create", "-y", "--wheels", "wheels", "alpha")
	testenv.Contains(t, p.Run("exec", "import subprocess; subprocess.run('omicos env create -y', shell=True)").String(), "kernel")
	if len(state(p).Environments) != 3 {
		t.Error("code in a kernel installed")
	}
}

func TestWithoutUvOrANewPipTheMessageSaysWhatToDo(t *testing.T) {
	p := withWheels(t, "pip")
	p.Fails(1, []string{"pip 22.3 or newer", "omicos env python install"}, "env", "create", "-y", "--python", testenv.Python(t, testenv.Bare), "alpha")
}

func TestAStaleOrReplayedSelectionUndoesNothing(t *testing.T) {
	p := withWheels(t, "pip")
	p.Must("exec", "1")
	client := connect(p)
	first := environment.SelectInput{OperationID: "one", Scope: "python", Target: testenv.Python(t, testenv.Bare)}
	choose := func(in environment.SelectInput) string {
		_, err := environment.OpSelect.Call(context.Background(), client, in)
		return fmt.Sprint(err)
	}
	testenv.Contains(t, choose(first), "<nil>")
	p.Must("env", "rollback")
	testenv.Contains(t, choose(first), "<nil>")
	testenv.Contains(t, choose(environment.SelectInput{OperationID: "one", Scope: "python", Revision: 2}), "another selection")
	first.OperationID = "two"
	testenv.Contains(t, choose(first), "revision")
	if now := state(p).Python.Selection; now.Revision != 2 || !now.None() {
		t.Errorf("%+v", now)
	}
}

func TestCancelOrSIGKILLLeavesTheEarlierEnvironment(t *testing.T) {
	p := withWheels(t, "pip")
	p.Must("env", "create", "-y", "--use", "--name", "earlier")
	asked := make(chan bool, 10)
	index := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- true
		<-r.Context().Done()
	}))
	defer index.Close()
	defer index.CloseClientConnections()
	p.Configure("[environments]\nindex = '" + index.URL + "'")
	p.Write("omicos.lock", "alpha==1.0 --hash=sha256:"+strings.Repeat("a", 64))
	for _, end := range []environment.State{environment.Canceled, environment.Interrupted} {
		install := p.Command(testenv.Binary, "env", "rebuild", "-y")
		must(t, install.Start())
		<-asked
		installers := proc.Descendants(hostPID(p))
		if end == environment.Canceled {
			p.Fails(1, []string{"is being installed"}, "env", "create", "-y")
			p.Fails(1, []string{"is being installed"}, "env", "clean", "venv")
			p.Fails(1, []string{"1 install"}, "stop")
			p.Must("env", "cancel", "venv")
		} else {
			killHost(p)
		}
		_ = install.Wait()
		for _, pid := range installers {
			testenv.Eventually(t, "the installer's end", func() bool { return !testenv.Alive(pid) })
		}
		if got := state(p).Environments[0].State; got != end || len(installers) == 0 {
			t.Errorf("%s, with %v", got, installers)
		}
	}
	testenv.Contains(t, p.Must("exec", which), state(p).Environments[2].Interpreter)
}

func TestExistingEnvironmentsAreFoundWithoutRunningThem(t *testing.T) {
	p := withWheels(t, "pip")
	conda := "../home/miniforge3/envs/rna/"
	p.Write(conda+"conda-meta/r-base-4.4.1-h1.json", "{}")
	p.Write(conda+"bin/Rscript", "#!/bin/sh\ntouch "+p.Path("ran")+"\nexec "+testenv.Program(t, "Rscript")+` "$@"`)
	must(t, os.Chmod(p.Path(conda+"bin/Rscript"), 0o700))
	must(t, os.Symlink(filepath.Dir(filepath.Dir(testenv.Python(t, testenv.Plots))), p.Path(".venv")))
	p.Write("../home/.local/share/jupyter/kernels/lab/kernel.json",
		`{"language": "python", "env": {"LAB": "yes"}, "argv": ["`+testenv.Python(t, testenv.Bare)+`", "-m", "ipykernel"]}`)
	testenv.Contains(t, strings.Join(strings.Fields(p.Must("env")), " "), "rna conda R 4.4.1", ".venv venv Python 3", "lab kernelspec", "system R 4")
	p.Must("env", "use", "-l", "r", "rna")
	if p.Exists("ran") {
		t.Error("it was run")
	}
	p.Fails(1, []string{"has no absentPackage", `install.packages("absentPackage")`}, "exec", "-l", "r", "library(absentPackage)")
	p.Must("env", "use", "lab")
	testenv.Contains(t, p.Must("exec", which+"; import os; print(os.environ['LAB'], os.path.exists('ran'))"), "bare/bin", "yes True")
}

func TestAddingAPackageUpgradesOnlyWhatItMust(t *testing.T) {
	t.Parallel()
	for _, installer := range []string{"uv", "pip"} {
		t.Run(installer, func(t *testing.T) {
			p := withWheels(t, installer)
			p.Must("env", "create", "-y", "--wheels", "wheels", "alpha")
			if compiled, _ := filepath.Glob(filepath.Dir(state(p).Environments[0].Interpreter) + "/../lib/*/site-packages/__pycache__/beta.*"); len(compiled) != 1 {
				t.Errorf("the compiled modules are %q", compiled)
			}
			testenv.Wheel(p, "beta", "2.0", "")
			wheel(p, "delta", "Requires-Dist: beta>=2\n")
			p.AtTerminal("n\n", "env", "add", "--wheels", "wheels", "gamma").Expect(t, 1, "beta 1.0", "gamma 1.0")
			p.AtTerminal("n\n", "env", "add", "--wheels", "wheels", "delta").Expect(t, 1, "beta 2.0")
		})
	}
}
