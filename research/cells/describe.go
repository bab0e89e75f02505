package cells

import (
	"fmt"
	"strings"
	"time"

	"omicos/internal/jsonx"
	"omicos/notebook/params"
)

// ParamsOf converts parameters from a command line or a form. No default says what a word is meant as, so an ID such as 007 stays text.
func ParamsOf(values params.Map) Params {
	converted := Params{}
	for _, entry := range values.KeepIDs() {
		converted[entry.Name] = params.JSON(entry.Value)
	}
	return converted
}

// Title is the interpreter with its language.
func (e Environment) Title() string {
	if e.Language == R || e.Interpreter == "" {
		return e.Interpreter
	}
	return "Python " + e.Interpreter
}

// Facts are a cell's provenance as English labels with values, none of them empty.
func (d Detail) Facts() (facts [][2]string) {
	add := func(label, value string) {
		if value != "" && value != "{}" && value != "null" {
			facts = append(facts, [2]string{label, value})
		}
	}
	if at, err := time.Parse(time.RFC3339, d.Cell.RanAt); err == nil {
		add("Ran", at.Local().Format("2006-01-02 15:04"))
	}
	add("Derived from", d.Cell.Parent())
	add("Parameters", string(jsonx.Raw(d.Cell.Params)))
	add("Seed", string(jsonx.Raw(d.Cell.Seed)))
	inputs := map[string]*string{}
	if len(d.Files) > 0 {
		var environment Environment
		_ = jsonx.Unmarshal(d.Files[0].Artifact.Env, &environment) // one that cannot be read is not shown
		add("Environment", environment.Title())
		inputs = d.Files[0].Artifact.InputHashes
	}
	for _, input := range d.Cell.Inputs {
		add("Input", strings.TrimSpace(input+"  "+shortHash(inputs[input])))
	}
	add("Execution", fmt.Sprintf("%.8s", d.Cell.ExecutionID))
	return facts
}

func shortHash(hash *string) string {
	if hash == nil {
		return ""
	}
	return fmt.Sprintf("%.12s", *hash)
}

// Note is the start of the file's hash, and where it is kept if not at its path.
func (f File) Note() string {
	if f.Artifact.KeptAt != "" {
		return shortHash(f.Artifact.OutputHash) + " → " + f.Artifact.KeptAt
	}
	return shortHash(f.Artifact.OutputHash)
}
