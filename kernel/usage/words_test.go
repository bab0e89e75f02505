package usage

import (
	"strings"
	"testing"
)

func FuzzLiterals(f *testing.F) {
	f.Add(`pd.read_csv("it's/a.csv", sep='\t') # don't` + "\nget('https://example.org/a')")
	f.Fuzz(func(t *testing.T, code string) {
		for _, text := range literals(code) {
			if !strings.Contains(code, `"`+text+`"`) && !strings.Contains(code, `'`+text+`'`) {
				t.Fatalf("%q is not quoted in the code", text)
			}
		}
	})
}
