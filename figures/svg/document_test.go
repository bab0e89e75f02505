package svg

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"omicos/figures/svg/syntax"
	"omicos/internal/testenv"
)

func FuzzAPlainElementIsReadAsXMLReadsIt(f *testing.F) {
	for _, seed := range []string{
		"\n <use xlink:href=\"#m\" x=\" 1\" y1=\"2\n3\" clip-path=\"a>b\" /><g>", `<a b="&lt;"/>`, `<a xmlns="b"/>`, `<a b:c="d"/>`, "<a b=\"\r\n\"/>", `<a b="c"d="e"/>`, `<1/>`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, attributes, rest, plain := syntax.PlainElement(text)
		if !plain {
			return
		}
		source := strings.NewReader(strings.TrimSpace(text[:len(text)-len(rest)]) + rest)
		token, err := newDecoder(source).Token()
		start, _ := token.(xml.StartElement)
		if want := newNode(start, nil); err != nil || isForeign(start.Name) || name != want.name || !slices.Equal(attributes, want.attributes) || source.Len() != len(rest) {
			t.Fatal(name, attributes, rest, "is not", token, err)
		}
	})
}

func TestPlainElementsKeepTheirNamespaceAndTheirLines(t *testing.T) {
	parse := func(text string) (*Document, error) {
		file, err := Open([]byte(`<svg xmlns:s="http://www.w3.org/2000/svg">` + text + "</svg>"))
		if err != nil {
			t.Fatal(err)
		}
		return file.Parse()
	}
	d, err := parse(`<g><path/><path/><path/></g><s:g xmlns="other"><s:g><s:path/><path/></s:g></s:g>`)
	if err != nil || len(d.root.children[0].children) != 3 || len(d.root.children[1].children[0].children) != 1 {
		t.Error("the wrong elements are kept", err)
	}
	_, err = parse("<g><path/>\n<path/>\n<path/>\n<path d=/></g>")
	testenv.Contains(t, fmt.Sprint(err), "line 4")
	_, err = parse("<g><path/><script/></g>")
	testenv.Contains(t, fmt.Sprint(err), "<script>")
}
