package run

import (
	"fmt"
	"strings"

	"omicos/notebook"
	"omicos/notebook/params"
)

func (p *Plan) settleParameters() (err error) {
	if p.Parameters = p.injectedPaths().Merge(p.Parameters); len(p.Parameters) == 0 {
		return nil
	} else if p.hasDefaults {
		p.Warnings = p.Declared.Doubts(p.Parameters)
	} else {
		p.Warnings = []string{`no cell is tagged "parameters", so they go first, and a later assignment overrides them`}
	}
	if p.assignments, err = params.Source(string(p.language), p.Parameters); err != nil || p.Papermill {
		return err
	}
	for _, parameter := range p.Parameters {
		if err := p.refuseIfLost(parameter.Name); err != nil {
			return err
		}
	}
	return nil
}

// refuseIfLost stops a run that would plainly use the notebook's own value in place of the given one.
func (p *Plan) refuseIfLost(name string) error {
	meant := p.Declared.Meant(name, p.Parameters)
	if p.hasDefaults && meant == "" {
		return nil
	}
	for i, cell := range p.Notebook.Cells {
		if cell.Kind() != notebook.Code || cell.HasTag(injectedTag) || !strings.Contains(cell.Source(), name) {
			continue
		}
		if used, replaced := params.FirstUse(cell.Source(), name); replaced && !p.hasDefaults {
			return fmt.Errorf(`cell %d would replace the value that you gave %s; tag that cell "parameters"`, i+1, name)
		} else if used {
			return nil
		}
	}
	if meant == "" {
		return nil
	}
	return fmt.Errorf("the notebook never uses %q; did you mean %q?", name, meant)
}
