package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/notebook/params"
	"omicos/pipeline/segment"
	"omicos/store"
)

// layout is a definition cut into what is run, reused or submitted as a whole, with its paths filled in.
type layout struct {
	Definition
	// inputs has the definition's own, and the sample sheets.
	inputs []string
	parts  []*part
}

// part is a segment, or the piece of one that a checkpoint ends: the steps from first up to end.
type part struct {
	first, end int
	// continues says that it needs the variables of the part before it.
	continues bool
	onSlurm   bool
	units     []unit
}

// unit is a part for one sample, or the whole of one that does not fan out.
type unit struct {
	segment.Unit
	sample string
	// slot names the memo of its last result.
	slot string
}

func newLayout(d Definition, options Options, rows sheets) (*layout, error) {
	if !slices.Contains([]Executor{"", OnSlurm, Locally}, options.Executor) {
		return nil, op.Errorf(op.Invalid, "the executor must be slurm or local")
	}
	c, parameters := &checker{}, d.parameters()
	l := &layout{Definition: d, inputs: c.fill(d.Inputs, parameters)}
	for i, step := range d.Steps {
		shares := i > 0 && step.sharesKernelWith(d.Steps[i-1])
		if !shares || d.Steps[i-1].Checkpoint != nil {
			onSlurm := options.Executor == OnSlurm || options.Executor == "" && step.Resources != Resources{}
			l.parts = append(l.parts, &part{first: i, continues: shares, onSlurm: onSlurm})
		}
		p := l.parts[len(l.parts)-1]
		if p.end = i + 1; step.Gate && p.onSlurm && i > p.first {
			c.fail("", "step %s: its gate would hold an allocation, since it shares variables with %s; give that step a checkpoint, or this one fresh = true", step.ID, d.Steps[i-1].ID)
		}
		if step.Each != "" && !slices.Contains(l.inputs, step.Each) {
			l.inputs = append(l.inputs, step.Each)
		}
	}
	// writers has the first step and sample that declares each path.
	writers := map[string]writer{}
	for _, p := range l.parts {
		samples := rows[d.Steps[p.first].Each]
		if samples == nil {
			samples = []sheetRow{{}}
		}
		for _, row := range samples {
			values, _ := params.FromJSON(row.Values).(params.Map)
			u := unit{Unit: segment.Unit{Parameters: d.KeyOrder.json("", parameters.Merge(values))}, sample: row.Name}
			u.KeepsKernel = !p.onSlurm && p.end < len(d.Steps) && d.Steps[p.end].sharesKernelWith(d.Steps[p.end-1])
			identity := []any{cmp.Or(options.Source, d.Title), d.Steps[p.first].ID, row.Name}
			for i := p.first; i < p.end; i++ {
				task := l.task(c, writer{i, row.Name}, parameters.Merge(values), writers)
				// Runs with other parameters in their paths leave each other's results standing.
				if u.Tasks = append(u.Tasks, task); !slices.Equal(task.Files, d.Steps[i].written()) {
					identity = append(identity, task.Files)
				}
			}
			u.slot = store.Hash(jsonx.Raw(identity))
			p.units = append(p.units, u)
		}
	}
	if c.found != nil {
		return nil, op.Errorf(op.Invalid, "%v", c.found)
	}
	return l, nil
}

func (s Step) sharesKernelWith(before Step) bool {
	return !s.Fresh && !s.alone() && !before.alone() && s.Language == before.Language && s.Kernel == before.Kernel && s.Resources == before.Resources
}

type writer struct {
	step   int
	sample string
}

func (l *layout) task(c *checker, by writer, parameters params.Map, writers map[string]writer) segment.Task {
	step := l.Steps[by.step]
	if c.subject = "step " + step.ID + ": "; step.Each != "" {
		c.subject = fmt.Sprintf("step %s, sample %q of %s: ", step.ID, by.sample, step.Each)
	}
	task := segment.Task{
		Step: by.step, Code: step.Code, File: step.File, Notebook: step.Notebook,
		Inputs: c.fill(step.Inputs, parameters), Files: c.fill(step.written(), parameters),
	}
	for _, path := range task.Files {
		switch first, taken := writers[path]; {
		case slices.Contains(l.inputs, path) || slices.Contains(task.Inputs, path):
			c.fail("", "%s is an input, so it cannot also be an output", path)
		case !taken:
			writers[path], task.Replaces = by, append(task.Replaces, path)
		case first.step == by.step && first != by:
			c.fail("", "the samples %s and %s would both write %s; put a column's name in the path, as in {sample}", first.sample, by.sample, path)
		default:
			writers[path] = by
		}
	}
	return task
}

// fill puts parameters in place of the {name} fields of paths.
func (c *checker) fill(templates []string, parameters params.Map) (paths []string) {
	for _, template := range templates {
		path, err := params.Expand(template, parameters)
		if err != nil {
			c.fail("", "%v", err)
		}
		c.path("", path)
		paths = append(paths, path)
	}
	return paths
}

// tasks visits every task of every unit, in order.
func (l *layout) tasks(yield func(segment.Task) bool) {
	for _, p := range l.parts {
		for _, u := range p.units {
			for _, task := range u.Tasks {
				if !yield(task) {
					return
				}
			}
		}
	}
}

// code is all that a part may run.
func (l *layout) code(p *part) (code string) {
	if p.continues {
		code = l.Steps[p.first-1].Checkpoint.RestoreCode
	}
	for _, step := range l.Steps[p.first:p.end] {
		code += "\n" + step.Code
	}
	return code
}

// segmentCode is all that may run in a kernel which a part starts.
func (l *layout) segmentCode(p *part) string {
	code := l.code(p)
	for _, later := range l.parts[slices.Index(l.parts, p)+1:] {
		if !later.continues {
			break
		}
		code += l.code(later)
	}
	return code
}

// statuses is every step before anything has run.
func (l *layout) statuses() (steps []StepStatus) {
	for _, p := range l.parts {
		for _, step := range l.Steps[p.first:p.end] {
			status := StepStatus{ID: step.ID, Title: step.Title, Gate: step.Gate, State: Pending}
			if step.Each != "" {
				status.Samples = &Samples{Total: len(p.units)}
			}
			steps = append(steps, status)
		}
	}
	return steps
}
