// Package studio gives captured figures a title, a caption and a review, and exports them with their provenance.
package studio

import (
	"cmp"
	"fmt"
	"strings"

	"omicos/execution"
	"omicos/feature"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/record"
	"omicos/store"
)

// The states of a review, besides record.Draft.
const (
	Approved         = "approved"
	ChangesRequested = "changes-requested"
	Withdrawn        = "withdrawn"
)

// Figure is a captured figure with what has been said of it. One that nobody has saved has no ID and revision 0.
type Figure struct {
	record.Meta
	Words
	Source    Source             `json:"source"`
	Artifact  execution.Artifact `json:"artifact"`
	Execution Execution          `json:"execution"`
	Review    record.Review      `json:"review"`
}

// Words are what an author writes. Methods and DataReferences are declared, and not checked.
type Words struct {
	Title          string   `json:"title"`
	Caption        string   `json:"caption"`
	Methods        []string `json:"methods"`
	DataReferences []string `json:"dataReferences"`
}

// Source names an artifact of a finished execution. A caller need give only the two IDs.
type Source struct {
	// Kind is project or pipeline.
	Kind        string          `json:"kind,omitempty"`
	Language    kernel.Language `json:"language,omitempty"`
	ExecutionID string          `json:"executionId"`
	ArtifactID  string          `json:"artifactId"`
	RunID       string          `json:"runId,omitempty"`
}

// Name is how commands and Ref name the captured figure.
func (s Source) Name() string { return s.ExecutionID + "/" + s.ArtifactID }

// Execution is what a figure keeps of its receipt.
type Execution struct {
	ID           string          `json:"id"`
	State        execution.State `json:"state"`
	Code         string          `json:"code"`
	CodeSHA256   string          `json:"codeSha256"`
	OutputSHA256 string          `json:"outputSha256"`
	// Environment has no list of packages; the receipt has that.
	Environment *kernel.Environment `json:"environment"`
}

// Ref names a saved figure by its ID, or a captured one as EXECUTION/ARTIFACT. Either ID may be cut short.
type Ref struct {
	ID string `json:"id"`
	// Revision is the latest when zero.
	Revision int `json:"revision,omitzero"`
}

// Ref names this very revision, or the capture if the figure is not saved.
func (f *Figure) Ref() Ref {
	if f.Revision == 0 {
		return Ref{ID: f.Source.Name()}
	}
	return Ref{f.ID, f.Revision}
}

// Short is the ID cut to what people type.
func (r Ref) Short() string {
	id, artifact, captured := strings.Cut(r.ID, "/")
	if captured {
		return fmt.Sprintf("%.8s/%s", id, artifact)
	}
	return fmt.Sprintf("%.8s", id)
}

// Name is the figure's title, or its short ID while it has none.
func (f *Figure) Name() string { return cmp.Or(f.Title, f.Ref().Short()) }

// Figures is the shelf of saved figures.
var Figures = record.Shelf[*Figure]{Table: store.Table[*Figure]{Kind: "figure", KeepHistory: true}, Text: searched}

func searched(f *Figure) []string {
	return []string{f.ID, f.Title, f.Caption, f.Review.State, f.Source.Name(), f.Execution.Code}
}

// Find returns the figure that ref names. It reads no file.
func Find(host feature.Host, ref Ref) (*Figure, error) {
	if executionID, artifactID, captured := strings.Cut(ref.ID, "/"); captured {
		return fromSource(host, Source{ExecutionID: executionID, ArtifactID: "figure-" + strings.TrimPrefix(artifactID, "figure-")})
	}
	if ref.ID == "" {
		return nil, op.Errorf(op.Invalid, "name a figure; omicos figure list shows them")
	}
	page, err := Figures.Read(host.Ledger, record.Query{ID: ref.ID, Revision: ref.Revision}, nil)
	if err != nil {
		return nil, err
	}
	return page.Items[0], nil
}

// Forms lists the figure's artifact and its vector copies. host.Executions.ReadArtifact gives the verified bytes of each.
func (f *Figure) Forms(host feature.Host) (execution.Forms, error) {
	return host.Executions.Forms(f.Source.ExecutionID, f.Artifact)
}

// fromSource looks a source up, so that no caller can supply a path or a hash.
func fromSource(host feature.Host, asked Source) (*Figure, error) {
	if asked.ExecutionID == "" || asked.ArtifactID == "" {
		return nil, op.Errorf(op.Invalid, "a figure's source needs an executionId and an artifactId; list the candidates to find them")
	}
	receipt, artifact, err := host.Executions.Captured(asked.ExecutionID, asked.ArtifactID)
	if err != nil {
		return nil, err
	}
	found := Source{Kind: "project", Language: receipt.Language, ExecutionID: receipt.ID, ArtifactID: artifact.ID}
	if run, isStep := strings.CutPrefix(receipt.SessionID, "pipeline:"); isStep {
		found.Kind, found.RunID = "pipeline", run
	}
	differs := func(asked, found string) bool { return !strings.HasPrefix(found, strings.ToLower(asked)) }
	if differs(asked.Kind, found.Kind) || differs(string(asked.Language), string(found.Language)) || differs(asked.RunID, found.RunID) {
		return nil, op.Errorf(op.Invalid, "the execution %.8s is of kind %s, in %s, with runId %q; correct the source, or give only its executionId and artifactId",
			receipt.ID, found.Kind, found.Language, found.RunID)
	}
	return &Figure{Source: found, Artifact: artifact, Execution: Execution{
		ID: receipt.ID, State: receipt.State, Code: receipt.Code, Environment: receipt.WithoutPackages().Environment,
		CodeSHA256: store.Hash([]byte(receipt.Code)), OutputSHA256: store.Hash([]byte(receipt.Output)),
	}}, nil
}
