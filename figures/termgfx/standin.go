package termgfx

import (
	"image"
	"strings"
	"unicode/utf8"
)

// A stand-in is one cell of a figure while the app composes its screen: a
// private-use character that names the view, then two combining marks for the
// row and two for the column. Being a single grapheme one column wide, with no
// escape sequence, it survives any layout code. It never reaches the terminal.
const (
	firstViewRune = 0x100000
	viewLimit     = 0xE000 // stays clear of kitty's placeholder
	firstMark     = 0x300
	markRadix     = 64
	standInLead   = 0xF4 // the first byte of every view rune
	standInBytes  = 4 + 4*2
)

// A view is a part of a figure at a size in cells.
type view struct {
	figure *figure
	crop   image.Rectangle
	cells  image.Point
	zoomed bool
}

// viewTable numbers views. When the numbers run out it reuses the oldest.
type viewTable struct {
	numbers map[view]int
	views   []view
	added   int
}

func (t *viewTable) number(v view) int {
	if n, ok := t.numbers[v]; ok {
		return n
	}
	if t.numbers == nil {
		t.numbers = map[view]int{}
	}
	n := t.added % viewLimit
	t.added++
	if n < len(t.views) {
		delete(t.numbers, t.views[n])
		t.views[n] = v
	} else {
		t.views = append(t.views, v)
	}
	t.numbers[v] = n
	return n
}

func (t *viewTable) rows(v view, from, to int) []string {
	number := t.number(v)
	var rows []string
	for y := max(from, 0); y < min(to, v.cells.Y); y++ {
		row := make([]byte, 0, v.cells.X*standInBytes)
		for x := range v.cells.X {
			row = utf8.AppendRune(row, rune(firstViewRune+number))
			for _, digit := range [...]int{y / markRadix, y % markRadix, x / markRadix, x % markRadix} {
				row = utf8.AppendRune(row, rune(firstMark+digit))
			}
		}
		rows = append(rows, string(row))
	}
	return rows
}

// parse reads the stand-in that s starts with, if there is one.
func (t *viewTable) parse(s string) (number int, cell image.Point, ok bool) {
	base, size := utf8.DecodeRuneInString(s)
	number = int(base - firstViewRune)
	if number < 0 || number >= len(t.views) {
		return 0, image.Point{}, false
	}
	var digits [4]int
	for i := range digits {
		s = s[size:]
		var mark rune
		mark, size = utf8.DecodeRuneInString(s)
		if digits[i] = int(mark - firstMark); digits[i] < 0 || digits[i] >= markRadix {
			return 0, image.Point{}, false
		}
	}
	cell = image.Pt(digits[2]*markRadix+digits[3], digits[0]*markRadix+digits[1])
	return number, cell, cell.In(image.Rectangle{Max: t.views[number].cells})
}

// A run is adjacent stand-ins from one row of one view.
type run struct {
	view  view
	first image.Point // the first cell, within the view
	width int
}

// cutRun splits line around its first run.
func (t *viewTable) cutRun(line string) (before string, r run, after string, found bool) {
	for start := 0; ; start++ {
		skip := strings.IndexByte(line[start:], standInLead)
		if skip < 0 {
			return line, run{}, "", false
		}
		start += skip
		number, first, ok := t.parse(line[start:])
		if !ok {
			continue
		}
		r, after = run{view: t.views[number], first: first}, line[start:]
		for n, cell := number, first; ok && n == number && cell == first.Add(image.Pt(r.width, 0)); n, cell, ok = t.parse(after) {
			r.width++
			after = after[standInBytes:]
		}
		return line[:start], r, after, true
	}
}
