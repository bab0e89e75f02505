package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
	"pgregory.net/rapid"

	"omicos/internal/op"
	_ "omicos/internal/testenv/seeded"
)

type note struct {
	Header
	Text string `json:"text"`
}

var notes = Table[*note]{Kind: "note", KeepHistory: true}

func open(t interface{ Fatal(...any) }, folder string) *Store {
	s, err := Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// model is what a store should hold.
type model struct {
	*Store
	order  []string
	texts  map[string][]string // every revision, by ID
	done   map[string]string
	events int
}

func (m *model) put(t *rapid.T) {
	id, text := rapid.SampledFrom(strings.Fields("a ab b c d e f")).Draw(t, "id"), rapid.StringOf(rapid.RuneFrom([]rune("xY基\"\n"))).Draw(t, "text")
	seen := len(m.texts[id]) + rapid.SampledFrom([]int{0, 0, 0, -1, 1}).Draw(t, "drift")
	operation := Operation{Scope: "test", ID: fmt.Sprint(rapid.IntRange(0, 40).Draw(t, "operation")), Request: []string{id, text}}
	abandon, repeated := rapid.IntRange(0, 5).Draw(t, "abandon") == 0, false
	err := m.Update(func(tx Tx) error {
		if made, err := tx.Done(operation); err != nil || made != "" {
			repeated = made == id
			return err
		}
		if err := errors.Join(notes.Put(tx, &note{Header{ID: id, Revision: seen}, text}), tx.MarkDone(operation, id)); err != nil || !abandon {
			return err
		}
		return errors.New("abandoned")
	})
	request, used := m.done[operation.ID]
	want := op.Code("")
	switch {
	case used && request == id+"/"+text:
		if !repeated {
			t.Fatal("a retry did not find its record")
		}
	case used || seen != len(m.texts[id]):
		want = op.Conflict
	case abandon:
		want = op.Failed
	default:
		if seen == 0 {
			m.order = append(m.order, id)
		}
		m.texts[id], m.done[operation.ID], m.events = append(m.texts[id], text), id+"/"+text, m.events+1
	}
	if op.CodeOf(err) != want {
		t.Fatalf("got %v, want %q", err, want)
	}
}

func (m *model) search(t *rapid.T) {
	query := Query[*note]{
		Limit: rapid.IntRange(1, 4).Draw(t, "limit"), Search: rapid.SampledFrom([]string{"", "y", "基"}).Draw(t, "search"),
		Text: func(n *note) []string { return []string{n.Text} },
	}
	var got, want []string
	for _, id := range slices.Backward(m.order) {
		if strings.Contains(strings.ToLower(m.texts[id][len(m.texts[id])-1]), query.Search) {
			want = append(want, id)
		}
	}
	for more := true; more; more = query.Before != "" {
		_ = m.View(func(tx Tx) error {
			page, err := notes.Page(tx, query)
			if err != nil || page.Next != "" && len(page.Items) != query.Limit || query.Before != "" && len(page.Items) == 0 {
				t.Fatalf("got %+v, %v", page, err)
			}
			for _, item := range page.Items {
				got = append(got, item.ID)
			}
			query.Before = page.Next
			return nil
		})
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func (m *model) verify(t *rapid.T) {
	_ = m.View(func(tx Tx) error {
		for _, id := range slices.Sorted(maps.Keys(m.texts)) {
			for i, text := range m.texts[id] {
				if got, err := notes.GetRevision(tx, id, i+1); err != nil || got.Text != text {
					t.Fatalf("%s at %d: got %+v, %v", id, i+1, got, err)
				}
			}
		}
		return nil
	})
	events, err := m.Events(context.Background(), 0, false)
	if report := m.Check(); err != nil || len(report.Problems) > 0 || len(events) != m.events || report.Records != len(m.order) {
		t.Fatalf("got %+v, %d events, %v", report, len(events), err)
	}
}

func TestAStoreFollowsItsModel(t *testing.T) {
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		folder, _ := os.MkdirTemp(base, "")
		m := &model{Store: open(t, folder), texts: map[string][]string{}, done: map[string]string{}}
		defer func() { _ = m.Close() }()
		m.db.Load().NoSync = true
		t.Repeat(map[string]func(*rapid.T){
			"put": m.put, "put again": m.put, "search": m.search, "": m.verify,
			"rewrite": func(t *rapid.T) {
				if err := m.Rewrite(); err != nil {
					t.Fatal(err)
				}
				m.db.Load().NoSync = true
			},
			"reopen": func(t *rapid.T) {
				_ = m.Close()
				m.Store = open(t, folder)
				m.db.Load().NoSync = true
			},
		})
	})
}

func TestADigestIsThatOfTheSortedRecord(t *testing.T) {
	s := open(t, t.TempDir())
	defer func() { _ = s.Close() }()
	record := &note{Header{ID: "a"}, "é<"}
	if err := s.Update(func(tx Tx) error { return notes.Put(tx, record) }); err != nil {
		t.Fatal(err)
	}
	if want := Hash([]byte(`{"id":"a","revision":1,"text":"é<"}`)); record.Digest != want {
		t.Errorf("got %s, want %s", record.Digest, want)
	}
}

func TestAForeignLedgerIsRefusedAndLeftIntact(t *testing.T) {
	for format, want := range map[string]string{"99": "from a newer omicos", "": "not one that omicos wrote"} {
		path := filepath.Join(t.TempDir(), LedgerFile)
		db, err := bolt.Open(path, 0o600, nil)
		if err != nil {
			t.Fatal(err)
		}
		_ = db.Update(func(tx *bolt.Tx) error {
			return Tx{tx}.put(metaBucket, []byte(formatKey), []byte(format))
		})
		_ = db.Close()
		before, _ := os.ReadFile(path)
		_, err = Open(filepath.Dir(path))
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(before, after) {
			t.Errorf("format %q: got %v", format, err)
		}
	}
}

func TestAWaitForEventsEndsWithTheNextCommit(t *testing.T) {
	s := open(t, t.TempDir())
	defer func() { _ = s.Close() }()
	go func() { _ = s.Update(func(tx Tx) error { return notes.Put(tx, &note{Header: Header{ID: "a"}}) }) }()
	if events, err := s.Events(context.Background(), 0, true); err != nil || len(events) != 1 || events[0].ID != "a" {
		t.Errorf("got %+v, %v", events, err)
	}
}
