package shelf

import (
	"cmp"
	"slices"
	"strings"

	"omicos/ui/syntax"
	"omicos/ui/viewer"
)

// Page is the detail of one thing, built from the top down. Parts without content are left out.
type Page struct {
	Title string
	// Mark and Status stand in its lower edge.
	Mark   Mark
	Status string
	// Value is what actions work on while it is shown.
	Value any
	// History, if set, lists its revisions, newest first, which can then be opened and compared.
	History Lister

	parts []part
}

type partKind uint8

const (
	heading partKind = iota
	field
	prose
	aside
	warning
	markdown
	code
	figure
	link
	gap
)

type part struct {
	kind        partKind
	label, text string
	language    syntax.Language
	figure      viewer.Figure
	row         Row
}

func (p *Page) add(added part) {
	if strings.TrimSpace(added.text) != "" {
		p.parts = append(p.parts, added)
	}
}

// Heading begins a group of parts. One that nothing follows is not shown.
func (p *Page) Heading(text string) { p.add(part{kind: heading, text: text}) }

// Field is a labelled value. The values of neighbouring fields line up.
func (p *Page) Field(label, value string) { p.add(part{kind: field, label: label, text: value}) }

// Text is a paragraph.
func (p *Page) Text(text string) { p.add(part{kind: prose, text: text}) }

// Aside is a faint paragraph, such as a hint.
func (p *Page) Aside(text string) { p.add(part{kind: aside, text: text}) }

// Warning is a paragraph that stands out.
func (p *Page) Warning(text string) { p.add(part{kind: warning, text: text}) }

// Markdown is formatted text.
func (p *Page) Markdown(source string) { p.add(part{kind: markdown, text: source}) }

// Code is highlighted source, or with syntax.Plain any text whose lines matter.
func (p *Page) Code(source string, language syntax.Language) {
	p.add(part{kind: code, text: source, language: language})
}

// Figure is a PNG, JPEG, GIF or SVG image. extension includes its dot.
func (p *Page) Figure(data []byte, extension string) {
	if len(data) > 0 {
		p.parts = append(p.parts, part{kind: figure, figure: viewer.Figure{Data: data, Extension: extension}})
	}
}

// Gap is a blank row between parts that would otherwise touch.
func (p *Page) Gap() { p.parts = append(p.parts, part{kind: gap}) }

// Link is a row that can be selected, followed and acted on.
func (p *Page) Link(rows ...Row) {
	for _, row := range rows {
		p.parts = append(p.parts, part{kind: link, row: row})
	}
}

func (p *Page) links() (rows []Row) {
	for _, part := range p.parts {
		if part.kind == link {
			rows = append(rows, part.row)
		}
	}
	return rows
}

func (p *Page) figures() (figures []viewer.Figure) {
	for _, part := range p.parts {
		if part.kind == figure {
			figures = append(figures, part.figure)
		}
	}
	return figures
}

func (p *Page) dropBareHeadings() {
	for i := len(p.parts) - 1; i >= 0; i-- {
		if p.parts[i].kind == heading && (i == len(p.parts)-1 || p.parts[i+1].kind == heading) {
			p.parts = slices.Delete(p.parts, i, i+1)
		}
	}
}

// lines is the page as plain text.
func (p *Page) lines() []string {
	lines := []string{p.Title, p.Status}
	for _, part := range p.parts {
		switch part.kind {
		case heading:
			lines = append(lines, "", part.text)
		case field:
			lines = append(lines, part.label+": "+part.text)
		case link:
			lines = append(lines, "- "+part.row.Title+"  "+part.row.Detail)
		case figure, gap:
		default:
			lines = append(lines, part.text)
		}
	}
	return strings.Split(strings.Join(lines, "\n"), "\n")
}

func (r Row) key() string { return cmp.Or(r.Key, r.Title) }

func find(rows []Row, key string) int {
	return slices.IndexFunc(rows, func(r Row) bool { return r.key() == key })
}

// Matching is the rows that show the query's text, in any letter case.
func Matching(rows []Row, query Query) Listing {
	return Listing{Rows: slices.DeleteFunc(rows, func(r Row) bool {
		return !strings.Contains(strings.ToLower(r.Title+" "+r.Detail), strings.ToLower(query.Text))
	})}
}
