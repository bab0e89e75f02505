package svg

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/image/font/sfnt"

	"omicos/figures/svg/syntax"
)

// embeddedFont is a font that the document brings in a data URL.
type embeddedFont struct {
	family       string
	bold, italic bool
	face         *sfnt.Font
}

// embeddedFonts leaves out those that cannot be read, as a browser does.
func embeddedFonts(css string) (fonts []embeddedFont) {
	budget := maxFontBytes
	for _, declarations := range syntax.FontFaces(css) {
		var described font
		var file []byte
		for _, d := range declarations {
			if url, _ := urlOf(d.Value); d.Name == "src" {
				file, _ = dataIn(url)
			}
			described.set(d.Name, d.Value, defaultFontSize)
		}
		if bytes.HasPrefix(file, []byte("wOFF")) {
			file = unpackWOFF(file, &budget)
		}
		if face, err := sfnt.Parse(file); err == nil && len(fonts) < maxFonts {
			fonts = append(fonts, embeddedFont{familyName(described.families), described.bold, described.italic, face})
		}
	}
	return fonts
}

func familyName(text string) string { return strings.ToLower(strings.Trim(text, `"' `)) }

// embeddedGlyph takes the first family that has the character, in its nearest style.
func (r *renderer) embeddedGlyph(key glyphKey) (best glyph, found bool) {
	r.spend(len(key.families) * len(r.fonts))
	for family := range strings.SplitSeq(key.families, ",") {
		family, nearest := familyName(family), -1
		for _, f := range r.fonts {
			likeness := 0
			if f.italic == key.italic {
				likeness += 2
			}
			if f.bold == key.bold {
				likeness++
			}
			if f.family != family || likeness <= nearest {
				continue
			}
			if g, ok := glyphIn(f.face, key.character); r.spend(letterCost*(1+len(g.path))) && ok {
				g.embedded, g.slanted = true, f.italic
				best, nearest = g, likeness
			}
		}
		if nearest >= 0 {
			return best, true
		}
	}
	return glyph{}, false
}

// unpackWOFF gives the TTF or OTF inside a WOFF file, or nil. Its size is taken from budget.
func unpackWOFF(file []byte, budget *int) []byte {
	const headerSize, entrySize, plainHeaderSize, plainEntrySize = 44, 20, 12, 16
	if len(file) < headerSize {
		return nil
	}
	count := int(binary.BigEndian.Uint16(file[12:]))
	if headerSize+count*entrySize > len(file) {
		return nil
	}
	plain := make([]byte, plainHeaderSize+count*plainEntrySize)
	copy(plain, slices.Concat(file[4:8], file[12:14])) // the kind of outlines, and the count
	for i := range count {
		entry := file[headerSize+i*entrySize:]
		number := func(at int) int { return int(binary.BigEndian.Uint32(entry[at:])) }
		offset, packedSize, size := number(4), number(8), number(12)
		if *budget -= size; *budget < 0 || offset+packedSize > len(file) {
			return nil
		}
		table := file[offset : offset+packedSize]
		if packedSize != size {
			reader, err := zlib.NewReader(bytes.NewReader(table))
			if err != nil {
				return nil
			}
			table = make([]byte, size)
			if _, err := io.ReadFull(reader, table); err != nil {
				return nil
			}
		}
		listed := plain[plainHeaderSize+i*plainEntrySize:]
		copy(listed, entry[:4])
		binary.BigEndian.PutUint32(listed[8:], uint32(len(plain)))
		binary.BigEndian.PutUint32(listed[12:], uint32(size))
		plain = append(append(plain, table...), make([]byte, -size&3)...)
	}
	return plain
}

// dataIn decodes a data URL that is in base64.
func dataIn(url string) ([]byte, error) {
	kind, encoded, _ := strings.Cut(url, ",")
	if !strings.HasPrefix(kind, "data:") || !strings.HasSuffix(kind, ";base64") {
		return nil, unsupported("an image that is not embedded as base64, %.40q", url)
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(encoded), ""), "="))
	if err != nil {
		return nil, fmt.Errorf("%w: an image: %w", ErrDamaged, err)
	}
	return data, nil
}
