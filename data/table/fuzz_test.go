package table

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"
)

// exercise does to a file all that the viewer can, and checks that the ways to read it agree.
func exercise(t rapid.TB, path string, options Options) {
	f, err := Open(path, options)
	if err != nil {
		return
	}
	defer func() { _ = f.Close() }()
	const most = 200
	ctx := context.Background()
	rows, err := f.Head(ctx, most)
	_ = f.Describe().String()
	h := f.Header()
	if err != nil || h.Estimated || h.Rows > most || len(h.Columns) == 0 {
		return
	}
	if len(rows) != h.Rows {
		t.Fatalf("%d rows of %d", len(rows), h.Rows)
	}
	for row := range slices.Backward(rows) {
		if again, err := f.Cells(ctx, []int{row}, []int{0}); err != nil || again[0][0] != rows[row][0] {
			t.Fatalf("row %d is %q, and then %q, %v", row, rows[row], again, err)
		}
	}
	last := len(h.Columns) - 1
	if sorted, err := Select(ctx, f, Query{Order: &Order{Column: last}}, nil); err == nil && len(sorted.Rows) != len(rows) {
		t.Fatalf("%d rows were sorted into %v", len(rows), sorted)
	}
	if summary, _ := Summarise(ctx, f, nil, last, nil); summary.Numbers > 0 {
		summary.Histogram(20)
	}
	_, _ = Find(ctx, f, Search{Text: "a", Backwards: true}, nil)
}

var names = []string{"a.csv", "a.txt", "a.bed", "a.vcf", "a.gtf", "a.mtx", "a.fa", "a.fq"}

func TestAnyMixOfMarksIsReadOrRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	marks := rapid.SampledFrom([]string{"a", "1.5", "1e308", "-1e308", ",", "\t", " ", `"`, "\n", "\n", "\r", "#", "# ", ">", "@", "+", "%", "\xff", "sep=", "```"})
	for range 10 {
		rapid.Check(t, func(t *rapid.T) {
			text := strings.Join(rapid.SliceOfN(marks, 0, 30).Draw(t, "pieces"), "")
			exercise(t, write(t, dir, rapid.SampledFrom(names).Draw(t, "name"), text), Options{HeaderLine: rapid.IntRange(-1, 3).Draw(t, "header")})
		})
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"Title\n\ngene;x\n\"A\"\"\";1,5\n;\n# note\nB;1.234\n", "sep=,\r\"a\" \"b\"\r\"g\" 1 \"\\\"\"", "\xff\xfea\x00\t\x00b\x00", gzipped("#OTU ID\ts\nx\t5"),
		"track x\n#c\ts\te\nchr1\t0\t10\n", "##fileformat=VCFv4\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t5\t.\tA\tC\t9\t.\t.\n",
		"##gff-version 3\nc\ts\tg\t1\t9\t.\t+\t.\tID=g\n##FASTA\n", "%%MatrixMarket matrix coordinate pattern\n3 2 1\n1 1\n", ">a b\nAC\n;c\n>b", "@r 1\nAC\n+\nII\n",
	} {
		for name := range names {
			f.Add(seed, uint8(name), uint8(1))
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, name, header uint8) {
		exercise(t, write(t, dir, names[int(name)%len(names)], text), Options{HeaderLine: int(header%5) - 1})
	})
}

// Where encoding/csv takes a text, the fields are the same.
func FuzzRecords(f *testing.F) {
	f.Add("a,\"b,\"\"c\"\"\n\",\n,d")
	f.Fuzz(func(t *testing.T, text string) {
		theirs := csv.NewReader(strings.NewReader(text))
		theirs.FieldsPerRecord = -1
		want, err := theirs.ReadAll()
		var got [][]string
		for r := (records{dialect: dialect{separator: ',', quotes: true}, in: strings.NewReader(text)}); r.next(); {
			if len(r.line) > 0 {
				got = append(got, texts(r.all()))
			}
		}
		if err == nil && utf8.ValidString(text) && !strings.Contains(text, "\r") && !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzValues(f *testing.F) {
	f.Add("1,234.5", "chr10", "abs >= 1e3")
	f.Add("−1.234,5", "NA", "!~ ^MT-")
	f.Fuzz(func(t *testing.T, a, b, condition string) {
		value, isNumber := number([]byte(a), false)
		if want, err := strconv.ParseFloat(a, 64); isNumber && (math.IsNaN(value) || err == nil && value != want) {
			t.Fatalf("%q is %v", a, value)
		}
		if forth, back := CompareCells(a, b), CompareCells(b, a); forth > 0 != (back < 0) {
			t.Fatalf("the orders are %d and %d", forth, back)
		}
		test, err := Filter{Condition: condition}.compile(true)
		if opposite, _ := (Filter{Condition: "!" + condition}).compile(true); err == nil && test([]byte(a)) == opposite([]byte(a)) {
			t.Fatal("a condition agrees with its opposite")
		}
	})
}

func workbookOf(sheet, shared, format string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for name, text := range map[string]string{
		"workbook.xml": `<w><sheets><sheet name="s" id="1"/></sheets></w>`, "sheet.xml": sheet, "shared.xml": shared,
		"styles.xml": `<s><numFmts><numFmt numFmtId="200" formatCode="` + format + `"/></numFmts><cellXfs><xf numFmtId="200"/><xf numFmtId="14"/></cellXfs></s>`,
		"_rels/workbook.xml.rels": `<r><Relationship Id="1" Type="worksheet" Target="sheet.xml"/><Relationship Type="styles" Target="styles.xml"/>` +
			`<Relationship Type="sharedStrings" Target="shared.xml"/></r>`,
	} {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: "xl/" + name})
		_, _ = io.WriteString(part, text)
	}
	_ = archive.Close()
	return packed.String()
}

func FuzzWorkbook(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="s"><v>0</v></c><c t="inlineStr"><is><t>x_x000D_</t></is></c></row><row><c s="1"><v>45000.5</v></c><c><v>7</v></c><c t="b"><v>1</v></c></row>`,
		`<si><r><t>gene</t></r><rPh><t>g</t></rPh></si>`, "[h]:mm")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, sheet, shared, format string) {
		exercise(t, write(t, dir, "a.xlsx", workbookOf(sheet, shared, format)), Options{})
	})
}

func FuzzParquet(f *testing.F) {
	type row struct {
		Gene  string    `parquet:"gene,dict"`
		Count *float64  `parquet:"count,snappy"`
		Price int64     `parquet:"price,decimal(2:12)"`
		At    time.Time `parquet:"at"`
		List  []int32   `parquet:"list,list"`
	}
	var seed bytes.Buffer
	if err := parquet.Write(&seed, []row{{"A", new(1.5), 150, time.Unix(1e9, 0), []int32{1, 2}}, {Gene: "B"}}); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.String())
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data string) { exercise(t, write(t, dir, "a.parquet", data), Options{}) })
}
