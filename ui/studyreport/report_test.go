package studyreport

import (
	"html"
	"strings"
	"testing"

	"omicos/internal/human"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func FuzzTextStaysText(f *testing.F) {
	f.Add("1. <b>*a*</b> ![x](y) a|b &amp; `c` \\")
	f.Add("--- ~~d~~ $e$")
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	f.Fuzz(func(t *testing.T, text string) {
		want := strings.Join(strings.Fields(human.Text(text)), " ")
		var page strings.Builder
		_ = markdown.Convert([]byte(literal(text)), &page)
		if got := html.UnescapeString(page.String()); want != "" && got != "<p>"+want+"</p>\n" {
			t.Fatalf("%q became %q", want, got)
		}
	})
}
