package checkpoint

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"omicos/store"
)

// Variables are environment variables by name. The values are hashed, as some are secrets.
type Variables map[string]string

var (
	// influential variables change what programs do although no code names them.
	influential = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(PATH|LD_LIBRARY_PATH|TZ|LANG|LANGUAGE|LC_(ALL|COLLATE|CTYPE|NUMERIC|TIME)|PYTHON(PATH|HASHSEED|UTF8)|R_LIBS\w*)$`)
	})
	// incidental ones differ between logins and between jobs.
	incidental = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(_|SHLVL|(OLD)?PWD|TMP(DIR)?|TEMP|HOST(NAME)?|DISPLAY|WINDOW(ID)?|STY|COLUMNS|LINES|ENVIRONMENT|KRB5CCNAME|` +
			`(COLOR)?TERM\w*|TMUX\w*|(SSH|XDG|DBUS|VSCODE|SLURMD?|SBATCH|SRUN|PMIX?|PBS|LS[BF]|SGE|JOB|OMICOS)_\w+)$`)
	})
	scriptEndings = []string{"", ".py", ".ipy", ".ipynb", ".r", ".rprofile", ".sh", ".bash", ".pl", ".awk", ".smk", ".nf", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".env"}
)

// scriptLimit is the size above which a file is taken for data.
const scriptLimit = 1 << 20

// VariablesOf takes NAME=VALUE pairs.
func VariablesOf(environment []string) Variables {
	variables := Variables{}
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasSuffix(name, "PATH") {
			value = withoutRepeats(value) // each nested shell adds the same folders again
		}
		variables[name] = store.Hash([]byte(value))
	}
	return variables
}

func withoutRepeats(path string) string {
	var folders []string
	for _, folder := range filepath.SplitList(path) {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, ":")
}

// Since sorts the variables that differ from a checkpoint's into those that
// its code may have used, and those of which nothing shows that it did.
func (v Variables) Since(saved *Checkpoint) (used, others []string) {
	all := maps.Clone(v)
	maps.Copy(all, saved.Variables)
	maps.DeleteFunc(all, func(name, _ string) bool { return v[name] == saved.Variables[name] || name == "_" })
	if len(all) == 0 {
		return nil, nil
	}
	named := map[string]bool{}
	word := regexp.MustCompile(`\w+`)
	for _, file := range saved.Files {
		path := string(file.Path)
		if file.Want.Inode == 0 || file.Want.Size > scriptLimit || !slices.Contains(scriptEndings, strings.ToLower(filepath.Ext(path))) {
			continue
		}
		text, _ := os.ReadFile(path)
		for _, name := range word.FindAll(text, -1) {
			if _, differs := all[string(name)]; differs {
				named[string(name)] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if named[name] || influential().MatchString(name) {
			used = append(used, name)
		} else if !incidental().MatchString(name) {
			others = append(others, name)
		}
	}
	return used, others
}
