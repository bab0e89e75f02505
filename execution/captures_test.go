package execution

import "testing"

func TestAFigureIsNamedForTheStatementThatDrewIt(t *testing.T) {
	for code, want := range map[string]string{
		"import scanpy as sc\nx = 1; sc.pl.umap(adata)":                                 "sc.pl.umap(adata)",
		"for gene in genes:\n    plt.hist(gene)":                                        "plt.hist(gene)",
		"class Volcano:\n    def __repr__(self):\n\n        return 'a plot'\nVolcano()": "Volcano()",
		"def draw(x):\n\tplt.plot(x)\ndraw(genes)":                                      "draw(genes)",
		"options(repr.plot.width = 7)\nhist(p)":                                         "hist(p)",
		"size = 3\nImage(\n    data,\n)":                                                "Image(",
	} {
		if got := (&Capture{Code: code, Number: 1, Among: 1}).Gist(); got != want {
			t.Errorf("%q is named %q, want %q", code, got, want)
		}
	}
}
