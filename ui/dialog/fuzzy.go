package dialog

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// rank keeps the items that have the letters of each word of the query in order, the best first.
func rank(items []Item, query string) []Item {
	words := strings.Fields(strings.ToLower(query))
	if len(words) == 0 {
		return items
	}
	type scored struct {
		Item
		cost int
	}
	var kept []scored
	for _, item := range items {
		if cost, ok := distance(strings.ToLower(item.Label+" "+item.Alias), words); ok {
			kept = append(kept, scored{item, cost + len(item.Label)})
		}
	}
	slices.SortStableFunc(kept, func(a, b scored) int { return a.cost - b.cost })
	ranked := make([]Item, len(kept))
	for i := range kept {
		ranked[i] = kept[i].Item
	}
	return ranked
}

// distance is least for whole words, more for parts of words, and most for scattered letters.
func distance(text string, words []string) (cost int, ok bool) {
	const later, midWord, scattered, perGap = 30, 100, 1000, 20
	for _, word := range words {
		if at := strings.Index(text, word); at >= 0 {
			if before, _ := utf8.DecodeLastRuneInString(text[:at]); unicode.IsLetter(before) {
				cost += midWord
			}
			cost += min(at, 1) * later
			continue
		}
		cost += scattered
		rest := text
		for _, letter := range word {
			skipped, after, found := strings.Cut(rest, string(letter))
			if !found {
				return 0, false
			}
			cost, rest = cost+min(len(skipped), 1)*perGap, after
		}
	}
	return cost, true
}
