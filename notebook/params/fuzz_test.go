package params

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"omicos/internal/jsonx"
)

// checkCell holds the cell for some parameters to one assignment a line, which no value can break out of.
func checkCell(t *testing.T, parameters Map) {
	if !JSON(parameters).IsValid(jsonx.Lenient()) {
		t.Fatalf("%v is not JSON", JSON(parameters))
	}
	for _, language := range []string{"python", "r", "julia"} {
		source, err := Source(language, parameters)
		if err == nil && (strings.Count(source, "\n") != len(parameters)+1 || len(statements(source)) != len(parameters)+2) {
			t.Fatalf("%d parameters gave %q", len(parameters), source)
		}
	}
}

func FuzzYAML(f *testing.F) {
	for _, seed := range []string{"a: 010\nb: [no, 1:30.5, 0x_f, -.inf]", `{"k": {"a\"; b": 1e3}}`, "a: &x {b: 1}\nc: {<<: [*x], d: !!float 1}", "a: &x [*x]", "? [a]\n: |\n  text\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if parameters, err := ParseYAML(data); err == nil {
			bound, _ := ParseDeclared("a = 'x'\nb = [1]\nc = True").Bind(parameters)
			checkCell(t, bound)
		}
	})
}

func FuzzSheet(f *testing.F) {
	for _, seed := range []string{"sample,n\n007,1\n", "\ufeffTitle\r\n\r\nSample ID;N;keep\r\n\"a;b\";1,5;TRUE\r\nTotal;2;\r\n", "# note\n\tsample\n1\tNA\n"} {
		f.Add([]byte(seed))
	}
	declared := ParseDeclared("sample = 'a'\nn = 1\nkeep = True")
	f.Fuzz(func(t *testing.T, data []byte) {
		rows, err := ParseSheet(data, declared)
		for _, row := range rows {
			if len(row.Parameters) == 0 || len(row.Parameters) != len(rows[0].Parameters) {
				t.Fatalf("line %d has %v", row.Line, row.Parameters)
			}
			checkCell(t, row.Parameters)
		}
		again, againErr := ParseSheet(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")), declared)
		if !bytes.Contains(data, []byte("\r")) && fmt.Sprint(rows, err) != fmt.Sprint(again, againErr) {
			t.Fatalf("with CRLF it is %v %v, not %v %v", again, againErr, rows, err)
		}
	})
}

func FuzzDeclared(f *testing.F) {
	f.Add("a: list[str] = ['x', # c\n 'y']  # help\nb <- c(1L, 2); c = \"\"\"\n\"\"\"", "1_0")
	f.Add("a = 'open\\", "-nan")
	f.Fuzz(func(t *testing.T, source, word string) {
		declared := ParseDeclared(source)
		parameters, _ := declared.Bind(Map{{"a", Word(word)}, {"b", word}})
		declared.Doubts(parameters)
		Outrun(source, "a", parameters, func(string) bool { return false })
		checkCell(t, parameters)
	})
}

func FuzzPathTemplate(f *testing.F) {
	for _, seed := range []string{"{{{n:03d}}}", "{x:.2f}/{list[0]}", "{pm[current_datetime_utc]:%Y}", "{n:09999999d}", "{x:g}"} {
		f.Add(seed)
	}
	values := Builtins().Merge(Map{{"n", big.NewInt(7)}, {"x", 1.0 / 3}, {"list", []Value{"a"}}})
	f.Fuzz(func(t *testing.T, template string) {
		if path, err := Expand(template, values); err == nil && (len(path) > 50*len(template) || !strings.Contains(template, "%") && strings.Contains(path, "%!")) {
			t.Fatalf("got %.200q", path)
		}
		if path, err := Expand(strings.NewReplacer("{", "{{", "}", "}}").Replace(template), nil); path != template {
			t.Fatalf("escaped, it gave %q, %v", path, err)
		}
	})
}

func TestTheGeneralFormatHasSixDigitsAsInPython(t *testing.T) {
	if path, err := Expand("{x:g}", Map{{"x", 1.0 / 3}}); path != "0.333333" {
		t.Error(path, err)
	}
}

func TestParametersInASecondDocumentAreNotLost(t *testing.T) {
	for text, refused := range map[string]bool{"a: 1\n---\nb: 2": true, `{"a": 1} {"b": 2}`: true, "---\na: 1\n---\n": false, "# none": false} {
		if _, err := ParseYAML([]byte(text)); refused != (err != nil) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
