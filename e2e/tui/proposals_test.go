package tui

import (
	"testing"

	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

func TestADraftIsSavedAndThenReviewedWithANote(t *testing.T) {
	p := python(t, "1")
	u := open(p, small).press("4")
	wait := client.Connect(p, "--toolsets", "research").Begin("omicos_research_plan_propose", client.Object{"plan_json": `{"operationId": "1", "definition":
		{"title": "Batch effects", "objective": "Remove them", "steps": [{"id": "qc", "title": "Filter", "risk": "low", "acceptance": "counts"}]}}`}, 0)
	u.sees("Proposed plan: Batch effects").press("G").sees("With a note", "y approve")
	u.press("y").sees("stays a draft")
	u.press(enter)
	wait()
	u.sees("Review the draft plan").press("G").sees("y approve")
	u.press("y").sees("Approve: Review").press("sound design", enter).loses("●1")
	testenv.Contains(t, p.Must("plan", "list"), "approved")
}
