package dialog

import (
	"slices"
	"strings"
)

// Best ranks as a Picker does, for lists too long to rank in the event loop. It returns the
// indexes of the best few of texts, which must be in lower case. It may run in the background.
func Best(texts []string, query string, few int) []int {
	type scored struct{ index, cost int }
	var best []scored
	words := strings.Fields(strings.ToLower(query))
	for i, text := range texts {
		cost, ok := distance(text, words)
		if len(words) > 0 {
			cost += len(text)
		}
		if ok && (len(best) < few || cost < best[few-1].cost) {
			at, _ := slices.BinarySearchFunc(best, cost+1, func(s scored, cost int) int { return s.cost - cost })
			best = slices.Insert(best, at, scored{i, cost})[:min(few, len(best)+1)]
		}
	}
	indexes := make([]int, len(best))
	for i, s := range best {
		indexes[i] = s.index
	}
	return indexes
}
