package document

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
	"omicos/notebook"
)

// edited changes, adds, removes and moves some cells. Its new texts and IDs begin with the writer's name.
func edited(t *rapid.T, cells []Cell, writer string) []Cell {
	cells = slices.Clone(cells)
	for step := range rapid.IntRange(0, 5).Draw(t, "edits") {
		fresh, at := fmt.Sprint(writer, step), rapid.IntRange(0, len(cells)).Draw(t, "at")
		if at == len(cells) {
			cells = slices.Insert(cells, rapid.IntRange(0, len(cells)).Draw(t, "to"), Cell{ID: fresh, Kind: notebook.Code, Source: fresh})
			continue
		}
		switch cell := cells[at]; rapid.IntRange(0, 4).Draw(t, "edit") {
		case 0:
			cells[at].Source = fresh
		case 1:
			cells[at].Kind = notebook.Markdown
		case 2:
			cells[at].Tags = []string{fresh}
		case 3:
			cells = slices.Delete(cells, at, at+1)
		default:
			cells = slices.Insert(slices.Delete(cells, at, at+1), rapid.IntRange(0, len(cells)-1).Draw(t, "to"), cell)
		}
	}
	return cells
}

func versions(t *rapid.T) (base, mine, theirs []Cell) {
	for i := range rapid.IntRange(0, 6).Draw(t, "cells") {
		base = append(base, Cell{ID: fmt.Sprint("c", i), Kind: notebook.Code, Source: fmt.Sprint("base", i)})
	}
	return base, edited(t, base, "my"), edited(t, base, "their")
}

func TestOneSidedChangesMergeToThemselves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, changed, _ := versions(t)
		for _, sides := range [][2][]Cell{{changed, base}, {base, changed}, {changed, changed}} {
			if merged, conflicts := Merge(base, sides[0], sides[1]); !slices.EqualFunc(merged, changed, Cell.Equal) || len(conflicts) > 0 {
				t.Fatalf("%v and %v gave %v with %v", sides[0], sides[1], merged, conflicts)
			}
		}
	})
}

func TestAMergeLosesNoEditAndInventsNoConflict(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, mine, theirs := versions(t)
		merged, conflicts := Merge(base, mine, theirs)
		was, my, their, now := ByID(base), ByID(mine), ByID(theirs), ByID(merged)
		if len(now) != len(merged) {
			t.Fatalf("a cell is in %v twice", merged)
		}
		for id, cell := range my {
			if cell.Source != was[id].Source && now[id].Source != cell.Source {
				t.Fatalf("my %v is lost", cell)
			}
		}
		for id, cell := range their {
			if cell.Source != was[id].Source && now[id].Source != cell.Source && (conflicts[id] == nil || !conflicts[id].Equal(cell)) {
				t.Fatalf("their %v is lost", cell)
			}
		}
		for id, cell := range was {
			_, kept := now[id]
			_, conflicted := conflicts[id]
			iLeftIt, theyLeftIt := my[id].Equal(cell), their[id].Equal(cell)
			if conflicted && (iLeftIt || theyLeftIt) {
				t.Fatalf("only one side changed %s", id)
			}
			if kept && (iLeftIt && their[id].ID == "" || theyLeftIt && my[id].ID == "") {
				t.Fatalf("%s was deleted and is back", id)
			}
		}
	})
}

func TestAnAddedCellStaysAfterItsNeighbourWhenOthersMove(t *testing.T) {
	cells := func(ids string) (cells []Cell) {
		for _, id := range ids {
			cells = append(cells, Cell{ID: string(id)})
		}
		return cells
	}
	if merged, _ := Merge(cells("abc"), cells("axbc"), cells("ybca")); !slices.EqualFunc(merged, cells("ybcax"), Cell.Equal) {
		t.Errorf("got %v", merged)
	}
}
