// Package typeface reads the font of a page's labels, and prepares it for embedding.
package typeface

import (
	"crypto/sha256"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// MaxBytes bounds a font's file.
const MaxBytes = 20_000_000

// bundledSHA256 is that of TTF/SourceSans3-Bold.ttf in Adobe's npm package source-sans 3.52.0.
const bundledSHA256 = "9214b9d95e4231c609802815c2646c98174e2102d0d37f88978a7f8e71006e6a"

var (
	//go:embed SourceSans3-Bold.ttf
	bundled []byte
	//go:embed OFL.txt
	bundledLicence string
)

// The flags of fsType in the OS/2 table.
const (
	restricted   = 0x0002
	permissions  = 0x000c
	noSubsetting = 0x0100
	bitmapsOnly  = 0x0200
)

// Face is a static font that may be embedded.
type Face struct {
	*sfnt.Font
	// Name is its PostScript name.
	Name, SHA256, Licence string
	// CFF says that its outlines are PostScript ones, not TrueType.
	CFF bool

	data   []byte
	tables map[string][]byte
	whole  bool
	cids   []int
}

// Bundled is Source Sans 3 Bold.
func Bundled() (*Face, error) { return Read(bundled, bundledSHA256, bundledLicence) }

// Read checks a TTF or OTF file against its hash, and keeps data without copying.
func Read(data []byte, hash, licence string) (f *Face, err error) {
	f = &Face{SHA256: fmt.Sprintf("%x", sha256.Sum256(data)), Licence: licence, data: data}
	if f.SHA256 != hash {
		return nil, fmt.Errorf("its SHA-256 is %s, not the one declared", f.SHA256)
	} else if f.tables, err = tablesOf(data); err != nil {
		return nil, err
	}
	var flags uint16
	if metrics := f.tables["OS/2"]; len(metrics) >= 10 {
		flags = binary.BigEndian.Uint16(metrics[8:])
	}
	f.CFF = f.tables["CFF "] != nil
	f.whole = f.CFF || flags&noSubsetting != 0
	switch {
	case f.tables["fvar"] != nil || f.tables["CFF2"] != nil:
		return nil, errors.New("it is a variable or CFF2 font; use one of its static files")
	case !f.CFF && len(f.tables["glyf"]) == 0:
		return nil, errors.New("it has only bitmaps, and no outlines")
	case flags&(restricted|permissions) == restricted || flags&bitmapsOnly != 0:
		return nil, errors.New("its maker forbids embedding it (OS/2 fsType)")
	}
	if f.Font, err = sfnt.Parse(data); err != nil {
		return nil, err
	} else if f.Name, err = f.Font.Name(nil, sfnt.NameIDPostScript); err != nil {
		return nil, fmt.Errorf("its PostScript name: %w", err)
	} else if f.CFF {
		f.cids, err = cidsOf(f.tables["CFF "], f.NumGlyphs())
	}
	return f, err
}

func tablesOf(data []byte) (map[string][]byte, error) {
	if kind := string(data[:min(4, len(data))]); kind == "ttcf" {
		return nil, errors.New("it is a collection; use one font from it")
	} else if len(data) < headerSize || !slices.Contains([]string{"\x00\x01\x00\x00", "true", "OTTO"}, kind) {
		return nil, errors.New("it is not a TTF or OTF file")
	}
	cutShort, end := errors.New("it is cut short"), headerSize+entrySize*int(binary.BigEndian.Uint16(data[4:]))
	if end > len(data) {
		return nil, cutShort
	}
	tables := map[string][]byte{}
	for entry := range slices.Chunk(data[headerSize:end], entrySize) {
		offset, size := int(binary.BigEndian.Uint32(entry[8:])), int(binary.BigEndian.Uint32(entry[12:]))
		if offset+size > len(data) {
			return nil, cutShort
		}
		tables[string(entry[:4])] = data[offset : offset+size]
	}
	return tables, nil
}

// Em is the size at which the methods of Font give thousandths of an em, as plain numbers.
const Em fixed.Int26_6 = 1000

// Glyph is how a character is drawn.
type Glyph struct {
	Character rune
	Index     sfnt.GlyphIndex
	// Advance is in thousandths of an em.
	Advance int
}

// Set returns a glyph for each character, and their width in ems. No other font stands in for one that is missing.
func (f *Face) Set(text string) (glyphs []Glyph, width float64, err error) {
	for _, character := range text {
		index, err := f.GlyphIndex(nil, character)
		if err != nil || index == 0 {
			return nil, 0, fmt.Errorf("%s has no %q (%U); change the label, or use a font that has it", f.Name, character, character)
		}
		advance, err := f.GlyphAdvance(nil, index, Em, font.HintingNone)
		if err != nil {
			return nil, 0, err
		}
		glyphs, width = append(glyphs, Glyph{character, index, int(advance)}), width+float64(advance)/float64(Em)
	}
	return glyphs, width, nil
}
