package execution

import (
	"fmt"
	"testing"

	"omicos/internal/project"
	"omicos/store"
)

func TestReceiptsOlderThanTheIndexAreInIt(t *testing.T) {
	for _, newer := range []int{0, 1} {
		folder := t.TempDir()
		ledger, err := store.Open(folder)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = ledger.Close() }()
		const older = 70
		for i := range older + newer {
			r := &record{Receipt: Receipt{Header: store.Header{ID: fmt.Sprint(i)}, State: Succeeded, Artifacts: []Artifact{{ID: "figure-1"}}}}
			put := r.put
			if i < older {
				put = func(tx store.Tx) error { return receipts.Put(tx, r) }
			}
			if err := ledger.Update(put); err != nil {
				t.Fatal(err)
			}
		}
		s := &Service{project: project.Project{Root: folder}, ledger: ledger}
		first, _ := s.Captures(CaptureQuery{})
		rest, err := s.Captures(CaptureQuery{Before: first.Next})
		if err != nil || len(first.Items)+len(rest.Items) != older+newer || first.Items[0].ExecutionID != fmt.Sprint(older+newer-1) {
			t.Errorf("with %d newer, the pages have %d and %d: %v", newer, len(first.Items), len(rest.Items), err)
		}
	}
}
