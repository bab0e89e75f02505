package record

import (
	"fmt"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/op"
	_ "omicos/internal/testenv/seeded"
	"omicos/store"
)

type note struct {
	Meta
	Text string `json:"text"`
}

var notes = NewShelf("note", func(n *note) []string { return []string{n.Text} })

func open(t *testing.T) (*store.Store, func(Edit, string) (*note, error)) {
	ledger, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = ledger.Close() })
	call := op.Call{Context: t.Context(), Caller: &op.Caller{Role: op.Owner}}
	return ledger, func(edit Edit, text string) (*note, error) {
		return notes.Save(call, ledger, edit, text, func(_ store.Tx, n *note) error {
			n.Text = text
			return nil
		})
	}
}

func TestRetriesRepeatAndStaleEditsWriteNothing(t *testing.T) {
	ledger, save := open(t)
	rapid.Check(t, func(r *rapid.T) {
		first, _ := save(Edit{OperationID: fmt.Sprint("new-", ledger.Commits())}, "first")
		texts, done := []string{"first"}, map[string][2]any{}
		for range 5 {
			edit := Edit{first.ID + strconv.Itoa(rapid.IntRange(0, 3).Draw(r, "operation")), first.ID, rapid.IntRange(1, len(texts)).Draw(r, "revision")}
			text := rapid.SampledFrom([]string{"a", "b"}).Draw(r, "text")
			saved, err := save(edit, text)
			earlier, used := done[edit.OperationID]
			if fresh := !used && edit.Revision == len(texts); fresh {
				texts, done[edit.OperationID] = append(texts, text), [2]any{edit, text}
			} else if earlier != [2]any{edit, text} {
				if op.CodeOf(err) != op.Conflict {
					r.Fatal("no conflict:", err)
				}
				continue
			}
			if err != nil || saved.Revision != edit.Revision+1 || saved.Text != text || !saved.CreatedAt.Equal(first.CreatedAt) {
				r.Fatal(saved, err)
			}
		}
		for i, text := range texts {
			if page, err := notes.Read(ledger, Query{ID: first.ID, Revision: i + 1}, nil); err != nil || page.Items[0].Text != text {
				r.Fatal(i, page, err)
			}
		}
	})
}

func TestHistoryPagesAndHiddenRecordsAreNotThere(t *testing.T) {
	ledger, save := open(t)
	latest := &note{}
	for i := range store.PageSize + 2 {
		latest, _ = save(Edit{strconv.Itoa(i), latest.ID, latest.Revision}, "text")
	}
	first, _ := notes.Read(ledger, Query{ID: latest.ID[:8], History: true}, nil)
	second, _ := notes.Read(ledger, Query{ID: latest.ID, History: true, Before: first.Next}, nil)
	if len(first.Items) != store.PageSize || len(second.Items) != 2 || second.Items[0].Revision != 2 || second.Next != "" {
		t.Error(first.Next, second)
	}
	if _, err := notes.Read(ledger, Query{ID: latest.ID}, func(*note) bool { return false }); op.CodeOf(err) != op.NotFound {
		t.Error(err)
	}
}
