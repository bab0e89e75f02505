package page

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"omicos/figures/page/typeface"
	"omicos/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// single is a page with one panel, at a dpi that makes a pixel a point.
func single(label string, format Format, data []byte) Page {
	panel := Panel{Frame{Width: 400, Height: 300, Label: label}, map[Format][]byte{format: data}}
	return Page{Size: Size{Width: 400, Height: 300}, DPI: 72, Resolution: 144, Face: must(typeface.Bundled()), Panels: []Panel{panel}}
}

func export(t *testing.T, p Page, format Format, notes *Notes) ([]byte, error) {
	plan, err := p.Plan(t.Context(), format)
	if err != nil {
		return nil, err
	}
	return plan.Export(t.Context(), notes)
}

// tool runs a program on a file, whose path takes the place of FILE. It must succeed and warn of nothing.
func tool(t *testing.T, file []byte, program string, arguments ...string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(testenv.Program(t, program))
	for _, argument := range arguments {
		command.Args = append(command.Args, map[bool]string{true: path, false: argument}[argument == "FILE"])
	}
	result := testenv.Finish(command)
	if result.Code != 0 || result.Stderr != "" {
		t.Fatal(program, result.Code, result.Stderr)
	}
	return []byte(result.Stdout)
}

func rendered(t *testing.T, pdf []byte) image.Image {
	t.Helper()
	tool(t, pdf, "qpdf", "--check", "FILE")
	return must(png.Decode(bytes.NewReader(tool(t, pdf, "pdftoppm", "-png", "-r", "144", "FILE"))))
}

type pdfStream struct {
	Dict map[string]any
	Data []byte
}

// streams are those that qpdf finds, decoded, by their references.
func streams(t *testing.T, pdf []byte) map[string]pdfStream {
	t.Helper()
	var file struct{ Qpdf []json.RawMessage }
	var objects map[string]struct{ Stream *pdfStream }
	if json.Unmarshal(tool(t, pdf, "qpdf", "--json", "--json-key=qpdf", "--json-stream-data=inline", "FILE"), &file) != nil || json.Unmarshal(file.Qpdf[1], &objects) != nil {
		t.Fatal("qpdf's JSON cannot be read")
	}
	all := map[string]pdfStream{}
	for name, object := range objects {
		if object.Stream != nil {
			all[name[len("obj:"):]] = *object.Stream
		}
	}
	return all
}

// alike compares blocks of 8×8 pixels, since renderers smooth edges differently.
func alike(t *testing.T, a, b image.Image) {
	t.Helper()
	const block, tolerance = 8, 0.2
	if a.Bounds() != b.Bounds() {
		t.Fatal("the sizes are", a.Bounds(), b.Bounds())
	}
	inked := false
	for y := 0; y+block <= a.Bounds().Dy(); y += block {
		for x := 0; x+block <= a.Bounds().Dx(); x += block {
			var red, blue float64
			for i := range block * block {
				r1, _, b1, _ := a.At(x+i%block, y+i/block).RGBA()
				r2, _, b2, _ := b.At(x+i%block, y+i/block).RGBA()
				red, blue, inked = red+float64(r1)-float64(r2), blue+float64(b1)-float64(b2), inked || r1 < 0x8000
			}
			if off := max(math.Abs(red), math.Abs(blue)) / (block * block * 0xffff); off > tolerance {
				t.Fatalf("the images differ by %.2f at %d, %d", off, x, y)
			}
		}
	}
	if !inked {
		t.Fatal("the images are blank")
	}
}
