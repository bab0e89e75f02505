// Package corefont has outlines for the 14 standard fonts, which a PDF may name and leave to its viewer, as R's pdf() does.
// They are PDFium's, as in standard_fonts of Mozilla's npm package pdfjs-dist 2.12.313.
package corefont

import (
	"embed"
	"sync"

	"omicos/internal/jsonx"
)

//go:generate sh -c "python3 metrics.py >metrics.json"

var (
	//go:embed *.cff metrics.json
	files embed.FS
	// Licence is that of all the fonts.
	//
	//go:embed LICENSE
	Licence string
)

// Font is measured in thousandths of an em.
type Font struct {
	File  string    `json:"file"`
	Box   []float64 `json:"box"`
	Slant float64   `json:"slant"`
	// Widths has each glyph, by its name.
	Widths map[string]int `json:"widths"`
}

type catalogue struct {
	Fonts     map[string]*Font        `json:"fonts"`
	Encodings map[string]*[256]string `json:"encodings"`
}

var all = sync.OnceValue(func() (c catalogue) {
	data, _ := files.ReadFile("metrics.json") // it is embedded, and tested
	_ = jsonx.Unmarshal(data, &c)
	return c
})

// Named is nil unless the name is that of a standard font.
func Named(name string) *Font { return all().Fonts[name] }

// Encoding names the glyph of each code. Symbol and ZapfDingbats have one of their own name. It is nil if there is none.
func Encoding(name string) *[256]string { return all().Encodings[name] }

// Program is the font in the Compact Font Format.
func (f *Font) Program() []byte {
	data, _ := files.ReadFile(f.File) // it is embedded
	return data
}
