package show

import (
	"bytes"
	"image"
	"image/png"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	"omicos/kernel"
	"omicos/notebook"
)

func shown(t *testing.T, options Options, text string) string {
	t.Helper()
	picture := image.NewGray(image.Rect(0, 0, 400, 160))
	copy(picture.Pix, bytes.Repeat([]byte{255}, 400*10))
	var figure bytes.Buffer
	if err := png.Encode(&figure, picture); err != nil {
		t.Fatal(err)
	}
	n, cell := notebook.New(kernel.Python), notebook.NewCell("b", notebook.Code, "import "+text)
	cell.SetResult(2, []kernel.Output{
		{Type: kernel.Stream, Text: "10%\r\x1b[32m" + text},
		{Type: kernel.DisplayData, Data: kernel.Bundle{"image/png": jsonx.Raw(figure.Bytes())}},
		{Type: kernel.DisplayData, Data: kernel.Bundle{"x/" + text: jsonx.Raw(1)}},
		kernel.ErrorOutput("KeyError", text),
	})
	n.Cells = []notebook.Cell{notebook.NewCell("a", notebook.Markdown, "*"+text+"*"), cell}
	var out strings.Builder
	if err := Write(&out, n, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAPipeGetsPlainText(t *testing.T) {
	const want = "gene\n\n[2]\n│ import gene\n  gene\n  [figure: image/png, 400×160]\n  [x/gene]\n  KeyError: gene\n\n"
	if got := shown(t, Options{Profile: colorprofile.NoTTY}, "gene"); got != want {
		t.Errorf("got %q", got)
	}
	long := strings.Repeat("gene", 100)
	testenv.Contains(t, shown(t, Options{Profile: colorprofile.NoTTY}, long), "import "+long, "KeyError: "+long)
}

func TestATerminalGetsColoursAndFiguresAndNothingElse(t *testing.T) {
	got := shown(t, Options{Width: 40, Height: 24, Profile: colorprofile.TrueColor},
		"a\x1b]52;c;aGk=\a\x1b[2J\x1b[?1049h\x1bPq#\x1b\\\u009b1A\u202e"+strings.Repeat("b", 90))
	testenv.Contains(t, got, "\x1b[32m", "▀")
	for _, row := range strings.Split(regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(got, ""), "\n") {
		if ansi.StringWidth(row) > 40 || strings.ContainsFunc(row, func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' }) {
			t.Errorf("the row %q is too wide or holds a control", row)
		}
	}
}
