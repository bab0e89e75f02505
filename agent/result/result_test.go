package result

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/project"
	"omicos/internal/testenv"
	_ "omicos/internal/testenv/seeded"
)

type object = map[string]any

func values(depth int) *rapid.Generator[any] {
	return rapid.Custom(func(t *rapid.T) any {
		switch kind := rapid.IntRange(0, 1+2*min(depth, 1)).Draw(t, "kind"); kind {
		case 0:
			return float64(rapid.Int32().Draw(t, "number"))
		case 1:
			return strings.Repeat(rapid.StringN(0, 8, -1).Draw(t, "text"), rapid.IntRange(0, 400).Draw(t, "times"))
		case 2:
			return rapid.SliceOfN(values(depth-1), 0, 12).Draw(t, "list")
		}
		return rapid.MapOfN(rapid.StringN(0, 5, -1), values(depth-1), 0, 12).Draw(t, "object")
	})
}

func TestAnyValueStaysValidAndWithinItsBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, limit := values(3).Draw(t, "value"), rapid.IntRange(1500, 20_000).Draw(t, "limit")
		encoded, _ := json.Marshal(value)
		tree, err := parse(encoded)
		if err != nil {
			t.Fatal(err)
		}
		text := tree.within(limit)
		var shown any
		if err := json.Unmarshal([]byte(text), &shown); err != nil || len(text) > limit {
			t.Fatalf("%d bytes, %v", len(text), err)
		}
		if whole := reflect.DeepEqual(shown, value); whole == strings.Contains(text, " left out …]") || !whole && len(encoded) <= limit {
			t.Fatalf("whole: %v, in %s", whole, text)
		}
	})
}

func TestALongOutputKeepsItsEndsAndTheRestOfItsReceipt(t *testing.T) {
	output := "first\n" + strings.Repeat("\x1b[31m基因\x1b[m\n", 20_000) + "last\n"
	got, _ := Of(project.Project{}, object{"operationId": "1", "state": "running", "output": output, "stdout": output, "kernel": "qc.ipynb"})
	testenv.Contains(t, got.Text, `"first\n基因`, `基因\nlast\n"`, "characters left out", `"kernel":"qc.ipynb"`, "omicos_execution_status")
	if len(got.Text) > MaxText || len(got.Text) < MaxText*9/10 || strings.Contains(got.Text, "stdout") {
		t.Fatalf("%d bytes", len(got.Text))
	}
}

func TestOnlyCapturedFiguresBecomeImages(t *testing.T) {
	p := project.Project{Root: t.TempDir()}
	if err := p.MakePrivate(); err != nil {
		t.Fatal(err)
	}
	artifacts := []object{{"path": "private.png", "mime": "image/png"}}
	_ = os.WriteFile(p.Root+"/private.png", []byte("no figure"), 0o600)
	for i := range MaxImages + 2 {
		path := p.Private(fmt.Sprint(i, ".png"))
		_ = os.WriteFile(path, []byte{byte(i)}, 0o600)
		artifacts = append(artifacts, object{"path": path, "mime": "image/png"})
	}
	got, _ := Of(p, object{"artifacts": artifacts})
	if len(got.Images) != MaxImages || got.Images[0].Data[0] != 0 {
		t.Fatalf("%+v", got.Images)
	}
	testenv.Contains(t, got.Text, `"imagesLeftOut":"2;`)
}

func TestAPageKeepsAllItsItemsAndAListItsEnds(t *testing.T) {
	long := strings.Repeat("word ", 300)
	var items []object
	for i := range 200 {
		items = append(items, object{"id": fmt.Sprint("item-", i), "code": long, "output": long, "error": long, "review": object{"state": "draft"}, "trace": object{"files": []string{long}}})
	}
	got, _ := Of(project.Project{}, object{"items": items[:50], "next": "7"})
	if len(got.Text) > MaxText || strings.Count(got.Text, `"item-`) != 50 || strings.Count(got.Text, "draft") != 50 {
		t.Errorf("%d bytes, %d items", len(got.Text), strings.Count(got.Text, `"item-`))
	}
	got, _ = Of(project.Project{}, object{"experiments": items, "memory": object{"entries": []object{{"text": long}}}})
	testenv.Contains(t, got.Text, `"item-0"`, `"item-199"`, "of 200 left out", long)
}

func FuzzAnyJSONFits(f *testing.F) {
	f.Add(`{"items": [{"a": {"session": 1}}, 2, []], "memory": {"x": ["\u0000"]}, "output": "", "stdout": 1, "operationId": [], "source": 1, "runs": 1, "result": 1}`, 300)
	f.Fuzz(func(t *testing.T, text string, times int) {
		tree, err := parse([]byte(`{"items":[` + strings.Repeat(text+",", min(max(times, 0), 300)) + `0],"memory":` + text + "}"))
		if err != nil {
			return
		}
		tree.thin()
		if fitted := tree.within(2000); len(fitted) > 2000 || !json.Valid([]byte(fitted)) {
			t.Fatal(fitted)
		}
	})
}
