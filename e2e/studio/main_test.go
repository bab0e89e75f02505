// Package studio tests the capture of figures, their copies, and what is saved of them.
package studio

import (
	"strconv"
	"testing"

	"omicos/execution"
	"omicos/figures/studio"
	"omicos/internal/testenv"
	"omicos/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const line = "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.title('Growth');"

func project(t *testing.T) *testenv.Project {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("omicos.toml", "")
	return p
}

func captured(p *testenv.Project, filter ...string) []*execution.Capture {
	var page store.Page[*execution.Capture]
	p.JSON(&page, append([]string{"figure", "list", "--json"}, filter...)...)
	return page.Items
}

func newest(p *testenv.Project) string { return captured(p)[0].ID }

func show(p *testenv.Project, id string, revision int) (d studio.Detail) {
	p.JSON(&d, "figure", "show", "--json", id, "--revision", strconv.Itoa(revision))
	return d
}

// poppler exports a figure's PDF, and returns what a program prints of it.
func poppler(p *testenv.Project, id, program string, after ...string) string {
	p.T.Helper()
	p.Must("figure", "export", id, "f.pdf", "--force")
	result := testenv.Finish(p.Command(testenv.Program(p.T, program), append([]string{"f.pdf"}, after...)...))
	result.Expect(p.T, 0)
	return result.Stdout
}
