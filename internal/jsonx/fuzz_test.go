package jsonx

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzValue(f *testing.F) {
	for _, seed := range []string{`{"b": [1.0, 1e-7, 1E400, -0.0], "a": "\ud800 NaN\"", "a": null}`, `[NaN, -Infinity, {"x": Infinity}]`, ` 12345678901234567890 `} {
		f.Add([]byte(seed))
	}
	asPython := func(t *testing.T, value jsontext.Value) string {
		var out strings.Builder
		if err := WriteAsPython(jsontext.NewEncoder(&out, Lenient()), value); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		quoted, changed := QuoteNonFinite(data)
		if changed && jsontext.Value(data).IsValid(Lenient()) {
			t.Fatalf("valid JSON became %s", quoted)
		} else if !jsontext.Value(quoted).IsValid(Lenient()) {
			return
		}
		once := asPython(t, quoted)
		if twice := asPython(t, jsontext.Value(once)); once != twice || !jsontext.Value(once).IsValid() {
			t.Fatalf("%s, then %s", once, twice)
		}
		var object Object
		if Unmarshal(quoted, &object) == nil && jsontext.Value(quoted).Kind() == '{' && asPython(t, Raw(object)) != once {
			t.Fatalf("as an Object it is %s", Raw(object))
		}
	})
}
