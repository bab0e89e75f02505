package atlas

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/store"
)

const (
	manifestFile = "manifest.json"
	readyFile    = "READY"
	maxPackage   = 2 << 20
	generated    = "generated"
)

// sealed is a package that was read from the inbox, with the hash in its READY.
type sealed struct {
	Package
	seal string
}

func checkPath(file string) error {
	return need(file != "" && !path.IsAbs(file) && !strings.ContainsAny(file, "\\:\x00") && !strings.Contains(file, ".."),
		"PATH_ESCAPE", "%q must be a relative path without .., \\ or :", file)
}

// readIn reads up to one byte over limit of a regular file that is reached without a link.
func readIn(inbox, file string, limit int, missing string) ([]byte, error) {
	root, err := os.OpenRoot(inbox)
	if err != nil {
		return nil, fault(missing, "%v", err)
	}
	defer func() { _ = root.Close() }()
	file = path.Clean(file)
	for part := file; part != "."; part = path.Dir(part) {
		if info, err := root.Lstat(part); err == nil && (info.Mode()&os.ModeSymlink != 0 || part == file && !info.Mode().IsRegular()) {
			return nil, fault("PATH_ESCAPE", "%s is a link, or no regular file", part)
		}
	}
	opened, err := root.Open(file)
	if err != nil {
		return nil, fault(missing, "%s cannot be read in %s; omicos atlas seal builds a package", file, inbox)
	}
	defer func() { _ = opened.Close() }()
	return io.ReadAll(io.LimitReader(opened, int64(limit)+1))
}

func tooLarge(size int) error {
	return need(size <= maxPackage, "PACKAGE_TOO_LARGE", "the manifest and the artifacts may be 2 MiB together")
}

func readPackage(inbox, name string) (stage sealed, err error) {
	if err := checkPath(name); err != nil {
		return stage, err
	}
	ready, err := readIn(inbox, path.Join(name, readyFile), 128, "PACKAGE_NOT_READY")
	if err != nil {
		return stage, err
	}
	manifest, err := readIn(inbox, path.Join(name, manifestFile), maxPackage, "PACKAGE_NOT_READY")
	size := len(manifest)
	stage.seal = store.Hash(manifest)
	if err = cmp.Or(err, tooLarge(size), need(len(ready) <= 128 && strings.EqualFold(strings.TrimSpace(string(withoutBOM(ready))), stage.seal),
		"READY_HASH_MISMATCH", "%s/manifest.json has changed since the package was sealed", name)); err != nil {
		return stage, err
	}
	if err := decodeExactly(withoutBOM(manifest), &stage.Manifest, "DELIVERY_CONTRACT"); err != nil {
		return stage, err
	} else if err := stage.Manifest.check(); err != nil {
		return stage, err
	}
	for _, artifact := range stage.Manifest.Artifacts {
		content, err := readIn(inbox, path.Join(name, artifact.Path), maxPackage, "ARTIFACT_NOT_FOUND")
		size += len(content)
		if err = cmp.Or(err, tooLarge(size), artifact.checkContent(content)); err != nil {
			return stage, err
		}
		stage.Artifacts = append(stage.Artifacts, Stored{artifact, string(content)})
	}
	return stage, nil
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\uFEFF")) }

// decodeExactly wants every member, no other, and no null for a list or text.
func decodeExactly(data jsontext.Value, into any, code string) error {
	if err := json.Unmarshal(data, into, json.RejectUnknownMembers(true)); err != nil {
		return fault(code, "%v", err)
	}
	given, _ := jsonx.Canonical(data)
	whole, _ := jsonx.Canonical(into)
	if bytes.Equal(given, whole) {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(whole))
	for { // up to where they differ
		_, err := decoder.ReadToken()
		if err != nil || !bytes.HasPrefix(given, whole[:decoder.InputOffset()]) {
			return fault(code, "%s is missing or null", decoder.StackPointer())
		}
	}
}

func (a Artifact) checkContent(content []byte) error {
	return cmp.Or(need(len(content) == a.Size, "ARTIFACT_SIZE", "%s is not %d bytes long", a.Path, a.Size),
		need(store.Hash(content) == a.SHA256, "ARTIFACT_HASH_MISMATCH", "%s has changed since the package was sealed", a.Path),
		need(utf8.Valid(content), "ARTIFACT_ENCODING", "%s is not UTF-8 text", a.Path))
}

func isISOTime(text string) bool {
	return slices.ContainsFunc([]string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly},
		func(layout string) bool {
			_, err := time.Parse(layout, strings.Replace(text, " ", "T", 1))
			return err == nil
		})
}

func (m Manifest) check() error {
	problems := []error{
		need(m.SchemaVersion == SchemaVersion, "DELIVERY_CONTRACT", "schema_version is %q, and this omicos knows %q", m.SchemaVersion, SchemaVersion),
		checkID("project_id", m.ProjectID), checkID("task_id", m.TaskID), checkID("run_id", m.RunID), checkID("idempotency_key", m.IdempotencyKey),
		need(m.BaseRevision >= 0, "REVISION_INVALID", "base_revision is negative"),
		oneOf("TASK_STATUS_INVALID", "task_status", m.TaskStatus, "active", "paused", completed, "abandoned"),
		oneOf("RUN_STATUS_INVALID", "run_status", m.RunStatus, succeeded, failed, "stopped", unknown),
		need(m.TaskStatus != completed || len(m.Handoff.PendingConfirmation)+len(m.Handoff.UnknownOperations) == 0,
			"COMPLETION_HAS_PENDING_OPERATIONS", "a completed task has nothing under pending_confirmation or unknown_operations"),
		need(len(m.Artifacts) <= 12 && len(m.Evidence) <= 200 && len(m.Coverage) <= 100, "DELIVERY_LIMIT", "a package holds at most 12 artifacts, 200 pieces of evidence and 100 searches"),
	}
	if err := cmp.Or(problems...); err != nil {
		return err
	}
	for i, a := range m.Artifacts {
		problems = append(problems, checkID("artifact_id", a.ArtifactID), checkPath(a.Path),
			need(!slices.ContainsFunc(m.Artifacts[:i], func(b Artifact) bool { return b.ArtifactID == a.ArtifactID }), "ARTIFACT_DUPLICATE", "two artifacts are %q", a.ArtifactID),
			oneOf("ARTIFACT_TYPE", "the extension of "+a.Path, strings.ToLower(path.Ext(a.Path)), ".md", ".txt", ".json", ".csv"),
			oneOf("ARTIFACT_ORIGIN", "an artifact's origin", a.Origin, generated),
			need(isISOTime(a.GeneratedAt), "ARTIFACT_TIME", "generated_at %q is not an ISO 8601 time", a.GeneratedAt))
	}
	for _, e := range m.Evidence {
		problems = append(problems, checkText("EVIDENCE_CONTRACT", "object_id", e.ObjectID, 2000),
			need(len(e.SourceHash) == 64 && strings.Trim(e.SourceHash, "0123456789abcdef") == "", "EVIDENCE_HASH", "source_hash is a SHA-256 in lower-case hexadecimal"),
			oneOf("EVIDENCE_ORIGIN", "origin", e.Origin, "original", "synthetic_original", generated),
			oneOf("EVIDENCE_RELATION", "relation", e.Relation, "supports", "contradicts", "context"),
			need(e.Locator.Kind() == '{', "EVIDENCE_LOCATOR", "locator is an object"),
			need(e.Origin != generated || e.Relation != "supports", "GENERATED_IS_NOT_INDEPENDENT_SUPPORT", "%s was generated, so it can give context but no support", e.ObjectID))
	}
	for _, c := range m.Coverage {
		problems = append(problems, oneOf("COVERAGE_STATE", "mode", c.Mode, "controlled", "strategy", "manual"),
			oneOf("COVERAGE_STATE", "a search's status", c.Status, completed, empty, failed, unavailable))
	}
	return cmp.Or(problems...)
}

// fingerprint does not depend on the manifest's spacing or order of keys. It covers the artifacts through their hashes.
func (m Manifest) fingerprint() string {
	canonical, _ := jsonx.Canonical(m)
	return store.Hash(canonical)
}
