package textformat

import (
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzText(f *testing.F) {
	formats := []Format{PythonScript, RScript, RMarkdown, Quarto}
	for _, seed := range []string{
		"#!/bin/sh\n# ---\n# jupyter:\n#   kernelspec: {name: ir}\n# ---\n\n# %% A [markdown] tags=[\"x\"]\n# text\n\n# %% language=\"bash\"\n# ls\n# %%\n# %time f('''\n# %%\n''')",
		"---\r\nparams:\r\n  n: {value: [1, 2]}\r\n  m: &a 010\r\n  k: *a\r\n---\r\n\r\n```{r a, eval=FALSE, tags=c('x')}\r\nknitr::opts_chunk$set(echo = F)\r\n```\r\ntext",
		"---\njupyter: python3\nexecute: {error: true}\n---\n<!-- #raw -->\nx\n<!-- #endraw -->\n> ```{python}\n> #| tags: [a]\n> 1\n> ```\n~~~\n```{r}\n#| echo=F",
	} {
		for i := range formats {
			f.Add(uint8(i), seed, "x = 1\n```")
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text, edit string) {
		format := formats[int(which)%len(formats)]
		file, err := Parse(format, text)
		if err != nil || !utf8.ValidString(text+"\n"+edit) {
			return
		}
		// A script whose header names another language is refused.
		if got, err := Render(format, file, file.Kernel, file.Cells); (got != text || err != nil) && (!format.IsScript() || file.Kernel.engine() == format.language()) {
			t.Fatalf("written back as %q, %v", got, err)
		}
		for _, other := range formats {
			cells := slices.Clone(file.Cells)
			if len(cells) > 0 {
				edited := &cells[int(which)/len(formats)%len(cells)]
				edited.Source, edited.Tags = edit, []string{skipTag, "a"}
			}
			if converted, err := Render(other, file, file.Kernel, cells); err == nil {
				if _, err := Parse(other, converted); err != nil {
					t.Fatalf("as %s, %q %v", other, converted, err)
				}
			}
		}
	})
}
