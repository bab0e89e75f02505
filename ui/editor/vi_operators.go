package editor

import "strings"

const viOperators = "dcy<>"

// viOperate applies an operator over what keys spell, and reports whether the
// command is over.
func (e *Editor) viOperate(operator byte, count int, keys string) bool {
	if inner, rest := cutCount(keys); inner > 0 {
		count, keys = max(count, inner), rest
	}
	if keys == string(operator) {
		e.viApply(operator, Range{e.cursor, e.repeat((*Editor).lineDown, e.cursor, count-1)}, true)
		return true
	}
	if strings.IndexAny(keys, "ia") == 0 {
		object, found := e.viObject(keys)
		if found == complete {
			e.viApply(operator, object, false)
		}
		return found != incomplete
	}
	target, reach, found := e.viTarget(keys, count)
	if found != complete {
		return found == failed
	}
	r := Range{min(e.cursor, target), max(e.cursor, target)}
	switch {
	case reach == inclusive:
		r.End = e.next(r.End)
	case keys == "w" && operator == 'c' && e.classAt(e.cursor) != space:
		r.End = e.skipLeft(r.End, space)
	case keys == "w":
		// The last word of a line does not take the line ending with it.
		r.End = min(r.End, e.lineEnd(max(e.skipLeft(r.End, space), r.Start)))
	}
	e.viApply(operator, r, reach == linewise)
	return true
}

// viOnSelection reports whether keys are a command on the selection.
func (e *Editor) viOnSelection(keys string) bool {
	v := e.vi
	start, end := e.Selection()
	wholeLines := v.mode == VisualLine
	switch operator := strings.NewReplacer("x", "d", "s", "c").Replace(keys); {
	case keys == "o":
		e.place(e.cursor, e.anchor)
	case keys == "v" && v.mode != Visual:
		v.mode = Visual
	case keys == "V" && v.mode != VisualLine:
		v.mode = VisualLine
	case keys == "v" || keys == "V":
		e.SetOffset(e.cursor)
	case keys == "p":
		e.pasteClipboard()
	case len(keys) == 1 && strings.Contains(viOperators, operator):
		if wholeLines {
			start, end = e.selectedLines()
		}
		e.SetOffset(start)
		e.viApply(operator[0], Range{start, end}, wholeLines)
	default:
		return false
	}
	return true
}

func (e *Editor) viApply(operator byte, r Range, wholeLines bool) {
	if operator == '>' || operator == '<' {
		e.viShift(operator, r)
		return
	}
	start, end := r.Start, r.End
	if wholeLines {
		start, end = e.lineStart(start), e.nextLineStart(end)
	}
	e.copyRange(start, end, wholeLines)
	switch {
	case operator == 'y':
		e.SetOffset(r.Start)
	case operator == 'c':
		if wholeLines {
			start, end = e.indentEnd(start), e.lineEnd(r.End)
		}
		e.replace(start, end, "")
		e.vi.mode = Insert
	case wholeLines:
		if e.onLastLine(r.End) {
			start = e.previous(start)
		}
		e.replace(start, end, "")
		e.toIndentEnd(e.cursor)
	default:
		e.replace(start, end, "")
	}
}

func (e *Editor) viShift(operator byte, r Range) {
	start := e.lineStart(r.Start)
	e.place(start, e.lineEnd(r.End))
	if operator == '>' {
		e.indent()
	} else {
		e.dedent()
	}
	e.toIndentEnd(start)
}
