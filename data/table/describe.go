package table

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"omicos/internal/human"
)

// Description is what a table file holds.
type Description struct {
	Layout  Layout   `json:"layout"`
	Bytes   int64    `json:"bytes"`
	Columns []string `json:"columns"`
	Rows    int      `json:"rows"`
	// Estimated says that the file is too large to count at once.
	Estimated bool     `json:"estimated,omitzero"`
	Notes     []string `json:"notes,omitempty"`
}

// Describe tells what a file holds, within a fraction of a second.
func Describe(ctx context.Context, path string, options Options) (Description, error) {
	f, err := Open(path, options)
	if err != nil {
		return Description{}, err
	}
	defer func() { _ = f.Close() }()
	if err := f.Check(ctx, 64<<20); err != nil {
		return Description{}, err
	}
	return f.Describe(), nil
}

// Check counts the rows if that takes reading at most some bytes of text, and reports any damage that is known by then.
func (f *File) Check(ctx context.Context, most int64) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // the size of compressed text is only a guess
	defer cancel()
	if f.Layout.Format == XLSX {
		most /= 16 // its XML is that much slower to read
	}
	if t, isText := f.reader.(*text); isText && t.content.size() <= most && f.info.Size() <= most {
		_ = Reach(ctx, f, End, nil) // the count stays a guess
	}
	if damage := f.Header().Damage; damage != nil {
		return fmt.Errorf("%s: %w", f.file.Name(), damage)
	}
	return nil
}

// Describe tells what is known of the file so far.
func (f *File) Describe() Description {
	h := f.Header()
	return Description{Layout: f.Layout, Bytes: f.info.Size(), Columns: h.Columns, Rows: h.Rows, Estimated: h.Estimated, Notes: f.Notes}
}

// RowCount writes a number of rows. A guess keeps two digits, after a tilde.
func RowCount(count int, guess bool) string {
	if !guess {
		return human.Thousands(count)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(float64(count), 'e', 1, 64), 64)
	return "~" + human.Thousands(int(rounded))
}

// String words a description in a few lines, which are not safe for a terminal.
func (d Description) String() string {
	const mostNames = 100
	l, kind := d.Layout, strings.ToUpper(string(d.Layout.Format))
	if l.Format == Text {
		if kind = map[string]string{",": "comma", "\t": "tab", ";": "semicolon", " ": "space"}[l.Separator]; kind == "" {
			kind = l.Separator
		}
		kind += "-separated text"
	}
	var text strings.Builder
	add := func(applies bool, label, value string) {
		if applies {
			fmt.Fprintf(&text, "%-9s %s\n", label, value)
		}
	}
	names := strings.Join(d.Columns[:min(len(d.Columns), mostNames)], ", ")
	if len(d.Columns) > mostNames {
		names += ", …"
	}
	if l.RowNames && strings.HasPrefix(names, ",") {
		names = "(row names)" + names
	}
	add(true, "format", strings.TrimSuffix(kind+", "+l.Compression, ", ")+", "+human.Bytes(d.Bytes))
	add(l.Sheet != "", "sheet", l.Sheet+" (of "+strings.Join(l.Sheets, ", ")+")")
	add(true, "rows", RowCount(d.Rows, d.Estimated))
	add(true, "columns", human.Thousands(len(d.Columns))+": "+names)
	add(l.Format == Text && l.NoHeader, "header", "none")
	add(l.Skip > 0, "skipped", human.Count(l.Skip, "line")+" at the top")
	add(l.Margin > 0, "margin", human.Count(l.Margin, "empty column")+" on the left")
	add(l.DecimalComma, "numbers", "have a decimal comma")
	for _, note := range d.Notes {
		add(true, "note", note)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Size gives the numbers of rows and columns.
func (d Description) Size() string {
	return fmt.Sprintf("[%s × %s]", RowCount(d.Rows, d.Estimated), human.Thousands(len(d.Columns)))
}
