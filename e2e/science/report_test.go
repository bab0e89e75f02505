package science

import (
	"os"
	"strings"
	"testing"

	"omicos/execution"
	"omicos/internal/testenv"
)

func TestTheReportHasFiguresAndSoftwareAndKeepsTextAsText(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	testenv.Contains(t, p.Must("report"), "# study")
	const hostile = `<script>x()</script> ![leak](secret.png) a|b *CD4* $5`
	p.Write("secret.png", "PRIVATE")
	p.Must("research", "init", "--question", hostile)
	p.Must("research", "hypothesis", hostile)
	p.Must("research", "experiment", "Plot", "--hypothesis", "H1")
	p.Write("n.txt", "[1, 2]")
	var receipt execution.Receipt
	p.JSON(&receipt, "call", "omicos_run_python", `{"code": "import matplotlib.pyplot as plt; plt.plot(eval(open('n.txt').read()));", "operation_id": "plot"}`, "--python", testenv.Python(t, testenv.Plots))
	p.Must("call", "omicos_figure_save", `{"figure_json": "{\"operationId\": \"f\", \"title\": \"A line\", \"caption\": \"It rises.\", \"source\": {\"executionId\": \"`+
		receipt.ID+`\", \"artifactId\": \"`+receipt.Artifacts[0].ID+`\"}}"}`)
	var whole struct{ ID string }
	p.JSON(&whole, "call", "omicos_assembly_propose", `{"assembly_json": "{\"operationId\": \"a\", \"title\": \"Figure 1\", \"layout\": {\"width\": 400, \"height\": 300, `+
		`\"panels\": [{\"figureId\": \"`+receipt.ID+"/"+receipt.Artifacts[0].ID+`\", \"width\": 400, \"height\": 300}]}}"}`)
	p.Must("research", "findings", "E01", "It rose.", "--evidence", receipt.ID, "--evidence", "assembly:"+whole.ID[:8])

	p.Must("report", "r.html")
	page := p.Read("r.html")
	testenv.Contains(t, page, "<td>&lt;script&gt;x()&lt;/script&gt; ![leak](secret.png) a|b *CD4* $5</td>", "It rises.", receipt.Artifacts[0].SHA256, "intact", "The code loads matplotlib 3.", "nobody has reviewed",
		`<a href="#figure-`+whole.ID[:8]+`">Figure 1</a>`, `name="figure-`+whole.ID[:8], "<td>n.txt</td>", "<details>")
	if testenv.Contains(t, page, "Panel 1: A line"); strings.Count(page, "data:image/png") != 1 {
		t.Error("not only the assembly is embedded")
	}
	var apart execution.Receipt
	p.JSON(&apart, "exec", "--json", "plt.plot([3, 1]);")
	p.Must("figure", "save", apart.ID+"/figure-1", "--title", "In no assembly")
	p.Must("report", "my report.md")
	if files, _ := os.ReadDir(p.Path("my report-figures")); len(files) != 2 || !strings.Contains(p.Read("my report.md"), "(<my%20report-figures/"+files[0].Name()+">)") {
		t.Error(files)
	}
	if history := p.Must("history"); strings.Contains(history, "export") {
		t.Error("the report's pictures are in the history:\n", history)
	}
	p.Write("n.txt", "[2, 1, 0]")
	testenv.Contains(t, p.Must("report"), "3 sources are no longer as cited", "**Stale:** n.txt has changed")
	p.Fails(1, []string{".html or .md"}, "report", "r.ipynb")
}
