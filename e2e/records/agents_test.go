package records

import (
	"testing"

	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

func proposal(operationID string) client.Object {
	return client.Object{"plan_json": `{"operationId": "` + operationID + `", "definition": {"title": "Batch effects", "objective": "Remove them",
		"steps": [{"id": "qc", "title": "Filter", "risk": "low", "acceptance": "counts"}]}}`}
}

func TestOneAnswerCanSaveAndAcceptAProposal(t *testing.T) {
	p := project(t)
	agent := client.Connect(p, "--toolsets", "research")
	wait := agent.Begin("omicos_research_plan_propose", proposal("one"), 0)
	asked := p.AtTerminal("y\nsound design\n", "approve", waiting(p, 1)[0].ID)
	asked.Expect(t, 0, "Proposed plan: Batch effects", "With a note")
	plan := client.Decode[saved](t, wait())
	if plan.State != "approved" || plan.Author.Kind != "agent" || plan.Review.Note != "sound design" || plan.Review.Actor.Name != "ada" {
		t.Fatalf("got %+v", plan)
	}
	// A retry asks nobody.
	if again := client.Decode[saved](t, agent.Call("omicos_research_plan_propose", proposal("one"))); again != plan {
		t.Fatalf("got %+v", again)
	}
	waiting(p, 0)
}

func TestADraftWaitsInTheQueueAcrossHosts(t *testing.T) {
	p := project(t)
	wait := client.Connect(p, "--toolsets", "research").Begin("omicos_research_plan_propose", proposal("one"), 0)
	p.AtTerminal("", "approve", waiting(p, 1)[0].ID, "--yes").Expect(t, 0)
	plan := client.Decode[saved](t, wait())
	p.Must("stop", "--force")
	p.Must("plan", "list")
	request := waiting(p, 1)[0]
	testenv.Contains(t, plan.State+" "+request.Title, "draft Review the draft plan Batch effects")
	p.AtTerminal("", "approve", request.ID, "--yes").Expect(t, 2, "needs a note")
	p.AtTerminal("", "deny", request.ID, "--yes", "--reason", "no controls").Expect(t, 0)
	testenv.Contains(t, p.Must("plan", "show", plan.ID), "Rejected by owner ada", "no controls")
	waiting(p, 0)
}

func TestConfirmedMemoryReachesAgents(t *testing.T) {
	p := project(t)
	p.Must("memory", "add", "The reference is {{GRCh38}}", "--confirm")
	p.Must("memory", "add", "only proposed")
	p.Must("memory", "add", "for the Scientist", "--session", "scientist", "--confirm")
	agent := client.Connect(p, "--toolsets", "research")
	wait := agent.Begin("omicos_project_memory_write", client.Object{"id": "donors", "text": "Eight donors", "source": "samples.csv"}, 0)
	p.AtTerminal("", "approve", waiting(p, 1)[0].ID, "--yes").Expect(t, 0)
	wait()
	context := agent.Call("omicos_science_context", client.Object{}).Text()
	testenv.Contains(t, context, "{{GRCh38}}", "Eight donors")
	lacks(t, context, "only proposed", "for the Scientist")
	lacks(t, agent.Call("omicos_memory_tree", client.Object{}).Text(), "for the Scientist")
	p.Must("call", "omicos_project_memory_write", `{"id": "donors", "text": "", "source": "ada"}`)
	lacks(t, p.Must("memory", "context"), "Eight donors")
}
