package atlas

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"omicos/feature"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	_ "omicos/internal/testenv/seeded"
	"omicos/store"
)

type fixture struct {
	*Service
	call  op.Call
	count int
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	ledger, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if report := ledger.Check(); len(report.Problems) > 0 {
			t.Error(report.Problems)
		}
		_ = ledger.Close()
	})
	f := &fixture{Service: New(feature.Host{Project: project.Project{Root: t.TempDir()}, Ledger: ledger}), call: op.Call{Context: context.Background(), Caller: &op.Caller{Role: op.Owner}}}
	must(f.initialize(f.call, op.None{}))
	must(f.createProject(f.call, NewProject{"Project", "p"}))
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func codeOf[T any](_ T, err error) string {
	if err == nil {
		return ""
	}
	return Code(err)
}

func (f *fixture) newTask() string {
	return must(f.createTask(f.call, NewTask{ProjectID: "p", Title: "Task", Objective: "Do it"})).TaskID
}

func (f *fixture) begin(task string, base int) (Run, error) {
	return f.beginRun(f.call, NewRun{task, base, Executor{Kind: "agent", Name: "a", Access: "local_tools"}})
}

// write makes a package without Seal, with one artifact. edit may change the manifest's text.
func (f *fixture) write(run Run, key, report string, edit ...string) string {
	f.count++
	name := fmt.Sprint("stage", f.count)
	manifest := strings.NewReplacer(edit...).Replace(string(jsonx.Raw(Manifest{
		SchemaVersion, "p", run.TaskID, run.RunID, run.BaseRevision, key, "active", succeeded, Handoff{},
		[]Artifact{{"report", "report.md", store.Hash([]byte(report)), len(report), generated, "2026-08-01T10:00:00.123456+00:00"}}, nil, nil,
	})))
	dir := filepath.Join(f.inbox(f.call), name)
	must(0, os.Mkdir(dir, 0o700))
	for file, content := range map[string]string{"report.md": report, manifestFile: manifest, readyFile: store.Hash([]byte(manifest)) + "\r\n"} {
		must(0, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600))
	}
	return name
}

func TestTheAtlasFollowsItsModel(t *testing.T) {
	f := newFixture(t)
	type kept struct {
		id, report, status string
		run                Run
	}
	rapid.Check(t, func(t *rapid.T) {
		task, begun, ended, byKey, revisions := f.newTask(), []Run{}, map[string]bool{}, map[string]*kept{}, []string{}
		expect := func(want, got string) {
			if got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		publishes := func(d *kept) (code string) {
			if d.status == completed {
				return ""
			} else if d.status = failed; d.run.BaseRevision != len(revisions) {
				return "REVISION_CONFLICT"
			}
			d.status, revisions = completed, append(revisions, d.report)
			return ""
		}
		for range rapid.IntRange(1, 12).Draw(t, "steps") {
			action, key := rapid.SampledFrom([]string{"begin", "submit", "submit", "dry", "crash", "retry"}).Draw(t, "action"), rapid.StringMatching("[a-d]").Draw(t, "key")
			earlier := byKey[key]
			switch {
			case action == "begin" || len(begun) == 0:
				base := max(0, len(revisions)-rapid.IntRange(0, 1).Draw(t, "behind"))
				run, err := f.begin(task, base)
				if expect(map[bool]string{false: "REVISION_CONFLICT"}[base == len(revisions)], codeOf(run, err)); err == nil {
					begun = append(begun, run)
				}
			case action == "retry" && earlier != nil:
				expect(publishes(earlier), codeOf(f.publish(f.call, DeliveryRef{earlier.id})))
			case action != "retry":
				d := &kept{run: rapid.SampledFrom(begun).Draw(t, "run"), report: rapid.StringMatching("[xy]").Draw(t, "report"), status: accepted}
				name, want, stored := f.write(d.run, key, d.report), "", false
				switch {
				case earlier != nil && (earlier.run.RunID != d.run.RunID || earlier.report != d.report):
					want = "IDEMPOTENCY_CONFLICT"
				case earlier != nil:
				case ended[d.run.RunID]:
					want = "RUN_ALREADY_FINISHED"
				case action == "dry" && d.run.BaseRevision != len(revisions):
					want = "REVISION_CONFLICT"
				case action == "submit":
					want, stored = publishes(d), true
				default:
					stored = action == "crash"
				}
				if action == "crash" { // the host dies between accepting and publishing
					stage := must(readPackage(f.inbox(f.call), name))
					expect(want, codeOf(within(f.host.Ledger.Update, func(tx store.Tx) (Outcome, error) { return accept(tx, op.Actor{}, stage.Package) })))
				} else {
					expect(want, codeOf(f.submit(f.call, Submission{Package: name, DryRun: action == "dry"})))
				}
				if stored {
					d.id, byKey[key], ended[d.run.RunID] = must(valueOf(f.Service, tasks, task)).Keys[key], d, true
				}
			}
			now := must(f.resume(f.call, TaskRef{TaskID: task}))
			expect(fmt.Sprint(len(revisions), len(begun), len(byKey)), fmt.Sprint(now.CurrentRevision, len(now.Runs), len(now.Deliveries)))
			for i, report := range revisions {
				expect(report, must(f.resume(f.call, TaskRef{task, new(i + 1)})).Task.Artifacts[0].Content)
			}
			for _, d := range byKey {
				expect(d.status+d.report, must(f.deliveryStatus(f.call, DeliveryRef{d.id})).Status+must(f.readDelivery(f.call, DeliveryRef{d.id})).Artifacts[0].Content)
			}
		}
	})
}

func TestABadPackageIsRefusedWithItsCode(t *testing.T) {
	f := newFixture(t)
	run := must(f.begin(f.newTask(), 0))
	evidence := func(origin string) string {
		return `"evidence":[{"source_id":"s","object_id":"1","source_hash":"` + store.Hash(nil) + `","origin":"` + origin + `","locator":{},"claim":"","relation":"supports"}]`
	}
	for _, c := range [][]string{
		{"", `{"schema`, "\uFEFF{\r\n \"schema"},
		{"DELIVERY_CONTRACT", `"1.0"`, `"2.0"`}, {"DELIVERY_CONTRACT", `"failed":[],`, ``}, {"DELIVERY_CONTRACT", `"failed":[]`, `"failed":null`},
		{"DELIVERY_CONTRACT", `"failed":[]`, `"failed":[],"more":[]`}, {"DELIVERY_CONTRACT", `"failed":[]`, `"failed":[],"failed":[]`},
		{"PROJECT_TASK_MISMATCH", `"p"`, `"q"`}, {"RUN_MISMATCH", `"base_revision":0`, `"base_revision":1`}, {"INVALID_IDENTIFIER", `"key"`, `"a/b"`},
		{"COMPLETION_HAS_PENDING_OPERATIONS", `"active"`, `"completed"`, `"unknown_operations":[]`, `"unknown_operations":["x"]`},
		{"PATH_ESCAPE", "report.md", "../report.md"}, {"PATH_ESCAPE", "report.md", "/report.md"}, {"PATH_ESCAPE", "report.md", "c:report.md"},
		{"ARTIFACT_TYPE", "report.md", "report.py"}, {"ARTIFACT_SIZE", `"size":4`, `"size":5`}, {"ARTIFACT_HASH_MISMATCH", `"sha256":"`, `"sha256":"0`},
		{"GENERATED_IS_NOT_INDEPENDENT_SUPPORT", `"evidence":[]`, evidence(generated)}, {"SOURCE_REVOKED", `"evidence":[]`, evidence("original")},
		{"PACKAGE_TOO_LARGE", `"failed":[]`, `"failed":["` + strings.Repeat("x", maxPackage) + `"]`},
	} {
		if outcome, err := f.submit(f.call, Submission{Package: f.write(run, "key", "text", c[1:]...), DryRun: true}); codeOf(outcome, err) != c[0] {
			t.Errorf("%.60q gave %v", c, err)
		}
	}
	for code, spoil := range map[string]func(dir string) error{
		"PACKAGE_NOT_READY":   func(dir string) error { return os.Remove(dir + readyFile) },
		"READY_HASH_MISMATCH": func(dir string) error { return os.WriteFile(dir+manifestFile, []byte("{}"), 0o600) },
		"PATH_ESCAPE": func(dir string) error {
			_ = os.Rename(dir+"report.md", dir+"real.md")
			return os.Symlink("real.md", dir+"report.md")
		},
	} {
		name := f.write(run, "key", "text")
		must(0, spoil(f.inbox(f.call)+"/"+name+"/"))
		if got := codeOf(f.submit(f.call, Submission{Package: name})); got != code {
			t.Errorf("got %s, want %s", got, code)
		}
	}
}

func TestIndexingOfUnknownOutcomeWaitsToBeReconciled(t *testing.T) {
	f := newFixture(t)
	ref := TaskRef{TaskID: f.newTask()}
	if got := codeOf(f.index(f.call, ref)); got != "PUBLISHED_REVISION_REQUIRED" {
		t.Error(got)
	}
	must(f.submit(f.call, Submission{Package: f.write(must(f.begin(ref.TaskID, 0)), "key", `细胞类型: "Doublets" are 5% of all`)}))
	for _, reconciled := range []string{notExecuted, succeeded} { // the host dies before, and then after, the index has changed
		must(0, f.note(new(must(f.toIngest(ref))), processing))
		if got := codeOf(f.index(f.call, ref)); got != "INDEX_REQUIRES_STATUS_RECONCILIATION" {
			t.Error(got)
		} else if got := must(f.reconcile(f.call, ref)).IndexStatus; got != reconciled {
			t.Error(got)
		}
		must(f.index(f.call, ref))
	}
	for text, want := range map[string]int{"细胞": 1, "细胞类型": 1, `"doublets" ARE`: 1, "5%": 1, "6%": 0, "all OR x": 0} {
		if hits := must(f.searchIndex(f.call, IndexQuery{Text: text})).Hits; len(hits) != want {
			t.Errorf("%s found %v", text, hits)
		}
	}
}

// A manifest that is taken has one fingerprint, however it is spaced and escaped.
func FuzzManifest(f *testing.F) {
	seed := string(jsonx.Raw(Manifest{
		SchemaVersion, "p", "t", "r", 0, "k", "active", succeeded, Handoff{Completed: []string{"线"}},
		[]Artifact{{"a", "a.md", "", 0, generated, "2026-08-01 10:00"}}, []Claim{{Locator: []byte(`{"b":1.0,"a":"线"}`)}}, []Search{{}},
	}))
	escaped := strings.ReplaceAll(seed, "线", `\u7ebf`) // as Python writes it
	if err := decodeExactly([]byte(escaped), new(Manifest), "CODE"); err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Add(escaped)
	f.Fuzz(func(t *testing.T, text string) {
		var m, again Manifest
		if decodeExactly([]byte(text), &m, "CODE") != nil {
			return
		}
		_ = m.check()
		if err := decodeExactly(must(jsonx.Marshal(m, jsontext.WithIndent(" "))), &again, "CODE"); err != nil || again.fingerprint() != m.fingerprint() {
			t.Fatal(err, m, again)
		}
	})
}
