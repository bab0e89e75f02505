package locale

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// longestPhrase bounds the time that matching takes. What is longer quotes output or code.
const longestPhrase = 1000

// pattern matches a phrase whose gaps are filled. %s stands for a name, %d for a number and %v for another phrase.
type pattern struct {
	*regexp.Regexp
	gaps        []string
	translation string
}

// compile puts the longer phrases first, as they are the more exact.
func compile(phrases map[string]string) (patterns []pattern) {
	gap := regexp.MustCompile(`%[sdv]`)
	expand := strings.NewReplacer("%s", "(.+?)", "%v", "(.+?)", "%d", `(\d+)`)
	byLength := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, phrase := range slices.SortedFunc(maps.Keys(phrases), byLength) {
		if gaps := gap.FindAllString(phrase, -1); gaps != nil {
			patterns = append(patterns, pattern{regexp.MustCompile("^" + expand.Replace(regexp.QuoteMeta(phrase)) + "$"), gaps, phrases[phrase]})
		}
	}
	return patterns
}

// Phrase translates what the host has written already, such as why a job waits. One that is not known stays as it is.
func (c Catalog) Phrase(text string) string {
	if translated := cmp.Or(c.Phrases[text], c.Texts[text]); translated != "" {
		return translated
	} else if len(text) > longestPhrase {
		return text
	}
	for _, p := range c.patterns {
		found := p.FindStringSubmatch(text)
		if found == nil {
			continue
		}
		fillings := make([]any, len(p.gaps))
		for i, gap := range p.gaps {
			if fillings[i] = found[i+1]; gap == "%v" {
				fillings[i] = c.Phrase(found[i+1])
			}
		}
		return fmt.Sprintf(p.translation, fillings...)
	}
	return text
}
