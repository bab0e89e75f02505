package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/filehash"
	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/kernel"
	"omicos/pipeline/segment"
	"omicos/store"
)

// interpreter names the kind of kernel that a step needs.
func (s Step) interpreter() string {
	if s.Kernel == "" && s.OwnKernel != "" {
		return string(s.Language) + ", by choice " + s.OwnKernel
	}
	return strings.TrimSpace(string(s.Language) + " " + s.Kernel)
}

// specs finds how each kind of kernel is started, so that a missing one shows before anything runs.
func (l *layout) specs(ctx context.Context, root string, launcher kernel.Launcher) (map[string]kernel.Spec, error) {
	specs := map[string]kernel.Spec{}
	for _, step := range l.Steps {
		if _, found := specs[step.interpreter()]; found {
			continue
		}
		wish := kernel.Wish{Language: step.Language, Kernelspec: cmp.Or(step.Kernel, step.OwnKernel), Insists: step.Kernel != "", Dir: root}
		var spec kernel.Spec
		var err error
		if step.Language == Bash {
			spec, err = launcher.ShellSpec(ctx, wish)
		} else {
			spec, _, err = launcher.Spec(ctx, wish)
		}
		if err == nil && spec.Jupyter != nil {
			err = fmt.Errorf("the kernelspec %q does not start a plain %s; name another in kernel, or none and use --python or --rscript", wish.Kernelspec, step.Language.Title())
		}
		if err != nil {
			return nil, fmt.Errorf("step %s: %w", step.ID, err)
		}
		spec.Observe, spec.Env = l.Observe == nil, kernel.WithSteadySets(spec.Env)
		specs[step.interpreter()] = spec
	}
	return specs, nil
}

// needs notes programs that the run starts, with the variables that they get.
func (l *live) needs(environment []string, programs ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.software = slices.Concat(l.software, programs, filepath.SplitList(proc.Getenv(environment, programPath)))
}

// RunUsing gives the ID of an unfinished run that needs the software in a folder, now or for a later step, or else nothing.
func (s *Service) RunUsing(folder string) string {
	for _, l := range s.active() {
		l.mu.Lock()
		software := l.software
		l.mu.Unlock()
		if slices.ContainsFunc(software, func(path string) bool { return strings.HasPrefix(path, folder+"/") }) {
			return l.id
		}
	}
	return ""
}

// softwareOf identifies what neither a fingerprint nor observation shows: the interpreter's own file and
// which personal libraries exist; for a shell command, the programs that it names and the packages beside them.
func softwareOf(spec kernel.Spec, code string) string {
	home := proc.Getenv(spec.Env, "HOME")
	python, r := home+"/.local/lib/python3*/site-packages", home+"/R/*/*"
	programs := map[string]bool{spec.Command[0]: true}
	var personal, libraries []string
	switch spec.Language {
	case kernel.Python:
		personal = []string{python}
	case kernel.R:
		personal = []string{r}
	default:
		words := segment.CommandWords(code)
		for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
			path, _ := kernel.LookPath(spec.Env, word)
			if !filepath.IsAbs(path) || filepath.Base(filepath.Dir(path)) != "bin" {
				continue
			}
			programs[path] = true
			prefix, name := filepath.Dir(filepath.Dir(path)), filepath.Base(path)
			if system := prefix == "/usr" || prefix == "/"; name == "R" || name == "Rscript" {
				libraries = append(libraries, r, prefix+"/lib*/R/*library", prefix+"/local/lib/R/*library")
			} else if strings.HasPrefix(name, "python") || !system {
				libraries = append(libraries, python, prefix+"/lib/python3*/*-packages", prefix+"/local/lib/python3*/*-packages")
			}
		}
	}
	found := map[string][2]int64{}
	for path := range maps.Keys(programs) {
		stamp, _ := filehash.StampOf(path)
		found[path] = [2]int64{stamp.Size, stamp.Modified}
	}
	return store.Hash(jsonx.Raw([]any{spec.Command, found, globAll(personal), kernel.Installs(globAll(libraries))}))
}

func globAll(patterns []string) (paths []string) {
	for _, pattern := range slices.Compact(slices.Sorted(slices.Values(patterns))) {
		matches, _ := filepath.Glob(pattern)
		paths = append(paths, matches...)
	}
	return paths
}

// differences lists what has changed between two environments.
func differences(before, after kernel.Environment) (changes []string) {
	for _, change := range before.Changes(after) {
		changes = append(changes, change.String())
	}
	return changes
}
