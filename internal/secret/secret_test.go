package secret

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func TestGrowingTextOnlyGrowsAndNeverShowsAValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[ab]{6,8}`).Draw(t, "value")
		values := In([]string{"KEY=" + value}, []string{"KEY"})
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{value, value[:3], "a", "b", " "})).Draw(t, "pieces"), "")
		shown := ""
		for end := range len(text) + 1 {
			now := values.HideSoFar(text[:end])
			if !strings.HasPrefix(now, shown) || !strings.HasPrefix(values.Hide(text), now) || strings.Contains(now, value) {
				t.Fatalf("%q became %q, of %q", shown, now, values.Hide(text))
			}
			shown = now
		}
	})
}

func TestValuesAreHiddenAsJSONSpellsThemButShortOnesAreNot(t *testing.T) {
	values := In([]string{`A=pa"ss\word`, "B=info"}, []string{"A", "B", "UNSET"})
	if got := values.Hide(`pa"ss\word {"a":"pa\"ss\\word"} info`); got != `[secret] {"a":"[secret]"} info` {
		t.Error(got)
	}
}
