package notebook

import (
	"errors"
	"path/filepath"
	"testing"

	"omicos/internal/atomicfile"
	"omicos/kernel"
)

func TestSupported(t *testing.T) {
	for path, want := range map[string]bool{"a.IPYNB": true, "a.py": true, "a.r": true, "a.RMD": true, "a.Qmd": true, "a.md": false, "py": false} {
		if Supported(path) != want {
			t.Errorf("Supported(%q) is not %v", path, want)
		}
	}
}

func TestATextFileIsWrittenOnlyWhenItsTextChanges(t *testing.T) {
	path := writeFile(t, "a.PY", "\ufeff# %%\r\na")
	n, before := mustRead(t, path), atomicfile.StampOf(path)
	n.Upgrade()
	if n.SavesIDs() || n.SavesOutputs() || n.HasStrayIDs() {
		t.Error("a script claims to hold IDs or outputs")
	}
	n.Cells[0].SetResult(1, []kernel.Output{kernel.Notice("ran")})
	n.RecordInterpreter(kernel.Python, "3.12")
	if after := mustSave(t, n, path); after != before {
		t.Errorf("the file went from %v to %v", before, after)
	}
	n.Cells[0].SetSource("b")
	if _, err := n.Save(path, atomicfile.Stamp{Size: 1}); !errors.Is(err, atomicfile.ErrChanged) {
		t.Errorf("saving over another program's change gave %v", err)
	}
	mustSave(t, n, path)
	sameText(t, "the script", readFile(t, path), "\ufeff# %%\r\nb")
}

func TestTextSurvivesATripThroughIpynb(t *testing.T) {
	for name, text := range map[string]string{
		"a.py": "# ---\n# jupyter:\n#   kernelspec:\n#     display_name: Cells\n#     language: python\n#     name: sc\n# ---\n\n" +
			"# %% Intro [markdown]\n# Text\n\n# %% tags=[\"parameters\"]\n# %time n = 1\n",
		"a.R":   "# %%\nn <- 1\n",
		"a.Rmd": "---\nparams:\n  n: 1\n---\n\nText\n\n```{r, eval=FALSE}\nparams$n\n```\n",
		"a.qmd": "Text\n\n```{python}\n#| error: true\n1 / 0\n```\n",
	} {
		folder := t.TempDir()
		original := mustRead(t, writeFile(t, name, text))
		mustSave(t, original, filepath.Join(folder, "a.ipynb"))
		converted := mustRead(t, filepath.Join(folder, "a.ipynb"))
		if !converted.SavesIDs() || !converted.SavesOutputs() || converted.KernelName() != original.KernelName() {
			t.Errorf("%s became %s", name, written(t, converted))
		}
		mustSave(t, converted, filepath.Join(folder, name))
		sameText(t, name, readFile(t, filepath.Join(folder, name)), text)
	}
}
