package assembly

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"omicos/figures/assembly"
	"omicos/internal/testenv"
	"omicos/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const python = `
import matplotlib.pyplot as plt, numpy as np
rng = np.random.default_rng(1)
plt.rcParams["font.size"] = 7
fig, ax = plt.subplots(figsize=(3.5, 2.4), layout="constrained")
for shift in range(3): ax.scatter(*rng.normal(2 * shift, 1, (2, 300)), s=5, alpha=0.5, label=f"cluster {shift}")
ax.legend(); ax.set_xlabel("UMAP 1"); fig.savefig("a.pdf"); plt.close()
fig, ax = plt.subplots(figsize=(3.5, 2.4), layout="constrained")
fig.colorbar(ax.imshow(rng.random((8, 12)))); ax.set_ylabel("β cells"); fig.savefig("b.svg"); plt.close()`

const r = `
draw <- function() { par(mar = c(4, 4, 1, 1)); boxplot(len ~ dose, ToothGrowth, col = adjustcolor(2:4, 0.5), ylab = "Length (µm)"); invisible(dev.off()) }
cairo_pdf("c.pdf", 3.5, 2.4, pointsize = 7); draw()
svg("d.svg", 3.5, 2.4, pointsize = 7); draw()
png("e.png", 3.5, 2.4, "in", 7, res = 300); draw()
pdf("plain.pdf"); draw()
pdf("narrow.pdf", family = "Helvetica-Narrow"); draw()`

func describing(files ...string) string {
	return "title = \"Figure 1\"\nwidth = \"183 mm\"\n[[panels]]\nfile = \"" + strings.Join(files, "\"\n[[panels]]\nfile = \"") + "\"\n"
}

func tool(p *testenv.Project, program string, arguments ...string) string {
	p.T.Helper()
	result := testenv.Finish(p.Command(testenv.Program(p.T, program), arguments...))
	if result.Code != 0 || result.Stderr != "" {
		p.T.Fatal(program, result)
	}
	return result.Stdout
}

func TestFourPanelsFromPythonAndR(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Must("exec", python)
	p.Must("exec", "--language", "r", r)
	p.Write("figure.toml", "\ufeff"+strings.ReplaceAll(describing("a.pdf", "b.svg", "c.pdf", "d.svg"), "\n", "\r\n"))
	assemble := []string{"figure", "assemble", "figure.toml", "-o", "figure.pdf"}
	p.Fails(1, []string{"terminal"}, append(assemble, "--yes")...)
	if p.AtTerminal("n\n", assemble...).Expect(t, 1, "183 ×", "d  SVG, vector", "Nothing is redacted"); p.Exists("figure.pdf") {
		t.Fatal("it was exported without consent")
	}
	result := p.AtTerminal("y\n", assemble...)
	result.Expect(t, 0, "revision 1")
	testenv.Contains(t, result.Stdout, store.Hash([]byte(p.Read("figure.pdf"))))

	tool(p, "qpdf", "--check", "figure.pdf")
	tool(p, "pdftoppm", "-png", "figure.pdf", "rendered")
	testenv.Contains(t, tool(p, "pdfinfo", "figure.pdf"), fmt.Sprintf(" %.2f x", 183/25.4*72))
	testenv.Contains(t, tool(p, "pdftotext", "figure.pdf", "-"), "UMAP 1", "Length (µm)")
	testenv.Contains(t, tool(p, "qpdf", "--show-attachment=provenance.json", "figure.pdf"), "omicos.assembly/1", "currentSourceIntegrity", store.Hash([]byte(p.Read("c.pdf"))))
	if fonts := tool(p, "pdffonts", "figure.pdf"); strings.Count(fonts, "\n") < 5 || regexp.MustCompile(` no +(yes|no) +(yes|no) `).MatchString(fonts) {
		t.Error("a font is missing or not embedded:\n", fonts)
	}
	if images := tool(p, "pdfimages", "-list", "figure.pdf"); strings.Count(images, " rgb ") != 2 {
		t.Error("only the heat map and its colour bar are images:\n", images)
	}

	testenv.Contains(t, p.Must("why", "figure.pdf"), "written by export", "read a.pdf", "read d.svg", "written by python [1]", "written by r [1]")
	p.Must("bundle", "figure.pdf", "-o", "crate")
	p.Must("figure", "assemble", "figure.toml", "-o", "figure.svg", "--yes")

	p.Write("other.toml", describing("b.svg", "d.svg", "e.png"))
	for _, name := range []string{"other.svg", "other.png", "other.pdf"} {
		p.AtTerminal("", "figure", "assemble", "other.toml", "-o", name, "--yes", "--attachments", "none").Expect(t, 0, "c  PNG, 29", "not anonymization")
	}
	testenv.Contains(t, p.Read("other.svg"), `width="183mm"`)
	p.Fails(1, []string{"is the source of panel c"}, "figure", "assemble", "other.toml", "-o", "e.png", "--yes")
	p.Write("plain.toml", describing("a.pdf", "plain.pdf"))
	p.AtTerminal("y\n", "figure", "assemble", "plain.toml", "-o", "from plain.pdf").Expect(t, 0, "does not embed Helvetica")
	p.Write("plain.toml", describing("a.pdf", "narrow.pdf"))
	p.Fails(1, []string{"plain.toml:6:", "cairo_pdf"}, "figure", "assemble", "plain.toml")
}

const square = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><rect width="9" height="9"/></svg>`

func TestAChangedSourceBlocksExport(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("a.svg", square)
	p.Write("figure.toml", describing("a.svg"))
	var a assembly.Assembly
	p.JSON(&a, "figure", "assemble", "figure.toml", "--json")
	p.AtTerminal("", "figure", "assembly", "review", a.ID, "approved", "--note", "fine").Expect(t, 0)
	testenv.Contains(t, p.Must("figure", "assemble", "figure.toml"), "revision 2: approved")

	p.Write("a.svg", square+" ")
	if p.Fails(1, []string{"panel a: a.svg has changed"}, "figure", "assembly", "export", a.ID, "out.svg", "--yes"); p.Exists("out.svg") {
		t.Error("a failed export left a file")
	}
	testenv.Contains(t, p.Must("figure", "assembly", "show", a.ID[:8]), "approved fine", "needs-review", "unavailable")
	p.AtTerminal("", "figure", "assembly", "review", a.ID, "approved", "--note", "again").Expect(t, 1, "cannot be approved")
	testenv.Contains(t, p.Must("figure", "assemble", "figure.toml"), a.ID[:8]+", revision 3: draft")
}

func TestMistakesNameTheirLine(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("a.svg", square)
	for says, text := range map[string]string{
		`:1: "colums" is not a field`:      "colums = 2\n" + describing("a.svg"),
		":6: there is no file b.svg":       describing("a.svg", "b.svg"),
		":5: x must be whole pixels":       describing("a.svg") + "x = 1.5",
		":3: panel a: 1441×":               describing("a.svg") + "x = \"5 mm\"",
		":5: panel a: another panel":       describing("a.svg", "a.svg") + "label = \"a\"",
		`:1: a width of 183 pixels is not`: "width = 183\n[[panels]]\nfile = 'a.svg'",
		":1: width must be pixels":         "width = 'wide'\n[[panels]]\nfile = 'a.svg'",
		":4: ":                             describing("../a.svg"),
	} {
		p.Write("f.toml", text)
		p.Fails(1, []string{"f.toml" + says}, "figure", "assemble", "f.toml")
	}
}

func TestFiguresMustBeApprovedFirst(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	var receipt, figure struct{ ID string }
	p.JSON(&receipt, "exec", "--json", "import matplotlib.pyplot as plt; plt.plot([1, 3, 2]); plt.show()")
	p.JSON(&figure, "figure", "save", receipt.ID+"/figure-1", "--title", "Line", "--json")
	propose := func(more string) (a assembly.Assembly) {
		draft := `{"title":"T","layout":{"width":400,"height":300,"panels":[{"figureId":"` + figure.ID + `","x":0,"y":0,"width":400,"height":300,"label":"a"}]},` + more + "}"
		p.JSON(&a, "call", "omicos_assembly_propose", fmt.Sprintf(`{"assembly_json":%q}`, draft))
		return a
	}
	a := propose(`"operationId":"one"`)
	p.AtTerminal("", "figure", "assembly", "export", a.ID, "out.pdf", "--yes").Expect(t, 0, "a  PDF, vector")
	p.Must("figure", "export", figure.ID, "line.svg")
	testenv.Contains(t, p.Must("why", "out.pdf"), "used panel a from python [1]", "plt.plot([1, 3, 2])")
	testenv.Contains(t, p.Must("why", "line.svg"), "used figure-1 from python [1]")
	var shown struct{ Artifacts []struct{ Path string } }
	p.JSON(&shown, "history", receipt.ID, "--json")
	p.Write("copied.png", p.Read(shown.Artifacts[0].Path))
	testenv.Contains(t, p.Must("why", "copied.png"), "written by python [1]", "matched by content")
	approve := []string{"figure", "assembly", "review", a.ID, "approved", "--note", "good"}
	p.AtTerminal("", approve...).Expect(t, 1, "its figure is draft")
	p.AtTerminal("y\n", "figure", "review", figure.ID, "approved", "--revision", "1", "--note", "good").Expect(t, 0)
	if again := propose(`"operationId":"one"`); again.Digest != a.Digest {
		t.Error("a retry made another revision")
	}
	testenv.Contains(t, p.Must("call", "omicos_assembly_state", `{"integrity":true,"id":"`+a.ID+`"}`), `"changed"`, "needs-review")
	p.AtTerminal("", approve...).Expect(t, 1, "there is a revision 2")
	propose(`"operationId":"two","revision":1,"id":"` + a.ID + `"`)
	p.AtTerminal("", approve...).Expect(t, 0)
}

func TestAnExportNamesItsPreference(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	font, err := os.ReadFile(testenv.Root() + "/figures/page/typeface/SourceSans3-Bold.ttf")
	if err != nil {
		t.Fatal(err)
	}
	p.Write("own.ttf", string(font))
	p.Write("a.svg", square)
	p.Write("figure.toml", describing("a.svg"))
	p.Fails(1, []string{"terminal"}, "figure", "preference", "save", "print")
	p.AtTerminal("", "figure", "preference", "save", "print", "--dpi", "100", "--font", "own.ttf", "--font-license", "OFL").Expect(t, 0)
	p.AtTerminal("", "figure", "preference", "save", "print", "--dpi", "300").Expect(t, 0)
	p.AtTerminal("", "figure", "preference", "archive", "print").Expect(t, 0)
	testenv.Contains(t, p.Must("figure", "preference", "list"), "print (archived)", "300", "own.ttf")

	export := []string{"figure", "assemble", "figure.toml", "-o", "out.svg", "--yes", "--preference", "print", "--preference-revision", "1"}
	p.Must(export...)
	testenv.Contains(t, p.Read("out.svg"), `width="366.014mm"`, "preference")
	if p.Must(append(export, "--dpi", "101")...); strings.Contains(p.Read("out.svg"), "preference") {
		t.Error("other settings still name the preference")
	}
	p.Write("own.ttf", string(font)+" ")
	p.Fails(1, []string{"own.ttf", "not the one declared"}, export...)
}
