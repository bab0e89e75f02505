package table

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// openSeparated reads text whose header and separator have to be worked out.
func (f *File) openSeparated(t *text, head []byte, options Options) error {
	separators, from := cmp.Or(options.Separator, "\t;,| "), int64(0)
	if len(head) > 5 && begins(head, "sep=") && begins(head[5:], "\r", "\n") { // as Excel understands it
		separators, from = cmp.Or(options.Separator, string(head[4:5])), 5
	}
	t.quotes = true
	isText := f.Layout.Format == Text // a sheet's rows all begin in its first column, and end at their last cell
	s, err := t.sniff(from, separators, options.HeaderLine)
	if err != nil {
		return err
	}
	var names []string
	start := s.header.start
	if !s.headless {
		start = s.header.end
		_ = t.lines(s.header.start, func(r *records) bool { names = texts(r.all()[:r.used()]); return false })
	}
	if len(names) > 1 && t.separator != ' ' && !slices.ContainsFunc(names[1:], func(name string) bool { return !strings.HasPrefix(name, " ") }) {
		t.spaced, f.Layout.Spaced = true, true
		for i, name := range names {
			names[i] = strings.TrimLeft(name, " ")
		}
	}
	if s.short = s.short && isText; s.short {
		names = slices.Insert(names, 0, "")
	}
	width := len(names)
	for _, row := range s.rows {
		width = max(width, row.used)
	}
	if width == 0 {
		return errOnlyComments
	}
	if s.headless {
		names = numbered(nil, width)
	}
	t.aside = func(r *records) bool { return isComment(r, width) && (isText || r.used() == 1) }
	if rows := s.rows; isText && (len(rows) < 2 || share(rows[:len(rows)-1], func(l line) bool { return l.width < width && !l.hash }) == 0) {
		t.even = width
	}
	t.known.RowNames = names[0] == "" && width > 1 && share(s.rows, func(l line) bool { return l.first != "" }) > 0.5
	f.Layout.Skip, f.Layout.NoHeader, f.Layout.RowNames, f.Layout.ShortHeader = s.header.index, s.headless, t.known.RowNames, s.short
	f.keepPreamble(t, s.header.start)
	f.begin(t, names, start)
	if t.separator == oneColumn[0] {
		f.Layout.Separator = "\t"
	}
	return nil
}

// isComment tells a comment among the rows from a row that begins with #FF0000, #N/A or "# of reads".
func isComment(r *records, width int) bool {
	first := r.field(0)
	if len(first) == 0 || first[0] != '#' {
		return begins(first, "!series_matrix_table_end", "```")
	}
	if begins(r.line, "# ", `"# `, "##") {
		return width == 1 || r.used() == 1 || r.width() != width || r.separator == ' '
	}
	return width > 1 && r.width() == 1 && !begins(first, "#N/A")
}

// numbered fills names up to a width as R would.
func numbered(names []string, width int) []string {
	for len(names) < width {
		names = append(names, "V"+strconv.Itoa(len(names)+1))
	}
	return names
}

func (f *File) keepPreamble(t *text, length int64) {
	const most = 256 << 10
	if preamble, _ := beginning(t.content, min(length, most)); !blank(preamble) {
		f.Preamble = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(preamble))
	}
}

// begin reads the first rows, for how they are written and how many may follow.
func (f *File) begin(t *text, names []string, start int64) {
	const mostBytes = 128 << 10
	t.known.Columns, t.known.Estimated, t.marks = names, true, []mark{{0, start}}
	last, commas, points, valid := t.marks[0], 0, 0, !strings.ContainsRune(strings.Join(names, ""), utf8.RuneError)
	_ = t.lines(start, func(r *records) bool {
		switch {
		case r.empty():
			f.Layout.EmptyRows = f.Layout.EmptyRows || r.width() > 1
		case t.aside(r):
			f.Layout.Comment = string(r.field(0)[:1])
		default:
			last, valid = mark{last.row + 1, r.offset + int64(r.size)}, valid && utf8.Valid(r.line)
			for _, field := range r.all() {
				_, withPoint := number(field, false)
				_, withComma := number(field, true)
				switch {
				case withComma && (!withPoint || t.separator == ';' && bytes.IndexByte(field, ',') >= 0):
					commas++
				case withPoint && bytes.IndexByte(field, '.') >= 0:
					points++
				}
			}
		}
		return r.offset < start+mostBytes
	})
	t.known.DecimalComma = f.Layout.Format == Text && commas > points
	f.reader, f.Layout.Separator, f.Layout.DecimalComma = t, string(t.separator), t.known.DecimalComma
	if !valid {
		f.Notes = append(f.Notes, "some text is not UTF-8, and shows as \uFFFD; save the file as UTF-8")
	}
	t.estimate(last, t.content.size())
	_ = t.walk(context.Background(), walk{first: last.row, until: stop, visit: func(int, [][]byte) int { return stop }})
	t.checkEnd()
}
