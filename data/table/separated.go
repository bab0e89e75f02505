package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"omicos/internal/human"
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
	if err := t.checkUTF8(s); err != nil {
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
	fields := 0
	for _, row := range s.rows {
		if width = max(width, row.used); !row.hash {
			fields = max(fields, row.width)
		}
	}
	if isText && !s.headless {
		f.Layout.Trailing, f.Layout.Ragged = width == len(names) && fields > width, width > len(names) && fields > max(s.header.width, len(names))
	}
	if width == 0 {
		return errOnlyComments
	}
	if s.headless {
		names = numbered(nil, width)
	}
	t.breadth, f.Layout.Margin = width, t.margin
	t.aside = func(r *records) bool { return isComment(r, width) && (isText || r.used() == 1) }
	if rows := s.rows; isText && (len(rows) < 2 || share(rows[:len(rows)-1], func(l line) bool { return l.width < width && !l.hash }) == 0) {
		t.even = width
	}
	t.known.RowNames = names[0] == "" && width > 1 && share(s.rows, func(l line) bool { return l.first != "" }) > 0.5
	f.Layout.Skip, f.Layout.NoHeader, f.Layout.RowNames, f.Layout.ShortHeader = s.header.index, s.headless, t.known.RowNames, s.short
	f.keepPreamble(t, s.header.start)
	f.begin(t, names, start)
	f.Layout.PlainQuotes = f.Layout.PlainQuotes && !s.header.encloses
	if t.separator == oneColumn[0] {
		f.Layout.Separator = "\t"
	}
	return nil
}

// checkUTF8 refuses a table whose first lines are in another encoding, since nothing in it says which.
func (t *text) checkUTF8(s shape) (err error) {
	index, end := s.header.index, s.header.end
	if len(s.rows) > 0 {
		end = s.rows[len(s.rows)-1].end
	}
	_ = t.lines(s.header.start, func(r *records) bool {
		index++
		if at := slices.IndexFunc(r.all(), func(field []byte) bool { return !utf8.Valid(field) }); at >= 0 && !begins(r.line, "# ", "##") {
			err = fmt.Errorf("line %d has %s, which is not UTF-8; save the table as CSV UTF-8, or convert it: from Excel's plain CSV in Western Europe or America, with iconv -f WINDOWS-1252 -t UTF-8",
				index, human.Headline(legible(r.field(at)), 60))
		}
		return err == nil && r.offset+int64(r.size) < end
	})
	return err
}

// isComment tells a comment among the rows from a row that begins with #FF0000, #N/A or "# of reads".
func isComment(r *records, width int) bool {
	first := r.field(0)
	if len(first) == 0 || first[0] != '#' {
		return begins(first, "!series_matrix_table_end", "```")
	}
	if begins(first, "# ", "##") || r.separator == ' ' && begins(r.line, "# ") {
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
