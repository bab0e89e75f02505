package cells

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"omicos/kernel"
)

const (
	lockFile          = "environment.lock"
	interpreterPrefix = "# interpreter: "
	generatedPrefix   = "# generated: "
)

// describe names the software, and its lock: a project's second language has one of its own.
func (m *Manifest) describe(language Language, software kernel.Environment) Environment {
	described := Environment{Language: language, Interpreter: software.Version, LockFile: lockFile}
	if language == R {
		described.Interpreter = "R " + software.Version
	}
	if language != m.Environment.Language.known() {
		described.LockFile = "environment." + string(language) + ".lock"
	}
	return described
}

func (f folder) writeLock(described Environment, software kernel.Environment) error {
	lines := []string{"# Environment of " + f.name, interpreterPrefix + described.Interpreter, generatedPrefix + stamp(time.Now()), ""}
	for _, name := range slices.Sorted(maps.Keys(software.Packages)) {
		if version := software.Packages[name]; version != nil {
			lines = append(lines, name+"=="+*version)
		}
	}
	return f.write(described.LockFile, []byte(strings.Join(lines, "\n")+"\n"))
}

// compareLock lists the drift from the lock, which it writes if there is none.
func (f folder) compareLock(described Environment, software kernel.Environment) ([]string, error) {
	lock, err := f.read(described.LockFile, maxManifest)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, f.writeLock(described, software)
	} else if err != nil {
		return nil, err
	}
	return drift(string(lock), described, software), nil
}

func drift(lock string, described Environment, software kernel.Environment) (changes []string) {
	locked, dated := map[string]string{}, false
	for line := range strings.Lines(lock) {
		line = strings.TrimSpace(line)
		dated = dated || strings.HasPrefix(line, generatedPrefix)
		if version, found := strings.CutPrefix(line, interpreterPrefix); found && version != described.Interpreter {
			changes = append(changes, fmt.Sprintf("interpreter: %s → %s", version, described.Interpreter))
		} else if name, version := lockedPackage(line, described.Language); name != "" {
			locked[name] = version
		}
	}
	if !dated && len(locked) == 0 { // dsh-science-workbench lists no R packages
		return changes
	}
	var packages []string
	for name, was := range locked {
		if now := software.Packages[name]; now == nil {
			packages = append(packages, strings.TrimSpace(name+": "+was)+" → not installed")
		} else if was != "" && was != *now {
			packages = append(packages, name+": "+was+" → "+*now)
		}
	}
	for name, now := range software.Packages {
		// pip freeze leaves out pip's own tools.
		if _, known := locked[name]; !known && now != nil && !slices.Contains([]string{"pip", "setuptools", "wheel", "distribute"}, name) {
			packages = append(packages, name+": not installed → "+*now)
		}
	}
	slices.Sort(packages)
	return append(changes, packages...)
}

// lockedPackage reads a line of pip freeze. A package that came from a URL or a folder has no version.
func lockedPackage(line string, language Language) (name, version string) {
	name, version, pinned := strings.Cut(line, "==")
	if _, egg, editable := strings.Cut(line, "#egg="); editable {
		name, _, _ = strings.Cut(egg, "&")
		version = ""
	} else if before, _, located := strings.Cut(line, " @ "); located {
		name, version = before, ""
	} else if !pinned || strings.HasPrefix(line, "#") {
		return "", ""
	}
	if language == Python {
		name = strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
	}
	return strings.TrimSpace(name), strings.TrimSpace(version)
}
