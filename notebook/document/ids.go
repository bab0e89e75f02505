package document

import (
	"cmp"
	"slices"
	"strings"

	"omicos/notebook"
)

// mostPairs bounds how many changed cells are compared with how many. Past it, the file has been rewritten.
const mostPairs = 10_000

// keepIDs names the cells of a format without IDs as they were named before: by their source, or
// else by its likeness, or else by their place.
func keepIDs(content *notebook.Notebook, before []Cell) {
	names, taken := make([]string, len(content.Cells)), map[string]bool{}
	name := func(at int, id string) {
		if names[at] == "" && !taken[id] {
			names[at], taken[id] = id, true
		}
	}
	bySource := map[string][]string{}
	for _, cell := range before {
		source := strings.TrimSpace(cell.Source)
		bySource[source] = append(bySource[source], cell.ID)
	}
	var changed []int
	for at, cell := range content.Cells {
		source := strings.TrimSpace(cell.Source())
		if ids := bySource[source]; len(ids) > 0 {
			name(at, ids[0])
			bySource[source] = ids[1:]
		} else {
			changed = append(changed, at)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(before), func(cell Cell) bool { return taken[cell.ID] })
	for _, pair := range alike(content.Cells, changed, missing) {
		name(pair.at, pair.id)
	}
	for _, at := range changed {
		if len(before) == len(content.Cells) {
			name(at, before[at].ID)
		}
		name(at, content.Cells[at].ID)
		name(at, notebook.NewID())
	}
	for at, id := range names {
		content.Cells[at].ID = id
	}
}

// pair is a cell's position, and the ID of a cell that it may have been.
type pair struct {
	at       int
	id       string
	likeness float64
}

// alike pairs changed cells with missing ones that share at least half of their words, the most alike first.
func alike(cells []notebook.Cell, changed []int, missing []Cell) (pairs []pair) {
	if len(changed)*len(missing) > mostPairs {
		return nil
	}
	had := make([]map[string]bool, len(missing))
	for i, old := range missing {
		had[i] = wordsOf(old.Source)
	}
	for _, at := range changed {
		has := wordsOf(cells[at].Source())
		for i, old := range missing {
			shared := 0
			for word := range has {
				if had[i][word] {
					shared++
				}
			}
			if likeness := 2 * float64(shared) / float64(len(has)+len(had[i])); likeness >= 0.5 && old.Kind == cells[at].Kind() {
				pairs = append(pairs, pair{at, old.ID, likeness})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	return pairs
}

func wordsOf(source string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(source, func(r rune) bool { return strings.ContainsRune(" \t\r\n()[],=", r) }) {
		words[word] = true
	}
	return words
}
