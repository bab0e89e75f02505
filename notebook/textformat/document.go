package textformat

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// regionOpening is jupytext's way to delimit a raw cell, or Markdown that would not read back as one cell.
var (
	regionOpening = pattern(`^<!--\s*#(region|markdown|md|raw)(\s.*?)?\s*-->\s*$`)
	regionClosing = pattern(`^<!--\s*#end(region|markdown|md|raw)\s*-->\s*$`)
	proseFence    = pattern("^\\s*(`{3,}|~{3,})[^`]*$")
)

// readDocument reads R Markdown or Quarto.
func (f *File) readDocument(all lines) error {
	blanks, all := all.cutLeadingBlanks()
	f.lead = blanks.verbatim()
	var header *yaml.Node
	take := func(cell Cell, origin Origin, size int) {
		blanks, all = all[size:].cutLeadingBlanks()
		origin.gap = blanks.verbatim()
		f.add(cell, origin)
	}
	if size := frontMatterSize(all.texts()); size > 0 {
		var err error
		if header, err = parseFrontMatter(all[:size].texts()); err != nil {
			return fmt.Errorf("has front matter that is not valid YAML (%s)", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		take(Cell{Kind: raw, Source: all[:size].source()}, Origin{body: all[:size].verbatim()}, size)
	}
	for len(all) > 0 {
		if o, opens := parseOpening(all[0].text); opens {
			take(o.readChunk(all))
		} else if size := regionSize(all); size > 0 {
			take(readRegion(all[:size]))
		} else {
			prose, _ := all[:proseSize(all)].cutTrailingBlanks()
			take(Cell{Kind: markdown, Source: prose.source()}, Origin{body: prose.verbatim()}, len(prose))
		}
	}
	f.chooseKernel(header)
	f.tagChunks(defaultsIn(header))
	if f.followJupytext(header); f.commentsMagics {
		f.uncommentMagics()
	}
	f.insertParamCells(header)
	return nil
}

// regionSize counts the lines of the region that all begins with, if it does.
func regionSize(all lines) int {
	opened := regionOpening().FindStringSubmatch(all[0].text)
	if opened == nil {
		return 0
	}
	end := all.find(1, func(l line) bool {
		closed := regionClosing().FindStringSubmatch(l.text)
		return closed != nil && closed[1] == opened[1]
	})
	if end == len(all) {
		return 0
	}
	return end + 1
}

func regionMarker(head string) marker {
	opened := regionOpening().FindStringSubmatch(strings.TrimRight(head, "\r\n"))
	if opened == nil {
		return marker{}
	}
	m := parseMarker("# %%" + opened[2])
	if m.kind = markdown; opened[1] == raw {
		m.kind = raw
	}
	return m
}

func readRegion(region lines) (Cell, Origin, int) {
	m, last := regionMarker(region[0].text), len(region)-1
	return Cell{Kind: m.kind, Source: region[1:last].source(), Tags: m.attributes.tags()},
		Origin{head: region[:1].verbatim(), body: region[1:last].verbatim(), foot: region[last:].verbatim()}, len(region)
}

// proseSize counts the lines up to a chunk, a region or two blank lines.
func proseSize(all lines) int {
	for row := 0; row < len(all); row++ {
		if chunkOpening().MatchString(all[row].text) || regionSize(all[row:]) > 0 ||
			row+2 < len(all) && all[row].blank() && all[row+1].blank() && !all[row+2].blank() && !isIndented(all[row+2].text) {
			return row
		}
		row += listingSize(all[row:])
	}
	return len(all)
}

func isIndented(text string) bool { return text[0] == ' ' || text[0] == '\t' }

// listingSize counts the further lines of a fenced listing. It can quote a chunk only with a longer fence.
func listingSize(all lines) int {
	opened := proseFence().FindStringSubmatch(all[0].text)
	if opened == nil {
		return 0
	}
	isChunk := func(l line) bool {
		o, opens := parseOpening(l.text)
		return opens && len(o.fence) >= len(opened[1])
	}
	end := all.find(1, func(l line) bool {
		text := strings.TrimSpace(l.text)
		return isChunk(l) || strings.HasPrefix(text, opened[1]) && strings.Trim(text, opened[1][:1]) == ""
	})
	if end == len(all) || isChunk(all[end]) {
		return 0
	}
	return end
}

// documentCell writes a cell that is new or changed, and reports whether it is prose without delimiters.
func (f *File) documentCell(cell Cell, first bool) (text string, bare bool) {
	if cell.Kind == code {
		return f.chunkCell(cell), false
	}
	if was := cell.asRead(); was.Kind == code {
		// What the chunk's options implied goes with them.
		cell.Tags = slices.DeleteFunc(slices.Clone(cell.Tags), func(tag string) bool { return isSwitch(tag) && slices.Contains(was.Tags, tag) })
	}
	var m marker
	if cell.Origin != nil {
		m = regionMarker(cell.Origin.head)
	}
	content, _ := splitLines(cell.Source).cutTrailingBlanks()
	text = f.join(content.texts()...)
	if first && m.kind == "" && cell.isFrontMatter() {
		return text, false
	}
	// A first rule could be read as front matter, and indented text as more of the prose above.
	ambiguous := first && strings.HasPrefix(text, "---") || len(content) > 0 && isIndented(text)
	if m.kind == "" && cell.Kind == markdown && !ambiguous && f.readsAs(text, cell, content.source()) && !leavesOpen(content) {
		return text, true
	}
	name := "region"
	if cell.Kind == raw {
		name = raw
	}
	head := joinWords("<!--", "#"+name, m.title, m.attributes.withTags(cell.Tags).String(), "-->")
	return f.join(head) + f.join(sourceLines(cell.Source)...) + f.join("<!-- #end"+name+" -->"), false
}

// leavesOpen reports whether prose starts a listing or a region that a later cell could close.
func leavesOpen(prose lines) bool {
	for row := 0; row < len(prose); row++ {
		size := listingSize(prose[row:])
		if size == 0 && (proseFence().MatchString(prose[row].text) || regionOpening().MatchString(prose[row].text)) {
			return true
		}
		row += size
	}
	return false
}
