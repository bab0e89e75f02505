package lcs

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func without(steps []Step, change Change) (lines []string) {
	for _, step := range steps {
		if step.Change != change {
			lines = append(lines, step.Text)
		}
	}
	return lines
}

func mostInCommon(a, b []string) int {
	switch {
	case len(a) == 0 || len(b) == 0:
		return 0
	case a[0] == b[0]:
		return 1 + mostInCommon(a[1:], b[1:])
	}
	return max(mostInCommon(a[1:], b), mostInCommon(a, b[1:]))
}

func TestStepsHoldBothTextsAndAreFewest(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", ""}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		from, to := lines.Draw(t, "from"), lines.Draw(t, "to")
		steps := Steps(from, to)
		if !slices.Equal(without(steps, Added), from) || !slices.Equal(without(steps, Removed), to) || len(steps) != len(from)+len(to)-mostInCommon(from, to) {
			t.Fatalf("got %v", steps)
		}
	})
}
