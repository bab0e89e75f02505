package lab

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"omicos/internal/jsonx"
	"omicos/internal/op"
)

// Toolset has the loop's and the artifacts' tools.
const Toolset = "science"

// The files that mark a root as in use.
const (
	ManifestFile    = "research-manifest.json"
	ArtifactsFolder = "artifacts"
	logFile         = ".science.log"
)

// At is embedded in the arguments of every tool.
type At struct {
	Root string `json:"root,omitempty" jsonschema:"a folder to find the research project from; by default this project's"`
}

func (a At) start() string { return a.Root }

// Input is a struct that embeds At.
type Input interface{ start() string }

// Tool declares one in the Toolset.
func Tool[In, Out any](name string, class op.Class, summary string) op.Def[In, Out] {
	return op.Def[In, Out]{Name: name, Class: class, Tool: true, Toolset: Toolset, Summary: summary}
}

// Handle serves an operation on the root that its input names. A tool's calls are logged there.
func Handle[In Input, Out any](r op.Registry, home string, def op.Def[In, Out], run func(op.Call, Root, In) (Out, error)) {
	def.Handle(r, func(call op.Call, in In) (out Out, err error) {
		root, err := Find(home, in.start())
		if err == nil {
			out, err = run(call, root, in)
		}
		if err = coded(err); def.Tool && root != "" {
			root.log(def.Name, err)
		}
		return out, err
	})
}

// Explain gives a tool its preview, which names the root unless that is the project's own folder.
func Explain[In Input, Out any](r op.Registry, home string, def op.Def[In, Out], explain func(op.Call, Root, *In) (op.Preview, error)) {
	def.Explain(r, func(call op.Call, in *In) (preview op.Preview, err error) {
		root, err := Find(home, (*in).start())
		if err == nil {
			preview, err = explain(call, root, in)
		}
		if string(root) != home {
			preview.Parts = append(preview.Parts, op.Part{Label: "in the folder", Text: string(root)})
		}
		return preview, coded(err)
	})
}

func coded(err error) error {
	if err == nil || CodeOf(err) != "" {
		return err
	}
	kinds := map[op.Code]Code{op.Invalid: Validation, op.NotFound: NotFound, op.Denied: BadPath, op.Conflict: Conflict, op.Busy: Conflict}
	return cmp.Or(kinds[op.CodeOf(err)], IO).Errorf("%v", err)
}

// log leaves no trace in a folder that has no research in it.
func (r Root) log(tool string, failure error) {
	entry := struct {
		At   string `json:"at"`
		Tool string `json:"tool"`
		OK   bool   `json:"ok"`
		Code Code   `json:"code,omitempty"`
	}{Now(), tool, failure == nil, CodeOf(failure)}
	for _, mark := range []string{ManifestFile, ArtifactsFolder} {
		if _, err := os.Stat(filepath.Join(string(r), mark)); err == nil {
			_ = r.Append(logFile, string(jsonx.Raw(entry))+"\n")
			return
		}
	}
}

// Needed refuses blank text.
func Needed(name, text string) error {
	if strings.TrimSpace(text) == "" {
		return Validation.Errorf("%s cannot be empty", name)
	}
	return nil
}
