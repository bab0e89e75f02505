package tui

import (
	"fmt"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func viewing(t *testing.T, name, content string) (*testenv.Project, user) {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write(name, content)
	return p, start(p, small, p.Command(testenv.Binary, "data", "view", name))
}

func results(rows int) string {
	text := []byte("# from DESeq2\n\"\",id,padj,chr\n")
	for row := range rows {
		text = fmt.Appendf(text, "G%d,%05d,%de-4,chr%d\n", row, row, row*7919%10_000, row%4+9)
	}
	return string(text)
}

func TestATableIsSortedFilteredAndSearched(t *testing.T) {
	p, u := viewing(t, "de.csv", results(10_000))
	u.sees("padj", "00007", "row 1 of 10,000 · column 1 of 4").press("G").sees("G9999", "padj", "row 10,000 of")
	u.press("c").sees("Go to a column").press("padj", enter, "S").sees("padj ↓", "9999e-4", "row 1 of")
	u.press("f").sees("Filter by").press("< x", enter).sees("not a number").press("\x7f0.01", enter).sees("padj < 0.01", "row 1 of 100 ", "99e-4")
	u.press("li").sees("rows 100", "distinct 4", "25.0%").press(enter).sees("chr = chr", "row 1 of 25 ")
	u.press("u").sees("row 1 of 100 ").press("u").sees("row 1 of 10,000").press("u").loses("sorted by")
	u.press("/").sees("In all columns").press("g432", enter).sees("row 433 of").press("n").sees("row 4,321 of").press("N").sees("row 433 of")
	u.press("v").sees("Row 433", "row names  G432").press("qA").sees("comma-separated", "# from DESeq2").press("q").loses("DESeq2")
	u.click("id").sees("id ↑").press("li").sees("mean 0.49995", "0.9 – 1").press("qq").exits()
	if p.Exists(".omicos-lab") {
		t.Error("the viewer made a project")
	}
}

func TestAWideTableKeepsItsRowNames(t *testing.T) {
	_, u := viewing(t, "wide.tsv", strings.Repeat("cell\t", 49_999)+"last\n"+"SEPT2"+strings.Repeat("\t0", 49_999)+"\t4711\n")
	u.sees("column 1 of 50,001", "›").press("$").sees("last", "4711", "SEPT2", "‹").press("z").loses("SEPT2").press("^").sees("SEPT2")
}

func TestADamagedTableSaysSoAndIsReadAgain(t *testing.T) {
	p, u := viewing(t, "a.csv", "name,note,n\na,\"one\x1b]0;evil\a\ntwo "+strings.Repeat("long ", 20)+"end\",1\nb,cut")
	u.sees("truncated", "row 1 of 1").press("l", enter).sees(`one\x1b]0;evil`, "end").press("q")
	p.Write("a.csv", "<html>")
	u.press("R").sees("an HTML page").press("s").sees("There is no table here.")
	if strings.Contains(u.Received(), "\x1b]0;evil") {
		t.Error("a cell's escape sequence reached the terminal")
	}
}

func TestAnRDataFrameIsSortedInTheViewer(t *testing.T) {
	p := python(t)
	p.WriteNotebook("a.ipynb", "ir", "cars <- mtcars; cars$third <- cars$mpg / 3")
	u := open(p, small).press(ctrl('e')).sees("✓").press("V").sees("32×12").press(enter).sees("Mazda RX4", "row 1 of 32")
	u.press("$S").sees("third ↓", "Toyota Corolla", "10.8").press("f").sees("Filter by").press("> 10.13333", enter).sees("row 1 of 4 ")
}
