package kernel

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/config"
	"omicos/internal/safepath"
)

// Installation is an interpreter that omicos did not install.
type Installation struct {
	// Kind is conda, venv, kernelspec, pyenv or system.
	Kind     string   `json:"kind"`
	Name     string   `json:"name"`
	Language Language `json:"language"`
	// Version is empty where only running it would tell.
	Version     string `json:"version,omitempty"`
	Interpreter string `json:"interpreter"`
}

// Installations finds the Pythons and Rs in the usual places and in the project at root. It runs nothing.
func (l Launcher) Installations(root string) (found []Installation) {
	env := parseEnviron(l.Env)
	home := env["HOME"]
	prefixes := append(env.activePrefixes(), env.condaPlaces("base")...)
	known, _ := os.ReadFile(filepath.Join(home, ".conda", "environments.txt"))
	prefixes = append(prefixes, strings.Split(string(known), "\n")...)
	parents := []string{
		root, root + "/envs", home + "/.virtualenvs", home + "/.venvs", home + "/venvs", home + "/envs", env["WORKON_HOME"],
		cmp.Or(env["PYENV_ROOT"], home+"/.pyenv") + "/versions", "/opt/R", "/opt/python",
	}
	for _, place := range env.condaPlaces("*") {
		parents = append(parents, filepath.Dir(place))
	}
	for _, parent := range slices.DeleteFunc(parents, func(parent string) bool { return !filepath.IsAbs(parent) }) {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				prefixes = append(prefixes, filepath.Join(parent, entry.Name()))
			}
		}
	}
	prefixes = append(prefixes, home+"/.venv", home+"/venv", env["R_HOME"], "/Library/Frameworks/R.framework/Resources")
	for _, folder := range filepath.SplitList(env["PATH"]) {
		if filepath.Base(folder) == "bin" {
			prefixes = append(prefixes, filepath.Dir(folder))
		}
	}
	seen := map[string]bool{}
	for _, prefix := range prefixes {
		bin, err := filepath.EvalSymlinks(filepath.Join(prefix, "bin"))
		if err != nil || !filepath.IsAbs(prefix) || seen[bin] {
			continue
		}
		seen[bin] = true
		for _, language := range []Language{Python, R} {
			if installation, ok := InstallationAt(prefix, language); ok {
				found = append(found, installation)
			}
		}
	}
	for _, spec := range env.kernelspecs() {
		if language := spec.language(); language.HasDriver() {
			command := spec.choiceFor(Wish{Language: language}).Command
			found = append(found, Installation{Kind: "kernelspec", Name: spec.Name, Language: language, Interpreter: command[0]})
		}
	}
	return found
}

// InstallationAt describes the interpreter at a path, or the one in that environment's folder.
func InstallationAt(path string, language Language) (Installation, bool) {
	program, condaName := "python3", "python"
	if language == R {
		program, condaName = "Rscript", "r-base"
	}
	choice, _ := environ{}.candidate(Wish{}, program, config.Interpreter{Path: path})
	prefix := prefixOf(choice.Command[0])
	found := Installation{Kind: "system", Name: prefix, Language: language, Interpreter: choice.Command[0]}
	switch name := filepath.Base(prefix); {
	case safepath.Exists(prefix, "pyvenv.cfg"):
		found.Kind, found.Name = "venv", name
		settings, _ := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg"))
		for line := range strings.Lines(string(settings)) {
			if key, value, _ := strings.Cut(line, " = "); key == "version" || key == "version_info" {
				found.Version, _, _ = strings.Cut(strings.TrimSpace(value), ".final")
			}
		}
	case safepath.Exists(prefix, "conda-meta"):
		found.Kind, found.Name = "conda", name
		if records, _ := filepath.Glob(filepath.Join(prefix, "conda-meta", condaName+"-[0-9]*.json")); len(records) > 0 {
			found.Version, _, _ = strings.Cut(filepath.Base(records[0])[len(condaName)+1:], "-")
		}
	case filepath.Base(filepath.Dir(prefix)) == "versions":
		found.Kind, found.Name, found.Version = "pyenv", name, name
	case language == R:
		for _, home := range []string{"lib/R", "lib64/R", ""} {
			found.Version = cmp.Or(found.Version, versionField(filepath.Join(prefix, home, "library", "base", "DESCRIPTION")))
		}
	default:
		real, _ := filepath.EvalSymlinks(found.Interpreter)
		if minor, versioned := strings.CutPrefix(filepath.Base(real), "python3."); versioned {
			found.Version = "3." + minor
		}
	}
	return found, isExecutable(found.Interpreter)
}
