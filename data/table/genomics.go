package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// standardColumns are the names that a format's specification gives.
func standardColumns(format Format, extension string) []string {
	const bed6 = "chrom start end name score strand "
	names := bed6 + "thickStart thickEnd itemRgb blockCount blockSizes blockStarts"
	switch {
	case format == VCF:
		names = "CHROM POS ID REF ALT QUAL FILTER INFO FORMAT"
	case format == GFF:
		names = "seqid source type start end score strand phase attributes"
	case extension == ".bedgraph":
		names = "chrom start end value"
	case extension == ".bedpe":
		names = "chrom1 start1 end1 chrom2 start2 end2 name score strand1 strand2"
	case strings.HasSuffix(extension, "peak"):
		names = bed6 + "signalValue pValue qValue peak"
	}
	return strings.Fields(names)
}

// openIntervals reads VCF, BED, GTF and GFF, in which a quote is a plain character.
func (f *File) openIntervals(t *text, extension string) error {
	format := f.Layout.Format
	t.separator, t.aside = '\t', linesBeginning("#", "track ", "browser ")
	if format == GFF {
		t.final = linesBeginning("##FASTA")
	}
	var comment, first []byte
	var start, end int64
	err := t.lines(0, func(r *records) bool {
		if end = r.offset + int64(r.size); !r.empty() && !t.aside(r) {
			first = bytes.Clone(r.line)
			return false
		}
		if start, f.Layout.Skip = end, f.Layout.Skip+1; !r.empty() {
			comment = append(comment[:0], r.line...)
		}
		return true
	})
	if err != nil {
		return err
	}
	split := func(line []byte) []string { return strings.Split(string(bytes.ToValidUTF8(line, nil)), "\t") }
	if format == BED && first != nil && !bytes.ContainsRune(first, '\t') {
		t.separator, split = ' ', func(line []byte) []string { return texts(bytes.Fields(line)) }
	}
	names, row, above := standardColumns(format, extension), split(first), split(bytes.TrimLeft(comment, "# "))
	position, least := 1, map[Format]int{VCF: 8, BED: 3, GFF: 8}[format]
	if format == GFF {
		position = 3
	}
	if first != nil && len(row) < least {
		return fmt.Errorf("this is not %s, whose rows have %d fields or more; the first here has %d", strings.ToUpper(string(format)), least, len(row))
	}
	f.keepPreamble(t, start)
	f.Layout.NoHeader = true
	switch {
	case format == VCF && above[0] == "CHROM", format == BED && len(above) == len(row) && len(row) > 1 && t.separator == '\t':
		names, f.Layout.NoHeader, f.Layout.Skip = above, false, f.Layout.Skip-1
	case first == nil:
		names = names[:min(len(names), least+1)]
	case strings.Trim(row[position], "0123456789.e+") != "":
		names, start, f.Layout.NoHeader = row, end, false
	default:
		names = numbered(names[:min(len(names), len(row))], len(row))
	}
	t.even = min(len(names), len(row))
	f.begin(t, names, start)
	return nil
}

// openMatrix reads Matrix Market: a banner, comments, the size, and an entry on each line.
func (f *File) openMatrix(t *text) error {
	t.separator, t.aside = ' ', linesBeginning("%")
	var size []int
	var start int64
	err := t.lines(0, func(r *records) bool {
		if start, f.Layout.Skip = r.offset+int64(r.size), f.Layout.Skip+1; r.empty() || t.aside(r) {
			return true
		}
		for _, field := range r.all() {
			if count, err := strconv.Atoi(string(field)); err == nil {
				size = append(size, count)
			}
		}
		return false
	})
	if len(size) < 2 {
		return cmp.Or(err, errors.New("this is not Matrix Market: no line gives the matrix's size"))
	}
	f.keepPreamble(t, start)
	banner, _, _ := strings.Cut(strings.ToLower(f.Preamble), "\n")
	names := []string{"value"}
	if strings.Contains(banner, "pattern") {
		names = nil
	} else if strings.Contains(banner, "complex") {
		names = []string{"real", "imaginary"}
	}
	if len(size) > 2 {
		names, t.promised = slices.Insert(names, 0, "row", "column"), size[2]
	}
	f.Notes, f.Layout.NoHeader, t.even = append(f.Notes, fmt.Sprintf("entries of a %d × %d matrix", size[0], size[1])), true, len(names)
	f.begin(t, names, start)
	return nil
}
