package render

import (
	"os"
	"strings"
	"testing"

	"omicos/ui/theme"
)

// The files in testdata were written by pandas 2.3 and by R's repr package.
func TestDataFrames(t *testing.T) {
	for _, c := range []struct {
		file          string
		width, offset int
		want          string
	}{
		{"pandas.html", 80, 5, `
barcode  n_genes  pct_mito  cell type  batch
────────────────────────────────────────────
AAAC-0       781      3.01  CD4 T      a
AAAC-1      1352      3.79  B          a
...          ...       ...  ...        ...
AAAC-4       522     12.20  NK         c
AAAC-5       782      1.66  CD8 T      c
6 rows × 4 columns`},
		{"pandas_multi.html", 80, 0, `
             CD3E ╌╌╌╌╌  MS4A1 ╌╌╌╌╌╌
group  type  mean    sd   mean     sd
─────────────────────────────────────
ctrl   B      0.0   7.5   15.0   22.5
       NK    30.0  37.5   45.0   52.5
stim   B     60.0  67.5   75.0   82.5
       NK    90.0  97.5  105.0  112.5`},
		{"r.html", 28, 1, `
A data.frame: 32 × 4
                 cyl   disp
               <dbl>  <dbl>
───────────────────────────
Mazda RX4          6    160
Mazda RX4 Wag      6    160
⋮                  ⋮      ⋮
Maserati Bora      8    301
Volvo 142E         4    121
← 1 more · 1 more →`},
	} {
		markup, err := os.ReadFile("testdata/" + c.file)
		if err != nil {
			t.Fatal(err)
		}
		table, ok := ParseTable(string(markup))
		if !ok {
			t.Fatalf("%s is not a table", c.file)
		}
		if got := "\n" + shown(table.Rows(c.width, c.offset, theme.Default())); got != c.want {
			t.Errorf("%s: got%s\nwant%s", c.file, got, c.want)
		}
	}
}

func TestNotATable(t *testing.T) {
	const table = "<table><tr><td>1</table>"
	for name, markup := range map[string]string{
		"text":        "<b>hello</b>",
		"no cells":    "<table></table>",
		"two tables":  table + table,
		"a page":      table + strings.Repeat("<p>Some prose.</p>", 50),
		"a huge grid": "<table>" + strings.Repeat("<tr><td colspan=1000 rowspan=1000>", 100),
	} {
		if _, ok := ParseTable(markup); ok {
			t.Errorf("%s was taken for a table", name)
		}
	}
}
