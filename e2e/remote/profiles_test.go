package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"omicos/execution"
	"omicos/internal/testenv"
)

func TestAKernelOverSSHHasTheFarSidesSurroundings(t *testing.T) {
	p := newProject(t)
	ssh := p.SSH()
	// The path passes through the far side's shell.
	awkward := filepath.Join(p.Home, `it's $(touch ran) \ !x`)
	if err := os.Symlink(testenv.Binary, awkward); err != nil {
		t.Fatal(err)
	}
	p.Configure(fmt.Sprintf("pass_env = ['WANTED']\n%s[profiles.far]\nssh = 'gpu1'\npython = %q\nomicos = %q\n[profiles.bare]\nssh = 'gpu1'\nomicos = '~/none'",
		ssh.Settings, testenv.Python(t, testenv.Plots), awkward))
	p.Env = append(p.Env, "WANTED=yes", "NEAR_SIDE=/tmp")
	var receipt execution.Receipt
	p.JSON(&receipt, "exec", "--json", "--profile", "far", "import os; print(*map(os.getenv, ['FAR_SIDE', 'NEAR_SIDE', 'WANTED']))")
	equal(t, receipt.Output, "/tmp None yes\n")
	if receipt.Environment.Packages["matplotlib"] == nil || receipt.PeakBytes == 0 {
		t.Errorf("the receipt is %+v", receipt)
	}

	awaitGone := startChild(p, "far")
	ssh.Cut()
	ended := awaitKernel(p, "the kernel's end", func(k execution.KernelStatus) bool { return k.State == execution.Cold })
	testenv.Contains(t, ended.LastEnd, "the ssh connection to gpu1 was lost")
	awaitGone()

	p.Fails(1, says("finds no ~/none", "set omicos in the profile"), "exec", "--profile", "bare", "1")
	awaitGone = startChild(p, "far")
	_ = syscall.Kill(status(p).Process.PID, syscall.SIGKILL)
	awaitGone()

	ssh.Cut()
	ssh.AskFor("123456")
	testenv.Eventually(t, "the shared connection to end", func() bool { return p.Run("exec", "--profile", "far", "1").Code == 1 })
	p.Fails(1, says("omicos profiles --login far"), "exec", "--profile", "far", "1")
}

func TestStepsNest(t *testing.T) {
	p := newProject(t)
	cluster := p.Slurm()
	p.Configure(p.SSH().Settings + "[profiles.all]\nssh = 'login1'\nslurm = { cpus = 2 }\nprefix = 'env \"INSIDE=a b\"'\nsetup = 'export LAST=$INSIDE-c'")
	equal(t, p.Must("exec", "--profile", "all", "import os; print(*map(os.getenv, ['FAR_SIDE', 'MKL_NUM_THREADS', 'INSIDE', 'LAST']))"), "/tmp 2 a b a b-c\n")
	equal(t, status(p).Kernels[0].Place.Job, "1")
	testenv.Program(t, "Rscript")
	equal(t, p.Must("exec", "--profile", "all", "-l", "r", "cat(Sys.getenv('SLURM_JOB_ID'))"), "2")
	_ = syscall.Kill(status(p).Process.PID, syscall.SIGKILL)
	awaitEmptyQueue(t, cluster)
}

func TestModulesAndCondaBringTheirToolsAndVariables(t *testing.T) {
	p := newProject(t)
	if _, err := os.Stat("/etc/profile.d/modules.sh"); err != nil {
		testenv.Missing(t, "environment-modules")
	}
	p.Write("../home/modules/aligner/2.1", "#%Module\nsetenv ALIGNER_VERSION 2.1\n")
	// The layout of a conda environment, around a real Python.
	const env = "../home/miniforge3/envs/sc/"
	p.Write(env+"conda-meta/state", `{"env_vars": {"ATLAS": "lung"}}`)
	p.Write(env+"bin/.keep", "")
	if err := os.Symlink(testenv.Python(t, testenv.Bare), p.Path(env+"bin/python3")); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "MODULEPATH="+filepath.Join(p.Home, "modules"))
	p.Configure(`[profiles]
sc = { modules = ["aligner/2.1"], conda = "sc" }
module = { modules = ["alinger"] }
conda = { conda = "cs" }
prefix = { prefix = "apptianer exec x.sif" }
folder = { dir = "~/none" }`)
	for profile, want := range map[string]string{"module": "alinger", "conda": "no conda environment cs", "prefix": "apptianer", "folder": "there is no folder"} {
		p.Fails(1, says(want), "exec", "--profile", profile, "1")
	}
	equal(t, p.Must("exec", "--profile", "sc", "import os; print(*map(os.getenv, ['ALIGNER_VERSION', 'ATLAS', 'CONDA_DEFAULT_ENV']))"), "2.1 lung sc\n")

	own := p.Read("omicos.toml")
	p.Write("omicos.toml", "[profiles.theirs]\nssh = 'elsewhere'")
	p.Fails(1, says("a project cannot set profiles"), "exec", "1")
	p.Write("omicos.toml", own)
}

func TestACheckpointGoesByTheFarSidesVariables(t *testing.T) {
	p := newProject(t)
	p.Configure("[profiles]\na = { prefix = 'env SAMPLE=a' }\nb = { prefix = 'env SAMPLE=b' }")
	p.Write("a.py", "# %% tags=[\"checkpoint\"]\nimport os; sample = os.environ['SAMPLE']; print('first' + ' cell')\n\n# %%\nprint('sample', sample); 1 / 0\n")
	resume := func(profile string) string {
		return p.Run("run", "--resume", "--log-output", "--profile", profile, "a.py", "out.ipynb").Stderr
	}
	testenv.Contains(t, resume("a"), "starting from the top", "sample a")
	if again := resume("a"); strings.Contains(again, "starting from the top") || !strings.Contains(again, "sample a") {
		t.Errorf("the checkpoint was not used:\n%s", again)
	}
	testenv.Contains(t, resume("b"), "starting from the top", "sample b")
}
