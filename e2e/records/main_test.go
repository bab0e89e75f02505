// Package records drives plans, methods, memory, dossiers and search in the real binary.
package records

import (
	"strings"
	"testing"

	"omicos/approval"
	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	planFile   = "title = 'Batch effects'\nobjective = 'Remove them'\n[[steps]]\nid = 'qc'\ntitle = 'Filter'\nrisk = 'low'\nacceptance = 'counts'\n"
	methodText = "key = 'qc'\nversion = '1.0'\ntitle = 'Doublet removal'\nbody = 'Use scrublet.'\nauthors = ['Ada']\n[license]\nid = 'MIT'\n"
)

type saved struct {
	ID, State string
	Revision  int
	Author    struct{ Kind string }
	Review    struct {
		Note  string
		Actor struct{ Kind, Name string }
	}
}

func project(t *testing.T) *testenv.Project {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Env = append(p.Env, "USER=ada")
	return p
}

func save(p *testenv.Project, arguments ...string) (r saved) {
	p.T.Helper()
	p.JSON(&r, append(arguments, "--json")...)
	return r
}

func decide(p *testenv.Project, arguments ...string) {
	p.T.Helper()
	p.AtTerminal("", append(arguments, "-m", "agreed")...).Expect(p.T, 0)
}

// run returns the ID of the execution.
func run(p *testenv.Project, code string) string {
	p.T.Helper()
	p.Run("exec", code)
	var page struct{ Items []saved }
	p.JSON(&page, "history", "--json")
	return page.Items[0].ID
}

func waiting(p *testenv.Project, count int) []approval.Request {
	p.T.Helper()
	var overview approval.Overview
	testenv.Eventually(p.T, "the requests", func() bool {
		p.JSON(&overview, "approvals", "--json")
		return len(overview.Waiting) == count
	})
	return overview.Waiting
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}
