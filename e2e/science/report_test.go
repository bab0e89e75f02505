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
	var receipt execution.Receipt
	p.JSON(&receipt, "call", "omicos_run_python", `{"code": "import matplotlib.pyplot as plt; plt.plot([1, 2]);", "operation_id": "plot"}`, "--python", testenv.Python(t, testenv.Plots))
	p.Must("call", "omicos_figure_save", `{"figure_json": "{\"operationId\": \"f\", \"title\": \"A line\", \"caption\": \"It rises.\", \"source\": {\"executionId\": \"`+
		receipt.ID+`\", \"artifactId\": \"`+receipt.Artifacts[0].ID+`\"}}"}`)
	p.Must("research", "findings", "E01", "It rose.", "--evidence", receipt.ID)

	p.Must("report", "r.html")
	page := p.Read("r.html")
	testenv.Contains(t, page, "<td>&lt;script&gt;x()&lt;/script&gt; ![leak](secret.png) a|b *CD4* $5</td>", "It rises.", receipt.Artifacts[0].SHA256, "intact", "matplotlib 3.", "nobody has reviewed")
	if strings.Count(page, "data:image/png") != 1 {
		t.Error("not exactly the figure is embedded")
	}
	p.Must("report", "my report.md")
	if files, _ := os.ReadDir(p.Path("my report-figures")); len(files) != 1 || !strings.Contains(p.Read("my report.md"), "(<my%20report-figures/"+files[0].Name()+">)") {
		t.Error(files)
	}
	p.Fails(1, []string{".html or .md"}, "report", "r.ipynb")
}
