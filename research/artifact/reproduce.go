package artifact

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"omicos/internal/op"
	"omicos/research/lab"
)

// Reproduction is how to make a version again, and what came of doing so.
type Reproduction struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Provenance
	// InputStates are unchanged, changed, missing or unhashed, and include the environment's file.
	InputStates []Outcome `json:"inputStates"`
	Files       []File    `json:"files"`
	Steps       []string  `json:"steps"`
	Run         *Run      `json:"run,omitzero"`
}

// Failure is nil unless there was a rerun that did not give the same files.
func (r Reproduction) Failure() error {
	if r.Run == nil || r.Run.Reproduced {
		return nil
	}
	return fmt.Errorf("not reproduced; what the command made is in %s", r.Run.Kept)
}

// Outcome is how one file stands.
type Outcome struct {
	Path   string `json:"path"`
	State  string `json:"state"`
	SHA256 string `json:"sha256,omitempty"`
}

// Run is a rerun in a scratch folder.
type Run struct {
	// Reproduced says that the command succeeded, and that all it should make is identical.
	Reproduced bool   `json:"reproduced"`
	Error      string `json:"error,omitempty"`
	OutputTail string `json:"outputTail"`
	// Files are identical, different, missing, or given: put there for the command, and not made by it.
	Files []Outcome `json:"files"`
	// Kept is the scratch folder, which stays until the next rerun if anything differs.
	Kept string `json:"kept,omitempty"`
}

func explainReproduce(_ op.Call, root lab.Root, in *ReproduceInput) (op.Preview, error) {
	a, v, err := openVersion(root, in.Name, in.Version)
	if err != nil {
		return op.Preview{}, err
	}
	in.Version, in.Command = v.Version, cmp.Or(in.Command, v.Provenance.Command)
	return op.Preview{Title: fmt.Sprintf("Make %s v%d again, in a scratch folder", a.Name, v.Version), Parts: []op.Part{
		{Label: "command", Language: "bash", Text: in.Command}, {Label: "inputs", Text: strings.Join(v.Provenance.Inputs, "\n")},
	}}, nil
}

func (s Service) reproduce(call op.Call, root lab.Root, in ReproduceInput) (r Reproduction, err error) {
	a, v, err := openVersion(root, in.Name, in.Version)
	if err != nil {
		return r, err
	}
	p, resolve := v.Provenance, s.inputs(call, root)
	r = Reproduction{Name: a.Name, Version: v.Version, Provenance: p, Files: v.Files, Steps: []string{
		"Restore the environment, and any input that has changed.",
		fmt.Sprintf("Run omicos artifact reproduce %s --version %d, or this tool with execute.", a.Name, v.Version),
	}}
	r.Rest = nil
	r.InputStates = make([]Outcome, len(p.hashed()))
	if err := inParallel(call, p.hashed(), func(ctx context.Context, i int, input File) (err error) {
		now := Outcome{Path: input.Path}
		if path, refusal := resolve(input.Path); refusal == nil {
			now.SHA256, err = s.knownHash(ctx, path)
		}
		now.State = cmp.Or(map[string]string{input.SHA256: "unchanged", "": "missing"}[now.SHA256], "changed")
		r.InputStates[i] = now
		return err
	}); err != nil {
		return r, err
	}
	for _, input := range p.unhashed() {
		r.InputStates = append(r.InputStates, Outcome{Path: input, State: "unhashed"})
	}
	switch {
	case !in.Execute:
		return r, nil
	case strings.TrimSpace(p.Command) == "":
		return r, lab.Validation.Errorf("%s v%d was saved without a command, so there is nothing to run", a.Name, v.Version)
	case in.Command != "" && in.Command != p.Command:
		return r, lab.Conflict.Errorf("the recorded command is not the one that was shown; nothing ran")
	}
	if err := p.checkPortable(root, resolve); err != nil {
		return r, err
	}
	r.Run, err = s.rerun(call, root, resolve, a.Name, *v)
	return r, err
}

func (p Provenance) hashed() []File {
	if p.EnvFile == nil {
		return p.InputHashes
	}
	return append(slices.Clone(p.InputHashes), *p.EnvFile)
}
