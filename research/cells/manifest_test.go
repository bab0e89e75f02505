package cells

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/jsonx"
	_ "omicos/internal/testenv/seeded"
)

func TestNoIDIsEverGivenTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		used := rapid.SliceOf(rapid.StringMatching(`cell_000[1-4](_v[2-4])?(_x){0,2}(_v2)?`)).Draw(t, "foreign")
		for range 10 {
			parent := rapid.SampledFrom(append([]string{""}, used...)).Draw(t, "parent")
			id := nextID(used, parent)
			if slices.Contains(used, id) || parent != "" && !strings.HasPrefix(id, parent[:9]+"_v") {
				t.Fatalf("%s from %q after %v", id, parent, used)
			}
			used = append(used, id)
		}
	})
}

func TestAHeaderHoldsAnyTextAndComesOffAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`(\r|\n|# @outputs: |a){0,5}`))
		body, outputs := text.Draw(t, "body"), rapid.SliceOf(text).Draw(t, "outputs")
		cell := Cell{ID: "cell_0001", Title: text.Draw(t, "title"), Seed: new(int64), Params: jsonx.Raw(Params{"a": text.Draw(t, "value")})}
		written := script(cell, outputs, body)
		gotBody, gotOutputs := splitScript(written)
		if header := strings.TrimSuffix(written, body); gotBody != body || !slices.Equal(gotOutputs, outputs) || strings.Count(header, "\n") != 8 || strings.Contains(header, "\r") {
			t.Fatalf("%q", written)
		}
	})
}
