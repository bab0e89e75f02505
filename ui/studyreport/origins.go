package studyreport

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/kernel"
	"omicos/provenance"
	"omicos/research/evidence"
)

// steps are the cited executions, and all that led to them.
func (w *writer) steps() (steps []*provenance.Step) {
	seen := map[string]bool{}
	for _, id := range slices.Backward(w.executions) { // a later one's trail often has the earlier ones
		if seen[id] {
			continue
		}
		trail, _ := provenance.OpTrail.Call(w.ctx, w.client, provenance.Request{Question: provenance.Question{Execution: id}}) // a missing one is flagged where it is cited
		for _, step := range trail.Steps {
			if !seen[step.ID] {
				steps, seen[step.ID] = append(steps, step), true
			}
		}
	}
	return steps
}

// data lists the files that the steps read, and that no recorded code made.
func (w *writer) data(steps []*provenance.Step) {
	const mostFiles = 50
	files := map[string]*provenance.File{}
	for _, step := range steps {
		for _, file := range step.Inputs {
			if file.Origin == nil || file.Origin.Import != nil {
				files[string(file.Path)+"\x00"+file.SHA256] = file
			}
		}
	}
	if len(files) > 0 {
		w.table("File", "Size", "From", "Today", "SHA-256")
	}
	for _, key := range slices.Sorted(maps.Keys(files))[:min(len(files), mostFiles)] {
		file, from := files[key], "not recorded"
		if file.Origin != nil {
			from = file.Origin.Import.Source + ", imported on " + file.Origin.Import.At.Local().Format(time.DateOnly)
		}
		w.line("| %s | %s | %s | %s | `%.12s` |", string(file.Path), human.Bytes(file.Bytes), from, file.Status, cmp.Or(file.SHA256, "none"))
	}
	if len(files) > mostFiles {
		w.line("| and %d more | | | | |", len(files)-mostFiles)
	}
}

// software lists each environment of the steps or, if nothing is cited, of the latest executions.
func (w *writer) software(steps []*provenance.Step) {
	if len(steps) == 0 {
		for _, language := range []string{"python", "r"} {
			for _, recent := range ask(w, execution.OpPage, execution.HistoryInput{Language: language}).Items {
				steps = append(steps, &provenance.Step{ID: recent.ID, Code: recent.Code, Environment: recent.Environment})
			}
		}
	}
	var firsts []*provenance.Step
	loaded := map[string]map[string]bool{}
	for _, step := range steps {
		if step.Environment == nil {
			continue
		} else if loaded[step.Environment.Fingerprint] == nil {
			firsts, loaded[step.Environment.Fingerprint] = append(firsts, step), map[string]bool{}
		}
		for _, match := range loading().FindAllStringSubmatch(step.Code, -1) {
			for item := range strings.SplitSeq(strings.Join(match[1:], ""), ",") {
				name, _, _ := strings.Cut(strings.TrimSpace(item), " ")
				loaded[step.Environment.Fingerprint][packageKey(name, step.Environment.Language)] = true
			}
		}
	}
	for _, step := range firsts {
		w.environment(step.ID, loaded[step.Environment.Fingerprint])
	}
}

// loading finds the packages that Python or R code names.
var loading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|;)[ \t]*(?:import ([\w., ]+)|from ([\w.]+) import)|\b(?:library|require)\(["']?([\w.]+)|([A-Za-z][\w.]*)::`)
})

// packageKey is the same for a package and its modules.
func packageKey(name string, language kernel.Language) string {
	if language != kernel.Python {
		return name
	}
	name, _, _ = strings.Cut(strings.ReplaceAll(strings.ToLower(name), "-", "_"), ".")
	return cmp.Or(map[string]string{"sklearn": "scikit_learn", "skimage": "scikit_image", "umap": "umap_learn", "scvi": "scvi_tools", "bio": "biopython"}[name], name)
}

// environment names the packages that the code loads, and folds the others away.
func (w *writer) environment(id string, loaded map[string]bool) {
	receipt, _ := execution.OpGet.Call(w.ctx, w.client, execution.ID{ID: id})
	e := receipt.Environment
	if e == nil || len(e.Packages) == 0 {
		return
	}
	packages := map[bool][]string{}
	for _, name := range slices.Sorted(maps.Keys(e.Packages)) {
		if release, used := e.Packages[name], loaded[packageKey(name, e.Language)]; release != nil {
			packages[used] = append(packages[used], name+" "+*release)
		}
	}
	w.line("\n**%s %s** on %s, as in the execution %s; fingerprint `%.12s`.", e.Language.Title(), e.Version, e.Platform, evidence.ShortID(id), e.Fingerprint)
	w.prose("The code loads ", strings.Join(packages[true], ", "))
	w.line("\n<details><summary>Also installed: %s</summary>\n\n%s\n\n</details>", human.Count(len(packages[false]), "package"), strings.Join(packages[false], ", "))
}
