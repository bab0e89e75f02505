package atlas

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/atomicfile"
	"omicos/internal/filehash"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/store"
)

// Notes are what a person or an agent says of a stage. Seal works out the rest of the manifest.
type Notes struct {
	TaskStatus string `json:"task_status"`
	RunStatus  string `json:"run_status"`
	Handoff
	// Evidence may leave its hashes and origins to the sources.
	Evidence []Claim  `json:"evidence"`
	Coverage []Search `json:"coverage"`
}

// Sealed is a package in the inbox.
type Sealed struct {
	Package string `json:"package"`
	Path    string `json:"path"`
	Seal    string `json:"seal"`
}

// Seal builds a run's package in the inbox, whole or not at all. It only reads from the host.
func Seal(ctx context.Context, client op.Client, name, runID string, notes Notes, files []string) (Sealed, error) {
	if err := cmp.Or(checkID("a package's name", name), checkPath(name)); err != nil {
		return Sealed{}, err
	}
	run, err := OpRun.Call(ctx, client, RunRef{runID})
	if err != nil {
		return Sealed{}, err
	}
	m := Manifest{
		SchemaVersion: SchemaVersion, ProjectID: run.ProjectID, TaskID: run.TaskID, RunID: run.RunID, BaseRevision: run.BaseRevision, IdempotencyKey: run.RunID,
		TaskStatus: cmp.Or(notes.TaskStatus, "active"), RunStatus: cmp.Or(notes.RunStatus, succeeded), Handoff: notes.Handoff,
	}
	for _, search := range notes.Coverage {
		search.Mode, search.Status = cmp.Or(search.Mode, "manual"), cmp.Or(search.Status, completed)
		m.Coverage = append(m.Coverage, search)
	}
	for _, claim := range notes.Evidence {
		found, err := OpObject.Call(ctx, client, EvidenceQuery{TaskID: run.TaskID, SourceID: claim.SourceID, ObjectID: claim.ObjectID})
		if err = cmp.Or(err, need(len(found.Rows) == 1, "EVIDENCE_UNAVAILABLE", "%s does not give exactly one object %q", claim.SourceID, claim.ObjectID)); err != nil {
			return Sealed{}, err
		}
		claim.SourceHash, claim.Origin = cmp.Or(claim.SourceHash, found.Rows[0].SourceHash), cmp.Or(claim.Origin, found.Rows[0].Origin, "original")
		if claim.Locator == nil {
			claim.Locator = jsontext.Value("{}")
		}
		m.Evidence = append(m.Evidence, claim)
	}
	atlas, err := OpDescribe.Call(ctx, client, op.None{})
	if err != nil {
		return Sealed{}, err
	}
	return build(atlas.Inbox, name, m, files)
}

func build(inbox, name string, m Manifest, files []string) (Sealed, error) {
	target := filepath.Join(inbox, name)
	if _, err := os.Lstat(target); err == nil {
		return Sealed{}, fault("PACKAGE_EXISTS", "%s is there already; choose another name", target)
	}
	staging := newID(".sealing")
	if err := os.MkdirAll(filepath.Join(inbox, staging), 0o777); err != nil {
		return Sealed{}, err
	}
	defer func() { _ = os.RemoveAll(filepath.Join(inbox, staging)) }()
	write := func(file string, data []byte) error {
		return atomicfile.WriteBytes(filepath.Join(inbox, staging, file), data, 0o666)
	}
	for i, file := range files {
		base := filepath.Base(file)
		stamp, err := filehash.StampOf(file)
		if err != nil {
			return Sealed{}, fmt.Errorf("%s: %w", file, err)
		} else if err := cmp.Or(tooLarge(int(stamp.Size)), need(!strings.EqualFold(base, manifestFile) &&
			!slices.ContainsFunc(m.Artifacts, func(a Artifact) bool { return strings.EqualFold(a.Path, base) }),
			"ARTIFACT_DUPLICATE", "the package would have two files called %s; rename %s", base, file)); err != nil {
			return Sealed{}, err
		}
		content, err := os.ReadFile(file)
		if err = cmp.Or(err, write(base, content)); err != nil {
			return Sealed{}, err
		}
		id := base
		if checkID("", id) != nil {
			id = fmt.Sprint("artifact_", i+1)
		}
		m.Artifacts = append(m.Artifacts, Artifact{id, base, store.Hash(content), len(content), generated, time.Unix(0, stamp.Modified).UTC().Format(time.RFC3339)})
	}
	manifest, err := jsonx.Marshal(m, jsontext.WithIndent("  "))
	manifest = append(manifest, '\n')
	if err = cmp.Or(err, write(manifestFile, manifest), write(readyFile, []byte(store.Hash(manifest)))); err != nil {
		return Sealed{}, err
	}
	if _, err := readPackage(inbox, staging); err != nil {
		return Sealed{}, err
	}
	return Sealed{name, target, store.Hash(manifest)}, os.Rename(filepath.Join(inbox, staging), target)
}
