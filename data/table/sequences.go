package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// openSequences shows FASTA or FASTQ as the tab-separated text that convert makes of it.
func (f *File) openSequences(t *text, convert func(io.Reader) (io.Reader, error), names ...string) error {
	t.content, t.separator, t.aside = &decoded{source: t.content, decode: convert}, '\t', linesBeginning()
	f.begin(t, names, 0)
	f.Layout.Separator = ""
	return nil
}

func appendSequence(row, name, sequence []byte, more ...[]byte) []byte {
	row = fmt.Appendf(row, "%s\t%d\t%s", name, len(sequence), sequence)
	for _, field := range more {
		row = append(append(row, '\t'), bytes.ReplaceAll(field, []byte("\t"), []byte(" "))...)
	}
	return append(row, '\n')
}

// splitTitle parts the line that begins a sequence, after its > or @.
func splitTitle(line []byte) (name, description []byte) {
	title := bytes.Clone(bytes.TrimSpace(line[1:]))
	if end := bytes.IndexAny(title, " \t"); end >= 0 {
		return title[:end], title[end+1:]
	}
	return title, nil
}

func fastqRows(in io.Reader) (io.Reader, error) {
	r, reads := &records{in: in}, 0
	var lines [4][]byte
	return produced(func(row []byte) ([]byte, error) {
		reads++
		for i := 0; i < len(lines); {
			if !r.next() {
				if i == 0 || r.failure() != nil {
					return row, r.err
				}
				return row, cutShort("it ends in the middle of read %d", reads)
			}
			if i == 0 && !begins(r.line, "@") && len(r.line) > 0 || i == 2 && !begins(r.line, "+") {
				return row, fmt.Errorf("read %d is not four lines of FASTQ: @name, bases, + and qualities", reads)
			}
			if lines[i] = append(lines[i][:0], r.line...); i > 0 || len(r.line) > 0 {
				i++
			}
		}
		if bases, qualities := len(lines[1]), len(lines[3]); bases != qualities && !r.ended() {
			return row, cutShort("it ends in the middle of read %d", reads)
		} else if bases != qualities {
			return row, fmt.Errorf("read %d has %d bases but %d qualities", reads, bases, qualities)
		}
		name, description := splitTitle(lines[0])
		return appendSequence(row, name, lines[1], lines[3], description), nil
	}), nil
}

// fastaPiece is the most letters in a row, so that the first screen does not wait for whole chromosomes.
const fastaPiece = 100_000

func fastaRows(in io.Reader) (io.Reader, error) {
	lines := bufio.NewReaderSize(in, 64<<10)
	var name, description, sequence []byte
	done, open, atStart := 0, false, true
	flush := func(row []byte, length int) []byte {
		label := name
		if done > 0 || length < len(sequence) {
			label = fmt.Appendf(nil, "%s:%d-%d", name, done+1, done+length)
		}
		row = appendSequence(row, label, sequence[:length], description)
		sequence, done = sequence[:copy(sequence, sequence[length:])], done+length
		return row
	}
	return produced(func(row []byte) ([]byte, error) {
		line, partial, err := lines.ReadLine()
		title, comment := atStart && begins(line, ">"), atStart && begins(line, ";", "#")
		if atStart = !partial; open && (title || errors.Is(err, io.EOF)) {
			row = flush(row, len(sequence))
		}
		switch {
		case title:
			name, description = splitTitle(line)
			for done, open = 0, true; partial && err == nil; atStart = true {
				_, partial, err = lines.ReadLine()
			}
		case comment || blank(line):
		case !open:
			return row, errors.New("this is not FASTA: its first line does not begin with >")
		default:
			if sequence = append(sequence, bytes.ReplaceAll(bytes.TrimSpace(line), []byte("\t"), nil)...); len(sequence) > fastaPiece {
				row = flush(row, fastaPiece)
			}
		}
		return row, err
	}), nil
}
