package assembly

import (
	"regexp"
	"testing"

	"omicos/figures/page"
	"omicos/internal/tomlfile"
)

func FuzzFile(f *testing.F) {
	f.Add("title = 'a'\nwidth = '183 mm'\ncolumns = 2\nlabels = 'A'\n[[panels]]\nfile = 'a.svg'\nspan = 2\n[[panels]]\nfigure = 'b'\nlabel = ''\ny = '70mm'\n", 0.75)
	f.Add("width = 800\nheight = 300\npanels = [{file = '/a', x = 1, width = 99}]", 100.0)
	f.Add("width = 'Cell-Single'\nheight = nan\n[[panels]]\nrevision = 2020-01-01", 0.001)
	f.Fuzz(func(t *testing.T, text string, aspect float64) {
		r := reader{root: "/p", picture: func(o Origin) (Picture, error) { return Picture{Source: Source{Origin: o}, Aspect: aspect}, nil }}
		if !(aspect > 1e-9 && aspect < 1e9) {
			return
		}
		content := r.read([]byte(text))
		if content.Title, content.Caption = "any", ""; r.mistake == nil && (content.Check() != nil || content.Layout.Width < page.MinSide) {
			t.Fatalf("%+v was accepted: %v", content, content.Check())
		} else if err := tomlfile.Locate("f", []byte(text), r.mistake); err != nil && !regexp.MustCompile(`^f:\d+: `).MatchString(err.Error()) {
			t.Fatalf("the mistake has no line: %v", err)
		}
	})
}
