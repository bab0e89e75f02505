package tui

import (
	"encoding/base64"
	"os"
	"testing"
)

func TestTypingPastingAndUndoing(t *testing.T) {
	p := python(t, "")
	u := open(p, small).press("for gene in '基因é':", enter, "print(gene)").sees("│     print(gene)")
	u.press(ctrl('_')).sees("# print(gene)").press(ctrl('z')).loses("# print")
	u.press(end, enter, "\x7f").paste("if True:\r    a = 1\r").saves(p, "for gene in '基因é':\n    print(gene)\nif True:\n    a = 1\n")
	u.press(ctrl('a'), ctrl('c')).receives("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("for gene in ")))
}

func TestFindAndReplaceAcrossCells(t *testing.T) {
	p := python(t, "adata = 1", "#markdown\nAbout **adata**", "print(adata, adata)")
	u := open(p, small).press("/adata").sees("1 of 4").press(enter).sees("2 of 4", "About **adata**")
	u.press(tab, "x", enter).sees("of 3").press(alt("a")).sees("Replaced 3").saves(p, "x = 1", "About **x**", "print(x, x)")
	u.press("z").saves(p, "adata = 1", "About **x**", "print(adata, adata)")
}

func TestTheExternalEditorGetsTheTerminal(t *testing.T) {
	p := python(t, "old")
	p.Write("edit", "#!/bin/sh\n[ -t 0 ] && [ -t 1 ] && echo \"editing $(cat \"$1\")\" && read -r line && echo \"$line\" >\"$1\"\n")
	if err := os.Chmod(p.Path("edit"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "EDITOR="+p.Path("edit"))
	open(p, small).press("e").sees("editing old").press("new = 1", enter).sees("│ new = 1").saves(p, "new = 1")
}

func TestViModeAndOwnKeys(t *testing.T) {
	p := python(t, "")
	configure(p, "vi = true\n[ui.keys.notebook]\nrun-here = ['f5']\n")
	u := open(p, tall).sees("f5 run here").press("junk", enter, "6 * 7", esc).sees("NORMAL")
	u.press("kdd", "\x1b[15~").sees("  42").saves(p, "6 * 7")
}

func TestWrongSettingsAreRefusedAtStart(t *testing.T) {
	p := python(t, "")
	for settings, complaint := range map[string]string{
		"[ui.keys.notebook]\nrun = ['ctl+r']":  `"ctl+r" is not a key`,
		"[ui.keys.notebook]\nrun = ['ctrl+z']": "clashes with",
		"[ui.colors]\naccent = 'blurple'":      "is not a colour",
	} {
		configure(p, settings)
		options := small
		options.Columns = 400
		workbench(p, options).sees("config.toml", complaint)
	}
}

func TestTheMouseEditsAndRuns(t *testing.T) {
	p := python(t, "first", "1 + 41")
	open(p, small).click("41").sees("editing · 2/2").press("1").click("^E run here").sees("  142").click("^P commands").sees("Run all cells")
}

func TestCompletionAndHelpComeFromTheKernel(t *testing.T) {
	p := python(t, "import anndata, numpy, time\nadata = anndata.AnnData(numpy.ones((2, 2)), obs={'leiden': [1, 2], 'lane': [3, 4]})")
	p.Write("counts_table.csv", "")
	u := open(p, tall).press(ctrl('r')).sees("✓", "idle")
	u.press(`adata.obs["l`, tab).sees("│ lane", "│ leiden").press("e", enter).sees(`adata.obs["leiden`)
	u.press(ctrl('u'), "open('counts_t", tab).sees("open('counts_table.csv")
	u.press(ctrl('u'), "time.sleep", shiftTab).sees("Delay execution").press("q")

	u.press("(1000)", ctrl('r')).sees("busy").press("annda", tab).sees("│ anndata  ").press(".", tab).sees("The kernel is busy")
	u.press("typing").sees("anndata.typing")
}

func TestRCompletesAfterDollarAndAt(t *testing.T) {
	p := python(t)
	p.WriteNotebook("a.ipynb", "ir", "d <- data.frame(cluster = 1)\nsetClass('S', representation(assay = 'numeric'))\ns <- new('S')")
	u := open(p, tall).press(ctrl('r')).sees("✓", "idle")
	u.press("d$cl", tab).sees("d$cluster").press("; s@as", tab).sees("s@assay")
}
