package tui

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"omicos/e2e/tui/stock"
	"omicos/e2e/tui/terminal"
	"omicos/internal/testenv"
)

const sixelStart = "\x1bP0;1q"

var sixel = terminal.Options{Columns: 132, Rows: 40, Sixel: true}

func TestAScanpyFigureIsShownZoomedAndSaved(t *testing.T) {
	p := python(t, "import scanpy as sc\nadata = sc.datasets.pbmc68k_reduced()\nsc.pl.umap(adata, color='bulk_labels')")
	u := open(p, sixel).press(ctrl('e')).sees("✓", "F figure", "700×765", "X_umap").receives(sixelStart)
	u.press("F").sees("Figure 1 of 1", "100%").press("+", right).sees("150%")
	u.press("s").sees("Save the figure").press("plots/umap", enter).sees("Saved plots/umap.png")
	if _, err := png.Decode(strings.NewReader(p.Read("plots/umap.png"))); err != nil {
		t.Error(err)
	}
	u.press("o").sees("There is no display")
}

func TestAnRPlotIsShownInHalfBlocksWithoutGraphics(t *testing.T) {
	p := python(t)
	p.WriteNotebook("a.ipynb", "ir", "hist(islands, col = 'red')")
	configure(p, fmt.Sprintf("viewer = 'cp -t %s'\n", p.Dir))
	u := open(p, small).press(ctrl('e')).sees("✓", "▀▀▀")
	u.press("F", "o").sees("Opening")
	testenv.Eventually(t, "the viewer to run", func() bool { return p.Exists("figure.png") })
	u.press("q").command("clear all outputs").loses("▀")
}

func TestAnSVGIsDrawn(t *testing.T) {
	p := python(t, `from IPython.display import SVG
SVG('<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100"><circle cx="50" cy="50" r="40" fill="red"/></svg>')`)
	open(p, sixel).press(ctrl('e')).sees("F figure").receives(sixelStart)
}

func TestMarkdownShowsAttachedAndLocalImagesButNoneFromOutside(t *testing.T) {
	p := python(t)
	picture := stock.Noise(200_000)
	data, _ := base64.StdEncoding.DecodeString(picture)
	p.Write("plots/my gel.png", string(data))
	p.Write("../outside.png", string(data))
	p.Write("a.ipynb", `{"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [{"cell_type": "markdown", "id": "c", "metadata": {},
		"source": "![a](attachment:a.png) ![b](plots/my%20gel.png) ![c](../outside.png)", "attachments": {"a.png": {"image/png": "`+picture+`"}}}]}`)
	open(p, tall).sees("▀", "F figure").press("F").sees("Figure 1 of 2")
}

func TestAHundredMegabyteNotebookOpensScrollsAndSaves(t *testing.T) {
	p := python(t)
	cells := stock.HundredMegabytes()
	p.Write("a.ipynb", stock.Notebook(cells...))
	u := open(p, small).sees("plot(0)", "unverified output", "▀")
	u.press("j").sees("2/41", "F figure").press("F").sees("Figure 1 of 1", "▀").press("q")
	u.press("G").sees("plot(40)", "F figure").press(enter, "re", ctrl('s')).sees("Saved a.ipynb")

	saved := p.Notebook("a.ipynb").Cells
	var kept string
	if err := json.Unmarshal(saved[1].Outputs[0].Data["image/png"], &kept); err != nil || kept != cells[1].PNG || saved[40].Source != "replot(40)" {
		t.Errorf("the large figure or the edit was lost: %v", err)
	}
	for i, cell := range saved {
		if cell.Figures() != 1 {
			t.Errorf("cell %d lost its figure", i)
		}
	}
}
