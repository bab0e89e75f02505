package syntax

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"omicos/figures/svg/shape"
)

func FuzzValues(f *testing.F) {
	for _, seed := range []string{
		"M1 2c.5-.5 1e2 3,4 5s1 1 2 2Q1 1 2 2t3 3a5 5 30 015 5zm1 1h2V3", "rotate(30 1 2) matrix(1,0,0,1,2,3)skewX(9)", "hsla(120deg 50% 50% / .5)", "-1.5e2mm",
		"@font-face{src:url(data:a;base64,AA)} g > .a#b, * { fill: red !important; /* c */ }",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if path, ok := Path(text, nil); ok && len(path) > 0 && (path[0].Verb != shape.Move || len(path) > 4*len(text)) {
			t.Fatalf("the path is %v", path)
		}
		if length, ok := Length(text, 100, 16); ok && (math.IsNaN(length) || math.IsInf(length, 0)) {
			t.Fatalf("the length is %v", length)
		}
		if m, ok := Transform(text); !ok && m != shape.Identity() {
			t.Fatalf("a transform that is refused is %v", m)
		}
		if c, ok := Color(text); ok {
			if again, _ := Color(fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A)); again != c {
				t.Fatalf("%v became %v", c, again)
			}
		}
		rules, _, _ := StyleSheet(text)
		if FontFaces(text); slices.ContainsFunc(rules, func(r Rule) bool { return len(r.Selector) == 0 }) {
			t.Fatalf("a rule selects nothing: %v", rules)
		}
	})
}
