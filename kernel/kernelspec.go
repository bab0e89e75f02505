package kernel

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"omicos/internal/jsonx"
)

// Kernelspec is an installed Jupyter kernel.json.
type Kernelspec struct {
	Name          string            `json:"-"`
	Folder        string            `json:"-"`
	Argv          []string          `json:"argv"`
	DisplayName   string            `json:"display_name"`
	Language      string            `json:"language"`
	Env           map[string]string `json:"env"`
	InterruptMode string            `json:"interrupt_mode"`
	Metadata      jsonx.Object      `json:"metadata"`
}

// DefaultKernelspec is the name that Jupyter gives a language's usual kernel.
func (l Language) DefaultKernelspec() string {
	switch l {
	case Python, "":
		return "python3"
	case R:
		return "ir"
	}
	return string(l)
}

// activePrefixes are the activated environments, the inner one first.
func (e environ) activePrefixes() []string {
	prefixes := slices.DeleteFunc([]string{e["VIRTUAL_ENV"], e["CONDA_PREFIX"]}, func(p string) bool { return p == "" })
	path := filepath.SplitList(e["PATH"])
	if len(prefixes) == 2 {
		venv, conda := slices.Index(path, filepath.Join(prefixes[0], "bin")), slices.Index(path, filepath.Join(prefixes[1], "bin"))
		if conda >= 0 && conda < venv {
			slices.Reverse(prefixes)
		}
	}
	return prefixes
}

// jupyterFolders lists where Jupyter looks for kernels, in its order. The first
// `near` of them were named by the user or belong to an active environment.
func (e environ) jupyterFolders() (folders []string, near int) {
	folders = filepath.SplitList(e["JUPYTER_PATH"])
	for _, prefix := range e.activePrefixes() {
		folders = append(folders, filepath.Join(prefix, "share", "jupyter"))
	}
	near = len(folders)
	user := filepath.Join(cmp.Or(e["XDG_DATA_HOME"], filepath.Join(e["HOME"], ".local", "share")), "jupyter")
	if runtime.GOOS == "darwin" {
		user = filepath.Join(e["HOME"], "Library", "Jupyter")
	}
	folders = append(folders, cmp.Or(e["JUPYTER_DATA_DIR"], user))
	if python, err := e.lookPath("python3"); err == nil {
		folders = append(folders, filepath.Join(prefixOf(python), "share", "jupyter"))
	}
	return append(folders, "/usr/local/share/jupyter", "/usr/share/jupyter"), near
}

// Kernelspecs lists the installed Jupyter kernels by name.
func (l Launcher) Kernelspecs() []Kernelspec { return parseEnviron(l.Env).kernelspecs() }

func (e environ) kernelspecs() []Kernelspec {
	folders, _ := e.jupyterFolders()
	var specs []Kernelspec
	for _, folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(folder, "kernels"))
		for _, entry := range entries {
			if spec, _ := findKernelspec(entry.Name(), folders); spec != nil {
				specs = append(specs, *spec)
			}
		}
	}
	slices.SortFunc(specs, func(a, b Kernelspec) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(specs, func(a, b Kernelspec) bool { return a.Name == b.Name })
}

// findKernelspec returns nil if none of the folders has that name.
func findKernelspec(name string, folders []string) (*Kernelspec, error) {
	// The name comes from a notebook, and must not lead out of these folders.
	if name == "" || name != filepath.Base(name) || name == ".." {
		return nil, nil
	}
	for _, folder := range folders {
		for _, spelling := range []string{name, strings.ToLower(name)} {
			spec := Kernelspec{Name: name, Folder: filepath.Join(folder, "kernels", spelling)}
			data, err := os.ReadFile(filepath.Join(spec.Folder, "kernel.json"))
			if err != nil {
				continue
			}
			if err := jsonx.Unmarshal(data, &spec); err != nil || len(spec.Argv) == 0 {
				return nil, fmt.Errorf("the kernelspec in %s is damaged: it needs JSON with an argv list", spec.Folder)
			}
			return &spec, nil
		}
	}
	return nil, nil
}
