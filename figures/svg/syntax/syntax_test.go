package syntax

import (
	"fmt"
	"image/color"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/figures/svg/shape"
	_ "omicos/internal/testenv/seeded"
)

func TestNumbersSurviveAnySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, text := rapid.SliceOf(rapid.Float64Range(-1e30, 1e30)).Draw(t, "numbers"), ""
		for _, number := range want {
			text += fmt.Sprintf(rapid.SampledFrom([]string{" %g", ",%G", "\n, %g", "%+g"}).Draw(t, "format"), number)
		}
		if got, ok := Numbers(text); !ok || !slices.Equal(got, want) {
			t.Fatalf("%q gave %v, %v", text, got, ok)
		}
	})
}

func TestRelativePathsEqualAbsoluteOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		absolute, relative, x, y := "M0 0", "m0 0", 0, 0
		for _, command := range rapid.StringOf(rapid.RuneFrom([]rune("MLTSQC"))).Draw(t, "commands") {
			absolute, relative = absolute+string(command), relative+strings.ToLower(string(command))
			var dx, dy int
			for range map[rune]int{'M': 1, 'L': 1, 'T': 1, 'S': 2, 'Q': 2, 'C': 3}[command] {
				dx, dy = rapid.IntRange(-9, 9).Draw(t, "dx"), rapid.IntRange(-9, 9).Draw(t, "dy")
				absolute, relative = absolute+fmt.Sprintf(" %d,%d", x+dx, y+dy), relative+fmt.Sprintf("%+d%+d", dx, dy)
			}
			x, y = x+dx, y+dy
		}
		a, okA := Path(absolute, nil)
		b, okB := Path(relative, nil)
		if !okA || !okB || !slices.Equal(a, b) || a.End() != (shape.Point{X: float64(x), Y: float64(y)}) {
			t.Fatalf("%q gave %v, and %q gave %v", absolute, a, relative, b)
		}
	})
}

func TestShortFormsOfPaths(t *testing.T) {
	for short, long := range map[string]string{
		"M1 2 3 4.5.5 6":           "M1 2L3 4.5L0.5 6",
		"m1 1h2v3zl1 1":            "M1 1L3 1L3 4ZL2 2",
		"M0 0C0 1 2 1 3 0S5 5 6 0": "M0 0C0 1 2 1 3 0C4 -1 5 5 6 0",
		"M0 0Q3 3 6 0T12 0":        "M0 0Q3 3 6 0Q9 -3 12 0",
	} {
		got, ok := Path(short, nil)
		if want, _ := Path(long, nil); !ok || !slices.Equal(got, want) {
			t.Errorf("%s: %v", short, got)
		}
	}
}

func TestTransformsCompose(t *testing.T) {
	one := rapid.SampledFrom([]string{"translate(3)", "translate(1, -2)", "scale(2)", "scale(1 -1)", "rotate(30 1 2)", "skewX(10)", "matrix(1,2,3,4,5,6)"})
	rapid.Check(t, func(t *rapid.T) {
		first, second := one.Draw(t, "first"), one.Draw(t, "second")
		a, _ := Transform(first)
		b, _ := Transform(second)
		both, ok := Transform(first + ", " + second)
		if p := (shape.Point{X: 7, Y: 5}); !ok || both.Apply(p).Sub(a.Apply(b.Apply(p))).Length() > 1e-9 {
			t.Fatalf("got %v, %v", both, ok)
		}
	})
}

func TestColors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, g, b := rapid.Byte().Draw(t, "r"), rapid.Byte().Draw(t, "g"), rapid.Byte().Draw(t, "b")
		for _, text := range []string{
			fmt.Sprintf("#%02x%02X%02x", r, g, b), fmt.Sprintf("rgba(%d, %d, %d, 1)", r, g, b),
			fmt.Sprintf("rgb(%f%%,%f%%,%f%%)", float64(r)/2.55, float64(g)/2.55, float64(b)/2.55),
		} {
			if got, ok := Color(text); !ok || got != (color.NRGBA{r, g, b, 0xff}) {
				t.Fatalf("%s gave %v, %v", text, got, ok)
			}
		}
	})
	for text, want := range map[string]color.NRGBA{"#f008": {255, 0, 0, 136}, "Teal": {0, 128, 128, 255}, "hsl(204 100% 50%)": {0, 153, 255, 255}, "transparent": {}} {
		if got, ok := Color(text); !ok || got != want {
			t.Errorf("%s gave %v, %v", text, got, ok)
		}
	}
}

func TestStyleSheetsSurviveSpacesAndComments(t *testing.T) {
	want := []Rule{{
		Selector:     []Step{{Element: "g", Classes: []string{"a"}}, {ID: "b", Child: true}},
		Specificity:  1<<20 + 1<<10 + 1,
		Declarations: []Declaration{{"fill", "red", true}, {"stroke", "none", false}},
	}}
	rapid.Check(t, func(t *rapid.T) {
		text := ""
		for _, token := range strings.Fields("g.a > #b { fill : red !important ; stroke : none }") {
			text += token + rapid.SampledFrom([]string{"", " ", "\n\t", "/* }; */"}).Draw(t, "gap")
		}
		if got, _, ok := StyleSheet(text); !ok || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gave %v", text, got)
		}
	})
}

func TestNoiseGivesOnlyWellFormedResults(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("Mmzacs 01.-e,#>*{}:/é"))).Draw(t, "text")
		if path, ok := Path(text, nil); ok && len(path) > 0 && path[0].Verb != shape.Move {
			t.Fatalf("path %v", path)
		}
		rules, _, _ := StyleSheet(text)
		if slices.ContainsFunc(rules, func(r Rule) bool { return len(r.Selector) == 0 }) {
			t.Fatalf("rules %v", rules)
		}
		if m, ok := Transform(text); ok && m != shape.Identity() {
			t.Fatalf("transform %v", m)
		}
	})
}
