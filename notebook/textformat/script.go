package textformat

import (
	"slices"
	"strings"
)

var (
	shebangLine  = pattern(`^#!|^#.*coding[:=]\s*(?i:utf|latin|iso|ascii|cp)[-\w.]*[-*\s]*$`)
	tripleQuoted = pattern(`(?s)^[rR]?(?:"""\n?(.*?)\n?"""|'''\n?(.*?)\n?''')$`)
)

func (f *File) readScript(all lines) {
	all = f.readScriptHeader(all)
	var starts []int
	for row, at := range scanCode(all.texts(), f.format) {
		if row == 0 || !at.inString && markerLine().MatchString(all[row].text) {
			starts = append(starts, row)
		}
	}
	starts = append(starts, len(all))
	for i, start := range starts[:len(starts)-1] {
		f.readScriptCell(all[start:starts[i+1]])
	}
}

// readScriptHeader takes what lies above the first cell, and returns the rest.
func (f *File) readScriptHeader(all lines) lines {
	start := all.find(0, func(l line) bool { return !shebangLine().MatchString(l.text) })
	f.shebang, all = all[:start].verbatim(), all[start:]
	f.Kernel = Kernelspec{}.completed(f.format.language())
	blanks, rest := all.cutLeadingBlanks()
	comments := rest[:rest.find(0, func(l line) bool { return !strings.HasPrefix(l.text, "#") })]
	texts := mapped(comments.texts(), uncomment)
	if size := frontMatterSize(texts); size > 0 {
		if header, err := parseFrontMatter(texts[:size]); err == nil && child(header, "jupyter") != nil {
			f.shebang += blanks.verbatim()
			f.header, f.Kernel = rest[:size].verbatim(), kernelspecIn(header).completed(f.format.language())
			blanks, rest = rest[size:].cutLeadingBlanks()
		}
	}
	f.lead = blanks.verbatim()
	return rest
}

func (f *File) readScriptCell(all lines) {
	content, gap := all.cutTrailingBlanks()
	if !markerLine().MatchString(content[0].text) {
		// Without a marker this is an ordinary script, whose comments are not magics.
		f.add(Cell{Kind: code, Source: content.source()}, Origin{body: content.verbatim(), gap: gap.verbatim()})
		return
	}
	m, body := parseMarker(content[0].text), content[1:]
	f.add(Cell{Kind: m.kind, Source: f.scriptSource(m, body), Title: m.title, Tags: m.attributes.tags()},
		Origin{head: content[:1].verbatim(), body: body.verbatim(), gap: gap.verbatim()})
}

func (f *File) scriptSource(m marker, body lines) string {
	texts := body.texts()
	switch language := m.attributes.text("language"); {
	case m.kind != code:
		if match := tripleQuoted().FindStringSubmatch(body.source()); match != nil {
			return match[1] + match[2]
		}
		texts = mapped(texts, uncomment)
	case f.format == PythonScript && language != "" && language != "python":
		texts = slices.Insert(mapped(texts, uncomment), 0, joinWords("%%"+language, m.attributes.text("magic_args")))
	case m.attributes.text("active") == notebookOnly:
		texts = mapped(texts, uncomment)
	case f.format == PythonScript:
		texts = changeMagics(texts, uncomment)
	}
	return strings.Join(texts, "\n")
}

// notebookOnly is the value of "active" for code that is a comment in the script.
const notebookOnly = "ipynb"

// scriptCell writes a cell that is new, changed, or without a marker and no longer first.
func (f *File) scriptCell(cell Cell, first bool) string {
	content, _ := splitLines(cell.Source).cutTrailingBlanks()
	texts, head := content.texts(), ""
	if cell.Origin != nil {
		head = cell.Origin.head
		if bare := f.join(texts...); first && head == "" && f.readsAs(bare, cell, content.source()) {
			return bare
		}
	}
	m := parseMarker(strings.TrimRight(head, "\r\n"))
	before := m.String()
	if head == "" {
		m.title = strings.Join(strings.Fields(attribute().ReplaceAllString(kindWord().ReplaceAllString(cell.Title, ""), "")), " ")
	}
	m.kind, m.attributes = cell.Kind, m.attributes.withTags(cell.Tags)
	texts = f.scriptBody(&m, cell, texts)
	if head == "" || m.String() != before {
		head = f.join(m.String())
	}
	if was := cell.asRead(); was.Kind == cell.Kind && was.Source == cell.Source && cell.Origin.head != "" &&
		f.readsAs(head+cell.Origin.body, cell, cell.Source) {
		return head + cell.Origin.body
	}
	return head + f.join(texts...)
}

// scriptBody makes comments of what the interpreter must not see, and says so in the marker.
func (f *File) scriptBody(m *marker, cell Cell, texts []string) []string {
	var language, arguments string
	if cell.Kind == code && f.format == PythonScript && len(texts) > 0 {
		if match := foreignMagic().FindStringSubmatch(texts[0]); match != nil {
			language, arguments, texts = match[1], match[2], texts[1:]
		}
	}
	m.attributes = m.attributes.withText("magic_args", arguments).withText("language", language)
	skipped, wasSkipped := slices.Contains(cell.Tags, skipTag), slices.Contains(cell.asRead().Tags, skipTag)
	if cell.Kind == code && skipped && cell.Origin == nil {
		m.attributes = m.attributes.withText("active", notebookOnly)
	} else if wasSkipped && !skipped {
		m.attributes = m.attributes.with("active", "")
	}
	switch {
	case cell.Kind != code, language != "", m.attributes.text("active") == notebookOnly:
		return mapped(texts, comment)
	case f.format == PythonScript:
		return changeMagics(texts, comment)
	}
	return texts
}
