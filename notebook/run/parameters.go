package run

import (
	"fmt"
	"strings"

	"omicos/internal/human"
	"omicos/notebook/params"
)

// types are the defaults that values follow, which papermill's do not.
func (p *Plan) types() params.Declared {
	if p.Papermill {
		return nil
	}
	return p.Declared
}

func (p *Plan) typedParameters() (params.Map, error) {
	typed, err := p.types().Bind(p.Parameters)
	if err != nil {
		return nil, fmt.Errorf("%w; -r gives it as text all the same", err)
	}
	return typed, nil
}

func (p *Plan) settleParameters() (err error) {
	if p.Parameters = p.injectedPaths().Merge(p.Parameters); len(p.Parameters) == 0 {
		return nil
	} else if p.hasDefaults {
		p.Warnings = p.Declared.Doubts(p.Parameters)
	} else {
		p.Warnings = []string{`no cell is tagged "parameters", so they go first, and a later assignment overrides them`}
	}
	if p.assignments, err = p.types().Source(string(p.language), p.Parameters); err != nil || p.Papermill {
		return err
	}
	for _, parameter := range p.Parameters {
		if err := p.refuseIfLost(parameter); err != nil {
			return err
		}
	}
	return nil
}

// refuseIfLost stops a run that would plainly use the notebook's own value in place of the given one.
func (p *Plan) refuseIfLost(given params.Entry) error {
	name, defaults := given.Name, tagged(p.Notebook, parametersTag)
	if defaults >= 0 && !p.Declared.IsDefault(string(p.language), given) {
		matters := func(variable string) bool {
			at, replaced := p.firstUse(variable, defaults+1)
			return at >= 0 && !replaced
		}
		if statement := params.Outrun(p.Notebook.Cells[defaults].Source(), name, p.Parameters, matters); statement != "" {
			return fmt.Errorf("the parameters cell runs %s with the default of %s, before your value is set; move that line to a later cell",
				human.Headline(statement, 80), name)
		}
	}
	at, replaced := p.firstUse(name, defaults+1)
	switch meant := p.Declared.Meant(name, p.Parameters); {
	case replaced && defaults < 0:
		return fmt.Errorf(`cell %d would replace the value that you gave %s; tag that cell "parameters"`, at+1, name)
	case replaced && (p.Declared.Has(name) || p.Notebook.Cells[at].HasTag(parametersTag) || p.Notebook.Cells[at].HasTag(injectedTag)):
		return fmt.Errorf(`cell %d would replace the value that you gave %s; set it only in cell %d, the first that is tagged "parameters"`, at+1, name, defaults+1)
	case at < 0 && meant != "" && !p.mentions(name):
		return fmt.Errorf("the notebook never uses %q; did you mean %q?", name, meant)
	}
	return nil
}

func (p *Plan) mentions(name string) bool {
	at, _ := p.firstUse(name, 0)
	return at >= 0
}

// firstUse finds the first cell from there on that has a name, or -1, and reports whether it begins by setting it.
func (p *Plan) firstUse(name string, from int) (at int, replaced bool) {
	for at := from; at < len(p.Notebook.Cells); at++ {
		cell := p.Notebook.Cells[at]
		if !strings.Contains(cell.Source(), name) || !p.runs(cell) || cell.HasTag(injectedTag) && at == tagged(p.Notebook, injectedTag) {
			continue
		}
		if used, replaced := params.FirstUse(cell.Source(), name); used {
			// The lines under a cell magic may be in another language.
			return at, replaced && p.condition(cell) == "" && !strings.HasPrefix(cell.Source(), "%%")
		}
	}
	return -1, false
}
