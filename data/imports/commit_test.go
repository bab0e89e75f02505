package imports

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"omicos/feature"
	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/testenv"
	"omicos/store"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// These are the moments that a random kill seldom hits, set up as a dead host leaves them.
func TestWhatANewHostMakesOfADeadOnesImport(t *testing.T) {
	const content = "gene,count\n"
	write := func(path, text string) error { return os.WriteFile(path, []byte(text), 0o600) }
	link := func(r *record) error { return os.Link(filepath.Join(r.Folder, r.staged()), r.path()) }
	halfway := func(r *record) error {
		r.State, r.BodyComplete, r.Received, r.ManifestSHA256 = Uploading, false, 4, store.Hash([]byte(content[:4]))
		return write(filepath.Join(r.Folder, r.staged()), content[:4]+"bytes that were never confirmed")
	}
	for name, c := range map[string]struct {
		arrange        func(*testing.T, *record)
		found, resumed State
		target         string
	}{
		"before the link": {func(*testing.T, *record) {}, Paused, Completed, content},
		"after the link":  {func(t *testing.T, r *record) { must(t, link(r)) }, Completed, Completed, content},
		"edited since":    {func(t *testing.T, r *record) { must(t, link(r), write(r.path(), content+"more")) }, Failed, Failed, content + "more"},
		"a lookalike":     {func(t *testing.T, r *record) { must(t, write(r.path(), content)) }, Paused, Paused, content},
		"before cleaning": {func(t *testing.T, r *record) { must(t, link(r)); r.end(Completed) }, Completed, Completed, content},
		"halfway":         {func(t *testing.T, r *record) { must(t, halfway(r)) }, Paused, Completed, content},
		"another source":  {func(t *testing.T, r *record) { must(t, halfway(r), write(r.Source, content+"!")) }, Paused, Paused, ""},
		"a source changed past the offset, with its time set back": {func(t *testing.T, r *record) {
			time.Sleep(20 * time.Millisecond) // the file system's clock has ticks
			must(t, halfway(r), write(r.Source, "gene,COUNT\n"), os.Chtimes(r.Source, time.Time{}, time.Unix(0, r.SourceStamp.Modified)))
		}, Paused, Paused, ""},
		"a disguised source": {func(t *testing.T, r *record) {
			must(t, halfway(r), write(r.Source, "GENE,count\n"))
			r.SourceStamp, _ = filehash.StampOf(r.Source)
		}, Paused, Paused, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, _ := project.At(t.TempDir())
			ledger, err := store.Open(t.TempDir())
			source := filepath.Join(t.TempDir(), "counts.csv")
			must(t, err, write(source, content))
			defer func() { _ = ledger.Close() }()
			s, call := New(feature.Host{Project: p, Ledger: ledger}), op.Call{Context: context.Background(), Caller: &op.Caller{}}
			to, toErr := s.destination(call, ".")
			r, err := newRecord(Request{Source: source}, to, 100)
			r.ID, r.State, r.Staged, r.BodyComplete = "one", Committing, true, true
			r.Received, r.ManifestSHA256 = int64(len(content)), store.Hash([]byte(content))
			must(t, toErr, err, os.Mkdir(filepath.Join(r.Folder, r.staging()), 0o700), write(filepath.Join(r.Folder, r.staged()), content))
			c.arrange(t, &r)
			must(t, ledger.Update(func(tx store.Tx) error { return r.put(tx, records) }), s.Start())
			defer s.Close()

			expect := func(want State) {
				var got Receipt
				testenv.Eventually(t, "rest", func() bool { got, _ = s.follow(call, "one"); return !got.State.Moving() && !got.CleanupPending })
				if _, err := os.Stat(filepath.Join(r.Folder, r.staging())); got.State != want || (err != nil) != want.Ended() {
					t.Fatalf("want %s; got %+v, and of its staging %v", want, got, err)
				}
			}
			expect(c.found)
			_, err = s.control(call, ControlInput{Action: Resume, All: true})
			expect(c.resumed)
			if target, _ := os.ReadFile(r.path()); string(target) != c.target || err != nil || len(ledger.Check().Problems) > 0 {
				t.Errorf("the target holds %q; %v; %v", target, err, ledger.Check())
			}
		})
	}
}
