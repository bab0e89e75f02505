package artifact

import (
	"omicos/feature"
	"omicos/internal/op"
	"omicos/research/lab"
)

// SaveInput is the arguments of artifact_save.
type SaveInput struct {
	lab.At
	Name        string   `json:"name" jsonschema:"the artifact; saving it again adds a version"`
	Sources     []string `json:"sources" jsonschema:"the files and folders to keep"`
	Description string   `json:"description,omitempty" jsonschema:"what it is"`
	Command     string   `json:"command,omitempty" jsonschema:"the shell command that makes the sources"`
	Folder      string   `json:"folder,omitempty" jsonschema:"where the command runs; for a tool by default the root, and for the command line the working directory"`
	Inputs      []string `json:"inputs,omitempty" jsonschema:"the files and folders that the command reads, and the scripts that it does not name"`
	EnvFile     string   `json:"envFile,omitempty" jsonschema:"a file that describes the environment, such as a lock"`
	Notes       string   `json:"notes,omitempty" jsonschema:"anything else that a reader needs"`
	Tags        []string `json:"tags,omitempty" jsonschema:"words to find it by"`
}

// Ref names a version of an artifact.
type Ref struct {
	lab.At
	Name    string `json:"name" jsonschema:"the artifact"`
	Version Number `json:"version,omitzero" jsonschema:"a version's number; by default the latest"`
}

// DiffInput is the arguments of artifact_diff.
type DiffInput struct {
	lab.At
	Name string `json:"name" jsonschema:"the artifact"`
	From Number `json:"from,omitzero" jsonschema:"the older version; by default the one before the newer"`
	To   Number `json:"to,omitzero" jsonschema:"the newer version; by default the latest"`
}

// DeprecateInput is the arguments of artifact_deprecate.
type DeprecateInput struct {
	lab.At
	Name    string `json:"name" jsonschema:"the artifact"`
	Version Number `json:"version,omitzero" jsonschema:"one version; by default the whole artifact"`
	Reason  string `json:"reason,omitempty" jsonschema:"why it should not be used"`
}

// ReproduceInput is the arguments of artifact_reproduce.
type ReproduceInput struct {
	Ref
	Execute bool   `json:"execute,omitzero" jsonschema:"really run the command, in a scratch folder, and compare its files"`
	Command string `json:"expected_command,omitempty" jsonschema:"run only if this is the recorded command"`
}

// Class implements op.Classed: without Execute it only reads.
func (in ReproduceInput) Class() op.Class {
	if in.Execute {
		return op.Approval
	}
	return op.Read
}

// Shown is one version, with what is known of its artifact.
type Shown struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// AllDeprecated is of the whole artifact.
	AllDeprecated *Deprecation `json:"artifactDeprecated,omitzero"`
	Versions      []int        `json:"versions"`
	Folder        string       `json:"folder"`
	Version
	// Warnings are of a save that succeeded all the same, or of files that are plainly not as they were saved.
	Warnings []string `json:"warnings,omitempty"`
}

func (a Artifact) show(v Version) Shown {
	s := Shown{Name: a.Name, Description: a.Description, AllDeprecated: a.Deprecated, Folder: a.Folder(v), Version: v}
	s.Rest = nil // an unknown field could have one of the names above
	for _, each := range a.Versions {
		s.Versions = append(s.Versions, each.Version)
	}
	return s
}

// The tools.
var (
	ToolSave      = lab.Tool[SaveInput, Shown]("artifact_save", op.Approval, "Keep files as the next version of an artifact, with their hashes and what made them.")
	ToolList      = lab.Tool[lab.At, Index]("artifact_list", op.Read, "List the artifacts, each with its latest version.")
	ToolShow      = lab.Tool[Ref, Shown]("artifact_show", op.Read, "Give one version's files and provenance.")
	ToolDiff      = lab.Tool[DiffInput, Difference]("artifact_diff", op.Read, "Say which files differ between two versions.")
	ToolVerify    = lab.Tool[Ref, Verification]("artifact_verify", op.Read, "Hash a version's files again, and compare them with its record.")
	ToolDeprecate = lab.Tool[DeprecateInput, Shown]("artifact_deprecate", op.Approval, "Mark a version, or a whole artifact, as not to be used. Nothing is deleted.")
	ToolReproduce = lab.Tool[ReproduceInput, Reproduction]("artifact_reproduce", op.Approval,
		"Say how to make a version again, and whether its inputs have changed. With execute, which needs approval, run its command in a scratch folder and compare.")

	// OpList and OpShow are for views, and are not logged.
	OpList = op.Def[lab.At, Index]{Name: "artifact.list", Class: op.Read}
	OpShow = op.Def[Ref, Shown]{Name: "artifact.show", Class: op.Read}
)

// Service is the package's part of a host.
type Service struct{ host feature.Host }

// New returns the service.
func New(host feature.Host) Service { return Service{host} }

// Register adds the tools and operations.
func (s Service) Register(r op.Registry) {
	home := s.host.Project.Root
	list := func(_ op.Call, root lab.Root, _ lab.At) (Index, error) { return ReadIndex(root) }
	lab.Handle(r, home, ToolSave, s.save)
	lab.Handle(r, home, ToolList, list)
	lab.Handle(r, home, OpList, list)
	lab.Handle(r, home, ToolShow, show)
	lab.Handle(r, home, OpShow, show)
	lab.Handle(r, home, ToolDiff, diff)
	lab.Handle(r, home, ToolVerify, verify)
	lab.Handle(r, home, ToolDeprecate, deprecate)
	lab.Handle(r, home, ToolReproduce, s.reproduce)
	lab.Explain(r, home, ToolSave, explainSave)
	lab.Explain(r, home, ToolDeprecate, explainDeprecate)
	lab.Explain(r, home, ToolReproduce, explainReproduce)
}
