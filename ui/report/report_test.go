package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	"omicos/notebook"
)

type object = map[string]any

func prose(source string) object { return object{"cell_type": "markdown", "source": source} }

func code(source string, metadata object, outputs ...object) object {
	return object{"cell_type": "code", "source": source, "execution_count": 1, "metadata": metadata, "outputs": outputs}
}

func display(data object) object { return object{"output_type": "display_data", "data": data} }

func printed(text string) object {
	return object{"output_type": "stream", "name": "stdout", "text": text}
}

// body returns a report's body, and its warnings.
func body(t *testing.T, options Options, cells ...object) (markup, warnings string) {
	t.Helper()
	n, err := notebook.Parse(jsonx.Raw(object{"nbformat": 4, "cells": cells}))
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	options.Warn = func(problem string) { warnings += problem + "\n" }
	if err := Write(&page, n, options); err != nil {
		t.Fatal(err)
	}
	head, markup, _ := strings.Cut(page.String(), "<body>")
	testenv.Contains(t, head, "default-src 'none'")
	return markup, warnings
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestProseCodeAndOutputs(t *testing.T) {
	markup, _ := body(t, Options{},
		object{"cell_type": "raw", "source": "---\ntitle: A <study>\n---"},
		prose("# QC\n## Über uns\n## QC\n- [x] done\n\n$a_1 * b_2 * \\{$, `$x$` and $5 or $6\n```r\nif (a) b\n```"),
		code("import os  # <b>", object{"omicos": object{"stale": true}},
			printed("1%\r\x1b[1;31m<ok>\x1b[0m \x1b[38;2;1;2;3mrgb\n"),
			display(object{"text/html": "<style>#a, #b {\n color: #f1f1f1;\n}</style><table><tr><th rowspan=2>gene<td id=b>1</table>", "text/plain": "unused"}),
			display(object{"application/json": object{"k": 1}}),
			display(object{"application/x-widget": object{}}),
			object{"output_type": "display_data", "data": object{"image/png": "aGk=\n"}, "metadata": object{"image/png": object{"width": 20}}},
			object{"output_type": "error", "traceback": []string{"KeyError"}}))
	testenv.Contains(t, markup, `<h1 class="title">A &lt;study&gt;</h1>`, `href="#QC-2"`, `<h2 id="QC-2">`, `<h2 id="Über-uns">`, "☑",
		`>$a_1 * b_2 * \{$</span>, <code>$x$</code> and $5 or $6`, `<span class="t-keyword">if</span>`,
		`<span class="t-keyword">import</span>`, "# &lt;b&gt;", notebook.StaleLabel,
		`<span style="color:var(--ansi1);font-weight:bold">&lt;ok&gt;</span> <span style="color:#010203">rgb`,
		`<th rowspan="2">gene`, `style="color: #f1f1f1">1`, "&#34;k&#34;: 1", "needs Jupyter to show it (application/x-widget)",
		`width="20" src="data:image/png;base64,aGk="`, "error\">\nKeyError")
	lacks(t, markup, "1%", "unused", "title:")
}

func TestWhatIsHiddenIsNotInTheFile(t *testing.T) {
	cells := []object{
		code("secret", object{"jupyter": object{"source_hidden": true}}, printed("first")),
		code("secret", object{"tags": []string{"remove_input"}}, printed("second")),
		code("third", object{"tags": []string{"remove-output"}}, printed("secret")),
		code("secret", object{"tags": []string{"remove-cell"}}, printed("secret")),
		{"cell_type": "markdown", "source": "# secret", "metadata": object{"tags": []string{"remove-cell"}}},
		code("", object{"omicos": object{"stale": true, "execution_count": 7}}, printed("run again elsewhere")),
	}
	markup, _ := body(t, Options{}, cells...)
	testenv.Contains(t, markup, "first", "second", "third")
	lacks(t, markup, "secret", notebook.StaleLabel)
	markup, _ = body(t, Options{NoInput: true}, cells...)
	testenv.Contains(t, markup, "first")
	lacks(t, markup, "third")
}

func TestMarkupFromANotebookCannotRunLoadOrBreakThePage(t *testing.T) {
	const markup = `</div></section></main><script>run()</script><style>@import "x"</style><link rel=stylesheet href=x>` +
		`<iframe src=x></iframe><meta http-equiv=refresh content=0><form action=x></form><a href="javascript:run()" onclick="run()">kept</a>` +
		`<svg onload="run()"><image href="x"/></svg><p style="background:url(x);position:fixed;color:red">red<table><tr><td>open`
	got, _ := body(t, Options{}, prose(markup), code("", nil,
		display(object{"text/html": markup}), display(object{"text/markdown": markup}), display(object{"image/svg+xml": markup}),
		display(object{"text/html": "<div id=plot></div><script>run()</script>", "application/javascript": "run()", "text/plain": "fallback"})))
	lacks(t, got, "run()", "<script", "<style", "<link", "<iframe", "<meta", "<form", "<svg", "url(", "fixed")
	testenv.Contains(t, got, "kept", `style="color: red"`, "fallback")
	for part, want := range map[string]int{"</main>": 1, "</section>": 2, "</table>": 3, "data:image/svg+xml;base64,": 4} {
		if count := strings.Count(got, part); count != want {
			t.Errorf("%d times %s, want %d", count, part, want)
		}
	}
}

func TestImagesAreEmbeddedOrReported(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{"my plot.PNG": "\x89PNG\r\n\x1a\n", "notes.txt": "hi", "key.png": "a private key"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	cell := prose(`![a](my%20plot.PNG) <img src="my plot.PNG" width=9> ![b](attachment:é.jpg) ![c](notes.txt) ![d](gone.png) ![f](key.png) ![e](https://example.org/e.png)`)
	cell["attachments"] = object{"é.jpg": object{"image/jpeg": "aG8="}}
	markup, warnings := body(t, Options{Path: filepath.Join(folder, "a.ipynb")}, cell)
	testenv.Contains(t, markup, `alt="a" src="data:image/png;base64,iVBORw0KGgo="`, `width="9" src="data:image/png`, "data:image/jpeg;base64,aG8=",
		"[image: c]", `<a href="https://example.org/e.png">[image: e]</a>`)
	testenv.Contains(t, warnings, "notes.txt is not embedded: it is not a PNG", "gone.png is not embedded: no such file", "key.png is not embedded", "on the web")
	if count := strings.Count(markup, "src="); count != 3 {
		t.Errorf("%d images in %s", count, markup)
	}
}

func FuzzMarkupStaysInert(f *testing.F) {
	f.Add("# A\n# A\n# A-2\n$a_1$ <svg><a xlink:href=x onload=y></svg> [l](javascript:x) <math><style><img src=x onerror=y>")
	f.Add("\x1b[1;38;5;9mred\x1b[4:3m\r\x1b]8;;x\a\n```r\n'a\n```\n<table><style>#a{color:red}</style><td id=a><input type=checkbox disabled>")
	f.Fuzz(func(t *testing.T, text string) {
		markup, _ := body(t, Options{Path: "/nowhere/a.ipynb"}, prose(text), code(text, nil, printed(text), display(object{"text/html": text})))
		for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
			token := tokens.Token()
			if token.Type != html.TextToken && slices.Contains(strings.Fields("script style link iframe object embed form meta base svg"), token.Data) {
				t.Fatalf("<%s> in %s", token.Data, markup)
			}
			for _, a := range token.Attr {
				if strings.HasPrefix(a.Key, "on") || a.Key == "src" && !strings.HasPrefix(a.Val, "data:") || a.Key == "href" && strings.HasPrefix(a.Val, "javascript:") {
					t.Fatalf("%s=%q in %s", a.Key, a.Val, markup)
				}
			}
		}
	})
}

func TestHiddenCodeIsNotQuotedByItsWarningsAndErrors(t *testing.T) {
	stderr := func(text string) object { return object{"output_type": "stream", "name": "stderr", "text": text} }
	cell := code("f(SECRET)", nil, stderr("<cell>:2: UserWarning: few cells\n  f(SECRET)\nnext\n"), stderr("Warning message in f(SECRET):\nfew genes\n"),
		object{"output_type": "error", "ename": "ERROR", "evalue": "Error in f(SECRET): no file", "traceback": []string{"1  f(SECRET)"}})
	hidden, _ := body(t, Options{NoInput: true}, cell)
	testenv.Contains(t, hidden, "few cells\nnext", "Warning message:\nfew genes", "Error: no file")
	lacks(t, hidden, "SECRET")
	shown, _ := body(t, Options{}, cell)
	testenv.Contains(t, shown, "1  f(SECRET)", "in f(SECRET):")
}

func TestTeXIsShownAsWrittenInListsAndOutputs(t *testing.T) {
	markup, _ := body(t, Options{}, prose("1. a\n\n    $x^*y^*$\n\nb\n\n    echo $a_1$"),
		code("", nil, display(object{"text/plain": "<IPython.core.display.Math object>", "text/latex": `$\alpha^2$`})))
	testenv.Contains(t, markup, "$x^*y^*$", "<code>echo $a_1$", `$\alpha^2$`)
}
