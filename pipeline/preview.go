package pipeline

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/config"
	"omicos/internal/op"
)

// preview shows the parameters, the inputs and all the code of the steps from one up to another.
func (d Definition) preview(title string, from, to int) op.Preview {
	preview := op.Preview{Title: title}
	add := func(label, language, text string) {
		if text != "" {
			preview.Parts = append(preview.Parts, op.Part{Label: label, Language: language, Text: text})
		}
	}
	for i, step := range d.Steps[from:to] {
		label := fmt.Sprintf("Step %d: %s", from+i+1, step.Title)
		add(strings.Join(append([]string{label}, step.traits(d)...), " · "), string(step.Language), step.Code)
		add("It reads", "", strings.Join(step.Inputs, "\n"))
		add("It writes", "", strings.Join(step.written(), "\n"))
		if step.Checkpoint != nil {
			add("Its checkpoint is restored by", string(step.Language), step.Checkpoint.RestoreCode)
		}
	}
	if parameters := d.Parameters.Clone(); string(parameters) != "{}" && parameters.Indent(jsontext.WithIndent("  ")) == nil {
		add("Parameters", "", string(parameters))
	}
	add("Inputs", "", strings.Join(d.Inputs, "\n"))
	for _, reference := range d.References {
		add("Reference "+reference.ID+" "+reference.Version, "", reference.Text)
	}
	return preview
}

func (s Step) traits(d Definition) (traits []string) {
	add := func(applies bool, trait string) {
		if applies {
			traits = append(traits, trait)
		}
	}
	add(s.File+s.Notebook != "", s.File+s.Notebook)
	add(s.Kernel != "", "kernel "+s.Kernel)
	add(s.Each != "", "for each row of "+s.Each)
	add(s.Resources != Resources{}, "on Slurm with "+d.resourcesOf(s).String())
	add(s.Gate, "gate")
	return traits
}

func (d Definition) resourcesOf(s Step) Resources {
	return s.Resources.Or(config.Resources(d.Resources))
}

// previewGate shows all that an approval lets run: the steps up to the next gate.
func (l *layout) previewGate(step int) op.Preview {
	end := step + 1
	for end < len(l.Steps) && !l.Steps[end].Gate {
		end++
	}
	return l.preview(fmt.Sprintf("Go on with step %s of the pipeline %s", l.Steps[step].ID, l.Title), step, end)
}
