package agents

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"omicos/approval"
	"omicos/e2e/agents/client"
	"omicos/execution"
	"omicos/host"
	"omicos/internal/op"
	projects "omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/internal/testenv"
	"omicos/store"
)

func socketOf(p *testenv.Project) string {
	socket, err := projects.Project{Root: p.Dir}.Socket()
	if err != nil {
		p.T.Fatal(err)
	}
	return socket
}

func dial(p *testenv.Project, role op.Role) *rpc.Client {
	connection, err := rpc.Dial(socketOf(p), op.Caller{Role: role, Session: "test", Via: "test"})
	if err != nil {
		p.T.Fatal(err)
	}
	p.T.Cleanup(connection.Close)
	return connection
}

// example makes a value that fits a schema.
func example(name string, schema *jsonschema.Schema) any {
	is := func(kind string) bool { return schema.Type == kind || slices.Contains(schema.Types, kind) }
	switch {
	case is("object"):
		value := object{}
		for _, member := range schema.Required {
			value[member] = example(member, schema.Properties[member])
		}
		return value
	case is("array"):
		return []any{}
	case is("integer") || is("number"):
		return 1
	case is("boolean"):
		return false
	case strings.HasSuffix(name, "_json"):
		return "{}"
	}
	return "example"
}

// stage readies a project, and returns the arguments for tools that refuse an example before they ask.
func stage(p *testenv.Project) map[string]object {
	p.WriteNotebook("a.ipynb", "python3", "open('ran', 'w')")
	p.Must("call", "omicos_notebook_state", `{"id": "a.ipynb"}`)
	const gated = `{"title": %q, "steps": [{"id": "one", "gate": true, "code": "open('ran', 'w')"}]}`
	var definition, run struct {
		ID       string
		Revision int
	}
	p.JSON(&definition, "call", "omicos_pipeline_define", fmt.Sprintf(`{"definition_json": %q}`, fmt.Sprintf(gated, "staged")))
	p.JSON(&run, "call", "omicos_pipeline_start", fmt.Sprintf(`{"definition_id": %q, "operation_id": "staged"}`, definition.ID))
	waiting(p, 1)
	p.JSON(&struct{ Run any }{&run}, "call", "omicos_pipeline_state", fmt.Sprintf(`{"run_id": %q}`, run.ID))
	p.Must("cell", "init", "staged")
	var cell struct{ ExecutionID string }
	p.JSON(&cell, "call", "bio_run_cell", `{"title": "staged", "code": "import matplotlib.pyplot as plt; plt.plot(); plt.savefig('figures/a.png')"}`)
	const fact = `{"operationId": %q, "title": "T", "text": "T", "kind": "fact", "scope": "project", "sources": [{"kind": "user", "ref": "ada"}]}`
	var memory struct{ ID string }
	p.JSON(&memory, "call", "omicos_memory_propose", fmt.Sprintf(`{"entry_json": %q}`, fmt.Sprintf(fact, "staged")))
	p.Must("research", "init")
	p.Must("research", "experiment", "staged")
	p.Must("call", "artifact_save", `{"name": "example", "sources": ["a.ipynb"], "command": "touch ran"}`)
	p.AtTerminal("", "atlas", "init").Expect(p.T, 0)
	return map[string]object{
		"bio_set_projects_dir":     {"dir": p.Dir},
		"bio_rerun_cell":           {"cellId": "cell_0001"},
		"bio_mark_cell":            {"cellId": "cell_0001"},
		"bio_delete_cell":          {"cellId": "cell_0001"},
		"bio_add_feedback":         {"artifactPath": "figures/cell_0001_a.png"},
		"artifact_save":            {"sources": []string{"a.ipynb"}},
		"research_findings":        {"experiment": "E01"},
		"research_phase":           {"phase": "manuscript"},
		"artifact_reproduce":       {"execute": true},
		"omicos_memory_propose":    {"entry_json": fmt.Sprintf(fact, "another")},
		"omicos_memory_transition": {"id": memory.ID, "action": "confirm"},
		"omicos_figure_save":       {"figure_json": `{"operationId": "a", "title": "T", "source": {"executionId": "` + cell.ExecutionID + `", "artifactId": "figure-1"}}`},
		"omicos_dossier_propose":   {"entry_json": `{"operationId": "a", "title": "T", "finding": "F", "limitations": "L", "sources": [{"kind": "execution", "id": "` + cell.ExecutionID + `"}]}`},
		"omicos_assembly_propose": {"assembly_json": `{"operationId": "a", "title": "T", "layout": {"width": 400, "height": 300,
			"panels": [{"file": "bio-projects/staged/figures/cell_0001_a.png", "width": 400, "height": 300}]}}`},
		"omicos_method_propose": {"pack_json": `{"schema": "omicos.methods/1", "methods": [{"key": "k", "version": "1", "title": "T", "description": "D",
			"body": "B", "authors": ["ada"], "sources": [], "license": {"id": "CC0-1.0", "text": "L"}}]}`},
		"omicos_research_plan_propose": {"plan_json": `{"operationId": "a", "definition": {"title": "T", "objective": "O",
			"steps": [{"id": "one", "title": "T", "risk": "R", "acceptance": "A"}]}}`},
		"research_atlas_write":    {"operation": "create_project", "data_json": `{"title": "staged"}`},
		"omicos_plot_anndata":     {"settings_json": `{"variable": "adata", "plot": "embedding", "embedding": "X_umap"}`},
		"omicos_pipeline_define":  {"definition_json": fmt.Sprintf(gated, "another")},
		"omicos_pipeline_start":   {"definition_id": definition.ID},
		"omicos_pipeline_control": {"run_id": run.ID, "revision": run.Revision, "action": "continue"},
		"omicos_notebook_run":     {"id": "a.ipynb", "cell_id": p.Notebook("a.ipynb").Cells[0].ID},
		"omicos_notebook_update":  {"action": "save", "id": "a.ipynb", "revision": 1, "cells_json": "[]"},
	}
}

// traces is all that a call could have left, apart from the log of decisions.
func traces(p *testenv.Project, owner op.Client) map[string]string {
	found := map[string]string{}
	_ = filepath.WalkDir(filepath.Dir(p.Dir), func(path string, entry fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); !strings.HasPrefix(entry.Name(), "ledger") {
			found[path] = store.Hash(content)
		}
		return nil
	})
	for after := uint64(0); ; {
		events, err := host.OpEvents.Call(context.Background(), owner, host.EventsInput{After: after})
		if err != nil {
			p.T.Fatal(err)
		} else if len(events) == 0 {
			break
		}
		for _, event := range events {
			if after = event.Number; event.Kind != "approval" {
				found[event.Kind+" "+event.ID] = fmt.Sprint(event.Revision)
			}
		}
	}
	status, _ := host.OpStatus.Call(context.Background(), owner, op.None{})
	found["kernels and work"] = fmt.Sprint(len(status.Kernels), status.Work)
	return found
}

func TestNoToolHasAnyEffectWhenDeniedOrUnanswered(t *testing.T) {
	const optIn = "\n[research.atlas]\nallow_writes = true"
	p, ctx := project(t, "wait = 0.05"+optIn), context.Background()
	ignored := client.Connect(p, "--toolsets", "all")
	client.Decode[any](t, ignored.Call("omicos_execution_status", nil))
	p.Write("../home/.config/omicos/config.toml", optIn)
	denied, owner, staged := client.Connect(p, "--toolsets", "all"), dial(p, op.Owner), stage(p)
	before := traces(p, owner)
	for _, tool := range host.Operations().Tools() {
		if tool.Class != op.Approval {
			continue
		}
		schema, _ := tool.Input()
		arguments := example("", schema).(object)
		maps.Copy(arguments, staged[tool.Name])
		if unanswered := ignored.Call(tool.Name, arguments); !strings.Contains(unanswered.Text(), "did not answer") {
			t.Errorf("%s did not ask the owner; if it needs better arguments, add them to stage: %s", tool.Name, unanswered.Text())
			continue
		}
		wait := denied.Begin(tool.Name, arguments, 0)
		var id, title string
		testenv.Eventually(t, "the request", func() bool {
			for _, request := range overview(p).Waiting {
				if request.Tool == tool.Name {
					id, title = request.ID, request.Title
				}
			}
			return id != ""
		})
		if title == "Call "+tool.Name {
			t.Errorf("%s does not tell the owner what it will do; give it an Explain", tool.Name)
		}
		if _, err := approval.OpDecide.Call(ctx, owner, approval.DecideInput{ID: id, Verdict: approval.Verdict{Reason: "not now"}}); err != nil {
			t.Fatal(err)
		}
		refused(t, wait(), "not now")
		if after := traces(p, owner); !maps.Equal(before, after) {
			t.Fatalf("%s changed the project from\n%v\nto\n%v", tool.Name, before, after)
		}
	}
}

func TestAnAgentReachesNothingButTools(t *testing.T) {
	p := project(t, "")
	p.Must("call", execution.ToolHistory.Name)
	agent := dial(p, op.Agent)
	for name, operation := range host.Operations() {
		if !operation.Tool && name != approval.OpOwn.Name && name != execution.OpMemory.Name {
			if err := agent.Call(context.Background(), name, op.None{}, new(any)); op.CodeOf(err) != op.Denied {
				t.Errorf("%s gave an agent %v", name, err)
			}
		}
	}
}
