package locale

import (
	"slices"
	"strings"
)

// These bound the time that one text takes. What is longer quotes output or code.
const longestPhrase, mostSteps = 8 << 10, 5000

// Phrase translates what the host has written already, such as an error or why a job waits.
// Names, and whatever is not known, stay as they are.
func (c Catalog) Phrase(text string) string {
	if c.phrases == nil || text == "" || len(text) > longestPhrase {
		return text
	}
	book := c.phrases()
	r := reader{catalog: c, joints: book[""], candidates: book.candidates(text), read: map[string]reading{}}
	return r.phrase(text).text
}

// Phrases translates each of some phrases.
func (c Catalog) Phrases(texts []string) (translated []string) {
	for _, text := range texts {
		translated = append(translated, c.Phrase(text))
	}
	return translated
}

// reading is a translation, and how much of the original it accounts for.
type reading struct {
	text  string
	score int
	// plain is true if one pattern with words of its own gave it.
	plain bool
}

// certain scores letters that are surely read aright. Those of what only looks like a name count half as much.
func certain(letters int) int { return 2 * letters }

// reader finds the reading of a message that leaves least in English. A message can be cut in many ways,
// since errors wrap errors, and names hold anything.
type reader struct {
	catalog            Catalog
	joints, candidates []*pattern
	read               map[string]reading
	steps              int
}

// phrase reads a whole message, or what fills a gap. That may be one of the interface's own words, such as a state.
func (r *reader) phrase(text string) reading {
	best := r.clause(text)
	if word := r.catalog.Word(text); word != (Catalog{}).Word(text) && best.score < certain(countLetters(text)) {
		return reading{text: word, score: certain(countLetters(text))}
	}
	return best
}

// clause reads a text by the patterns. Of readings that are as good, the first wins.
func (r *reader) clause(text string) reading {
	best, done := r.read[text]
	if done {
		return best
	}
	best.text = text
	if isException(text) {
		return reading{text: text, score: certain(countLetters(text))}
	} else if !slices.ContainsFunc(r.candidates, func(p *pattern) bool { return p.occursIn(text) }) {
		return best
	}
	for _, p := range slices.Concat(r.candidates, r.joints) {
		pieces := p.english.Pieces
		if rest, ok := strings.CutPrefix(text, pieces[0]); ok && strings.HasSuffix(text, pieces[len(pieces)-1]) {
			r.cut(p, rest, nil, func(fillings []string) {
				if found := r.translate(p, fillings); found.score > best.score {
					best = found
				}
			})
		}
	}
	r.read[text] = best
	return best
}

// isException reports whether Python or R wrote a text. The host's advice may follow it after a semicolon.
func isException(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	return (strings.HasSuffix(word, "Error:") || word == "Error") && !strings.Contains(text, "; ")
}

// cut yields each way in which the rest of a text fills the rest of a pattern's gaps.
func (r *reader) cut(p *pattern, rest string, fillings []string, yield func([]string)) {
	gap := len(fillings)
	if gap == len(p.english.Gaps) {
		if rest == "" {
			yield(fillings)
		}
		return
	}
	piece, end := p.english.Pieces[gap+1], 0
	if gap == len(p.english.Gaps)-1 {
		end = max(0, len(rest)-len(piece))
	}
	for ; end <= len(rest) && r.steps < mostSteps; end++ {
		ahead := strings.Index(rest[end:], piece)
		if ahead < 0 {
			return
		}
		end += ahead
		r.steps++
		if p.admits(gap, rest[:end]) {
			r.cut(p, rest[end+len(piece):], append(fillings[:gap:gap], rest[:end]), yield)
		}
	}
}

func (r *reader) translate(p *pattern, fillings []string) reading {
	score, translated := certain(p.letters), slices.Clone(fillings)
	for gap, filling := range fillings {
		inner := reading{text: filling}
		switch {
		case p.quotes(gap) || p.letters > 0 && isQuoted(filling):
			inner.score = certain(countLetters(filling))
		case !p.holdsPhrase(gap):
		case p.letters > 0 && p.wraps(gap):
			inner = r.clause(filling)
		case p.letters > 0:
			if inner = r.phrase(filling); inner.score == 0 && p.vague() && !isName(filling) {
				return reading{}
			}
		case strings.Contains(filling, " "): // beside a joint, a lone word may well be a file's name
			// A subject takes one predicate, or every sentence would end in a known phrase.
			if inner = r.clause(filling); !p.holdsPhrase(0) && !inner.plain {
				return reading{}
			}
		}
		if inner.score == 0 && p.letters > 0 && isName(filling) {
			inner.score = countLetters(filling)
		}
		score, translated[gap] = score+inner.score, inner.text
	}
	return reading{p.fill(translated), score, p.letters > 0 && !p.vague()}
}
