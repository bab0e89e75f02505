// Package skills holds short guides to scientific work, for people and agents.
package skills

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"omicos/feature"
	"omicos/internal/atomicfile"
	"omicos/internal/op"
)

// Input is the arguments of omicos_scientific_skill.
type Input struct {
	ID string `json:"id,omitempty" jsonschema:"a skill; without it, list them all"`
}

// Listing is all skills, without their bodies.
type Listing struct {
	Skills []Skill `json:"skills"`
	// Unreadable names the files that were left out, and why.
	Unreadable string `json:"unreadable,omitempty"`
}

// Tool reads skills.
var Tool = op.Def[Input, any]{
	Name: "omicos_scientific_skill", Class: op.Read, Tool: true,
	Summary: "List the guides to scientific work, such as single-cell QC or differential expression, or read one. Read the fitting one before you start.",
}

// Service is the package's part of a host.
type Service struct{ root string }

// New returns the service.
func New(host feature.Host) Service { return Service{host.Project.Root} }

// Register adds the tool.
func (s Service) Register(r op.Registry) {
	Tool.Handle(r, func(_ op.Call, in Input) (any, error) {
		if in.ID == "" {
			return Titles(s.root), nil
		}
		return Get(s.root, in.ID)
	})
}

// Titles lists the skills of the project at root.
func Titles(root string) (listing Listing) {
	skills, err := List(root)
	if err != nil {
		listing.Unreadable = err.Error()
	}
	for _, skill := range skills {
		skill.Body = ""
		listing.Skills = append(listing.Skills, skill)
	}
	return listing
}

// Install copies the named skills, or all, into a folder of skills, and returns the paths that now hold them.
func Install(root, folder string, ids []string) (paths []string, problems error) {
	if len(ids) == 0 {
		for _, skill := range Titles(root).Skills {
			ids = append(ids, skill.ID)
		}
	}
	for _, id := range ids {
		skill, err := Get(root, id)
		var path string
		if err == nil {
			path, err = skill.install(folder)
		}
		if problems = errors.Join(problems, err); err == nil {
			paths = append(paths, path)
		}
	}
	return paths, problems
}

func (s Skill) install(folder string) (string, error) {
	path := filepath.Join(folder, s.ID, FileName)
	if present, err := os.ReadFile(path); err == nil && !bytes.Equal(present, s.text) {
		return path, fmt.Errorf("%s is there already, with other text; remove it to install this one", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return path, err
	}
	return path, atomicfile.WriteBytes(path, s.text, 0o644)
}
