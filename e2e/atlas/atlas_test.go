package atlas

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"omicos/approval"
	"omicos/e2e/agents/client"
	"omicos/internal/op"
	projects "omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/internal/testenv"
	"omicos/research/atlas"
)

type object = map[string]any

const sources = "[research.atlas.sources.papers]\npath = 'my papers?.db'\ntable = 'my notes'\nid_column = 'id'\ntext_column = 'body'\n"

func edit(p *testenv.Project, statements string) {
	db, err := sql.Open("sqlite", "file:"+p.Path("my papers%3f.db"))
	if err == nil {
		_, err = db.Exec(statements)
		_ = db.Close()
	}
	if err != nil {
		p.T.Fatal(err)
	}
}

func project(t *testing.T, settings string) *testenv.Project {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Configure(settings + "\n" + sources)
	edit(p, `CREATE TABLE "my notes" (id, body, origin); INSERT INTO "my notes" VALUES
		(1, 'CD3E marks 95% of T cells', 'original'), (2, 'cd3e, says a model', 'generated'), (3, 'MS4A1 marks B cells', NULL)`)
	p.Fails(1, []string{"LEDGER_NOT_INITIALIZED"}, "atlas", "tasks")
	p.Fails(1, []string{"terminal"}, "atlas", "init")
	p.AtTerminal("", "atlas", "init").Expect(t, 0)
	return p
}

func request(operation string, data object) object {
	encoded, _ := json.Marshal(data)
	return object{"operation": operation, "data_json": string(encoded)}
}

// approved makes an agent's write. The owner approves it after meanwhile, which gets what the owner sees.
func approved(p *testenv.Project, agent *client.Agent, operation string, data object, meanwhile ...func(string)) client.Result {
	wait := agent.Begin("research_atlas_write", request(operation, data), 0)
	var overview approval.Overview
	testenv.Eventually(p.T, "the request", func() bool {
		p.JSON(&overview, "approvals", "--json")
		return len(overview.Waiting) > 0
	})
	for _, act := range meanwhile {
		act(p.Must("approvals", overview.Waiting[0].ID))
	}
	p.AtTerminal("", "approve", overview.Waiting[0].ID, "--yes").Expect(p.T, 0)
	return wait()
}

func TestASecondAgentResumesFromTheFirstOnesPackage(t *testing.T) {
	p := project(t, "[research.atlas]\nallow_writes = true")
	begin := func(agent *client.Agent, name string, base int) string {
		executor := object{"kind": "agent", "name": name, "version": nil, "provider": nil, "model": nil, "access": "local_tools"}
		return client.Decode[atlas.Run](t, approved(p, agent, "begin_run", object{"task_id": "markers", "base_revision": base, "executor": executor})).RunID
	}
	first := client.Connect(p, "--toolsets", "atlas")
	approved(p, first, "create_project", object{"title": "PBMC", "project_id": "pbmc"})
	approved(p, first, "create_task", object{"project_id": "pbmc", "task_id": "markers", "title": "Markers", "objective": "Find them", "constraints": []string{}, "source_ids": []string{"papers"}})
	run := begin(first, "first", 0)
	p.Write("report.md", "Cluster 0 holds T cells.")
	p.Write("stage.toml", "\uFEFFnext_steps = ['Check cluster 4']\r\n[[evidence]]\r\nsource_id = 'papers'\r\nobject_id = '1'\r\nclaim = 'CD3E marks T cells'\r\nrelation = 'supports'\r\nlocator = {page = 3}\r\n")
	p.Must("atlas", "seal", "proposal_1", "--run", run, "--notes", "stage.toml", "report.md")
	testenv.Contains(t, p.Must("atlas", "proposals", "markers"), "awaiting_review")
	approved(p, first, "submit_delivery", object{"package": "proposal_1"}, func(shown string) {
		testenv.Contains(t, shown, "revision 1 of markers", "Check cluster 4", "Cluster 0 holds T cells.")
	})
	first.Leave()
	p.Must("stop")

	second := client.Connect(p, "--toolsets", "atlas")
	resumed := client.Decode[atlas.Resumed](t, second.Call("research_atlas_read", request("resume_task", object{"task_id": "markers"})))
	if task := resumed.Task; task.Revision != 1 || task.Handoff.NextSteps[0] != "Check cluster 4" || task.Artifacts[0].Content != "Cluster 0 holds T cells." ||
		task.Executor.Name != "first" || string(task.Evidence[0].Locator) != `{"page":3}` || resumed.Deliveries[0].By.Consent == nil {
		t.Fatalf("%+v", resumed)
	}
	run = begin(second, "second", resumed.CurrentRevision)
	p.Write("report.md", "Cluster 4 holds doublets.")
	p.Must("atlas", "seal", "stage-2", "--run", run, "--status", "completed", "report.md")
	swapped := approved(p, second, "submit_delivery", object{"package": "stage-2"}, func(string) {
		p.Must("atlas", "seal", "other", "--run", run)
		for _, file := range []string{"manifest.json", "READY"} {
			p.Write("atlas-inbox/stage-2/"+file, p.Read("atlas-inbox/other/"+file))
		}
	})
	testenv.Contains(t, swapped.Text(), "READY_HASH_MISMATCH")
	p.Must("atlas", "seal", "stage-3", "--run", run, "--status", "completed", "report.md")
	approved(p, second, "submit_delivery", object{"package": "stage-3"})
	testenv.Contains(t, approved(p, second, "prepare_ingestion", object{"task_id": "markers"}).Text(), `"index_status":"pending"`)
	approved(p, second, "index_revision", object{"task_id": "markers"})
	testenv.Contains(t, second.Call("research_atlas_read", request("search_index", object{"text": "DOUBLET"})).Text(), "Cluster 4 holds")
	testenv.Contains(t, p.Must("atlas", "show", "markers")+p.Must("atlas", "show", "markers", "report.md", "--revision", "1"), "completed, revision 2 of 2", "holds T cells")
}

func TestOfRacingDeliveriesOneWinsAndTheOthersAreKept(t *testing.T) {
	p := project(t, "")
	p.Must("atlas", "new", "Markers", "Find them", "--id", "markers")
	const count = 6
	for i := range count {
		p.Must("atlas", "seal", fmt.Sprint("stage", i), "--run", strings.TrimSpace(p.Must("atlas", "begin", "markers")), "--done", fmt.Sprint("work ", i))
	}
	socket, _ := projects.Project{Root: p.Dir}.Socket()
	owner, err := rpc.Dial(socket, op.Caller{Role: op.Owner, Session: "test"})
	if err != nil {
		t.Fatal(err)
	}
	defer owner.Close()
	var racers sync.WaitGroup
	for i := range 2 * count { // each of them twice
		racers.Go(func() {
			if _, err := atlas.OpSubmit.Call(context.Background(), owner, atlas.Submission{Package: fmt.Sprint("stage", i/2)}); err != nil && atlas.Code(err) != "REVISION_CONFLICT" {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	var resumed atlas.Resumed
	p.JSON(&resumed, "atlas", "show", "markers", "--json")
	losers := slices.DeleteFunc(resumed.Deliveries, func(d atlas.Delivery) bool { return d.Status != "failed" || *d.ErrorType != "REVISION_CONFLICT" })
	if resumed.CurrentRevision != 1 || len(losers) != count-1 {
		t.Fatalf("%+v", resumed)
	}
	testenv.Contains(t, p.Must("atlas", "delivery", losers[0].ID[:20]), "- work ")
	published := 0
	for i := range count {
		if p.Run("atlas", "submit", fmt.Sprint("stage", i)).Code == 0 {
			published++
		}
	}
	if published != 1 {
		t.Errorf("%d packages pass for published", published)
	}
	p.Fails(1, []string{"REVISION_CONFLICT", "is kept"}, "atlas", "retry", losers[0].ID)
}

func TestEvidenceIsSearchedAndCheckedAgainstItsSource(t *testing.T) {
	p := project(t, "")
	p.Fails(1, []string{"SOURCE_NOT_AUTHORIZED"}, "atlas", "new", "T", "O", "--source", "other")
	p.Must("atlas", "new", "Without", "O", "--id", "without")
	p.Fails(1, []string{"SOURCE_NOT_AUTHORIZED"}, "atlas", "evidence", "without", "papers", "CD3E")
	p.Must("atlas", "new", "Markers", "O", "--id", "markers", "--source", "papers")
	for query, want := range map[string]string{"cd3e": "completed 1 true", "95%": "completed 1 false", "C_3E": "empty 0 false", "' OR 1 --": "empty 0 false"} {
		var found atlas.Found
		if p.JSON(&found, "atlas", "evidence", "markers", "papers", query, "--limit", "1", "--json"); fmt.Sprint(found.Status, " ", len(found.Rows), found.Truncated) != want {
			t.Errorf("%s found %+v", query, found)
		}
	}
	run := strings.TrimSpace(p.Must("atlas", "begin", "markers"))
	const notes = "[[evidence]]\nsource_id = 'papers'\nobject_id = '%d'\nclaim = 'c'\nrelation = 'supports'\n"
	p.Write("stage.toml", fmt.Sprintf(notes, 2))
	if p.Fails(1, []string{"GENERATED_IS_NOT"}, "atlas", "seal", "stage", "--run", run, "--notes", "stage.toml"); p.Exists("atlas-inbox/stage") {
		t.Error("a refused package was left")
	}
	p.Write("stage.toml", fmt.Sprintf(notes, 3))
	p.Must("atlas", "seal", "stage", "--run", run, "--notes", "stage.toml")
	p.Must("atlas", "submit", "stage", "--dry-run")
	edit(p, `UPDATE "my notes" SET body = 'retracted'`)
	p.Fails(1, []string{"EVIDENCE_CHANGED"}, "atlas", "submit", "stage")
	edit(p, `ALTER TABLE "my notes" DROP COLUMN body`)
	p.Fails(1, []string{"EVIDENCE_UNAVAILABLE"}, "atlas", "submit", "stage")
	p.Fails(1, []string{"no such column"}, "atlas", "evidence", "markers", "papers", "body")
	p.Configure("")
	p.Fails(1, []string{"SOURCE_REVOKED"}, "atlas", "submit", "stage")
}

func TestTheWriteToolExistsOnlyByTheUsersOwnSetting(t *testing.T) {
	p := project(t, "")
	agent, create := client.Connect(p, "--toolsets", "all"), request("create_project", object{"title": "P"})
	var listed json.RawMessage
	if agent.Ask(&listed, "list_tools", object{}); strings.Contains(string(listed), `"research_atlas_write"`) || !strings.Contains(string(listed), `"research_atlas_read"`) {
		t.Error("the wrong tools are offered")
	}
	encoded, _ := json.Marshal(create)
	p.Fails(1, []string{"WRITES_DISABLED"}, "call", "research_atlas_write", string(encoded))
	for code, arguments := range map[string]object{
		"OPERATION_NOT_ALLOWED": create, "DATA_INVALID": request("resume_task", object{}), "TASK_NOT_FOUND": request("resume_task", object{"task_id": "t"}),
	} {
		if result := agent.Call("research_atlas_read", arguments); !result.IsError || !strings.HasSuffix(result.Text(), ": "+code) {
			t.Errorf("got %q, want %s", result.Text(), code)
		}
	}
	p.Configure("[research.atlas]\nallow_writes = true")
	create["dry_run"] = true
	encoded, _ = json.Marshal(create)
	p.Fails(1, []string{"DRY_RUN_UNSUPPORTED"}, "call", "research_atlas_write", string(encoded))
	if found := p.Must("atlas", "projects"); strings.Count(found, "\n") != 1 {
		t.Error(found)
	}
}
