package jsonx

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestObjectKeepsOrderAndSpellingAndIsNeverChanged(t *testing.T) {
	const text = `{"b":1.50,"a":{"x":1},"b":2}`
	var object Object
	if err := Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	for want, got := range map[string]any{
		`{"b":1.50,"a":{"x":1},"b":"new"}`:       object.With("b", "new"),
		`{"b":1.50,"a":{"x":1},"b":2,"c":[1e0]}`: object.With("c", jsontext.Value("[1e0]")),
		`{"a":{"x":1}}`:                          object.Without("b"),
		`{"w":0,"x":1}`:                          object.Child("a").With("w", 0),
		`{}`:                                     object.Child("b"),
		`2`:                                      object.Get("b"),
		text:                                     object,
	} {
		if got := string(Raw(got)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if err := Unmarshal([]byte("null"), &object); err != nil || len(object) > 0 {
		t.Errorf("null gave %v, %v", object, err)
	}
}

func TestQuoteNonFinite(t *testing.T) {
	for text, want := range map[string]string{
		`NaN`:                          `"NaN"`,
		`[-1,-Infinity,Infinity]`:      `[-1,"-Infinity","Infinity"]`,
		`{"NaN \" NaN":"\\","a": NaN}`: `{"NaN \" NaN":"\\","a": "NaN"}`,
		`["Infinity"]`:                 `["Infinity"]`,
	} {
		if got, changed := QuoteNonFinite([]byte(text)); string(got) != want || changed != (text != want) {
			t.Errorf("%s gave %s, %v", text, got, changed)
		}
	}
}

func TestCanonicalSortsNestedKeys(t *testing.T) {
	if got, err := Canonical(jsontext.Value(`{"b": {"d":1, "c":2}, "a": 0}`)); string(got) != `{"a":0,"b":{"c":2,"d":1}}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWriteAsPython(t *testing.T) {
	var got strings.Builder
	err := WriteAsPython(jsontext.NewEncoder(&got), []byte(`{"b":[1e3,1.50,2E-7,1e16,-0.0,12345678901234567890123,null],"a":"\u00e9"}`))
	if want := `{"a":"é","b":[1000.0,1.5,2e-07,1e+16,-0.0,12345678901234567890123,null]}` + "\n"; got.String() != want {
		t.Errorf("got %s, %v", &got, err)
	}
}
