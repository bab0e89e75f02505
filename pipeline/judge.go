package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/notebook/checkpoint"
	"omicos/notebook/params"
	"omicos/pipeline/segment"
	"omicos/store"
)

// judge says whether earlier results still stand. It lives for one plan or one epoch of a run.
type judge struct {
	*Service
	*layout
	specs map[string]kernel.Spec
	pins  []Pin
	memos map[string]*memo
	// seen has the inputs that some unit was seen to read.
	seen map[string]bool
	// made has the paths that the pipeline writes, and their folders, once isMade has been asked.
	made map[string]bool
	// coming, in a plan, has the step that will write each file, which cannot be judged yet.
	coming map[string]string
}

func (s *Service) newJudge(l *layout, specs map[string]kernel.Spec) (*judge, error) {
	j := &judge{Service: s, layout: l, specs: specs, memos: map[string]*memo{}, seen: map[string]bool{}}
	return j, s.host.Ledger.View(func(tx store.Tx) error {
		for _, p := range l.parts {
			for _, u := range p.units {
				if !memos.Has(tx, u.slot) {
					continue
				}
				m, err := memos.Get(tx, u.slot)
				if err != nil {
					return err
				}
				j.memos[u.slot] = m
				for _, file := range m.Trail.Files {
					j.seen[string(file.Path)] = j.seen[string(file.Path)] || file.Read
				}
			}
		}
		return nil
	})
}

// trial judges the units of one part, and remembers what they have in common.
type trial struct {
	*judge
	part      *part
	basis     basis
	code      string
	variables checkpoint.Variables
	verdicts  map[string]string
	// moved has, for each earlier value of a search path, the movedNames.
	moved map[string]map[string]bool
}

// try describes a part as it would run now. after is the attempt whose variables it would get.
func (j *judge) try(p *part, after string) *trial {
	spec := j.specs[j.Steps[p.first].interpreter()]
	t := &trial{judge: j, part: p, code: j.code(p), variables: checkpoint.VariablesOf(spec.Env), verdicts: map[string]string{}}
	t.basis = basis{Software: softwareOf(spec, t.code), Variables: blobHash(t.variables), Inputs: blobHash(j.pins), Search: searchPaths(spec.Env)}
	t.moved = map[string]map[string]bool{}
	if p.continues {
		t.basis.After = after
	}
	for _, step := range j.Steps[p.first:p.end] {
		t.basis.Steps = append(t.basis.Steps, step.hash())
	}
	return t
}

// wholeBasis adds Upstream, which is needed only to run a unit or to judge one that was not observed.
func (t *trial) wholeBasis(ctx context.Context) basis {
	if t.basis.Upstream == "" {
		upstream := map[string]string{}
		for task := range t.tasks {
			for _, path := range task.Files {
				if task.Step < t.part.first {
					entry, _ := t.hashes.Sum(ctx, t.path(path))
					upstream[path] = entry.SHA256
				}
			}
		}
		t.basis.Upstream = blobHash(upstream)
	}
	return t.basis
}

func blobHash(value any) string {
	canonical, _ := jsonx.Canonical(value)
	return store.Hash(canonical)
}

// stale says why a unit must run, or is empty. In a plan, unsure says what may yet make it run.
func (t *trial) stale(ctx context.Context, u unit) (why, unsure string) {
	m := t.memos[u.slot]
	switch {
	case m == nil:
		return "it has not run before", ""
	case m.Format != memoFormat && len(u.Tasks) > 1:
		return "its segment did not succeed, and is reused only whole; fresh = true or a checkpoint splits it", ""
	case m.Format != memoFormat:
		return "its last attempt did not succeed", ""
	}
	for _, reason := range []func(*memo, unit) string{t.otherCode, t.otherParameters, t.otherEnvironment, t.otherInputs} {
		if why := reason(m, u); why != "" {
			return why, ""
		}
	}
	if m.unobserved() && len(t.coming) > 0 {
		unsure = "if an earlier step changes its outputs"
	} else if m.unobserved() && m.Basis.Upstream != t.wholeBasis(ctx).Upstream {
		return "an earlier step's outputs have changed", ""
	}
	pending := func(path string) bool {
		if step := t.coming[path]; step != "" {
			unsure = cmp.Or(unsure, fmt.Sprintf("if %s changes %s", step, t.shown(path)))
		}
		return t.coming[path] != ""
	}
	for _, pin := range m.Pins {
		if !pending(t.path(pin.Path)) {
			if why := t.changed(ctx, pin); why != "" {
				return why, ""
			}
		}
	}
	files := slices.DeleteFunc(slices.Clone(m.Trail.Files), func(file checkpoint.File) bool {
		return (file.Listed || !file.Want.Dir) && pending(string(file.Path))
	})
	trail := checkpoint.Trail{Own: segment.IsOwn, Hashes: t.hashes}
	if m.unobserved() {
		// Its listings, and the files within its reach, are guesses, which the outputs of later steps must not upset.
		trail.Own = func(path string) bool { return segment.IsOwn(path) || t.isMade(path) }
		files = slices.DeleteFunc(files, func(file checkpoint.File) bool {
			return !file.Read && !file.Wrote && !file.Listed && t.isMade(string(file.Path))
		})
		for i, file := range files {
			files[i].Names = slices.DeleteFunc(slices.Clone(file.Names), func(name []byte) bool { return t.isMade(filepath.Join(string(file.Path), string(name))) })
		}
	}
	return t.shown(trail.Changed(&checkpoint.Checkpoint{Files: files})), unsure
}

func (j *judge) isMade(path string) bool {
	if j.made == nil {
		j.made = map[string]bool{}
		note := func(path string) {
			for ; !j.made[path]; path = filepath.Dir(path) {
				j.made[path] = true
			}
		}
		for task := range j.tasks {
			for _, path := range task.Files {
				note(j.path(path))
			}
		}
	}
	return j.made[path]
}

func (t *trial) otherCode(m *memo, _ unit) string {
	for _, step := range t.basis.Steps {
		if slices.Contains(m.Basis.Steps, step) {
			continue
		} else if len(t.basis.Steps) == 1 {
			return "it was edited"
		}
		return step.ID + " was edited or added"
	}
	if !slices.Equal(m.Basis.Steps, t.basis.Steps) {
		return "steps were removed or moved"
	} else if m.Basis.After != t.basis.After {
		return "the steps whose variables it uses have changed or run again"
	}
	return ""
}

func (t *trial) otherParameters(m *memo, u unit) string {
	var values jsonx.Object
	_ = jsonx.Unmarshal(u.Parameters, &values)
	for _, name := range slices.Sorted(maps.Keys(m.Parameters)) {
		if m.Parameters[name] == hashParameters(values, name, t.code) {
			continue
		} else if name = strings.TrimSuffix(name, "*"); name == "" {
			return "a parameter has changed"
		}
		return "the parameter " + name + " has changed"
	}
	// A parameter may also choose an input.
	for _, task := range u.Tasks {
		for _, path := range task.Inputs {
			if !slices.ContainsFunc(m.Pins, func(pin Pin) bool { return pin.Path == path }) {
				return "its input is now " + path
			}
		}
	}
	return ""
}

func (t *trial) otherEnvironment(m *memo, _ unit) string {
	language := t.Steps[t.part.first].Language
	if m.Basis.Software != t.basis.Software && language == Bash {
		return "a program that it uses has changed"
	} else if m.Basis.Software != t.basis.Software {
		return "the " + language.Title() + " interpreter or its libraries have changed"
	}
	packages := t.once(m.Fingerprint+m.Interpreter.Installs, func() string {
		if language != Bash && m.Interpreter.Environment().Fingerprint != m.Fingerprint {
			return "the installed " + language.Title() + " packages differ from those it ran with"
		} else if language != Bash && kernel.Installs(m.Interpreter.Libraries) != m.Interpreter.Installs {
			return "a package has been installed again"
		}
		return ""
	})
	if packages != "" || m.Basis.Variables == t.basis.Variables {
		return packages
	}
	before, _ := blob[checkpoint.Variables](t.Service, m.Basis.Variables)
	used, others := t.variables.Since(&checkpoint.Checkpoint{Variables: before, Files: m.Trail.Files})
	for i, variable := range slices.Backward(used) {
		if !isSearchPath(variable) || m.Basis.Search == nil {
			continue
		} else if name := t.foundElsewhere(m, variable); name != "" {
			return variable + " no longer finds the same " + name
		}
		used = slices.Delete(used, i, i+1)
	}
	words := params.Names(t.code)
	if used = append(used, slices.DeleteFunc(others, func(name string) bool { return !words[name] })...); len(used) > 0 {
		return "the environment differs in " + human.Few(used, ", ", fmt.Sprintf)
	}
	return ""
}

// otherInputs leaves an input to the units that were seen to read it. It counts for all if none was, and for those not observed.
func (t *trial) otherInputs(m *memo, _ unit) string {
	if m.Basis.Inputs == t.basis.Inputs {
		return ""
	}
	return t.once(m.Basis.Inputs+m.Trail.Gap, func() string {
		before, _ := blob[[]Pin](t.Service, m.Basis.Inputs)
		for _, pin := range t.pins {
			isSheet := slices.ContainsFunc(t.Steps, func(step Step) bool { return step.Each == pin.Path }) // whose rows are judged as parameters
			if !slices.Contains(before, pin) && !isSheet && (m.unobserved() || !t.seen[t.path(pin.Path)]) {
				return pin.Path + " has changed"
			}
		}
		return ""
	})
}

func (t *trial) once(key string, verdict func() string) string {
	if _, known := t.verdicts[key]; !known {
		t.verdicts[key] = verdict()
	}
	return t.verdicts[key]
}

// willWrite notes, in a plan, the files that a unit declares and those that it wrote last time.
func (j *judge) willWrite(u unit) {
	note := func(path string, step int) {
		j.coming[path], j.coming[filepath.Dir(path)] = j.Steps[step].ID, j.Steps[step].ID
	}
	if m := j.memos[u.slot]; m != nil {
		for _, file := range m.Trail.Files {
			if file.Wrote && file.Want.Inode != 0 {
				note(string(file.Path), u.Tasks[0].Step)
			}
		}
	}
	for _, task := range u.Tasks {
		for _, path := range task.Files {
			note(j.path(path), task.Step)
		}
	}
}
