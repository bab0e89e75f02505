package page

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"slices"
	"strings"
	"testing"

	"omicos/figures/svg/shape"
)

// exportOne reads and writes a panel outside Page.each, which would turn a panic into an error.
func exportOne(t *testing.T, format, export Format, data []byte) []byte {
	p := picture{format: format, data: data}
	if p.read(t.Context(), export) != nil || p.pixels() > 1<<20 {
		return nil
	}
	if export == SVG {
		part, _ := inline(nil, p, "p", shape.BoxAt(0, 0, 9, 9))
		return part
	}
	object, err := p.object()
	if err != nil {
		return nil
	}
	return writePDF(dict{"Root": object})
}

func FuzzSVGPanel(f *testing.F) {
	f.Add(`<style>@font-face{font-family:a;src:url(data:font/woff;base64,AAAA)} g>#a.b{fill:url(#g)}</style><linearGradient id="g">` + stops + `</linearGradient><g><text id="a" class="b" xml:space="preserve">&lt;</text></g>`)
	f.Add(`<pattern id="p" patternUnits="userSpaceOnUse" width="7" height="7"><path id="m" d="M0 0a1 1 0 019 9"/></pattern><mask id="k"><use href="#m" stroke="red"/></mask>` + sheetOf + `fill="url(#p)" mask="url(#k)" opacity=".5"/>`)
	f.Add(`<clipPath id="c"><circle r="9"/></clipPath><a href="x" onclick="y" clip-path="url(#c)"><image width="2" href="data:image/png;base64,` + base64.StdEncoding.EncodeToString(plainPNG()) + `"/></a>`)
	f.Fuzz(func(t *testing.T, content string) {
		exportOne(t, SVG, PDF, drawingOf(content))
		part := exportOne(t, SVG, SVG, drawingOf(content))
		for decoder := xml.NewDecoder(bytes.NewReader(part)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				return
			}
			element, _ := token.(xml.StartElement)
			seen := map[xml.Name]bool{}
			for _, a := range element.Attr {
				if leads := a.Name.Local == "href" && !strings.HasPrefix(a.Value, "#p-") && !strings.HasPrefix(a.Value, "data:image/"); leads || seen[a.Name] {
					t.Fatalf("%s has %v", part, a)
				}
				seen[a.Name] = true
			}
			if err != nil || element.Name.Local == "script" {
				t.Fatalf("%s: %v", part, err)
			}
		}
	})
}

// FuzzPNGChunks makes the checksums itself, so that it gets past them.
func FuzzPNGChunks(f *testing.F) {
	f.Add("gAMA", words(45455), "cHRM", words(31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000))
	f.Add("sRGB", []byte{0}, "eXIf", []byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x01\x00\x00"))
	f.Add("iCCP", slices.Concat(words(144), make([]byte, 12), []byte("RGB "), make([]byte, 16), []byte("acsp"), make([]byte, 88), words(1, 0, 0, 4)), "tRNS", make([]byte, 6))
	f.Fuzz(func(t *testing.T, first string, a []byte, second string, b []byte) {
		if first == "iCCP" {
			a = append([]byte("name\x00\x00"), zipped(a)...)
		}
		pdf := exportOne(t, PNG, PDF, plainPNG(chunk(first, a), chunk(second, b)))
		if head, _, _ := bytes.Cut(pdf, []byte("stream")); bytes.Contains(head, []byte("NaN")) || bytes.Contains(head, []byte("Inf")) {
			t.Fatalf("%s", head)
		}
	})
}

func FuzzJPEG(f *testing.F) {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewGray(image.Rect(0, 0, 1, 1)), nil)
	f.Add(file.Bytes())
	f.Add(slices.Insert(file.Bytes(), 2, []byte("\xff\xe1\x00\x12Exif\x00\x00II*\x00\x08\x00\x00\x00\x00\x00\xff\xff\xe2\x00\x11ICC_PROFILE\x00\x01\x01x")...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if pdf := exportOne(t, JPEG, PDF, data); pdf != nil && !bytes.Contains(pdf, data) {
			t.Fatal("the JPEG is not embedded as it is")
		}
	})
}
