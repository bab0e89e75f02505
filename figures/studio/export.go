package studio

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/execution"
	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/provenance"
	"omicos/store"
)

// OpExport reads what Export writes, and opWritten adds that to the history.
var (
	OpExport  = op.Def[ContentInput, Package]{Name: "figure.export", Class: op.Read}
	opWritten = op.Def[written, op.None]{Name: "figure.written", Class: op.OwnerOnly}
)

type written struct {
	Ref
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// ProvenanceSuffix follows the name of an exported file, for its provenance.
const ProvenanceSuffix = ".provenance.json"

// Package is one file of a figure, with its provenance.
type Package struct {
	Data       []byte     `json:"data"`
	Provenance Provenance `json:"provenance"`
}

// Provenance goes beside an exported file. Nothing in it is redacted.
type Provenance struct {
	Schema string `json:"schema"`
	// File is the one that was exported: the figure's artifact, or a copy of it.
	File       execution.Artifact `json:"file"`
	Note       string             `json:"note,omitempty"`
	Figure     *Figure            `json:"figure"`
	Packages   jsontext.Value     `json:"packages,omitzero"`
	RanBy      op.Actor           `json:"ranBy,omitzero"`
	RanAt      time.Time          `json:"ranAt"`
	ExportedAt time.Time          `json:"exportedAt"`
	Scope      string             `json:"scope"`
}

func (s *Service) export(call op.Call, in ContentInput) (out Package, err error) {
	p := &out.Provenance
	p.Schema, p.ExportedAt = "omicos.figure/1", time.Now().UTC()
	p.Scope = "This attests to the file's bytes, the code that drew it and any review, and not to the science. " +
		"Methods and data references are as declared, and were not checked."
	if p.Figure, err = Find(s.host, in.Ref); err != nil {
		return out, err
	}
	if p.File, p.Note, err = s.form(call, p.Figure, in.Mime); err != nil {
		return out, err
	}
	receipt, err := s.host.Executions.Get(p.Figure.Execution.ID)
	if err != nil {
		return out, err
	}
	if p.RanBy, p.RanAt = receipt.By, receipt.EndedAt; receipt.Environment != nil {
		p.Packages = jsonx.Raw(receipt.Environment.Packages)
	}
	out.Data, err = s.host.Executions.ReadArtifact(p.File)
	return out, err
}

func (s *Service) recordExport(call op.Call, in written) (op.None, error) {
	figure, err := Find(s.host, in.Ref)
	if err != nil {
		return op.None{}, err
	}
	// The client may be on another machine.
	if seen, _ := s.host.Executions.Hashes().Sum(call, in.Path); seen.SHA256 != in.SHA256 {
		return op.None{}, nil
	}
	return op.None{}, provenance.RecordExport(call, s.host, provenance.Export{
		Path: in.Path, Command: []string{"figure", "export", figure.Ref().Short(), strings.TrimPrefix(in.Path, s.host.Project.Root+"/")},
		Figures: []provenance.Shown{{Execution: figure.Execution.ID, As: figure.Artifact.ID}},
	})
}

// FileName suggests a name for the figure's file, without an extension.
func (f *Figure) FileName() string {
	words := strings.FieldsFunc(strings.ToLower(f.Name()), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words, "-"))
	return cmp.Or(string(name[:min(len(name), 60)]), "figure")
}

// Exported says what Export wrote.
type Exported struct {
	Path       string `json:"path"`
	SHA256     string `json:"sha256"`
	Provenance string `json:"provenance"`
	Note       string `json:"note,omitempty"`
}

// Export writes a figure's file, of the type that path's extension names, and its provenance beside it.
// A folder gets the figure's own file. It fails with op.Conflict rather than replace another file unasked.
func Export(ctx context.Context, client op.Client, ref Ref, path string, replace bool) (Exported, error) {
	in := ContentInput{Ref: ref}
	info, err := os.Stat(path)
	folder := err == nil && info.IsDir() || strings.HasSuffix(path, "/")
	if !folder {
		if in.Mime = execution.MimeOf(path); in.Mime == "" {
			return Exported{}, op.Errorf(op.Invalid, "%s must be a folder, or end in .png, .jpg, .pdf or .svg", path)
		}
	}
	got, err := OpExport.Call(ctx, client, in)
	if err != nil {
		return Exported{}, err
	}
	if folder {
		path = filepath.Join(path, got.Provenance.Figure.FileName()+got.Provenance.File.Extension())
	}
	done := Exported{path, got.Provenance.File.SHA256, path + ProvenanceSuffix, got.Provenance.Note}
	if old, err := os.ReadFile(path); !replace && !os.IsNotExist(err) && store.Hash(old) != done.SHA256 {
		return done, op.Errorf(op.Conflict, "%s exists already", path)
	}
	described, err := jsonx.Marshal(got.Provenance, jsontext.WithIndent("  "))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = atomicfile.Probe(done.Provenance)
	}
	if err == nil {
		err = atomicfile.WriteBytes(path, got.Data, 0o666)
	}
	if err == nil {
		err = atomicfile.WriteBytes(done.Provenance, append(described, '\n'), 0o666)
	}
	if err == nil {
		path, _ = filepath.Abs(path)
		path, _ = filepath.EvalSymlinks(path)
		_, err = opWritten.Call(ctx, client, written{ref, path, done.SHA256})
	}
	return done, err
}
