package pipeline

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/notebook/checkpoint"
	"omicos/notebook/params"
	"omicos/pipeline/segment"
	"omicos/store"
)

const memoFormat = 1

// memo is all that a unit's last result came from. Without a Format, its last attempt did not succeed.
type memo struct {
	store.Header
	Format int   `json:"format,omitzero"`
	Basis  basis `json:"basis"`
	// Parameters has the hash of each one that the code may use. A name ending in * stands for all that begin so.
	Parameters  map[string]string `json:"parameters"`
	Interpreter kernel.Info       `json:"interpreter"`
	Fingerprint string            `json:"fingerprint"`
	Pins        []Pin             `json:"pins"`
	Trail       segment.Trail     `json:"trail"`
	// Attempt is the last step's, and Executions has the receipt of each step.
	Attempt    string   `json:"attempt"`
	Executions []string `json:"executions"`
}

// basis is what all units of a part have in common, as it was before they ran.
type basis struct {
	Steps []stepHash `json:"steps"`
	// After is the attempt that left the variables which the part goes on from.
	After    string `json:"after,omitempty"`
	Software string `json:"software"`
	// Variables and Inputs are blobs.
	Variables string `json:"variables"`
	Inputs    string `json:"inputs"`
	// Upstream is the hash of all that earlier steps declare. It counts for a unit that was not observed.
	Upstream string `json:"upstream,omitempty"`
	// Search has the values of the search paths.
	Search map[string]string `json:"search,omitempty"`
}

// unobserved says that its trail may lack files, since its system calls were not seen.
func (m *memo) unobserved() bool { return m.Trail.Gap != "" }

type stepHash struct {
	ID   string `json:"id"`
	Hash string `json:"hash"`
}

// hash leaves out what cannot change a result.
func (s Step) hash() stepHash {
	s.Title, s.Gate, s.Fresh, s.Resources = "", false, false, Resources{}
	return stepHash{s.ID, store.Hash(jsonx.Raw(s))}
}

// parameterUse matches each mention of the parameters, with the name that is looked up if that is plain.
var parameterUse = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(segment.ParametersName + `(?:\[\[?["'](\w+)["']\]|\.get\(["'](\w+)["'][,)]|\$(\w+))?`)
})

// usedParameters hashes the parameters that a unit may have used, going by its code and the scripts that it read.
func (l *layout) usedParameters(p *part, parameters jsontext.Value, trail segment.Trail) map[string]string {
	step, code := l.Steps[p.first], l.code(p)
	var names []string
	for _, use := range parameterUse().FindAllStringSubmatch(code, -1) {
		// R's $ takes the beginning of a name.
		if name := use[1] + use[2]; name != "" {
			names = append(names, name)
		} else {
			names = append(names, use[3]+"*")
		}
	}
	var values jsonx.Object
	_ = jsonx.Unmarshal(parameters, &values)
	if step.Notebook != "" || step.Language == Bash {
		names = append(names, "")
	}
	if slices.ContainsFunc(trail.Files, mentionsParameters) {
		names = []string{"*"}
	}
	used := map[string]string{}
	for _, name := range names {
		used[name] = hashParameters(values, name, code)
	}
	return used
}

// hashParameters hashes those that a name stands for. The empty name stands for those that are words of the code.
func hashParameters(values jsonx.Object, name, code string) string {
	prefix, wild := strings.CutSuffix(name, "*")
	var words map[string]bool
	if name == "" {
		words = params.Names(code)
	}
	chosen := map[string]jsontext.Value{}
	for _, member := range values {
		if member.Name == name || wild && strings.HasPrefix(member.Name, prefix) || name == "" && (words[member.Name] || strings.Contains(member.Name, ".")) {
			chosen[member.Name] = member.Value
		}
	}
	return store.Hash(jsonx.Raw(chosen))
}

func mentionsParameters(file checkpoint.File) bool {
	path := string(file.Path)
	if file.Want.Inode == 0 || file.Want.Size > maxDefinitionBytes ||
		!slices.Contains([]string{".py", ".ipy", ".ipynb", ".r", ".rmd", ".qmd", ".rprofile"}, strings.ToLower(filepath.Ext(path))) {
		return false
	}
	text, _ := os.ReadFile(path)
	return strings.Contains(string(text), segment.ParametersName)
}

// memoOf is nil until the unit's last task has succeeded, and if the run's inputs did not hold still for it.
func (c *course) memoOf(last *Attempt, event segment.Event) *memo {
	trail := event.Trail
	if trail == nil || c.kernel == nil || c.changed(c.closing, c.run.Inputs...) != "" {
		return nil
	}
	pins := plainPins(event.Left)
	for _, input := range c.read {
		if !slices.ContainsFunc(pins, func(pin Pin) bool { return pin.Path == input.Path }) {
			pins = append(pins, input)
		}
	}
	// A large file is known by its content too, if that is known already.
	for i := range trail.Files {
		file := &trail.Files[i]
		known := c.hashes.Last(string(file.Path))
		if file.SHA256 == "" && known.Size == file.Want.Size && known.Changed == file.Want.Changed && known.Inode == file.Want.Inode {
			file.SHA256 = known.SHA256
		}
	}
	own := c.unit // whose parameters include its row
	m := &memo{
		Format: memoFormat, Basis: c.basis, Parameters: c.usedParameters(c.part, own.Parameters, *trail),
		Interpreter: c.kernel.Info, Fingerprint: c.kernel.Environment.Fingerprint, Pins: pins, Trail: *trail, Attempt: last.ID,
	}
	// A step that installs a package would else be outdated by its own work, and outdate all after it.
	if code := c.code(c.part); strings.Contains(code, "install") {
		m.Interpreter.Installs = kernel.Installs(m.Interpreter.Libraries)
		if spec, found := c.specs[c.Steps[c.part.first].interpreter()]; found {
			m.Basis.Software = softwareOf(spec, code)
		}
	}
	for _, task := range c.Tasks {
		if !task.Restore {
			m.Executions = append(m.Executions, task.ExecutionID)
		}
	}
	return m
}
