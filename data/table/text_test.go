package table

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"omicos/internal/testenv"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const clean, want = "gene,id,n\nSEPT2,007,5\nMARCH1,010,6\n", "gene|id|n / SEPT2|007|5 / MARCH1|010|6"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t", "\n", "\r\n"))
	for name, content := range map[string]string{
		"clean.csv": clean, "UPPER.CSV": clean, "bom.csv": "\ufeff" + clean, "utf16.txt": utf16, "no-end.csv": strings.TrimSpace(clean),
		"crlf.csv": with("\n", "\r\n"), "cr.csv": with("\n", "\r"), "crcrlf.csv": with("\n", "\r\r\n"),
		"tabs.csv": with(",", "\t"), "semicolons.csv": with(",", ";"), "bars.txt": with(",", "|"), "aligned.txt": with(",", "   ", "\n", " \n "),
		"spaced.csv": with(",", ", "), "fenced.csv": "```csv\n" + clean + "```\n",
		"hint.csv": "sep=;\n" + with(",", ";"), "quoted.csv": `"` + strings.TrimSuffix(with(",", `","`, "\n", "\"\n\""), `"`),
		"blank.csv": "\n\n" + with("\n", "\n\n"), "empty-rows.csv": with("\n", "\n,,\n"), "trailing.csv": with("\n", ",,\n"),
		"comments.csv": "# made by x, y, z\n#v2\n" + with("5\n", "5\n# checked\n"), "comments.txt": "# by x y\n" + with(",", " "),
		"title.csv": "Results\n" + clean, "title-gap.csv": "Results, March 2024\n\n" + clean, "title-comma.csv": "Batch 1, lane 2\n" + clean,
		"title-padded.csv": "My results,,\nExported,2024-01-02,\n,,\n" + clean, "title.tsv": "Counts, by gene; raw\n" + with(",", "\t"),
		"margin.csv": "," + with("\n", "\n,"), "margin.tsv": "Results\n\n\t\t" + with(",", "\t", "\n", "\n\t\t"),
		"margin-title.csv": ";Results;;\n;# v2;;\n;" + with(",", ";", "5\n", "5\n# checked\n;", "\n", "\n;"),
		"geo.txt":          "!Series_title\t\"x\"\n!Sample_title\t\"a\"\t\"b\"\n!series_matrix_table_begin\n" + with(",", "\t") + "!series_matrix_table_end\n",
		"one.csv.gz":       gzipped(clean), "members.csv.bgz": gzipped(clean[:13]) + gzipped(clean[13:]), "packed.csv": gzipped("\ufeff" + clean), "plain.csv.gz": clean,
	} {
		if got := read(write(t, t.TempDir(), name, content), Options{}); got != want {
			t.Errorf("%s gave %q", name, got)
		}
	}
}

func TestHeadersAndOddRows(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"write.csv", "\"\",\"a\",\"b\"\n\"g1\",1,2\n", "|a|b / g1|1|2"},
		{"write.txt", "\"a\" \"b c\"\n\"g1\" 1 \"say \\\"hi\\\"\"\n\"g2\" NA \"5\\\"\"\n", "|a|b c / g1|1|say \"hi\" / g2|NA|5\""},
		{"write.tsv", "a\tb\ng1\tNA\tNA\ng2\t1\t2\n", "|a|b / g1|NA|NA / g2|1|2"},
		{"write.tsv", "cell type\tchr\nc1\tB\tX\nc2\tT\t1\n", "|cell type|chr / c1|B|X / c2|T|1"},
		{"write.txt", "\"x\"\n\"1\" 5\n\"2\" 6\n", "|x / 1|5 / 2|6"},
		{"write.tsv", "x\ng1\t5\ng2\t6\n", "|x / g1|5 / g2|6"},
		{"hash.tsv", "# from biom\n#OTU ID\ts1\nx\t5\n", "#OTU ID|s1 / x|5"},
		{"hash.csv", "colour,name\n#FF0000,red\n# of reads,5\n", "colour|name / #FF0000|red / # of reads|5"},
		{"hash.tsv", "# id\tgroup\tbatch\ns1\tctrl\tA\n", "# id|group|batch / s1|ctrl|A"},
		{"title.csv", "Results, March 2024\ngene,n\nA,1\n", "gene|n / A|1"},
		{"title.csv", "Exported,2024-01-02\n\ngene,n\nA,1\n", "gene|n / A|1"},
		{"gap.csv", "gene,n\n\nA,\nB,1\n", "gene|n / A| / B|1"},
		{"ragged.csv", "a,b,c\n1,2\n3,4,5,6\n7,8,9\n", "a|b|c| / 1|2|| / 3|4|5|6 / 7|8|9|"},
		{"lines.csv", "a,b\n\"x\r\n\n#y\",\"1,\"\"2\"\"\"\n", "a|b / x\r\n\n#y|1,\"2\""},
		{"stray.tsv", "a\tb\n\"5' end\t1\n\"x\" y\t3\" z\n", "a|b / \"5' end|1 / \"x\" y|3\" z"},
		{"path.csv", "a,b\n\"C:\\d\\\",1\n", "a|b / C:\\d\\|1"},
		{"decimal.csv", "gene;x\nA;1,5\nB;2,5\n", "gene|x / A|1,5 / B|2,5"},
		{"one.csv", "name\nJohn Smith\nJane Doe\n", "name / John Smith / Jane Doe"},
		{"one.csv", "id\nsp|P1|X\nsp|P2|Y\n", "id / sp|P1|X / sp|P2|Y"},
		{"one.txt", "name\na\nb\nc, d\ne\n", "name / a / b / c, d / e"},
		{"margin.csv", ",,a\n,g1,1\n,g2,2\n", "|a / g1|1 / g2|2"},
		{"margin.csv", ",name\n,a\n,b\n", "name / a / b"},
		{"no-margin.csv", "note,a,b\n,1,2\n", "note|a|b / |1|2"},
		{"no-margin.tsv", "#note\ta\tb\n\t1\t2\n", "#note|a|b / |1|2"},
		{"no-margin.csv", ",a,b\n,1,2\nx,,\n", "|a|b / |1|2 / x||"},
		{"header.csv", "a,b", "a|b"},
		{"years.csv", "2019,2020\n1,2\n", "2019|2020 / 1|2"},
		{"numbers.txt", "0.5 -1\n2 3\n", "V1|V2 / 0.5|-1 / 2|3"},
		{"features.tsv", "ENSG00000243485\tMIR1302\nENSG00000237613\tFAM138A\n", "V1|V2 / ENSG00000243485|MIR1302 / ENSG00000237613|FAM138A"},
		{"barcodes.tsv", "AAACATACAACCAC-1\nAAACATTGAGCTAC-1\n", "V1 / AAACATACAACCAC-1 / AAACATTGAGCTAC-1"},
		{"a.vcf", "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t5\t.\tA\tC\t9\tPASS\tX=\"a\"\n", "CHROM|POS|ID|REF|ALT|QUAL|FILTER|INFO / 1|5|.|A|C|9|PASS|X=\"a\""},
		{"a.bed", "track name=x\nchr1\t0\t10\tp1\n", "chrom|start|end|name / chr1|0|10|p1"},
		{"a.bed", "chr from to\nchr1 0 10\n", "chr|from|to / chr1|0|10"},
		{"a.gff3", "##gff-version 3\nc\ts\tgene\t1\t9\t.\t+\t.\tID=g\n###\n##FASTA\n>c\nAC\n", "seqid|source|type|start|end|score|strand|phase|attributes / c|s|gene|1|9|.|+|.|ID=g"},
		{"a.mtx", "%%MatrixMarket matrix coordinate integer general\n%\n3 2 2\n1 1 4\n3 2 7\n", "row|column|value / 1|1|4 / 3|2|7"},
		{"a.fa", ">a first one\r\nACG\r\nT\r\n\r\n>b\nGG", "name|length|sequence|description / a|4|ACGT|first one / b|2|GG|"},
		{"a.fq.gz", gzipped("@r1 1:N\nACG\n+\n@\"I\n@r2\n\n+\n\n"), "name|length|sequence|quality|description / r1|3|ACG|@\"I|1:N / r2|0|||"},
	} {
		if got := read(write(t, t.TempDir(), c[0], c[1]), Options{}); got != c[2] {
			t.Errorf("%s %q gave %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestWhatLiesBelowTheFirstLinesIsNotLost(t *testing.T) {
	t.Parallel()
	f := openText(t, "a.csv", ",a,b\n"+strings.Repeat(",1,2\n", 500)+"odd,3\n,M\xe4use,M\xf6we\n")
	rows, err := f.Head(t.Context(), End)
	if got := spelled(rows[500:]); got != `3||odd / M\xe4use|M\xf6we|` || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOptionsOverruleTheGuess(t *testing.T) {
	t.Parallel()
	path := write(t, t.TempDir(), "a.txt", "a:b\nc:d\n1:2\n")
	for options, want := range map[Options]string{
		{Separator: ":"}: "a|b / c|d / 1|2", {Separator: ":", HeaderLine: 2}: "c|d / 1|2", {Separator: ":", HeaderLine: NoHeader}: "V1|V2 / a|b / c|d / 1|2",
	} {
		if got := read(path, options); got != want {
			t.Errorf("%+v gave %q", options, got)
		}
	}
}

func TestLayoutTellsHowToReadTheSameRows(t *testing.T) {
	t.Parallel()
	got := openText(t, "a.csv.gz", gzipped("\ufeffTitle here\n\na;b\ng1;1,5;2\n;;\n# x\ng2;2,5;3\n")).Layout
	want := Layout{Format: Text, Compression: "gzip", Encoding: "utf-8-sig", Separator: ";", DecimalComma: true, Skip: 2, Comment: "#", EmptyRows: true, RowNames: true, ShortHeader: true}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %+v", got)
	}
}

func TestBadFilesNameTheirCause(t *testing.T) {
	t.Parallel()
	long := gzipped(numberedRows(30_000))
	bgzip := "\x1f\x8b\x08\x04\x00\x00\x00\x00\x00\xff\x06\x00BC\x02\x00\x00\x00" + gzipped("a,b\n1,2\n")[10:]
	for _, c := range [][3]string{
		{"a.csv", "", "is empty"},
		{"a.csv", "\n \n", "is empty"},
		{"a.csv", "# nothing\n", "only comments"},
		{"a.csv", "\n<!DOCTYPE html>\n<html>403", "an HTML page"},
		{"a.csv.gz", "<?xml version=\"1.0\"?><Error>", "an XML document"},
		{"a.csv", "Title\n\nid;dose\nA;5 \xb5M\n", `line 4 has 5 \xb5M, which is not UTF-8; save the table as CSV UTF-8`},
		{"a.parquet", "{ \"error\": 1}", "JSON"},
		{"a.tsv", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{"a.csv", "\x89HDF\r\n\x1a\n\x00", "HDF5"},
		{"a.csv", gzipped("X\n\x00\x00\x00\x03"), "readRDS"},
		{"a.csv", "PK\x03\x04\x00counts.csv", "unzip"},
		{"a.xlsx", "a,b\n", "plain text, though its name ends in .xlsx"},
		{"a.csv", "a,b,c\n1,2,3\n4,5", "1|2|3 error: the file is truncated (it ends in the middle of row 2)"},
		{"a.csv", "a,b\n1,2\n3,\"x y", "1|2 error: the file is truncated"},
		{"a.csv.gz", long[:5], "truncated (its gzip data ends early)"},
		{"a.csv.gz", long[:len(long)/2], "truncated (its gzip data ends early)"},
		{"a.csv.gz", long[:len(long)-8] + "12345678", "gzip data is damaged"},
		{"a.csv.gz", bgzip, "bgzip's end marker"},
		{"a.mtx", "%%MatrixMarket matrix coordinate real general\n3 2 2\n1 1 4\n", "1 of its 2 entries"},
		{"a.fq", "@r\nAC\n+\nII\n@s\nAC\n+\nI", "middle of read 2"},
		{"a.fa", "gene,n\n", "not FASTA"},
		{"a.vcf", "gene,n\n", "not VCF"},
	} {
		if got := read(write(t, t.TempDir(), c[0], c[1]), Options{}); !strings.Contains(got, "error: ") || !strings.Contains(got, c[2]) {
			t.Errorf("%s %.40q gave …%q, want %q", c[0], c[1], got[max(0, len(got)-200):], c[2])
		}
	}
	pipe := t.TempDir() + "/pipe"
	_ = syscall.Mkfifo(pipe, 0o600)
	testenv.Contains(t, read(pipe, Options{})+read(t.TempDir(), Options{}), "a pipe", "a folder")
}

func numberedRows(count int) string {
	text := []byte("name,n,note\n")
	for row := range count {
		text = fmt.Appendf(text, "r%d,%d,\"line\nbreak, %d\"\r\n", row, row*7919%1000, row)
	}
	return string(text)
}

func TestAnyRowsCanBeReadInAnyOrder(t *testing.T) {
	t.Parallel()
	const count = 20_000
	text := numberedRows(count)
	paths := []string{write(t, t.TempDir(), "a.csv", text), write(t, t.TempDir(), "a.csv.gz", gzipped(text))}
	rapid.Check(t, func(t *rapid.T) {
		f, _ := Open(rapid.SampledFrom(paths).Draw(t, "path"), Options{})
		defer func() { _ = f.Close() }()
		for range 3 {
			rows := slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, count+5), 0, 8, rapid.ID).Draw(t, "rows")))
			var want [][]string
			for _, row := range rows {
				if row < count {
					want = append(want, []string{fmt.Sprint("r", row), fmt.Sprint("line\nbreak, ", row)})
				}
			}
			if got, err := f.Cells(context.Background(), rows, []int{0, 2}); err != nil || spelled(got) != spelled(want) {
				t.Fatalf("got %q, %v", got, err)
			}
		}
	})
}

func TestQuotedCellsComeBackAsWritten(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		separator, end := rapid.SampledFrom([]string{",", "\t", ";"}).Draw(t, "separator"), rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "end")
		cell := rapid.StringOfN(rapid.RuneFrom([]rune("a0,;\t\"\\\r\n #é")), 0, 6, -1)
		// The first row is so long that the others straddle the end of the buffer.
		rows := [][]string{{"id", "x", "y"}, {"r", "1", strings.Repeat("p", 64<<10-rapid.IntRange(0, 60).Draw(t, "offset"))}}
		for _, pair := range rapid.SliceOfN(rapid.SliceOfN(cell, 2, 2), 0, 6).Draw(t, "rows") {
			rows = append(rows, append([]string{"r"}, pair...))
		}
		text := ""
		for _, row := range rows {
			fields := slices.Clone(row)
			for i, field := range fields {
				if strings.ContainsAny(field, separator+"\"\r\n") {
					fields[i] = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
				}
			}
			text += strings.Join(fields, separator) + end
		}
		if got, want := read(write(t, dir, "a.csv", text), Options{}), spelled(rows); got != want {
			t.Fatalf("got %q, want %q", strings.ReplaceAll(got, "pp", ""), strings.ReplaceAll(want, "pp", ""))
		}
	})
}

func TestFiftyThousandColumns(t *testing.T) {
	t.Parallel()
	f := openText(t, "a.tsv", strings.Repeat("cell\t", 49_999)+"last\n"+strings.Repeat("gene"+strings.Repeat("\t0", 49_999)+"\t7\n", 12))
	got, _ := f.Cells(t.Context(), []int{11}, []int{0, 50_000})
	if names := f.Header().Columns; len(names) != 50_001 || names[50_000] != "last" || spelled(got) != "gene|7" {
		t.Errorf("got %d columns and %q", len(names), got)
	}
}

func TestALongSequenceComesInPieces(t *testing.T) {
	t.Parallel()
	got, _ := openText(t, "a.fa", ">chr1\n"+strings.Repeat("ACGT", 30_000)+"\n>chrM\nAC\n").Cells(t.Context(), Run(0, 9), []int{0, 1})
	if spelled(got) != "chr1:1-100000|100000 / chr1:100001-120000|20000 / chrM|2" {
		t.Errorf("got %q", got)
	}
}

func TestTheCountIsAGuessUntilTheEndIsRead(t *testing.T) {
	t.Parallel()
	f := openText(t, "a.csv", numberedRows(100_000)+"x,1,y,late\n")
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	if err, h := Reach(canceled, f, End, nil), f.Header(); !errors.Is(err, context.Canceled) || !h.Estimated || h.Rows < 85_000 || h.Rows > 115_000 {
		t.Errorf("got %+v, %v", h, err)
	}
	if found, _ := Find(t.Context(), f, Search{Text: "late"}, nil); fmt.Sprint(found) != "&{100000 3}" {
		t.Errorf("found %v", found)
	}
	if err, h := Reach(t.Context(), f, End, nil), f.Header(); err != nil || h.Estimated || h.Rows != 100_001 {
		t.Errorf("got %+v, %v", h, err)
	}
	_ = os.Truncate(f.file.Name(), 100)
	if _, err := f.Cells(t.Context(), []int{0}, []int{0}); !errors.Is(err, ErrChanged) {
		t.Errorf("a changed file gave %v", err)
	}
}

func TestACutAtTheEndOfALongFileIsKnownAtOnce(t *testing.T) {
	t.Parallel()
	long := numberedRows(20_000)
	if h := openText(t, "a.csv", long+"r,1").Header(); !h.Estimated || h.Damage == nil {
		t.Errorf("a cut file gave %+v", h)
	}
	f := openText(t, "a.csv", strings.TrimSpace(long))
	write(t, "", f.file.Name(), long+"r,1,more\n")
	if _, err := f.Cells(t.Context(), []int{19_999}, []int{0}); err != nil || f.Header().Damage != nil {
		t.Errorf("a whole file that has grown gave %v, %v", err, f.Header().Damage)
	}
}

func TestReadsPastTheCachedBlocksStartOver(t *testing.T) {
	t.Parallel()
	const reads = 2 * heldBlocks * blockSize / 2000
	var fasta []byte
	for read, bases := 0, strings.Repeat("A", 2000); read < reads; read++ {
		fasta = fmt.Appendf(fasta, ">r%d\n%s\n", read, bases)
	}
	f := openText(t, "a.fa.gz", gzipped(string(fasta)))
	for _, row := range []int{reads / 3, reads - 1, 5, reads * 2 / 3, reads / 4, reads - 2} {
		if got, err := f.Cells(t.Context(), []int{row}, []int{0}); spelled(got) != fmt.Sprint("r", row) {
			t.Errorf("row %d is %q, %v", row, got, err)
		}
	}
}

func TestZstd(t *testing.T) {
	t.Parallel()
	encoder, _ := zstd.NewWriter(nil)
	packed, dir := string(encoder.EncodeAll([]byte("a,b\n1,2\n"), nil)), t.TempDir()
	testenv.Contains(t, read(write(t, dir, "a.csv.zst", packed), Options{}), "a|b / 1|2")
	testenv.Contains(t, read(write(t, dir, "cut.csv.zst", packed[:len(packed)-6]), Options{}), "truncated")
}
