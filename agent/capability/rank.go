package capability

import (
	"cmp"
	_ "embed"
	"math"
	"slices"
	"strings"
	"unicode"
)

// glossary has a term on each line, followed by the English words that stand for it.
//
//go:embed glossary.txt
var glossary string

// best ranks by the terms that each hit has: the rarer a term the more it counts, and most in a name.
func best(all []Hit, query string, limit int) []Hit {
	fields := make([][3]string, len(all))
	for i, hit := range all {
		fields[i] = [3]string{spaced(hit.ID), spaced(hit.keywords), spaced(hit.Description)}
	}
	scores := make([]float64, len(all))
	for _, term := range terms(query) {
		weights, having := make([]float64, len(all)), 0
		for i := range all {
			for field, weight := range [3]float64{2, 1.5, 1} {
				if strings.Contains(fields[i][field], term) {
					weights[i] = max(weights[i], weight) + 0.2
				}
			}
			if weights[i] > 0 {
				having++
			}
		}
		for i, weight := range weights {
			scores[i] += weight * math.Log(1+float64(len(all))/float64(having+1))
		}
	}
	var order []int
	for i, score := range scores {
		if score > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), len(all[a].ID)-len(all[b].ID))
	})
	hits := []Hit{}
	for _, i := range order[:min(len(order), limit)] {
		hits = append(hits, all[i])
	}
	return hits
}

// spaced is text in lower case, with one space around each word.
func spaced(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}

// terms are what to look for in spaced text: the starts of words, and pairs of Chinese characters, which have no spaces.
func terms(query string) (found []string) {
	query = spaced(query)
	for line := range strings.Lines(glossary) {
		if term, english, _ := strings.Cut(line, " "); strings.Contains(query, term) && isHan([]rune(term)[0]) || strings.Contains(query, " "+term+" ") {
			query += " " + english
		}
	}
	for run := range strings.FieldsFuncSeq(query, func(r rune) bool { return !isHan(r) }) {
		characters := []rune(run)
		for i := range max(1, len(characters)-1) {
			found = append(found, string(characters[i:min(i+2, len(characters))]))
		}
	}
	for word := range strings.FieldsFuncSeq(query, func(r rune) bool { return isHan(r) || unicode.IsSpace(r) }) {
		switch {
		case strings.Contains(" a an and by do for from how i in is my of on the to with ", " "+word+" "):
		case len(word) <= 3:
			found = append(found, " "+word+" ")
		default:
			found = append(found, " "+stem(word))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

// stem lets "normalisation" find "normalize", and "clusters" find "clustering".
func stem(word string) string {
	for _, ending := range []string{"ization", "isation", "ation", "izing", "ized", "ize", "ise", "ing", "ion", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= 4 {
			return root
		}
	}
	return word
}
