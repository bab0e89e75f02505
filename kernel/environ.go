package kernel

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// environ is a process environment by name.
type environ map[string]string

func parseEnviron(variables []string) environ {
	env := environ{}
	for _, variable := range variables {
		if name, value, ok := strings.Cut(variable, "="); ok {
			env[name] = value
		}
	}
	return env
}

func (e environ) list() []string {
	variables := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		variables = append(variables, name+"="+e[name])
	}
	return variables
}

// AllowedVariables are the names that a host kernel receives, in any letter case. * stands for any ending.
const AllowedVariables = `PATH HOME USER LOGNAME SHELL TEMP TMP TMPDIR LANG LANGUAGE LC_* TZ DISPLAY TERM
XDG_RUNTIME_DIR XDG_CACHE_HOME KRB5CCNAME
PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONNOUSERSITE PYTHONDONTWRITEBYTECODE PYTHONHASHSEED
VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYENV_VERSION
R_HOME R_LIBS R_LIBS_USER R_LIBS_SITE R_ENVIRON_USER R_PROFILE_USER RETICULATE_* RENV_*
LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH
OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS NUMEXPR_NUM_THREADS NUMBA_NUM_THREADS
VECLIB_MAXIMUM_THREADS OPENBLAS_CORETYPE CUDA_HOME CUDA_VISIBLE_DEVICES HDF5_USE_FILE_LOCKING NUMBA_CACHE_DIR
HF_HOME HUGGINGFACE_HUB_CACHE TRANSFORMERS_CACHE SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE
CURL_CA_BUNDLE HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
SLURM_* SLURMD_NODENAME SBATCH_* PBS_* LSB_* SGE_* NSLOTS MODULEPATH MODULESHOME MODULES_* LOADEDMODULES _LMFILES_
LMOD_* __LMOD_* _MODULETABLE* BASH_FUNC_MODULE%% BASH_FUNC_ML%% BASH_FUNC__MODULE_RAW%%`

// looksSecret catches what a wildcard would otherwise let through, such as SLURM_JWT,
// or SLURM_EXPORT_ENV, which holds other variables with their values.
func looksSecret(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToUpper(name), "_"), func(word string) bool {
		return slices.Contains([]string{"JWT", "TOKEN", "SECRET", "PASSWORD", "KEY", "PAT", "CREDENTIALS", "EXPORT"}, word)
	})
}

func allowed(name, value string, passed []string) bool {
	if slices.ContainsFunc(passed, func(other string) bool { return strings.EqualFold(name, other) }) {
		return true
	}
	if looksSecret(name) {
		return false
	}
	upper := strings.ToUpper(name)
	for pattern := range strings.FieldsSeq(AllowedVariables) {
		prefix, wild := strings.CutSuffix(pattern, "*")
		if upper == pattern || wild && strings.HasPrefix(upper, prefix) {
			return true
		}
	}
	return onlyExistingPaths(value)
}

// onlyExistingPaths recognises what environment modules set.
func onlyExistingPaths(value string) bool {
	paths := strings.FieldsFunc(value, func(r rune) bool { return r == filepath.ListSeparator })
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool {
		if !filepath.IsAbs(path) {
			return true
		}
		_, err := os.Stat(path)
		return err != nil
	})
}

// withKernelDefaults adds what every kernel gets.
func withKernelDefaults(spec Spec) []string {
	env := parseEnviron(spec.Env)
	env["MPLBACKEND"] = "Agg"
	if spec.Jupyter != nil && spec.Language == Python {
		delete(env, "MPLBACKEND") // or ipykernel would not draw figures inline
	}
	for _, pager := range []string{"PAGER", "GIT_PAGER", "MANPAGER", "SYSTEMD_PAGER"} {
		env[pager] = "cat"
	}
	capThreads(env)
	return env.list()
}

// WithSteadySets has Python order a set of strings alike in every process, unless the user has chosen a seed.
func WithSteadySets(env []string) []string { return withDefault(env, "PYTHONHASHSEED", "0") }

func withDefault(env []string, name, value string) []string {
	if slices.ContainsFunc(env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") }) {
		return env
	}
	return append(slices.Clip(env), name+"="+value)
}
