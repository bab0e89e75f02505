package pipeline

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook/params"
	"omicos/pipeline/segment"
	"omicos/pipeline/shellcode"
)

// refuseLostValues stops a notebook from running with its own values in place of those that were meant for it.
// It gets only the parameters that it declares, since the others may be for other steps.
func (d Definition) refuseLostValues(rows sheets) error {
	for _, step := range d.Steps {
		if step.Language == Bash {
			if err := step.refuseCutValues(d.parameters(), rows[step.Each]); err != nil {
				return err
			}
		}
		if step.Notebook == "" {
			continue
		}
		var first sheetRow
		if sheet := rows[step.Each]; len(sheet) > 0 {
			first = sheet[0]
		}
		columns, _ := params.FromJSON(first.Values).(params.Map)
		declared, given := step.declared(), d.parameters().Merge(columns)
		for _, entry := range given {
			// The sample's name matters to every step of its fan-out, whatever else uses it.
			_, isColumn := columns.Get(entry.Name)
			isSample := isColumn && params.Text(entry.Value) == first.Name
			if step.takes(entry.Name) || !isSample && slices.ContainsFunc(d.Steps, func(s Step) bool { return s.takes(entry.Name) }) {
				continue
			}
			what := "the parameter " + entry.Name
			if isColumn {
				what = "the column " + entry.Name + " of " + step.Each
			}
			if meant := declared.Meant(entry.Name, given); meant != "" && (isSample || !d.inPaths(entry.Name)) {
				return op.Errorf(op.Invalid, "step %s: %s does not declare %s; did you mean %s? If not, give that a value under [parameters]", step.ID, step.Notebook, what, meant)
			} else if _, replaced := params.FirstUse(step.Code, entry.Name); replaced && declared == nil {
				return op.Errorf(op.Invalid, `step %s: %s would use its own value in place of %s; tag the cell that sets it "parameters"`, step.ID, step.Notebook, what)
			}
		}
		if len(columns) > 0 && !strings.Contains(step.Code, segment.ParametersName) &&
			!slices.ContainsFunc(columns, func(column params.Entry) bool { return step.takes(column.Name) }) {
			return op.Errorf(op.Invalid, "step %s: the parameters cell of %s declares no column of %s, such as %s, so it would do the same for every sample",
				step.ID, step.Notebook, step.Each, columns[0].Name)
		}
	}
	return nil
}

// refuseCutValues stops bash from taking a list for its first item, and a table for a variable that is not set.
func (s Step) refuseCutValues(parameters params.Map, sheet []sheetRow) error {
	asWord := shellcode.Given(s.Code)
	if len(sheet) == 0 {
		sheet = []sheetRow{{}}
	}
	for _, row := range sheet {
		columns, _ := params.FromJSON(row.Values).(params.Map)
		for _, entry := range parameters.Merge(columns) {
			if _, used := asWord[entry.Name]; !used {
				continue
			} else if _, err := params.Source("bash", params.Map{entry}); err != nil {
				return op.Errorf(op.Invalid, "step %s: %v", s.ID, err)
			} else if items, _ := entry.Value.([]params.Value); len(items) > 1 && asWord[entry.Name] {
				return op.Errorf(op.Invalid, `step %s: $%s is only the first item of its list; write "${%s[@]}" for all`, s.ID, entry.Name, entry.Name)
			}
		}
	}
	return nil
}

// declared is what a notebook step's parameters cell assigns.
func (s Step) declared() params.Declared {
	cell, _ := parametersCell(s.Code)
	return params.ParseDeclared(cell)
}

// takes reports whether a step's code may get the value of a parameter.
func (s Step) takes(name string) bool {
	if s.Notebook != "" && slices.ContainsFunc(s.declared(), func(d params.Declaration) bool { return d.Name == name }) {
		return true
	}
	return (s.Language == Bash || strings.Contains(s.Code, segment.ParametersName)) && params.Names(s.Code)[name]
}

func (d Definition) inPaths(name string) bool {
	paths := slices.Clone(d.Inputs)
	for _, step := range d.Steps {
		paths = slices.Concat(paths, step.Inputs, step.written())
	}
	return slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, "{"+name) && params.Names(path)[name] })
}

// withheld lists the caller's environment variables that some step's code names, and that its kernel does not get.
func (l *layout) withheld(caller []string, specs map[string]kernel.Spec) []string {
	mention, found := regexp.MustCompile(`\$\{?(\w+)|["'](\w+)["']`), map[string]bool{}
	has := func(environment []string, name string) bool {
		return slices.ContainsFunc(environment, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	}
	for _, p := range l.parts {
		step, code := l.Steps[p.first], l.code(p)
		if step.Language != Bash && !strings.Contains(code, "environ") && !strings.Contains(code, "getenv") {
			continue
		}
		parameters, _ := params.FromJSON(p.units[0].Parameters).(params.Map)
		for _, match := range mention.FindAllStringSubmatch(code, -1) {
			name := match[1] + match[2]
			if !has(caller, name) || has(specs[step.interpreter()].Env, name) || slices.Contains([]string{"_", "OLDPWD", "SHLVL", "HOSTNAME"}, name) {
				continue
			}
			if _, isParameter := parameters.Get(name); step.Language != Bash || !isParameter {
				found[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}
