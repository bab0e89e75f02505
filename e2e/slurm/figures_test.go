package slurm

import (
	"fmt"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestFiguresOfJobsReachTheGalleryWithTheirCopies(t *testing.T) {
	testenv.Program(t, "Rscript")
	s := newStudy(t)
	s.Write("omicos.toml", fmt.Sprintf("python = %q", testenv.Python(t, testenv.Plots)))
	s.Write("p.toml", `[[steps]]
id = "python"
code = "import matplotlib.pyplot as plt; plt.plot([1, 3]); plt.xlabel('drawn on a node')"
[[steps]]
id = "r"
language = "r"
code = "hist(islands, main = 'drawn on a node')"`)
	s.Must("pipeline", "run", "p.toml", "--slurm")
	var found struct{ Items []struct{ ID string } }
	s.JSON(&found, "figure", "list", "--from", "pipeline", "--json")
	equal(t, "figures", len(found.Items), 2)
	for _, figure := range found.Items {
		s.Must("figure", "export", figure.ID, "copy.pdf", "--force")
		s.Must("figure", "export", figure.ID, "copy.svg", "--force")
		text := testenv.Finish(s.Command(testenv.Program(t, "pdftotext"), "copy.pdf", "-")).Stdout
		equal(t, "the PDF has its text", strings.Contains(text, "drawn on a node"), true)
	}
}
