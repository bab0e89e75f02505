package kernel

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"omicos/internal/config"
	"omicos/kernel/frame"
	"omicos/kernel/selection"
)

// Wish is the kernel that a notebook or a command asks for.
type Wish struct {
	Language Language
	// Kernelspec is a Jupyter kernel's name, or empty.
	Kernelspec string
	// Insists makes that kernel outrank all settings, and an error if it is missing. The language's usual name asks for nothing.
	Insists bool
	Dir     string
	// Jupyter asks for the Jupyter protocol even where a driver would do.
	Jupyter bool
	// Profile names the place for the kernel. Empty means here.
	Profile string
}

// Choice is an interpreter and the reason for picking it.
type Choice struct {
	Command []string
	// Origin completes "chosen by …".
	Origin string
	// Missing names the kernelspec that was asked for and is not installed.
	Missing string

	// Jupyter is set when Command starts a Jupyter kernel.
	Jupyter *frame.Jupyter
	// Selected is set when the owner's selection decided.
	Selected selection.Selection

	specEnv map[string]string
	// language is the kernelspec's, where that decides.
	language Language
}

// Substitution tells of a missing kernelspec, or is empty.
func (c Choice) Substitution() string {
	if c.Missing == "" {
		return ""
	}
	return fmt.Sprintf("the kernelspec %q is not installed; using %s, from %s", c.Missing, c.Command[0], c.Origin)
}

// Choose says which interpreter Spec would pick, leaving out the setup line. It runs nothing.
func (l Launcher) Choose(wish Wish) (Choice, error) { return l.choose(wish, parseEnviron(l.Env)) }

func (l Launcher) choose(wish Wish, env environ) (Choice, error) {
	if wish.Language = cmp.Or(wish.Language, Python); !wish.Language.HasDriver() {
		spec, err := env.kernelspecFor(wish)
		if err != nil {
			return Choice{}, err
		}
		return env.locate(spec.asJupyter())
	}
	program, flag, setting := "python3", "--python", l.Settings.Python
	if wish.Language == R {
		program, flag, setting = "Rscript", "--rscript", l.Settings.Rscript
	}
	var choice Choice
	var err error
	insists := wish.Insists && wish.Kernelspec != wish.Language.DefaultKernelspec()
	if insists {
		if choice, err = env.candidate(wish, program, config.Interpreter{}); err == nil && choice.Missing != "" {
			return Choice{}, fmt.Errorf("there is no kernelspec %q; omicos doctor lists those installed", wish.Kernelspec)
		}
	} else {
		choice, err = l.preferred(wish, program, setting, env)
	}
	if err != nil {
		return choice, err
	}
	if choice.Jupyter != nil {
		return env.locate(choice)
	}
	if wish.Jupyter {
		choice.Command, choice.Jupyter = append(choice.Command, usualKernelArguments[wish.Language]...), &frame.Jupyter{}
	}
	if choice.Command[0], err = env.lookPath(choice.Command[0]); err != nil {
		if choice.Origin == "PATH" {
			return choice, noneAtAll{fmt.Errorf("there is no %s on PATH; activate an environment, load a module, or name one with %s", program, flag)}
		} else if insists {
			return choice, fmt.Errorf("the interpreter of %s is missing: %w", choice.Origin, err)
		}
		return choice, fmt.Errorf("the %s interpreter chosen by %s is missing: %w; name another with %s",
			wish.Language.Title(), choice.Origin, err, flag)
	}
	return choice, nil
}

// noneAtAll tells of an interpreter that nothing names, and that is not on PATH either.
type noneAtAll struct{ error }

func (l Launcher) preferred(wish Wish, program string, setting config.Interpreter, env environ) (Choice, error) {
	chosen, err := l.selected(wish, setting, env)
	if err != nil {
		return Choice{}, blocked(chosen, err)
	} else if chosen.None() {
		return env.candidate(wish, program, setting)
	}
	return env.selectedChoice(wish, chosen)
}

func (e environ) candidate(wish Wish, program string, setting config.Interpreter) (Choice, error) {
	if setting.Path != "" {
		if inside := filepath.Join(setting.Path, "bin", program); filepath.IsAbs(inside) && isExecutable(inside) {
			setting.Path = inside
		}
		return Choice{Command: []string{setting.Path}, Origin: setting.Origin}, nil
	}
	fallback := Choice{Command: []string{program}, Origin: "PATH"}
	folders, near := e.jupyterFolders()
	usual := wish.Kernelspec == wish.Language.DefaultKernelspec()
	for _, prefix := range e.activePrefixes() {
		if path := filepath.Join(prefix, "bin", program); isExecutable(path) {
			fallback = Choice{Command: []string{path}, Origin: "the active environment"}
			if usual {
				// As in Jupyter, where that environment's own spec would come first.
				folders = folders[:near]
			}
			break
		}
	}
	spec, err := findKernelspec(wish.Kernelspec, folders)
	if spec == nil {
		if !usual {
			fallback.Missing = wish.Kernelspec
		}
		return fallback, err
	}
	return spec.choiceFor(wish), nil
}

func (s *Kernelspec) choiceFor(wish Wish) Choice {
	command := s.interpreter(wish.Language)
	if command == nil || wish.Jupyter {
		return s.asJupyter()
	}
	return s.choice(command)
}

// LookPath finds a program on a caller's PATH, which need not be the host's.
func LookPath(env []string, program string) (string, error) {
	return parseEnviron(env).lookPath(program)
}

// lookPath is exec.LookPath on this environment's PATH. Relative entries are
// passed over: they would run whatever a downloaded folder holds.
func (e environ) lookPath(program string) (string, error) {
	if strings.Contains(program, "/") {
		if !isExecutable(program) {
			return "", fmt.Errorf("%s is not an executable file", program)
		}
		return program, nil
	}
	for _, folder := range filepath.SplitList(e["PATH"]) {
		if path := filepath.Join(folder, program); filepath.IsAbs(path) && isExecutable(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH", program)
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && unix.Access(path, unix.X_OK) == nil
}
