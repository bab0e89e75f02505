package table

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/testenv"
)

func TestFilesFromPyarrowAndOpenpyxl(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	command := exec.Command(testenv.Python(t, testenv.Full), filepath.Join(testenv.Root(), "data/table/testdata/write_files.py"))
	command.Dir = dir
	testenv.Finish(command).Expect(t, 0)
	content := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return string(data)
	}
	book, parquet := content("book.xlsx"), content("indexed.parquet")
	for name, content := range map[string]string{
		"book.xlsx.gz": gzipped(book), "indexed.parquet.gz": gzipped(parquet), "cut.xlsx": book[:len(book)/2], "cut.parquet": parquet[:len(parquet)-9], "book.csv": book, "parquet.csv": parquet,
	} {
		write(t, dir, name, content)
	}
	const samples = "gene|id|day|at|x|ok|note / SEPT2|007|2024-09-02|2024-09-02 13:04:05|0.3|TRUE|a, \"b\"\nc / µ|007||13:04:05|1e-30|FALSE|"
	for _, c := range [][3]string{
		{"types.parquet", "", "text|day|at|utc|time|decimal|single|half|unsigned|small|flag|level|list|lists|pair.a|pair.b|id|bytes|nothing / " +
			"007|2024-09-02|2024-09-02 13:04:05|2024-09-02 13:04:05Z|13:04:05|1.50|0.1|1.5|4294967295|-3|true|B|[1, null, 3]|[[1], [2, 3]]|1|x|00000000-0000-0000-0000-000000000001|0xff00| / " +
			"|1960-01-02||||-0.05|1e-30|-2|0||false|T|[]||||||"},
		{"spark.parquet", "", "at / 2024-09-02 13:04:05"},
		{"indexed.parquet.gz", "", "|n / SEPT2|1 / TP53|2.5"},
		{"book.xlsx", "", samples},
		{"margin.xlsx", "", samples},
		{"book.xlsx.gz", "2", samples},
		{"book.xlsx", "Other", "only"},
		{"book.xlsx", "x", "the sheets are Sheet, samples, other"},
		{"book.xlsx", "1", `the sheet "Sheet" is empty`},
		{"cut.xlsx", "", "truncated"},
		{"cut.parquet", "", "truncated"},
		{"book.csv", "", "an Excel workbook, though its name ends in .csv"},
		{"parquet.csv", "", "a Parquet file, though"},
	} {
		if got := read(filepath.Join(dir, c[0]), Options{Sheet: c[1]}); got != c[2] && (!strings.HasPrefix(got, "error: ") || !strings.Contains(got, c[2])) {
			t.Errorf("%s gave\n%q, want\n%q", c[0], got, c[2])
		}
	}
	for _, codec := range []string{"zstd", "gzip", "lz4", "brotli", "delta"} {
		f := openText(t, "a.parquet", content(codec+".parquet"))
		cells, err := f.Cells(t.Context(), []int{6999, 7000, 29_999, 30_000}, []int{0, 1, 2})
		found, _ := Find(t.Context(), f, Search{Text: "r2345", From: 2346}, nil)
		if got := fmt.Sprint(spelled(cells), found, err); got != "6999|r6999|[6999, 6999] / 7000|r7000|[7000, 7000] / 29999|r29999|[29999, 29999]&{23450 1} <nil>" {
			t.Errorf("%s gave %s", codec, got)
		}
	}
	// The first page's header begins with its type, two sizes and its count of values. Each is made to ask for 1 GB.
	for _, at := range []int{7, 9, 12} {
		types := content("types.parquet")
		testenv.Contains(t, read(write(t, dir, "greedy.parquet", types[:at]+"\xfe\xff\xff\xff\x07"+types[at+1:]), Options{}), "larger than its column")
	}
	rapid.Check(t, func(t *rapid.T) { // a changed byte must not make the reader panic
		name := rapid.SampledFrom([]string{"types.parquet", "book.xlsx"}).Draw(t, "name")
		data := []byte(content(name))
		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		read(write(t, dir, "changed-"+name, string(data)), Options{})
	})
}

func TestNumberFormats(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]string{
		"d-mmm": "1900-01-01 12:00:00", "[h]:mm": "36:00:00", `0.0 "days"`: "1.5", "[Red]0.00E+00": "1.5", "General": "1.5", `0\s`: "1.5",
	} {
		if got := parseFormat(code).show(1.5, false); got != want {
			t.Errorf("%s gave %s", code, got)
		}
	}
	if got := parseFormat("yyyy").show(1, true); got != "1904-01-02" {
		t.Errorf("got %s", got)
	}
}
