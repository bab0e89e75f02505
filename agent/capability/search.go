// Package capability finds the skills, tools and library functions that fit a task.
package capability

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"omicos/agent/skills"
	"omicos/feature"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/research/method"
	"omicos/store"
)

// Input is the arguments of omicos_capabilities.
type Input struct {
	Query string `json:"query,omitempty" jsonschema:"keywords, in English or Chinese; without any, count what there is"`
	Limit int    `json:"limit,omitzero" jsonschema:"1 to 20; 8 by default"`
}

// Hit is one thing that can be read or called.
type Hit struct {
	// Kind is skill, method, tool or function.
	Kind        string `json:"kind"`
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Category    string `json:"category"`

	keywords string
}

// Result has hits for a query, and counts by category without one.
type Result struct {
	Hits   []Hit          `json:"hits,omitzero"`
	Counts map[string]int `json:"counts,omitzero"`
	Note   string         `json:"note,omitempty"`
}

// Tool searches.
var Tool = op.Def[Input, Result]{
	Name: "omicos_capabilities", Class: op.Read, Tool: true,
	Summary: "Search the skills, the published methods, the tools, and the functions of the installed scanpy and omicverse, by keyword.",
}

// Service is the package's part of a host.
type Service struct{ host feature.Host }

// New returns the service.
func New(host feature.Host) Service { return Service{host} }

// Register adds the tool.
func (s Service) Register(r op.Registry) {
	Tool.Handle(r, func(_ op.Call, in Input) (Result, error) {
		methods, err := s.methods()
		if err != nil {
			return Result{}, err
		}
		return Search(s.host.Project, r, in, methods...)
	})
}

func (s Service) methods() (hits []Hit, err error) {
	err = s.host.Ledger.View(func(tx store.Tx) error {
		page, err := method.Kind.Page(tx, store.Query[*method.Entry]{Limit: -1, Has: []string{store.Member("state", method.Published)}})
		for _, e := range page.Items {
			hits = append(hits, Hit{"method", e.Method.Name(), e.Method.Title, e.Method.Description, "methods", e.Method.Title})
		}
		return err
	})
	return hits, err
}

const (
	mostHits        = 20
	mostQuery       = 200
	mostDescription = 220
)

// Search runs no code, and needs no host but for the published methods.
func Search(p project.Project, registry op.Registry, in Input, methods ...Hit) (result Result, err error) {
	if in.Limit < 0 || in.Limit > mostHits || utf8.RuneCountInString(in.Query) > mostQuery {
		return result, op.Errorf(op.Invalid, "the limit is from 1 to %d, and the query at most %d characters", mostHits, mostQuery)
	}
	index, err := readIndex(p.Private(indexFile))
	if err != nil {
		result.Note = err.Error()
	} else if len(index.Packages) == 0 {
		result.Note = "library functions are not indexed yet; the owner can run omicos capabilities --index"
	}
	all := append(catalogue(p.Root, registry, index), methods...)
	if strings.TrimSpace(in.Query) == "" {
		result.Counts = map[string]int{}
		for _, hit := range all {
			result.Counts[hit.Category]++
		}
		return result, nil
	}
	result.Hits = best(all, in.Query, cmp.Or(in.Limit, 8))
	for i, hit := range result.Hits {
		if text := []rune(hit.Description); len(text) > mostDescription {
			result.Hits[i].Description = string(text[:mostDescription-1]) + "…"
		}
	}
	return result, nil
}

func catalogue(root string, registry op.Registry, index Index) (all []Hit) {
	guides, _ := skills.List(root) // listing them is what reports an unreadable one
	for _, skill := range guides {
		all = append(all, Hit{"skill", skill.ID, skill.ID, skill.Description, "skills", skill.Keywords + " " + skill.Category})
	}
	for _, tool := range registry.Tools() {
		all = append(all, Hit{"tool", tool.Name, tool.Name, tool.Summary, "tools", ""})
	}
	for _, f := range index.Functions {
		module := f.Name[:max(0, strings.LastIndexByte(f.Name, '.'))]
		all = append(all, Hit{"function", f.Name, f.Name + f.Signature, f.Summary, module, f.Keywords})
	}
	return all
}
