package kernel

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"omicos/kernel/frame"
)

// usualKernelArguments make a bare interpreter start its usual Jupyter kernel.
var usualKernelArguments = map[Language][]string{
	Python: {"-m", "ipykernel_launcher", "-f", "{connection_file}"},
	R:      {"-e", "IRkernel::main()", "{connection_file}"},
}

// kernelspecFor finds the kernelspec that is asked for or, if none is named, one for the language.
func (e environ) kernelspecFor(wish Wish) (*Kernelspec, error) {
	folders, _ := e.jupyterFolders()
	usual := wish.Language.DefaultKernelspec()
	name := cmp.Or(wish.Kernelspec, usual)
	if spec, err := findKernelspec(name, folders); spec != nil || err != nil {
		return spec, err
	}
	var installed []string
	for _, spec := range e.kernelspecs() {
		if name == usual && spec.language() == wish.Language {
			return &spec, nil
		}
		installed = append(installed, spec.Name)
	}
	return nil, fmt.Errorf("the Jupyter kernel %q, for %s, is not installed (installed: %s); install it, or activate the environment that has it",
		name, wish.Language.Title(), cmp.Or(strings.Join(installed, ", "), "none"))
}

// language is empty if the spec names none.
func (s *Kernelspec) language() Language {
	if s.Language == "" {
		return ""
	}
	language, _ := ParseLanguage(s.Language)
	return language
}

// interpreter returns the command that starts the spec's bare interpreter, or nil
// if a wrapper hides it. Wrappers may close the descriptors that a driver needs.
func (s *Kernelspec) interpreter(language Language) []string {
	program, module := filepath.Base(s.Argv[0]), slices.Index(s.Argv, "-m")
	switch {
	case language == Python && (strings.HasPrefix(program, "python") || strings.HasPrefix(program, "pypy")) &&
		filepath.Ext(program) != ".sh" && module > 0 && module+1 < len(s.Argv) && strings.HasPrefix(s.Argv[module+1], "ipykernel"):
		return s.Argv[:module]
	case language == R && program == "R":
		return []string{s.Argv[0] + "script"}
	}
	return nil
}

// choice fills in what a command of this spec leaves open.
func (s *Kernelspec) choice(command []string) Choice {
	command = slices.Clone(command)
	for i := range command {
		command[i] = strings.ReplaceAll(command[i], "{resource_dir}", s.Folder)
	}
	// A bare name in PREFIX/share/jupyter/kernels/NAME means that environment's own.
	own := filepath.Join(s.Folder, "..", "..", "..", "..", "bin", command[0])
	if !strings.Contains(command[0], "/") && isEnvironment(prefixOf(own)) && isExecutable(own) {
		command[0] = own
	} else if command[0] == "python" {
		command[0] = "python3"
	}
	return Choice{Command: command, Origin: fmt.Sprintf("the kernelspec %q", s.Name), specEnv: s.Env}
}

func (s *Kernelspec) asJupyter() Choice {
	var transport string
	s.Metadata.Child("omicos").Decode("transport", &transport)
	choice := s.choice(s.Argv)
	choice.language = s.language()
	choice.Jupyter = &frame.Jupyter{TCP: transport == "tcp", InterruptByMessage: s.InterruptMode == "message"}
	return choice
}

// locate gives a kernelspec's program its absolute path.
func (e environ) locate(choice Choice) (_ Choice, err error) {
	if choice.Command[0], err = e.lookPath(choice.Command[0]); err != nil {
		return choice, fmt.Errorf("%s cannot start: %w; install that kernel again", choice.Origin, err)
	}
	return choice, nil
}
