// Package report turns a notebook into one HTML file that needs no network and runs no script.
package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"

	"omicos/notebook"
	"omicos/ui/syntax"
)

//go:embed report.css
var styleSheet string

// contentPolicy has the browser refuse whatever the sanitiser might miss.
const contentPolicy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

// Wrote reports whether the file at path is such a report.
func Wrote(path string) bool {
	content, _ := os.ReadFile(path)
	return bytes.Contains(content, []byte(contentPolicy))
}

// Options adjust a report.
type Options struct {
	// Path is the notebook's. Images are found from its folder, and it names a report that has no title.
	Path string
	// NoInput leaves out all code.
	NoInput bool
	// Warn is told of each thing that could not be embedded.
	Warn func(problem string)
}

type report struct {
	Options
	language  syntax.Language
	markdown  goldmark.Markdown
	sanitiser *bluemonday.Policy
	contents  contents
}

// Write writes the report.
func Write(w io.Writer, n *notebook.Notebook, options Options) error {
	r := report{Options: options, language: syntax.Named(cmp.Or(n.LanguageName(), "python")), sanitiser: newSanitiser()}
	r.markdown, r.contents.repeats = newMarkdown(), map[string]int{}
	title, cells := n.Title()
	// The contents come first and need every heading. Outputs, which may be large, are written one at a time.
	prose := make([]string, len(cells))
	for i, cell := range cells {
		if shown, _ := cell.Shown(); shown && cell.Kind() == notebook.Markdown {
			prose[i] = r.clean(r.fromMarkdown(cell.Source()), cell, &r.contents)
		}
	}
	page := &page{w: w}
	page.printf(`<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
</head>
<body>
%s<main>
`, contentPolicy, html.EscapeString(cmp.Or(title, r.contents.title(), filepath.Base(r.Path))), styleSheet, r.contents.html())
	if title != "" {
		page.printf("<h1 class=\"title\">%s</h1>\n", html.EscapeString(title))
	}
	for i, cell := range cells {
		if prose[i] != "" {
			page.printf("<section class=\"prose\">\n%s</section>\n", prose[i])
		} else if cell.Kind() != notebook.Markdown {
			r.cell(page, cell)
		}
	}
	page.printf("</main>\n</body>\n</html>\n")
	return page.err
}

func (r *report) cell(page *page, cell notebook.Cell) {
	withSource, withOutputs := cell.Shown()
	withSource = withSource && !r.NoInput && strings.TrimSpace(cell.Source()) != ""
	withOutputs = withOutputs && cell.HasOutputs()
	if !withSource && !withOutputs {
		return
	}
	page.printf("<section class=\"cell\">\n")
	if withSource {
		language := syntax.Plain
		if cell.Kind() == notebook.Code {
			language = r.language
		}
		if cell.Count() > 0 {
			page.printf("<span class=\"count\">[%d]</span>", cell.Count())
		}
		page.printf("<pre class=\"source\">\n%s</pre>\n", highlight(cell.Source(), language))
	}
	if withOutputs {
		if cell.Stale() {
			page.printf("<p class=\"stale\">%s</p>\n", notebook.StaleLabel)
		}
		for _, output := range cell.ShownOutputs(withSource) {
			page.printf("%s\n", r.output(output, cell))
		}
	}
	page.printf("</section>\n")
}

// page keeps the first error, and writes nothing after it.
type page struct {
	w   io.Writer
	err error
}

func (p *page) printf(format string, args ...any) {
	if p.err == nil {
		_, p.err = fmt.Fprintf(p.w, format, args...)
	}
}
