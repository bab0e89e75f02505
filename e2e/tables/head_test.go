// Package tables runs omicos data head on files from the programs that write them.
package tables

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func head(p *testenv.Project, arguments ...string) string {
	p.T.Helper()
	var got map[string]any
	p.JSON(&got, append([]string{"data", "head", "--json"}, arguments...)...)
	return fmt.Sprintf("%q", got)
}

func TestHeadPrintsValuesAsWrittenAndLeavesNothing(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("a.csv", "gene,id\nSEPT2,007\n\"two\nlines\x1b]0;x\a\",1.10\n"+strings.Repeat("x,y\n", 20))
	for _, c := range [][2]string{
		{head(p, "a.csv", "-n", "2"), `map["columns":["gene" "id"] "rows":[["SEPT2" "007"] ["two\nlines\x1b]0;x\a" "1.10"]]]`},
		{head(p, "a.csv", "-n", "0"), `map["columns":["gene" "id"] "rows":[]]`},
		{head(p, "a.csv", "-n", "1", "--no-header"), `map["columns":["V1" "V2"] "rows":[["gene" "id"]]]`},
		{p.Must("data", "head", "a.csv"), "gene\tid\nSEPT2\t007\ntwo\\nlines\t1.10\n" + strings.Repeat("x\ty\n", 8)},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	if entries, _ := os.ReadDir(p.Dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestEveryWayThatRWritesATable(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("write.R", `
		x <- data.frame(id = c("007", NA), note = c('5" wide', "b, c"), n = 1:2, row.names = c("SEPT2", "MARCH1"))
		write.csv(x, "a.csv"); write.csv2(x, "b.csv"); write.table(x, "c.txt"); write.table(x, "d.tsv", sep = "\t", quote = FALSE)
		write.table(x, "e.tsv", sep = "\t", col.names = NA); write.csv(x, bzfile("f.csv.bz2")); write.csv(x, gzfile("g.csv.gz"))
		saveRDS(x, "h.csv")`)
	testenv.Finish(p.Command(testenv.Program(t, "Rscript"), "write.R")).Expect(t, 0)
	for _, name := range []string{"a.csv", "b.csv", "c.txt", "d.tsv", "e.tsv", "f.csv.bz2", "g.csv.gz"} {
		if got := head(p, name); got != `map["columns":["" "id" "note" "n"] "rows":[["SEPT2" "007" "5\" wide" "1"] ["MARCH1" "NA" "b, c" "2"]]]` {
			t.Errorf("%s gave %s", name, got)
		}
	}
	p.Fails(1, []string{"h.csv", "RDS"}, "data", "head", "h.csv")
	whole := p.Read("g.csv.gz")
	p.Write("cut.csv.gz", whole[:len(whole)-12])
	p.Fails(1, []string{"cut.csv.gz", "truncated"}, "data", "head", "cut.csv.gz", "--json")
	p.Fails(2, []string{"needs a terminal"}, "data", "view", "a.csv")
}

func TestA10xFolderIsDescribedByItsMatrix(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("pbmc/barcodes.tsv", "x-1\ny-1\n")
	p.Write("pbmc/genes.tsv", "A\nB\nC\n")
	p.Write("pbmc/matrix.mtx", "%%MatrixMarket matrix coordinate integer general\n3 2 1\n1 1 4\n")
	testenv.Contains(t, p.Must("data", "info", "pbmc"), "3 × 2 matrix")
}
