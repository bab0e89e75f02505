package studio

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestCopiesKeepTextAndOutliveTheirKernel(t *testing.T) {
	for _, environment := range []string{testenv.Full, testenv.Plots} {
		t.Run(environment, func(t *testing.T) {
			p := project(t)
			p.Configure(fmt.Sprintf("python = %q\n", testenv.Python(t, environment)))
			p.Must("exec", line+"\nunit = 'kb'\nplt.gca().xaxis.set_major_formatter(lambda x, _: f'{x:g} {unit}');")
			p.Run("exec", "import os; os._exit(0)")
			id := newest(p)
			testenv.Contains(t, poppler(p, id, "pdftotext", "-"), "Growth", "0.4 kb")
			testenv.Contains(t, poppler(p, id, "pdffonts"), "CID TrueType", "yes yes yes")
			p.Must("figure", "export", id, "f.svg")
			testenv.Contains(t, p.Read("f.svg"), ">Growth</text>", "@font-face")
		})
	}
}

func TestDenseLayersBecomeImages(t *testing.T) {
	for language, code := range map[string]string{
		"python": line + "\nimport numpy as np\nplt.scatter(*np.random.randn(2, 60_000), s=1);",
		"r": `d <- data.frame(x = rnorm(25000), y = rnorm(25000)); plot(d, main = "Growth", pch = ".")
			library(ggplot2); ggplot(d, aes(x, y)) + geom_point(shape = ".") + ggtitle("Growth")`,
	} {
		t.Run(language, func(t *testing.T) {
			p := project(t)
			p.Must("exec", "-l", language, code)
			newest(p)
			for _, figure := range captured(p) {
				testenv.Contains(t, poppler(p, figure.ID, "pdftotext", "-"), "Growth")
				p.Must("figure", "export", figure.ID, "f.svg", "--force")
				if svg := p.Read("f.svg"); len(svg) > 1_500_000 || !strings.Contains(svg, "<image") {
					t.Errorf("the SVG of %s has %d bytes, or no image", figure.ID, len(svg))
				}
			}
		})
	}
}

func TestWhichFiguresAreCaptured(t *testing.T) {
	p := project(t)
	p.Run("exec", line+"\nraise KeyboardInterrupt")
	p.Run("exec", line+"\n1 / 0")
	p.Must("exec", "plt.plot([3]); import threading; plt.gcf().lock = threading.Lock()")
	p.Fails(1, []string{"only as .png", "cannot be pickled"}, "figure", "export", newest(p), "f.pdf")
	p.WriteNotebook("a.ipynb", "python3", line)
	p.Must("run", "a.ipynb")
	if data := p.Notebook("a.out.ipynb").Cells[0].Outputs[0].Data; len(data) != 2 {
		t.Errorf("the notebook has %d forms of its figure, not its text and PNG", len(data))
	}
	p.Must("figure", "export", newest(p), "run.png")
	p.Write("p.toml", fmt.Sprintf("title = 'p'\nlanguage = 'python'\n[[steps]]\nid = 'draw'\ncode = %q\n", line))
	p.Must("pipeline", "run", "p.toml")
	testenv.Contains(t, poppler(p, newest(p), "pdftotext", "-"), "Growth")

	var all []string
	for _, c := range captured(p) {
		all = append(all, fmt.Sprint(c.Origin, " ", c.State))
	}
	if got := strings.Join(all, ", "); got != "pipeline succeeded, run succeeded, cell succeeded, cell failed" {
		t.Error("the gallery has", got)
	}
	if len(captured(p, "--from", "run")) != 1 || len(captured(p, "--query", "THREADING")) != 1 {
		t.Error("a filter or a search found the wrong figures")
	}
	if source := show(p, newest(p), 0).Figure.Source; source.Kind != "pipeline" || source.RunID == "" {
		t.Error("a pipeline's figure has the source", source)
	}
}

func TestARemoteKernelDrawsItsOwnCopies(t *testing.T) {
	p := project(t)
	p.Configure(p.SSH().Settings + "\n[profiles.far]\nssh = 'far'\n")
	p.Must("exec", "--profile", "far", "-l", "r", "plot(1:3, main = 'Growth')")
	p.Run("exec", "--profile", "far", "-l", "r", "tools::pskill(Sys.getpid(), tools::SIGHUP); Sys.sleep(9)")
	testenv.Contains(t, poppler(p, newest(p), "pdftotext", "-"), "Growth")
}

func TestTheStyleSkillsFunctionsRun(t *testing.T) {
	p := project(t)
	skill, err := os.ReadFile(filepath.Join(testenv.Root(), "agent/skills/builtin/figure-style/SKILL.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(string(skill), -1)
	testenv.Contains(t, p.Must("exec", blocks[0][1]+`
use_style()
fig, ax = panels()
ax.plot([1, 2], color=colours("ab")["b"], label="b"); ax.set(title="Growth", xlabel="day"); ax.legend()
print("clean", check(fig))
ax.text(0.5, 1.5, "one", size=4); ax.text(0.5, 1.5, "two"); fig.text(0.99, 0.5, "outside")
print(check(fig))`), "clean []", "'one' overlaps 'two'", "'outside' leaves the page", "4 pt is too small", "4 font sizes")
	p.Must("exec", "-l", "r", blocks[1][1]+"use_style(); ggplot2::ggplot(iris, ggplot2::aes(Sepal.Length, Sepal.Width, colour = Species)) + ggplot2::geom_point()")
	testenv.Contains(t, poppler(p, newest(p), "pdfinfo"), "252 x 170 pts")
}
