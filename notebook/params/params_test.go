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
		kind, _ := d.form()
		got = append(got, fmt.Sprint(d.Name, " ", d.Default, " ", kind))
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

func TestAWordFollowsItsDefaultOrIsRefused(t *testing.T) {
	for _, c := range []struct{ declaration, word, want string }{
		{"x = True", "no", "False"}, {"x <- T", "F", "False"}, {"x = False", "2", "2"}, {"x = True", "nope", "true or false"},
		{"x <- 0.05", "0,05", "is a number"}, {"x = 5", "", "is a number"}, {"x <- 5L", "NULL", "None"}, {"x: float = None", "all", "is a number"},
		{"x: int | str = 5", "all", `"all"`}, {"x = None", "[1,2]", `"[1,2]"`}, {"x = 'a'", "None", `"None"`}, {"x: str = None", "None", "None"},
		{"x = ['a']", "CD4", `["CD4"]`}, {"x = ['a']", `["A",007]`, `["A", "007"]`}, {"x = ['a']", "A,B", "[a, b]"}, {"x = ['a']", "None", "None"},
		{"x = []", "7", "[7]"}, {"x: list[str] | None = None", "7", `["7"]`}, {"x = (4, 3)", "[1, 1e3]", "[1, 1000.0]"}, {"x = (4)", "1", "1"},
		{"x = [0.5, 'auto']", "[a, 1]", `["a", 1]`}, {"x <- 1:10", "1:30", "is a number"}, {"x <- c('a')", `c("b")`, "[a, b]"}, {"x = ['a'][0]", "b", `"b"`},
		{"x = {'k': 1}", `{"k": 2}`, `{"k": 2}`}, {"x = {'k': 1}", "k", "{name: value}"},
	} {
		bound, err := ParseDeclared(c.declaration).Bind(Map{{"x", Word(c.word)}})
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && python.literal(bound[0].Value) != c.want {
			t.Errorf("%+v: got %v, %v", c, bound, err)
		}
	}
}

func TestAListTakesThePlaceOfAnRVectorAsAVector(t *testing.T) {
	given, _ := ParseYAML([]byte("{a: [1, 2.5], b: [A], c: [1], d: [1, A], e: [1], f: [1, ~]}"))
	source, _ := ParseDeclared("a <- c(1, 2)\nb <- 'x'\nc <- list(1)\nd <- c()\nf <- 1:2").Source("r", given)
	if want := "# Parameters\na = c(1, 2.5)\nb = c(\"A\")\nc = list(1)\nd = list(1, \"A\")\ne = list(1)\nf = list(1, NULL)\n"; source != want {
		t.Errorf("got %s", source)
	}
}

func TestWorkWithADefaultIsFound(t *testing.T) {
	for code, outruns := range map[string]bool{
		`out = f"{n}.csv"`: true, `out <- paste0(n, ".csv")`: true, `out <- glue("{n}.csv")`: true, "set.seed(n)": true,
		"unused = n\nout = unused": true, "if n == 1:\n    out = 2": true, "out = g(\n  k=n,\n)": true,
		`out = "{n}.csv"`: false, "out = g(n=1).n + nn": false, "out <- x$n + n(1)": false, "unused = n": false, "given = n": false,
		"print(n)": false, "n": false, "n: int": false, "n, out = 1, 2": false, "if n is None:\n    n = 1": false, "if (is.null(n)) n <- 1": false,
		"def out():\n    return n": false, "out <- function() n": false, "out <- ~ n + m": false, "out = [n for n in 'ab']": false,
	} {
		found := Outrun("n = 0\n"+code, "n", Map{{"n", nil}, {"given", nil}}, func(variable string) bool { return variable == "out" })
		if outruns != (found != "") {
			t.Errorf("%q: got %q", code, found)
		}
	}
}

func TestColumnsAreTyped(t *testing.T) {
	declared := ParseDeclared("x <- NULL\nkeep = True\ngenes = ['a']")
	for sheet, want := range map[string]string{
		"x\n0.10\n1e-5\n1.0\n1e5\nNA": "[0.1, 1e-05, 1.0, 100000.0, None]", "x\n0.50\n1.50": "[0.5, 1.5]", "Sample ID\n1.10\n3.5": `["1.10", "3.5"]`, "x;y\n0,05;a": "[0.05]", "x,y\n\"1,2\",a": `["1,2"]`,
		"x\n007\n1": `["007", "1"]`, "x\n2E10": `["2E10"]`, "x\n1.1\n1.10": `["1.1", "1.10"]`, "x\nF\nT": `["F", "T"]`,
		"keep\nno\nT\n1": "[False, True, True]", "genes,y\nCD4,a\n\"[A, 1]\",b": `[["CD4"], ["A", "1"]]`,
	} {
		rows, err := ParseSheet([]byte(sheet), declared)
		var column []Value
		for _, row := range rows {
			column = append(column, row.Parameters[0].Value)
		}
		if got := python.literal(column); got != want {
			t.Errorf("%q: got %s, %v", sheet, got, err)
		}
	}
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
