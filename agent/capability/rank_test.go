package capability

import (
	"slices"
	"testing"
)

func FuzzAnyQueryRanks(f *testing.F) {
	f.Add("单细胞 质控 of the clusters")
	f.Add("\xff细 e")
	all := []Hit{{ID: "sc.tl.leiden", Description: "Cluster cells"}, {ID: "质控", keywords: "qc"}, {}}
	f.Fuzz(func(t *testing.T, query string) {
		if hits := best(all, query+" leiden", len(all)); !slices.Contains(hits, all[0]) || slices.Contains(hits, all[2]) {
			t.Fatal(hits)
		}
	})
}
