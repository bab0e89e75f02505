package table

import (
	"cmp"
	"slices"
	"strings"
)

// shape is one reading of a sample.
type shape struct {
	header line // or the first row, if headless
	rows   []line
	// short says that the header has no field for the row names.
	headless, short bool
	// score is how well the lines fit, from 0 to 1.
	score float64
}

// shapeOf finds the header below any comments and titles. There must be a line.
func shapeOf(lines []line) (s shape) {
	top := slices.IndexFunc(lines, func(l line) bool { return !l.hash })
	if top < 0 {
		top = slices.IndexFunc(lines, func(l line) bool { return !l.remark() })
	}
	if top < 0 {
		return shape{header: line{start: lines[len(lines)-1].end, index: lines[len(lines)-1].index + 1}, headless: true}
	}
	body := slices.DeleteFunc(slices.Clone(lines[top:]), func(l line) bool { return l.remark() && l.used <= 1 })
	width, at := usualWidth(body), 0
	if top > 0 && namesColumns(lines[top-1], body) {
		body = slices.Insert(body, 0, lines[top-1])
	} else {
		for at < len(body)-1 && (at > 0 && body[at].remark() && body[at].used < width || isTitle(body[at:], width)) {
			at++
		}
	}
	s.header, s.rows = body[at], body[at+1:]
	s.short = len(s.rows) > 0 && s.header.width == width-1 && share(s.rows, func(l line) bool { return l.width == width }) >= 0.9
	if s.headless = !s.short && isRow(s.header, s.rows); s.headless {
		s.rows = body[at:]
	}
	wide := share(s.rows, func(l line) bool { return l.width > 1 })
	if (s.header.width > 1 && at == 0) || wide > 0.5 {
		usual := share(body, func(l line) bool { return l.width == width || s.short })
		s.score = (share(body, func(l line) bool { return l.width > 1 }) + usual) / 2
	}
	if s.header.width == 1 && !s.header.quoted || at > 0 && !vouchedFor(body[at:]) {
		s.score *= doubt
	}
	return s
}

// doubt marks down a reading that rests on a guess.
const doubt = 0.6

func share(lines []line, counts func(line) bool) float64 {
	count := 0
	for _, l := range lines {
		if counts(l) {
			count++
		}
	}
	return float64(count) / float64(max(len(lines), 1))
}

// usualWidth is the commonest number of fields above one, less any that are always empty.
func usualWidth(lines []line) int {
	counts, usual, used := map[int]int{}, 1, 1
	for _, l := range lines {
		if used = max(used, l.used); l.width > 1 {
			if counts[l.width]++; cmp.Or(counts[l.width]-counts[usual], l.width-usual) > 0 {
				usual = l.width
			}
		}
	}
	return min(usual, used)
}

// vouchedFor reports whether the first line looks like a header: it follows a gap, or has text above a column of numbers.
func vouchedFor(lines []line) bool {
	if len(lines) < 2 {
		return false
	}
	header, rows := lines[0], lines[1:]
	for column := range min(header.used, 64) {
		if header.numbers == 0 && share(rows, func(l line) bool { return l.numbers>>column&1 == 1 }) > 0.6 {
			return true
		}
	}
	return header.afterGap && (header.numbers == 0 || header.numbers != rows[0].numbers)
}

// isTitle reports whether the first line lies above the header.
func isTitle(lines []line, width int) bool {
	l, next := lines[0], lines[1]
	if l.used >= width { // then only a sentence or a gap, above what is plainly a header, tells
		apart := l.sentence && !next.sentence || next.afterGap && len(lines) > 2 && !lines[2].afterGap
		next.afterGap = false
		return apart && next.filled == width && vouchedFor(append([]line{next}, lines[2:]...))
	}
	header := slices.IndexFunc(lines, func(other line) bool { return other.used > l.used && other.used >= width-1 })
	if header < 0 {
		return false
	}
	// R's header lacks one field too, but is no sentence and has no gap below it.
	if l.width == width-1 && !next.afterGap && (l.quoted && !l.prose || l.used > 1 && !l.sentence) {
		return false
	}
	lone := l.used == 1 && (width > 2 || l.prose && lines[header].numbers == 0)
	return vouchedFor(lines[header:]) || lone && share(lines[header:], func(l line) bool { return l.used > 1 }) > 0.5
}

// namesColumns reports whether a comment is the header of the lines below it, as "#CHROM" is.
func namesColumns(comment line, below []line) bool {
	next := below[0]
	if comment.width < 2 || comment.width != next.width || comment.filled < min(comment.width, 64)-1 || comment.used < 2 || strings.HasPrefix(comment.first, "##") || comment.first[0] != '#' {
		return false
	}
	return !vouchedFor(below) && (next.numbers != 0 || !comment.remark() || comment.width > 2 && !comment.sentence)
}

// isRow reports whether a first line is plainly data: measurements, or an Ensembl ID or a cell barcode above another.
func isRow(l line, below []line) bool {
	identifier := func(text string) bool {
		return strings.HasPrefix(text, "ENS") && strings.Contains(text, "000") || len(text) >= 12 && strings.Trim(text[:12], "ACGT") == ""
	}
	return l.fractional || identifier(l.first) && len(below) > 0 && identifier(below[0].first)
}

// sniff tries each separator, and keeps the one that the lines fit best. Of equals, the earlier wins.
func (t *text) sniff(from int64, separators string, headerLine int) (best shape, err error) {
	chosen := t.dialect
	for i, separator := range []byte(separators) {
		// These two are common within values, so they come last and must fit well.
		common := i > 0 && (separator == '|' || separator == ' ')
		if t.separator = separator; common && best.score > doubt {
			break
		}
		lines, err := t.sample(from)
		if len(lines) == 0 {
			return best, cmp.Or(err, errEmpty)
		}
		s := shapeOf(lines)
		if i == 0 || s.score > best.score && (!common || s.score > doubt) || best.score == 0 && t.margin > 0 {
			best, chosen = s.overruled(lines, headerLine), t.dialect
		}
		if best.score == 1 {
			break
		}
	}
	if t.dialect = chosen; best.score == 0 && t.margin == 0 && len(separators) > 1 {
		return t.sniff(from, oneColumn, headerLine)
	}
	return best, nil
}

// oneColumn is a separator that no text holds.
const oneColumn = "\x00"

func (s shape) overruled(lines []line, headerLine int) shape {
	if headerLine == NoHeader && !s.headless {
		s.rows, s.headless, s.short = slices.Insert(s.rows, 0, s.header), true, false
	} else if at := slices.IndexFunc(lines, func(l line) bool { return l.index+1 >= headerLine }); headerLine > 0 && at >= 0 {
		s.header, s.rows, s.headless = lines[at], lines[at+1:], false
		s.short = share(s.rows, func(l line) bool { return l.width == s.header.width+1 }) >= 0.9
	}
	return s
}
