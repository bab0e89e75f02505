package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omicos/internal/op"
)

var scraps = Table[*note]{Kind: "scrap", Quiet: true}

// sample returns a ledger with pages of every kind, some of them stale, and the text of its notes.
func sample(t testing.TB) (file []byte, texts map[string]string) {
	s := open(t, t.TempDir())
	s.db.Load().NoSync = true
	texts = map[string]string{}
	for i := range 260 {
		id := fmt.Sprint("n", i*7%200)
		texts[id] = strings.Repeat(fmt.Sprint("text ", i), 1+i%50/49*900)
		err := s.Update(func(tx Tx) error {
			if err := notes.Put(tx, &note{Header{ID: id, Revision: i / 200}, texts[id]}); err != nil {
				return err
			}
			_ = scraps.Delete(tx, fmt.Sprint(i-1))
			return scraps.Put(tx, &note{Header: Header{ID: fmt.Sprint(i)}})
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	_ = s.Close()
	file, _ = os.ReadFile(s.Path(LedgerFile))
	pages := surveyOf(file)
	return file[:len(pages.uses)*pages.pageSize], texts
}

func readNotes(s *Store, table Table[*note]) (texts map[string]string, err error) {
	texts = map[string]string{}
	err = s.View(func(tx Tx) error {
		page, err := table.Page(tx, Query[*note]{Limit: -1})
		for _, n := range page.Items {
			texts[n.ID] = n.Text
		}
		return err
	})
	return texts, err
}

// endure requires that damage is harmless or reported, and returns what is left after a salvage.
func endure(t *testing.T, folder string, file []byte, want map[string]string) (map[string]string, Salvaged) {
	path := filepath.Join(folder, LedgerFile)
	_ = os.Remove(path)
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Open(folder)
	if err == nil {
		got, unread := readNotes(s, notes)
		report := s.Check()
		_ = s.Close()
		if !report.Damaged {
			if !maps.Equal(got, want) {
				t.Fatalf("the damage was not reported, and %d notes are left: %v", len(got), unread)
			}
			return got, Salvaged{}
		}
	} else if op.CodeOf(err) != op.Damaged {
		t.Fatal(err)
	}
	if Sound(folder) {
		t.Fatal("the ledger passes for sound")
	}
	saved, err := Salvage(folder, func(Tx) error { return nil })
	if kept, _ := os.ReadFile(saved.Kept); err != nil || !bytes.Equal(kept, file) {
		t.Fatalf("the damaged ledger was not kept as it was: %v", err)
	}
	_ = os.Remove(saved.Kept)
	s = open(t, folder)
	defer func() { _ = s.Close() }()
	got, err := readNotes(s, notes)
	if report := s.Check(); err != nil || report.Damaged {
		t.Fatalf("after the salvage: %v, %v", report.Problems, err)
	}
	if left, _ := readNotes(s, scraps); len(left) > 1 && !saved.Unsure {
		t.Fatalf("deleted records are back: %v", left)
	}
	if _, err := s.Events(context.Background(), 0, false); op.CodeOf(err) != op.Conflict {
		t.Fatalf("a view can resume across the salvage: %v", err)
	}
	return got, saved
}

func TestAChangedByteInAnyPageCostsNoNote(t *testing.T) {
	t.Parallel()
	file, want := sample(t)
	pages, random, folder := surveyOf(file), rand.New(rand.NewPCG(1, 2)), t.TempDir()
	byKind := map[uint16][]int{}
	for id, use := range pages.uses {
		page := file[id*pages.pageSize:]
		if kind := native.Uint16(page[8:]); native.Uint64(page) == uint64(id) && (use != free || kind == freeListPage) {
			byKind[kind] = append(byKind[kind], id)
		}
	}
	if len(byKind) != 4 {
		t.Fatalf("want header, branch, leaf and free list pages, got %v", slices.Collect(maps.Keys(byKind)))
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		reported := 0
		for range 25 {
			id, within := byKind[kind][random.IntN(len(byKind[kind]))], random.IntN([]int{16, 80, 80, 1000}[random.IntN(4)])
			damaged := bytes.Clone(file)
			damaged[id*pages.pageSize+within] ^= 1 << random.IntN(8)
			// A note is stored twice, as it has a history.
			got, saved := endure(t, folder, damaged, want)
			if !maps.Equal(got, want) || len(saved.Lost) > 1 {
				t.Fatalf("byte %d of page %d: %d notes are left, and %v", within, id, len(got), saved.Lost)
			} else if saved.Kept != "" {
				reported++
			}
		}
		if reported == 0 {
			t.Errorf("no damage to a page of kind %d was found", kind)
		}
	}
}

func TestWhatIsLeftOfALedgerThatWasCutShortIsSaved(t *testing.T) {
	t.Parallel()
	file, want := sample(t)
	for _, size := range []int{0, 100, len(file) / 2, len(file) * 9 / 10, len(file) - 1} {
		got, saved := endure(t, t.TempDir(), file[:size], want)
		for id, text := range want {
			if whole := bytes.Contains(file[:size], []byte(`"text":"`+text+`"}records/note`)); whole && got[id] != text && saved.Unsure {
				t.Errorf("at %d bytes, %s is in the file and was not saved", size, id)
			}
		}
		if saved.Kept == "" || len(got) < len(want)*size/len(file)*3/4 {
			t.Errorf("at %d of %d bytes, %d of %d notes were saved", size, len(file), len(got), len(want))
		}
	}
}

func TestABadRecordIsNamedAndFallsBackToItsLastGoodRevision(t *testing.T) {
	t.Parallel()
	file, want := sample(t)
	got, saved := endure(t, t.TempDir(), bytes.ReplaceAll(bytes.ReplaceAll(file, []byte("text 201"), []byte("TEXT 201")), []byte("text 100"), []byte("TEXT 100")), want)
	if _, kept := got["n100"]; kept || got["n7"] != "text 1" || len(got) != len(want)-1 ||
		!slices.Equal(saved.Lost, []string{`the note "n100" is lost`, `the note "n7" is back at revision 1 of 2`}) {
		t.Errorf("got %d notes, and %q", len(got), saved.Lost)
	}
}

func FuzzDamage(f *testing.F) {
	file, want := sample(f)
	f.Add(uint16(0), uint16(20), []byte{1})
	f.Add(uint16(9), uint16(8), []byte{1, 0, 255, 255, 255})
	f.Add(uint16(40), uint16(0), make([]byte, 9000))
	f.Fuzz(func(t *testing.T, page, within uint16, patch []byte) {
		damaged := bytes.Clone(file)
		copy(damaged[(int(page)*os.Getpagesize()+int(within)%os.Getpagesize())%len(file):], patch)
		endure(t, t.TempDir(), damaged, want)
	})
}

func TestASealHoldsOnlyUntilTheLedgerIsTouched(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	path := filepath.Join(folder, LedgerFile)
	file, _ := sample(t)
	if err := errors.Join(os.WriteFile(path, file, 0o600), os.Truncate(path, sealFrom), open(t, folder).Close()); err != nil {
		t.Fatal(err)
	}
	if written, _ := os.ReadFile(path + sealSuffix); len(written) == 0 || !bytes.Equal(written, sealOf(path)) {
		t.Fatalf("the seal is %q", written)
	}
	pages := surveyOf(file)
	clear(file[slices.Index(pages.uses, inTree)*pages.pageSize:][:pageHeader])
	_, _ = os.WriteFile(path, file, 0o600), os.Truncate(path, sealFrom)
	if _, err := Open(folder); op.CodeOf(err) != op.Damaged {
		t.Errorf("got %v", err)
	}
}

func TestDamageThatAReadMeetsPreventsTheSeal(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	path := filepath.Join(folder, LedgerFile)
	file, _ := sample(t)
	if err := errors.Join(os.WriteFile(path, bytes.ReplaceAll(file, []byte("text 100"), []byte("TEXT 100")), 0o600), os.Truncate(path, sealFrom)); err != nil {
		t.Fatal(err)
	}
	s := open(t, folder)
	_, unread := readNotes(s, notes)
	_ = s.Close()
	if _, err := os.Stat(path + sealSuffix); op.CodeOf(unread) != op.Damaged || err == nil {
		t.Errorf("the read gave %v, and the seal %v", unread, err)
	}
}

func TestADamagedSummaryHidesNoRecordFromASearch(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	file, _ := sample(t)
	cleared := 0
	for _, e := range entriesIn(file) {
		if strings.HasPrefix(e.bucket, summaryPrefix) {
			clear(e.value)
			cleared++
		}
	}
	if err := os.WriteFile(filepath.Join(folder, LedgerFile), file, 0o600); err != nil || cleared == 0 {
		t.Fatalf("%d summaries were cleared: %v", cleared, err)
	}
	s := open(t, folder)
	defer func() { _ = s.Close() }()
	var found Page[*note]
	err := s.View(func(tx Tx) (err error) {
		found, err = notes.Page(tx, Query[*note]{Search: "text 100", Text: func(n *note) []string { return []string{n.Text} }})
		return err
	})
	if err != nil || len(found.Items) != 1 {
		t.Errorf("found %d: %v", len(found.Items), err)
	}
}
