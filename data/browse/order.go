package browse

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// inOrder gives names with the folders first, and then by name in any letter case.
func inOrder(names []Name) []Name {
	s := sorter{names, make([]string, len(names))}
	places := make([]place, len(names))
	for i, name := range names {
		s.lowered[i], places[i].index = strings.ToLower(name.Name), i
		if !name.Folder {
			places[i].key = 1
		}
	}
	s.sort(places, 0)
	sorted := make([]Name, len(names))
	for i, p := range places {
		sorted[i] = names[p.index]
	}
	return sorted
}

// sorter takes eight bytes at a time, as a number. Comparing strings, which lie all over memory, is much slower.
type sorter struct {
	names   []Name
	lowered []string
}

type place struct {
	key   uint64
	index int
}

// sort orders places by their keys, and those with equal keys by the bytes from an offset on.
func (s sorter) sort(places []place, offset int) {
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.key, b.key) })
	for len(places) > 0 {
		count := 1
		for count < len(places) && places[count].key == places[0].key {
			count++
		}
		equal := places[:count]
		switch places = places[count:]; {
		case count == 1:
		case offset > 0 && equal[0].key == 0: // the names have ended
			slices.SortFunc(equal, func(a, b place) int { return strings.Compare(s.names[a.index].Name, s.names[b.index].Name) })
		default:
			for i, p := range equal {
				var next [8]byte
				copy(next[:], s.lowered[p.index][min(offset, len(s.lowered[p.index])):])
				equal[i].key = binary.BigEndian.Uint64(next[:])
			}
			s.sort(equal, offset+8)
		}
	}
}
