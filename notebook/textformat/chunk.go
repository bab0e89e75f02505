package textformat

import (
	"slices"
	"strconv"
	"strings"

	"omicos/notebook/params"
)

var (
	chunkOpening = pattern("^([\\t >]*)(`{3,})(\\s*\\{)(\\w+)((?:[ ,].*)?)(\\}\\s*)$")
	bareFence    = pattern("^[\\t >]*(`{3,})\\s*$")
	anyFence     = pattern("^[\\t >]*(`{3,})")
)

// opening is the first line of a chunk, in parts that give it back when joined.
type opening struct{ indent, fence, open, engine, options, close string }

func parseOpening(text string) (opening, bool) {
	match := chunkOpening().FindStringSubmatch(text)
	if match == nil {
		return opening{}, false
	}
	return opening{match[1], match[2], match[3], match[4], match[5], match[6]}, true
}

func (o opening) String() string { return o.indent + o.fence + o.open + o.engine + o.options + o.close }

// readChunk takes the chunk that all begins with, and returns how many lines it has.
// As in knitr, one that is not closed ends at the next chunk.
func (o opening) readChunk(all lines) (cell Cell, origin Origin, size int) {
	size = all.find(1, func(l line) bool {
		next, opens := parseOpening(l.text)
		match := bareFence().FindStringSubmatch(l.text)
		return opens && next.fence == o.fence || match != nil && match[1] == o.fence
	})
	if size == len(all) || !bareFence().MatchString(all[size].text) {
		size = all[:size].find(1, func(l line) bool { return bareFence().MatchString(l.text) })
	}
	body := all[1:size]
	origin = Origin{head: all[:1].verbatim(), body: body.verbatim()}
	if size < len(all) && bareFence().MatchString(all[size].text) {
		origin.foot = all[size : size+1].verbatim()
		size++
	}
	texts := mapped(body.texts(), func(text string) string {
		if rest, indented := strings.CutPrefix(text, o.indent); indented {
			return rest
		}
		return strings.TrimPrefix(text, strings.TrimRight(o.indent, " \t"))
	})
	return Cell{Kind: code, Source: strings.Join(texts, "\n")}, origin, size
}

// chunkCell writes a code cell that is new or changed.
func (f *File) chunkCell(cell Cell) string {
	o, texts := opening{fence: "```", open: "{", engine: f.Kernel.engine(), close: "}"}, sourceLines(cell.Source)
	var tagsBefore []string
	if was := cell.asRead(); was.Kind == code {
		o, _ = cell.chunkOpening()
		tagsBefore = was.Tags
	} else if kept, is := parseOpening(cell.Heading.Line); is {
		o, tagsBefore = kept, cell.Heading.Tags
	}
	if f.commentsMagics && o.engine == "python" {
		texts = changeMagics(texts, comment)
	}
	chunk := chunk{o, texts, f.format}
	chunk.retag(tagsBefore, cell.Tags, cell.defaults)
	for _, text := range texts {
		if match := anyFence().FindStringSubmatch(text); match != nil && len(match[1]) >= len(chunk.fence) {
			chunk.fence = match[1] + "`"
		}
	}
	body := mapped(chunk.texts, func(text string) string {
		if text == "" {
			return strings.TrimRight(o.indent, " \t")
		}
		return o.indent + text
	})
	return f.join(chunk.String()) + f.join(body...) + f.join(o.indent+chunk.fence)
}

// chunk is a chunk whose options are being changed.
type chunk struct {
	opening
	texts  []string
	format Format
}

// retag writes only what differs, so a tag that an option, a default or the engine implies is never written as a tag.
func (c *chunk) retag(before, after []string, defaults []option) {
	written := writtenTags(chunkOptions(c.options, c.texts), c.texts)
	wanted := slices.DeleteFunc(slices.Clone(written), func(tag string) bool {
		return slices.Contains(before, tag) && !slices.Contains(after, tag)
	})
	implied := impliedTags(slices.Concat(defaults, chunkOptions(c.options, c.texts)))
	added := slices.DeleteFunc(slices.Clone(after), func(tag string) bool {
		return slices.Contains(before, tag) || slices.Contains(written, tag) || slices.Contains(implied, tag)
	})
	for _, s := range switches {
		adding := slices.Contains(added, s.tag)
		if adding || slices.Contains(before, s.tag) && !slices.Contains(after, s.tag) && slices.Contains(implied, s.tag) {
			value := strconv.FormatBool(s.when == adding)
			c.set(s.name, strings.ToUpper(value), value)
		}
	}
	switch wanted = append(wanted, slices.DeleteFunc(added, isSwitch)...); {
	case slices.Equal(wanted, written):
	case len(wanted) == 0:
		c.set("tags", "", "")
	default:
		c.set("tags", "c("+quoteAll(wanted)+")", "["+quoteAll(wanted)+"]")
	}
}

// set changes an option where the chunk has it, or else adds it where the format prefers. No value removes it.
func (c *chunk) set(name, inR, inYAML string) {
	from, to := pipeEntry(c.texts, name)
	switch {
	case pipesHoldArguments(c.texts):
		count := pipeLines(c.texts)
		arguments := strings.TrimLeft(withArgument(unpiped(c.texts[:count]), name, inR), ",")
		c.texts = slices.Concat(mapped(sourceLines(arguments), func(text string) string { return "#|" + text }), c.texts[count:])
	case from == to && (c.format == RMarkdown || valueOf(parseArguments(c.options), name) != ""):
		c.options = withArgument(c.options, name, inR)
	case inYAML == "":
		c.texts = slices.Concat(c.texts[:from], c.texts[to:])
	default:
		c.texts = slices.Concat(c.texts[:from], []string{"#| " + name + ": " + inYAML}, c.texts[to:])
	}
}

func withArgument(arguments, name, value string) string {
	parts := params.SplitArguments(arguments)
	for i, part := range parts {
		if at := namedArgument().FindStringSubmatchIndex(part); at != nil && part[at[2]:at[3]] == name {
			if parts[i] = part[:at[4]] + value; value == "" {
				if parts[i] = strings.TrimRight(part[:at[2]], " "); i > 0 && parts[i] == "" {
					parts = slices.Delete(parts, i, i+1)
				}
			}
			return strings.Join(parts, ",")
		}
	}
	if value == "" {
		return arguments
	}
	return strings.TrimRight(arguments, " ,") + ", " + name + "=" + value
}
