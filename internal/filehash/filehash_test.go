package filehash

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func TestAHashIsAlwaysOfThePresentContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "counts")
	rapid.Check(t, func(t *rapid.T) {
		var cache Cache
		for _, content := range rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 3, 4), 1, 5).Draw(t, "contents") {
			// The same size and modification time, as after cp -p.
			if err := errors.Join(os.WriteFile(path, content, 0o600), os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))); err != nil {
				t.Fatal(err)
			}
			if entry, err := cache.Sum(t.Context(), path); err != nil || entry.SHA256 != fmt.Sprintf("%x", sha256.Sum256(content)) {
				t.Fatal(entry, err)
			}
		}
	})
}

func TestALargeFileIsReadOnceAcrossProcesses(t *testing.T) {
	folder := t.TempDir()
	path, first := filepath.Join(folder, "reads"), &Cache{File: filepath.Join(folder, "hashes")}
	if err := os.WriteFile(path, make([]byte, worthWaiting), 0o600); err != nil {
		t.Fatal(err)
	}
	entry, err := first.Sum(t.Context(), path)
	entry.SHA256 = "from the cache"
	if first.Add(path, entry); errors.Join(err, first.Save()) != nil {
		t.Fatal(err)
	}
	if again, _ := (&Cache{File: first.File}).Sum(t.Context(), path); again != entry {
		t.Errorf("got %+v, want %+v", again, entry)
	}
}

func TestWhatHasNoHash(t *testing.T) {
	folder := t.TempDir()
	for path, want := range map[string]error{folder: ErrNotRegular, os.DevNull: ErrNotRegular, folder + "/none": fs.ErrNotExist} {
		if _, err := new(Cache).Sum(t.Context(), path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
	if err := os.WriteFile(folder+"/moved", []byte("now"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := read(t.Context(), folder+"/moved", Stamp{Size: 2}); !errors.Is(err, ErrChanging) {
		t.Errorf("got %v for a file that changed since its stamp", err)
	}
}
