package anndata

import (
	"fmt"
	"path/filepath"
	"strings"

	"omicos/internal/config"
	"omicos/kernel"
)

// Python says how to start the interpreter that reads files.
type Python struct {
	Launcher kernel.Launcher
	// Dir is where the setup line runs.
	Dir string
	// Withheld names what the project's settings ask for and a read does not run.
	Withheld string
}

// nowhere is a working directory from which nothing can be imported or sourced.
const nowhere = "/"

// ProjectPython is the interpreter that a kernel would get. Only the owner's word makes it safe to run.
func ProjectPython(settings config.Kernels, env []string, root string) Python {
	needed := config.Kernels{Project: settings.Project, Python: settings.Python, Setup: settings.Setup, Secrets: settings.Secrets}
	return Python{Launcher: kernel.Launcher{Settings: needed, Env: env, Inherit: true}, Dir: root}
}

// OwnPython is the interpreter that the user's own flags, settings and environment name:
// a project's file may be a stranger's, and reading must not run what it names.
// A project's interpreter is used if running lists it, since the owner has started it already.
func OwnPython(settings config.Kernels, env []string, running ...string) (Python, error) {
	own, err := config.Load("", config.Layer{})
	python := ProjectPython(settings, env, nowhere)
	var withheld []string
	if filepath.Base(settings.Python.Origin) == config.ProjectFile && !python.isAmong(running) {
		python.Launcher.Settings.Python = own.Kernels.Python
		withheld = append(withheld, "the interpreter "+settings.Python.Path)
	}
	if settings.Setup != own.Kernels.Setup {
		python.Launcher.Settings.Setup = own.Kernels.Setup
		withheld = append(withheld, fmt.Sprintf("the setup line %q", settings.Setup))
	}
	python.Withheld = strings.Join(withheld, " and ")
	return python, err
}

func (p Python) isAmong(executables []string) bool {
	choice, err := p.Launcher.Choose(kernel.Wish{Language: kernel.Python})
	for _, executable := range executables {
		if err == nil && executable == choice.Command[0] {
			return true
		}
	}
	return false
}
