package kernel_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omicos/internal/config"
	"omicos/internal/testenv"
	"omicos/kernel"
)

func writeFile(t *testing.T, content string, parts ...string) string {
	path := filepath.Join(parts...)
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestInterpretersAreFoundInOrder(t *testing.T) {
	root := t.TempDir()
	python := func(name string) string { return writeFile(t, "", root, name, "bin", "python3") }
	setting, spec, active, onPath := python("setting"), python("spec"), python("active"), python("path")
	for _, name := range []string{"lab", "python3"} {
		writeFile(t, `{"argv": ["`+spec+`", "-Xfrozen_modules=off", "-m", "ipykernel_launcher"], "language": "python"}`, root, "jupyter", "kernels", name, "kernel.json")
	}
	plain := []string{"PATH=.:" + filepath.Dir(onPath), "JUPYTER_DATA_DIR=" + filepath.Join(root, "jupyter")}
	activated := append(slices.Clone(plain), "CONDA_PREFIX="+filepath.Join(root, "active"))
	for _, c := range []struct {
		setting, kernelspec string
		env                 []string
		want, missing       string
	}{
		{setting, "lab", activated, setting, ""},
		{filepath.Join(root, "setting"), "", plain, setting, ""},
		{"", "lab", activated, spec + " -Xfrozen_modules=off", ""},
		{"", "python3", plain, spec + " -Xfrozen_modules=off", ""},
		{"", "python3", activated, active, ""},
		{"", "a-colleagues", activated, active, "a-colleagues"},
		{"", "../kernels/lab", plain, onPath, "../kernels/lab"},
		{"", "", plain, onPath, ""},
	} {
		l := kernel.Launcher{Env: c.env, Settings: config.Kernels{Python: config.Interpreter{Path: c.setting}}}
		choice, err := l.Choose(kernel.Wish{Language: kernel.Python, Kernelspec: c.kernelspec})
		if err != nil || strings.Join(choice.Command, " ") != c.want || choice.Missing != c.missing {
			t.Errorf("%+v: got %+v, %v", c, choice, err)
		}
	}
}

func kernelEnv(t *testing.T, l kernel.Launcher) string {
	spec, _, err := l.Spec(t.Context(), kernel.Wish{Language: kernel.Python, Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return "\n" + strings.Join(spec.Env, "\n") + "\n"
}

func TestOnlyAllowedVariablesReachAHostKernel(t *testing.T) {
	passed := []string{"http_proxy=proxy:1", "LC_ALL=C", "SLURM_JOB_ID=4", "STAR_HOME=/usr:/etc", "MY_OWN=1"}
	withheld := []string{"ANTHROPIC_API_KEY=s3cret", "SLURM_JWT=s3cret", "SLURM_EXPORT_ENV=ALL,A=s3cret", "OTHER=s3cret", "HALF=/usr:/s3cret", "RENV_AUTH_TOKEN=s3cret"}
	l := launcher(t, barePython, slices.Concat(passed, withheld, []string{"OMICOS_API_KEY=0wn"})...)
	l.Settings.PassEnv = []string{"MY_OWN", "OMICOS_API_KEY"}
	inherited := kernelEnv(t, l)
	l.Inherit = false
	filtered := kernelEnv(t, l)
	testenv.Contains(t, inherited, slices.Concat(passed, withheld)...)
	testenv.Contains(t, filtered, passed...)
	if strings.Contains(filtered, "s3cret") || strings.Contains(inherited+filtered, "0wn") {
		t.Errorf("a secret is in:%s%s", inherited, filtered)
	}
}

func TestACondaEnvironmentAndASetupLineAreApplied(t *testing.T) {
	prefix := filepath.Join(t.TempDir(), "my env")
	writeFile(t, `{"env_vars": {"FROM_STATE": "1"}}`, prefix, "conda-meta", "state")
	writeFile(t, `echo noise; export FROM_SCRIPT="$CONDA_PREFIX/share $FROM_SETUP"`, prefix, "etc", "conda", "activate.d", "tool.sh")
	l := kernel.Launcher{Env: []string{"PATH=/usr/bin:/bin", "UNLISTED=2", "TZ=UTC"}, Settings: config.Kernels{
		Python: config.Interpreter{Path: writeFile(t, "", prefix, "bin", "python3")},
		Setup:  "export FROM_SETUP=$UNLISTED; unset TZ",
	}}
	env := kernelEnv(t, l)
	testenv.Contains(t, env, "\nPATH="+prefix+"/bin:/usr/bin:/bin\n", "\nFROM_STATE=1\n", "\nFROM_SCRIPT="+prefix+"/share 2\n", "\nCONDA_DEFAULT_ENV=my env\n")
	if strings.Contains(env, "UNLISTED") || strings.Contains(env, "TZ=") {
		t.Errorf("got%s", env)
	}

	l.Settings.Setup = "module load R/4.4"
	if _, _, err := l.Spec(t.Context(), kernel.Wish{Language: kernel.Python, Dir: prefix}); err == nil || !strings.Contains(err.Error(), "module: command not found") {
		t.Errorf("got %v", err)
	}
}
