package notebook

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
	"omicos/kernel"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "1000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func mustParse(t *rapid.T, text string) *Notebook {
	n, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%q %v", text, err)
	}
	return n
}

func drawNotebook(t *rapid.T) *Notebook {
	n := New(kernel.Python)
	for _, source := range rapid.SliceOfN(rapid.String(), 0, 4).Draw(t, "sources") {
		cell := NewCell("c"+string(rune('0'+len(n.Cells))), rapid.SampledFrom([]Kind{Code, Markdown, Raw}).Draw(t, "kind"), source)
		cell.SetResult(1, []kernel.Output{{Type: kernel.Stream, Name: kernel.Stdout, Text: source}})
		n.Cells = append(n.Cells, cell)
	}
	n.layout = layout{
		indent: rapid.SampledFrom([]string{"", " ", "    ", "\t"}).Draw(t, "indent"),
		crlf:   rapid.Bool().Draw(t, "crlf"), finalNewline: rapid.Bool().Draw(t, "newline"), spaced: rapid.Bool().Draw(t, "spaced"),
	}
	return n
}

func TestAnyNotebookReadsBackInAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := drawNotebook(t)
		text := written(t, n)
		reread := mustParse(t, text)
		if again := written(t, reread); again != text || !slices.EqualFunc(n.Cells, reread.Cells, func(a, b Cell) bool {
			return a.ID == b.ID && a.Kind() == b.Kind() && a.Source() == b.Source() && (a.Kind() != Code || b.Outputs()[0].Text == a.Source())
		}) {
			t.Fatalf("%q became %q", text, again)
		}
	})
}

func TestADamagedFileIsRefusedOrSavedAsStrictJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := written(t, drawNotebook(t))
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		to := min(from+rapid.IntRange(0, 30).Draw(t, "lost"), len(text))
		damage := rapid.SampledFrom([]string{"", "\r", " \r ", "NaN", "null", `\ud800`, `"`, "[", "}", ",", "\xff"}).Draw(t, "damage")
		n, err := Parse([]byte(text[:from] + damage + text[to:]))
		if err != nil {
			return
		}
		if saved := written(t, n); !json.Valid([]byte(saved)) || len(mustParse(t, saved).Cells) != len(n.Cells) {
			t.Fatalf("saved as %q", saved)
		}
	})
}

func TestOnlyBadIDsAreReplaced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOf(rapid.SampledFrom([]any{"a", "b", "c", "", "no spaces", "é", 7, nil})).Draw(t, "ids")
		cells := []map[string]any{}
		for _, id := range ids {
			cell := map[string]any{"cell_type": "raw", "source": "same", "id": id}
			if cells = append(cells, cell); id == nil {
				delete(cell, "id")
			}
		}
		data, _ := json.Marshal(map[string]any{"nbformat": 4, "nbformat_minor": 5, "cells": cells})
		n, again := mustParse(t, string(data)), mustParse(t, string(data))
		saved := mustParse(t, written(t, n))
		for i, id := range ids {
			text, _ := id.(string)
			got, deserved := n.Cells[i].ID, ValidID(text) && slices.Index(ids, id) == i
			if !ValidID(got) || n.Index(got) != i || deserved != (got == text) || again.Cells[i].ID != got || saved.Cells[i].ID != got {
				t.Fatalf("cell %d of %v is named %q", i, ids, got)
			}
		}
	})
}
