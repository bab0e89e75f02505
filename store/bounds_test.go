package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"omicos/internal/op"
)

func TestOldEventsGoAndAViewThatNeedsThemIsTold(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	defer func() { _ = s.Close() }()
	const total = KeptEvents + 5050
	for range total / 1002 {
		_ = s.Update(func(tx Tx) error {
			for range 1002 {
				_ = tx.emit(Event{Kind: "note"})
			}
			return nil
		})
	}
	if report := s.Check(); report.Events != KeptEvents+50 || report.Damaged {
		t.Errorf("got %+v", report)
	}
	for after, want := range map[uint64]op.Code{0: op.Conflict, 4999: op.Conflict, 5000: "", total: "", total + 1: op.Conflict} {
		if events, err := s.Events(context.Background(), after, false); op.CodeOf(err) != want || len(events) > 0 && events[0].Number != after+1 {
			t.Errorf("after %d: got %d events, %v", after, len(events), err)
		}
	}
}

func TestSummariesSkipMostBlocksAndNoMatch(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	defer func() { _ = s.Close() }()
	random, words := rand.New(rand.NewPCG(3, 4)), []string{"Leiden", "线粒体基因", "deadbeef12", `say "Éclair"`, "a\tb\\umap"}
	held := make([]*note, 3000)
	_ = s.Update(func(tx Tx) error {
		for i := range held {
			held[i] = &note{Header{ID: fmt.Sprint(i)}, fmt.Sprint("cell ", i)}
			if i%400 == 399 {
				held[i].Text = words[random.IntN(len(words))]
			}
			_ = notes.Put(tx, held[i])
			if old := held[random.IntN(i+1)]; i%200 == 0 {
				old.Text = words[i/200%len(words)]
				_ = notes.Put(tx, old)
			}
		}
		return nil
	})
	_ = s.View(func(tx Tx) error {
		for _, word := range words {
			var got, want []string
			query := Query[*note]{Limit: 2, Search: strings.ToUpper(word), Text: func(n *note) []string { return []string{n.Text} }}
			for more := true; more; more = query.Before != "" {
				page, _ := notes.Page(tx, query)
				for _, n := range page.Items {
					got = append(got, n.ID)
				}
				query.Before = page.Next
			}
			for _, n := range slices.Backward(held) {
				if n.Text == word {
					want = append(want, n.ID)
				}
			}
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", word, got, want)
			}
		}
		read := 0
		for range notes.listed(tx, 1<<60, []byte("absent")) {
			read++
		}
		if read > 2*blockSize {
			t.Errorf("a search for what is absent reads %d records", read)
		}
		return nil
	})
}

func TestARewriteLosesNoCommitAndFailsNoRead(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	defer func() { _ = s.Close() }()
	var users sync.WaitGroup
	for user := range 4 {
		users.Go(func() {
			for i := range 40 {
				id := fmt.Sprint(user, "-", i)
				err := s.Update(func(tx Tx) error { return notes.Put(tx, &note{Header: Header{ID: id}}) })
				if texts, unread := readNotes(s, notes); err != nil || unread != nil || len(texts) <= i || s.Detached() {
					t.Errorf("%s: %v, %v", id, err, unread)
				}
			}
		})
	}
	for range 20 {
		if err := s.Rewrite(); err != nil {
			t.Error(err)
		}
	}
	users.Wait()
	if report := s.Check(); report.Records != 160 || report.Damaged {
		t.Errorf("got %+v", report)
	}
}
