package params

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/big"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/testenv"
	_ "omicos/internal/testenv/seeded"
)

// inPython gives a script the cases as JSON, and returns the line that it prints for each.
func inPython(t *testing.T, script string, cases []string) []string {
	input, _ := json.Marshal(cases)
	command := exec.Command(testenv.Python(t, testenv.Full), "-c", "import json, sys\nfor case in json.load(sys.stdin):\n    "+script)
	command.Stdin = bytes.NewReader(input)
	result := testenv.Finish(command)
	result.Expect(t, 0)
	return strings.Split(result.Stdout, "\n")
}

func examples(generator *rapid.Generator[string]) (cases []string) {
	for seed := range 3000 {
		cases = append(cases, generator.Example(seed))
	}
	return cases
}

func words(pieces string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(strings.Fields(pieces)), 1, 4), func(parts []string) string { return strings.Join(parts, "") })
}

const translate = "from papermill.translators import PythonTranslator as T; "

func TestWordsAreTypedAndSpelledAsByPapermill(t *testing.T) {
	cases := examples(words(`0 1 7 007 25 1000000000 _ . e E - + nan inf Infinity x 0x True None é 😀 \ " p`))
	for i, want := range inPython(t, translate+"from papermill.cli import _resolve_type; print(T.translate(_resolve_type(case)))", cases)[:len(cases)] {
		if got := python.literal(Word(cases[i])); got != want {
			t.Errorf("%q: got %s, want %s", cases[i], got, want)
		}
	}
}

func TestYAMLWordsAreTypedAsByPapermill(t *testing.T) {
	cases := examples(words(`0 1 7 8 010 59 _ . e+3 E-2 e3 -1 +1 :3 0x 0b F no No nO ON yes true Null ~ .inf .NaN .Nan 2020-01-01`))
	const load = "import yaml; from papermill.iorw import NoDatesSafeLoader as L\n    try: print(T.translate(yaml.load('k: ' + case, L)['k']))\n    except ValueError: print()"
	for i, want := range inPython(t, translate+load, cases)[:len(cases)] {
		parsed, err := ParseYAML([]byte("k: " + cases[i]))
		if err != nil {
			t.Fatal(err)
		}
		if got := python.literal(parsed[0].Value); got != want && want != "" {
			t.Errorf("%q: got %s, want %s", cases[i], got, want)
		}
	}
}

func TestBadYAMLIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{"- a": "must be a mapping", "sample=007": "must be a mapping", "a: 1\n  b: 2": "line 2", "a: &x [*x]": "nested"} {
		if _, err := ParseYAML([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestTextReachesBashAsItIs(t *testing.T) {
	for _, text := range examples(words(`' " \ $x $(true) ; é ! *`))[:50] {
		source, _ := Source("bash", Map{{"note", text + "\n"}})
		if got, err := exec.Command("bash", "-c", source+`printf %s "$note"`).Output(); err != nil || string(got) != text+"\n" {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}

func TestDeclarations(t *testing.T) {
	declared := ParseDeclared(`# the defaults
sample = "a # b"  # an ID
genes: list[str] = [
    "LYZ",  # first
    "CD3D",
]
n <- 5L; plot = TRUE
name: "str | None" = None
if n == 1:
    hidden = 2
print(n)`)
	var got []string
	for _, d := range declared {
		got = append(got, fmt.Sprint(d.Name, " ", d.Default, " ", d.kind()))
	}
	want := fmt.Sprintf(`[sample "a # b" %d genes ["LYZ",  "CD3D",] %[1]d n 5L %d plot TRUE %d name None %[1]d]`, text, number, truth)
	if fmt.Sprint(got) != want || declared[0].Help != "an ID" {
		t.Errorf("got %v\nwant %s", got, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.StringOf(rapid.RuneFrom([]rune("a=\"'\\#\n;([) <-"))).Draw(t, "source")
		if found := ParseDeclared("first = 1\n" + source); len(found) == 0 || found[0].Name != "first" {
			t.Fatalf("got %+v", found)
		}
	})
}

func TestTemplates(t *testing.T) {
	values := Map{{"n", big.NewInt(7)}, {"f", 0.5}, {"s", "{n}"}, {"d", Map{{"k", []Value{true}}}}}
	for template, want := range map[string]string{
		"{n:03d}-{f:.2f}-{f}-{s}-{d[k][0]}-{{n}}": "007-0.50-0.5-{n}-True-{n}",
		"{gone}": "no such parameter", "a{": "a single {", "{s:03d}": "cannot show",
	} {
		if got, err := Expand(template, values); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v", template, got, err)
		}
	}
}

var sheetDefaults = ParseDeclared("sample_id = 'a'\ndose = 1.0")

func TestASheetReadsTheSameHoweverItIsSaved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfN(words(`007 1e3 a , ; " é TRUE #`), 1, 5).Draw(t, "ids")
		var sheet bytes.Buffer
		sheet.WriteString(rapid.SampledFrom([]string{"", "\ufeff", "Plate 4, March\n\n", "sep=;\n"}).Draw(t, "above"))
		writer := csv.NewWriter(&sheet)
		writer.Comma, writer.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		_ = writer.Write(rapid.SampledFrom([][]string{{"sample_id", "dose", "lane"}, {"Sample ID", " DOSE ", "lane"}}).Draw(t, "header"))
		for _, id := range ids {
			_ = writer.Write([]string{id, rapid.SampledFrom([]string{"2.5", "2,5", " 2.50"}).Draw(t, "dose"), "01"})
			if rapid.Bool().Draw(t, "empty row") {
				_ = writer.Write([]string{"", "", ""})
			}
		}
		writer.Flush()
		rows, err := ParseSheet(sheet.Bytes(), sheetDefaults)
		if err != nil || len(rows) != len(ids) {
			t.Fatalf("%q: got %v, %v", sheet.String(), rows, err)
		}
		for i, row := range rows {
			if fmt.Sprintf("%#v", row.Parameters) != fmt.Sprintf("%#v", Map{{"sample_id", ids[i]}, {"dose", 2.5}, {"lane", "01"}}) {
				t.Fatalf("%q: got %v", sheet.String(), row)
			}
		}
	})
}

func TestADoubtfulSheetSaysWhy(t *testing.T) {
	for sheet, want := range map[string]string{
		"sample_id;dose\na;1,500":           "may be 1500 or 1.5;",
		"sample_id;dose\na;1.500\nb;0,5":    "may be 1500 or 1.5;",
		"sample_id,dose\na,1\nb":            "line 3 has 1 field,",
		"sample_id,dose\na,1,2":             "line 2 has 3 fields",
		"sample_id,Sample-ID\na,b":          "two columns",
		"sample_id,dose\n":                  "at least one sample",
		"sample_id,dose\na,1\nb,2\nTotal,3": "line 4 looks like",
		"sample_id,dose\n\"a,1":             "line 2",
		"\xff\xfes\x00":                     "CSV UTF-8",
	} {
		if _, err := ParseSheet([]byte(sheet), sheetDefaults); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", sheet, err)
		}
	}
}
