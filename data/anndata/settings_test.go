package anndata

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"omicos/internal/jsonx"
	_ "omicos/internal/testenv/seeded"
)

func TestSettingsBecomeShortCode(t *testing.T) {
	for settings, want := range map[string]string{
		`{"variable": "adata"}`: `omicos_anndata.plot(adata, "embedding")`,
		// What a plot does not use is dropped, since forms send every field.
		`{"variable": "a", "plot": "distribution", "color": "obs", "field": "n", "groupBy": "g", "source": "raw", "features": [], "axes": [3, 4]}`: `omicos_anndata.plot(a, "distribution", color="obs", field="n")`,
		`{"variable": "a", "plot": "dotplot", "features": ["CD3E", "x\"\n"], "groupBy": "leiden", "layer": "counts", "allCells": true}`: "omicos_anndata.plot(\n" +
			`    a, "dotplot", features=["CD3E", "x\"\n"], group_by="leiden",` + "\n" + `    source="layer", layer="counts", max_points=None,` + "\n)",
	} {
		s, err := ParseSettings(settings)
		if got := s.Code(""); err != nil || got != "import omicos_anndata\n\n"+want {
			t.Errorf("%s gave %v and\n%s", settings, err, got)
		}
	}
}

func TestBadSettingsAreRefusedBeforeAnyCodeRuns(t *testing.T) {
	const dots = `"plot": "dotplot", "groupBy": "g", `
	for settings, says := range map[string]string{
		`"colour": "obs"`:                             `no setting "colour"`,
		`"seed": "1"`:                                 "seed has a value of the wrong type",
		`"seed": 2147483648`:                          "seed is from 0",
		`"maxPoints": 0`:                              "at least 1",
		`"axes": [1, 1]`:                              "two different",
		`"axes": [1]`:                                 "two different",
		`"plot": "pie"`:                               "not \"pie\"",
		`"color": "leiden"`:                           "goes in field",
		`"field": "leiden"`:                           "color is obs or feature",
		`"plot": "distribution"`:                      "needs an obs column or a feature",
		`"plot": "dotplot", "features": ["a"]`:        "group by",
		dots + `"features": []`:                       "1 to 100",
		dots + `"features": ["a", "a"]`:               "twice",
		dots + `"features": ["a"], "source": "layer"`: "go together",
		dots + `"features": ["a"], "source": "X", "layer": "b"`: "go together",
		`"embedding": "` + strings.Repeat("é", 201) + `"`:       "200 characters",
	} {
		if _, err := ParseSettings(`{"variable": "a", ` + settings + `}`); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gave %v", settings, err)
		}
	}
	for _, name := range []string{"", "_a", "1a", "a.b", "a\n", "é", strings.Repeat("a", 101)} {
		if CheckVariable(name) == nil {
			t.Errorf("%q passed for a variable", name)
		}
	}
}

func TestAnyNameStaysVisibleTextInTheCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringN(1, maxName, -1)
		s := Defaults()
		s.Variable, s.Color, s.Field, s.GroupBy = "a", "feature", name.Draw(t, "field"), name.Draw(t, "group")
		s.Plot = rapid.SampledFrom([]string{Embedding, Distribution, Dotplot, Boxplot, Violin}).Draw(t, "plot")
		s.Features = rapid.SliceOfNDistinct(name, 1, 5, rapid.ID).Draw(t, "features")
		checked, err := ParseSettings(string(jsonx.Raw(s)))
		again, _ := ParseSettings(string(jsonx.Raw(checked)))
		code := checked.receiptedCode()
		if err != nil || again.receiptedCode() != code {
			t.Fatalf("checking twice gave %v, or other code than\n%s", err, code)
		}
		if strings.ContainsFunc(code, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Fatalf("%q hides a character", code)
		}
	})
}

func FuzzSettings(f *testing.F) {
	f.Add(`{"variable": "adata", "plot": "dotplot", "features": ["CD3E", "a\"b"], "groupBy": "leiden", "layer": "counts", "threshold": 0.5}`)
	f.Add(`{"variable": "a", "axes": [1, 2], "color": "obs", "field": "n", "allCells": true}`)
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := ParseSettings(text)
		if err != nil {
			return
		}
		if again, err := ParseSettings(string(jsonx.Raw(settings))); err != nil || again.receiptedCode() != settings.receiptedCode() {
			t.Fatalf("%+v came back as %+v, %v", settings, again, err)
		}
	})
}
