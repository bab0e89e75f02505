package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sort"
	"sync"
)

// text reads rows from separated text, and notes where they begin as it passes them.
type text struct {
	dialect
	content content
	// aside reports whether a line among the rows is a comment, and final whether the rows end at it.
	aside, final func(*records) bool
	// even says that the first rows all have this many fields, so a last one with fewer has been cut.
	even int
	// promised is how many rows the file says that it has, if it does.
	promised int

	mutex sync.Mutex
	known Header
	marks []mark // the first is row 0
}

type mark struct {
	row    int
	offset int64
}

func (t *text) header() Header {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.known
}

func (t *text) columnsAtOnce() int { return longestRecord }

// markBefore gives the last known place that is not past a row.
func (t *text) markBefore(row int) mark {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.marks[sort.Search(len(t.marks), func(i int) bool { return t.marks[i].row > row })-1]
}

// note records a place, and returns the offset from which another is wanted.
func (t *text) note(m mark) int64 {
	size := t.content.size()
	gap := max(32<<10, size>>17)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if m.offset >= t.marks[len(t.marks)-1].offset+gap {
		t.marks = append(t.marks, m)
		t.estimate(m, size)
	}
	return t.marks[len(t.marks)-1].offset + gap
}

func (t *text) estimate(m mark, size int64) {
	if start := t.marks[0].offset; t.known.Estimated && m.offset > start {
		t.known.Rows = max(m.row+1, cmp.Or(t.promised, int(float64(m.row)*float64(size-start)/float64(m.offset-start))))
	}
}

// widen adds nameless columns for a row that is longer than all before it.
func (t *text) widen(width int) int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if more := width - len(t.known.Columns); more > 0 {
		t.known.Columns = slices.Concat(t.known.Columns, make([]string, more))
	}
	return len(t.known.Columns)
}

func (t *text) finish(rows int, damage error) {
	if damage == nil && rows < t.promised {
		damage = cutShort("it has %d of its %d entries", rows, t.promised)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.known.Rows, t.known.Estimated, t.known.Damage = rows, false, cmp.Or(t.known.Damage, damage)
}

func (t *text) walk(ctx context.Context, w walk) error {
	r := &records{dialect: t.dialect}
	for w.first < w.until {
		start := t.markBefore(w.first)
		in := t.content.from(start.offset)
		r.reset(cancelable(ctx, in), start.offset)
		w.first = t.run(r, start.row, w)
		_ = in.Close()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// run reads on from a row, until the one wanted next is better reached from a mark. It returns that row.
func (t *text) run(r *records, row int, w walk) (wanted int) {
	cells, width := make([][]byte, len(w.columns)), 0
	wanted = w.first
	for nextMark := int64(0); r.next() && (t.final == nil || !t.final(r)); {
		if r.empty() || t.aside(r) {
			continue
		}
		if !r.ended() && (r.unclosed || r.width() < t.even) {
			t.finish(row, cutRow(fmt.Sprint("row ", row+1)))
			return stop
		}
		if r.offset >= nextMark {
			nextMark = t.note(mark{row, r.offset})
		}
		if r.width() > width {
			width = t.widen(r.used())
		}
		if w.progress.reach(row); row == wanted {
			if wanted++; w.sieve == nil || w.sieve(r.line) {
				for i, column := range w.columns {
					cells[i] = r.field(column)
				}
				wanted = w.visit(row, cells)
			}
			if wanted >= w.until || wanted > row+1 && t.markBefore(wanted).row > row+1 {
				return wanted
			}
		}
		row++
	}
	if _, canceled := r.err.(canceled); !canceled { //nolint:errorlint // never wrapped
		t.finish(row, r.failure())
	}
	return stop
}

func cutRow(which string) error {
	return fmt.Errorf("%w, or add a line end if that row is whole", cutShort("it ends in the middle of %s", which))
}

// checkEnd looks at the last line of a file that is not compressed, so that a cut is known before all is read.
func (t *text) checkEnd() {
	const longest = 1 << 20
	file, isPlain := t.content.(plain)
	if !isPlain || !t.known.Estimated || begins(ending(file, file.Size(), 1), "\n", "\r") {
		return
	}
	tail := ending(file, file.Size(), longest)
	if start := bytes.LastIndexAny(tail, "\r\n") + 1; start > 0 {
		_ = t.lines(file.Size()-int64(len(tail)-start), func(r *records) bool {
			// A line that begins within quotes has an odd one out, and cannot be judged.
			if !r.empty() && !t.aside(r) && t.final == nil && r.width() < t.even && bytes.Count(r.line, []byte(`"`))%2 == 0 {
				t.known.Damage = cutRow("its last row")
			}
			return false
		})
	}
}

type canceled struct{ error }

func cancelable(ctx context.Context, in io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if ctx.Err() != nil {
			return 0, canceled{ctx.Err()}
		}
		return in.Read(p)
	})
}

func begins(text []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) })
}

func linesBeginning(prefixes ...string) func(*records) bool {
	return func(r *records) bool { return begins(r.line, prefixes...) }
}

// lines lends the records from an offset on, and returns any failure to read those that were used.
func (t *text) lines(offset int64, use func(*records) (more bool)) error {
	in := t.content.from(offset)
	defer func() { _ = in.Close() }()
	r := &records{dialect: t.dialect}
	for r.reset(in, offset); r.next(); {
		if !use(r) {
			return nil
		}
	}
	return r.failure()
}
