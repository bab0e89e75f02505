package editor

import "strings"

// reach is how much of the text up to its target a motion gives an operator.
type reach uint8

const (
	exclusive reach = iota
	inclusive
	linewise
)

type viMotion struct {
	keys, help string
	reach      reach
	step       motion // taken count times; nil where viTarget has a case
}

func viMotions() []viMotion {
	return []viMotion{
		{"h", "left", exclusive, (*Editor).leftInLine},
		{"l", "right", exclusive, (*Editor).rightInLine},
		{"j", "down", linewise, (*Editor).lineDown},
		{"k", "up", linewise, (*Editor).lineUp},
		{"w", "next word", exclusive, (*Editor).nextWord},
		{"b", "previous word", exclusive, (*Editor).wordLeft},
		{"e", "end of the word", inclusive, (*Editor).wordEnd},
		{"0", "start of the line", exclusive, (*Editor).lineStart},
		{"^", "end of the indentation", exclusive, (*Editor).indentEnd},
		{"$", "end of the line", exclusive, (*Editor).lineEnd},
		{"gg", "first line, or the line counted", linewise, nil},
		{"G", "last line, or the line counted", linewise, nil},
		{"f", "onto a character to the right", inclusive, nil},
		{"t", "up to a character to the right", inclusive, nil},
		{"F", "onto a character to the left", exclusive, nil},
		{"T", "up to a character to the left", exclusive, nil},
	}
}

type outcome uint8

const (
	failed outcome = iota
	incomplete
	complete
)

// viTarget returns where the motion that keys spell leads.
func (e *Editor) viTarget(keys string, count int) (int, reach, outcome) {
	if keys == "" || keys == "g" {
		return 0, 0, incomplete
	}
	for _, m := range viMotions() {
		argument, matches := strings.CutPrefix(keys, m.keys)
		if !matches {
			continue
		}
		target, result := e.cursor, complete
		switch {
		case m.step != nil:
			target = e.repeat(m.step, target, max(count, 1))
			if m.reach == linewise && target == e.cursor {
				result = failed
			}
		case m.keys == "G" && count == 0:
			target = e.indentEnd(len(e.text))
		case m.reach == linewise:
			target = e.indentEnd(e.repeat((*Editor).lineDown, 0, count-1))
		default:
			target, result = e.findInLine(m.keys, argument, max(count, 1))
		}
		return target, m.reach, result
	}
	return 0, 0, failed
}

func (e *Editor) repeat(step motion, offset, count int) int {
	for range count {
		offset = step(e, offset)
	}
	return offset
}

func (e *Editor) findInLine(command, character string, count int) (int, outcome) {
	if character == "" {
		return 0, incomplete
	}
	step, back := motion((*Editor).rightInLine), e.previous
	if command == "F" || command == "T" {
		step, back = (*Editor).leftInLine, e.next
	}
	offset := e.cursor
	for count > 0 {
		next := step(e, offset)
		if next == offset {
			return 0, failed
		}
		if offset = next; strings.HasPrefix(e.text[offset:], character) {
			count--
		}
	}
	if command == "t" || command == "T" {
		offset = back(offset)
	}
	return offset, complete
}

func (e *Editor) leftInLine(offset int) int  { return max(e.previous(offset), e.lineStart(offset)) }
func (e *Editor) rightInLine(offset int) int { return min(e.next(offset), e.lineEnd(offset)) }

func (e *Editor) lineDown(offset int) int {
	if e.onLastLine(offset) {
		return offset
	}
	return e.sameColumn(offset, e.nextLineStart(offset))
}

func (e *Editor) lineUp(offset int) int {
	start := e.lineStart(offset)
	if start == 0 {
		return offset
	}
	return e.sameColumn(offset, e.lineStart(start-1))
}

func (e *Editor) sameColumn(offset, lineStart int) int {
	return lineStart + e.fit(e.line(lineStart), e.columns(e.lineStart(offset), offset))
}

func (e *Editor) nextWord(offset int) int {
	return e.skipRight(e.skipRight(offset, e.classAt(offset)), space)
}

func (e *Editor) wordEnd(offset int) int {
	return max(e.previous(e.wordRight(e.next(offset))), offset)
}

// viObject returns the text object that keys spell: i or a, then w, a quote
// or a bracket.
func (e *Editor) viObject(keys string) (Range, outcome) {
	around, kind := keys[0] == 'a', keys[1:]
	var r Range
	switch pair := max(strings.Index(openers, kind), strings.Index(closers, kind)); {
	case kind == "":
		return r, incomplete
	case kind == "w":
		r.Start, r.End = e.wordAround(e.cursor)
		if around {
			r.End = min(e.skipRight(r.End, space), e.lineEnd(r.End))
		}
		return r, complete
	case pair >= 0:
		r = e.bracketed(pair)
	case strings.Contains("\"'`", kind):
		r = e.quoted(kind)
	}
	if r.Start < 0 || r.End <= r.Start {
		return r, failed
	}
	if around {
		return Range{r.Start, r.End + 1}, complete
	}
	return Range{r.Start + 1, r.End}, complete
}

// bracketed returns the offsets of the pair of brackets around the cursor.
func (e *Editor) bracketed(pair int) Range {
	from := e.cursor
	if !strings.HasPrefix(e.text[from:], openers[pair:pair+1]) {
		from--
	}
	start := e.unmatched(from, -1, openers[pair], closers[pair])
	return Range{start, e.unmatched(start+1, 1, closers[pair], openers[pair])}
}

// quoted returns the offsets of the line's quotes around or after the cursor.
func (e *Editor) quoted(quote string) Range {
	start := -1
	for i, end := e.lineStart(e.cursor), e.lineEnd(e.cursor); i < end; i++ {
		switch {
		case e.text[i] == '\\':
			i++
		case e.text[i] != quote[0]:
		case start < 0:
			start = i
		case i >= e.cursor:
			return Range{start, i}
		default:
			start = -1
		}
	}
	return Range{}
}
