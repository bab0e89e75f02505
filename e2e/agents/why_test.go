package agents

import (
	"testing"

	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

func TestATrailNamesTheAgentAndWhoApprovedIt(t *testing.T) {
	p := project(t, "")
	approved(p, client.Connect(p), "omicos_run_python", run("open('out.txt', 'w').write('x')", "one"))
	testenv.Contains(t, p.Must("why", "out.txt"), "run by agent python-sdk, approved by ada")
}
