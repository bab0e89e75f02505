package browse

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func TestTheOrderIsThatOfPlainComparison(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var names []Name
		for _, name := range rapid.SliceOfDistinct(rapid.StringMatching(`(sample_0|SAMPLE_0|é){0,3}[aAÉ1]{1,2}`), rapid.ID).Draw(t, "names") {
			names = append(names, Name{Name: name, Folder: rapid.Bool().Draw(t, "folder")})
		}
		key := func(n Name) string { return map[bool]string{true: "d", false: "f"}[n.Folder] + strings.ToLower(n.Name) }
		want := slices.SortedFunc(slices.Values(names), func(a, b Name) int { return cmp.Or(cmp.Compare(key(a), key(b)), cmp.Compare(a.Name, b.Name)) })
		if got := inOrder(names); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
