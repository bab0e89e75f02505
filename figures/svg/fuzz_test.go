package svg

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"slices"
	"testing"
)

func FuzzDrawing(f *testing.F) {
	for _, feature := range features {
		f.Add(feature.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if img, err := drawWhole(page(body)); (err == nil) == (img == nil) || err == nil && img.Rect != image.Rect(0, 0, 40, 10) {
			t.Fatalf("got %v and %v", img, err)
		}
	})
}

// woff holds one table, packed.
func woff(table []byte) []byte {
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	_, _ = writer.Write(table)
	_ = writer.Close()
	entry, _ := binary.Append([]byte("glyf"), binary.BigEndian, []uint32{64, uint32(packed.Len()), uint32(len(table)), 0})
	return slices.Concat([]byte("wOFF\x00\x01\x00\x00....\x00\x01"), make([]byte, 30), entry, packed.Bytes())
}

func FuzzWOFF(f *testing.F) {
	f.Add(woff(make([]byte, 100)))
	f.Add(woff(make([]byte, 1<<20)))
	f.Fuzz(func(t *testing.T, file []byte) {
		const budget = 1 << 16
		if plain := unpackWOFF(file, new(budget)); len(plain) > budget+len(file) {
			t.Fatalf("it was unpacked to %d bytes", len(plain))
		}
	})
}
