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
		"\n <use xlink:href=\"#m\" x=\" 1\" y1=\"2\n3\" clip-path=\"a>b\" /><g>", `<a b="&lt;"/>`, `<a xmlns="b"/>`, `<a b:c="d"/>`, "<a b=\"\r\n\"/>", `<a b="c"d="e"/>`, `<1/>`, "<g a=\"b\">\n<c/> </g>d", `<g><c/><c/></g>`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tags, rest := syntax.PlainElement(text)
		source := strings.NewReader(text)
		decoder := newDecoder(source)
		for started, ended := 0, 0; ended < len(tags); {
			token, err := decoder.Token()
			switch token := token.(type) {
			case xml.StartElement:
				want, got := newNode(token, nil), tags[started]
				if started++; ended > 0 || isForeign(token.Name) || got.Name != want.name || !slices.Equal(got.Attributes, want.attributes) {
					t.Fatal(got, "is not", token)
				}
			case xml.EndElement:
				ended++
			case nil:
				t.Fatal(tags, err)
			}
		}
		if source.Len() != len(rest) {
			t.Fatalf("%q is left", rest)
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
