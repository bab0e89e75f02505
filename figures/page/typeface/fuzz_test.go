package typeface

import (
	"slices"
	"testing"

	"omicos/store"
)

// FuzzFont overwrites part of one table, or of their directory, since a whole font is too large to mutate well.
func FuzzFont(f *testing.F) {
	for _, table := range []string{"", "head", "maxp", "loca", "glyf", "cmap", "hmtx", "OS/2", "name"} {
		f.Add(table, uint32(4), []byte{0, 1})
	}
	f.Add("head", uint32(50), []byte{1, 0})
	f.Fuzz(func(t *testing.T, table string, at uint32, patch []byte) {
		data := slices.Clone(bundled)
		tables, _ := tablesOf(data)
		part := tables[table]
		if part == nil {
			part = data[:headerSize+entrySize*len(tables)]
		}
		copy(part[int(at)%len(part):], patch)
		face, err := Read(data, store.Hash(data), "")
		if err != nil {
			return
		}
		glyphs, _, _ := face.Set("aé1")
		if program, _, err := face.Embed(glyphs); err == nil && !face.KeyedByCID() {
			if _, err := tablesOf(program); err != nil || len(program) > 2*len(data) {
				t.Fatalf("%d bytes are embedded: %v", len(program), err)
			}
		}
	})
}

func FuzzCFFCharset(f *testing.F) {
	f.Add([]byte("\x01\x00\x04\x01\x00\x01\x01\x01\x02a\x00\x01\x01\x01\x08\x8b\x8b\x8b\x0c\x1e\xa1\x0f\x02\x00\x05\x00\x08"), uint16(10))
	f.Fuzz(func(t *testing.T, cff []byte, glyphs uint16) {
		if cids, err := cidsOf(cff, int(glyphs)); err == nil && cids != nil && (len(cids) < int(glyphs) || len(cids) > int(glyphs)+1<<16) {
			t.Fatalf("%d glyphs have %d CIDs", glyphs, len(cids))
		}
	})
}
