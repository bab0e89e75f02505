package human

import "testing"

func TestCodeIsHeadedByItsFirstLineOfWork(t *testing.T) {
	for code, want := range map[string]string{
		"# %%\nimport scanpy as sc\r\n\nadata = sc.read('a')\nadata": "adata = sc.read('a')",
		"# %% parameters\nlibrary(ggplot2)\nggplot(shares)":          "ggplot(shares)",
		"import os\nfrom pathlib import Path":                        "import os",
		"imported = 1":                                               "imported = 1",
		"":                                                           "",
	} {
		if got := CodeHeadline(code, 80); got != want {
			t.Errorf("%q is headed %q, not %q", code, got, want)
		}
	}
}
