package op

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestSchemaIsWholeAndPlain(t *testing.T) {
	type Query struct {
		Query string `json:"query,omitempty"`
	}
	type Inner struct{ Query }
	type arguments struct {
		Inner
		Tags    []string `json:"tags,omitempty"`
		Seed    *int     `json:"seed,omitempty"`
		Version any      `json:"version,omitempty"`
	}
	for kind, want := range map[reflect.Type]string{
		reflect.TypeFor[None](): `{}`,
		reflect.TypeFor[arguments](): `{"tags":{"type":"array","items":{"type":"string"}},"seed":{"type":"integer"},` +
			`"version":{"anyOf":[{"type":"integer"},{"type":"string"}]},"query":{"type":"string"}}`,
	} {
		schema, err := schemaOf(kind)
		text, _ := json.Marshal(schema)
		var got struct{ Properties json.RawMessage }
		if _ = json.Unmarshal(text, &got); err != nil || string(got.Properties) != want {
			t.Errorf("%s: %s, %v", kind, text, err)
		}
	}
}

func TestOutlineHasNoEscapes(t *testing.T) {
	got := Outline([]byte(`{"plan":["load \"x\"","a\nb \u4e2d"],"n":1.0,"s":"1","deep":{"k":null},"empty":""}`))
	if want := "plan:\n  - load \"x\"\n  - a\n    b 中\nn: 1.0\ns: \"1\"\ndeep:\n  k: null\nempty: \"\""; got != want {
		t.Errorf("got\n%s", got)
	}
}
