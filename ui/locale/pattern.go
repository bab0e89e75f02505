package locale

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Format is a format string of package fmt, cut at its gaps.
type Format struct {
	// Pieces are the texts around the gaps, so there is one more of them.
	Pieces []string
	Gaps   []Gap
}

// Gap is a verb such as %s, and the argument that fills it, counted from 0.
type Gap struct {
	Verb     byte
	Argument int
}

func (g Gap) takesError() bool { return g.Verb == 'v' || g.Verb == 'w' }

// ParseFormat finds the gaps of a format. A % that begins no verb is text, as in "%matplotlib".
func ParseFormat(text string) (f Format) {
	piece, next := "", 0
	for {
		before, after, found := strings.Cut(text, "%")
		piece += before
		if !found {
			f.Pieces = append(f.Pieces, piece)
			return f
		}
		verb := strings.TrimLeft(after, "[].0123456789")
		if verb == "" || !strings.Contains("svwqdfgcU", verb[:1]) {
			piece, text = piece+"%", strings.TrimPrefix(after, "%")
			continue
		}
		if after[0] == '[' {
			next = int(after[1] - '1')
		}
		f.Pieces, f.Gaps = append(f.Pieces, piece), append(f.Gaps, Gap{verb[0], next})
		piece, text, next = "", verb[1:], next+1
	}
}

// pattern matches the messages that one format makes.
type pattern struct {
	english, translation Format
	// letters counts those outside the gaps. A pattern with none is a joint, such as "%v: %v".
	letters int
}

func countLetters(text string) (letters int) {
	for word := range strings.FieldsFuncSeq(text, isNoLetter) {
		letters += len(word)
	}
	return letters
}

func isNoLetter(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }

// holdsPhrase reports whether a gap's filling is translated too, which either side asks for with %v.
func (p *pattern) holdsPhrase(gap int) bool {
	return p.english.Gaps[gap].takesError() || slices.Contains(p.translation.Gaps, Gap{'v', gap})
}

// wraps reports whether a gap holds the cause of an error, which is never one of the interface's words.
func (p *pattern) wraps(gap int) bool {
	return p.english.Gaps[gap].takesError() && strings.HasSuffix(p.english.Pieces[gap], ": ")
}

// quotes reports whether a gap ends a clause with another's words, such as a kernel's or a server's.
func (p *pattern) quotes(gap int) bool {
	before, after := p.english.Pieces[gap], p.english.Pieces[gap+1]
	return p.letters > 0 && !p.holdsPhrase(gap) &&
		(strings.HasSuffix(before, ": ") || strings.HasSuffix(before, "\n")) && (after == "" || strings.HasPrefix(after, "; "))
}

func (p *pattern) endsInQuotation() bool {
	gaps := len(p.english.Gaps)
	return gaps > 0 && p.english.Pieces[gaps] == "" && p.quotes(gaps-1)
}

// vague reports whether any sentence might match, as with "%s must be %s".
func (p *pattern) vague() bool {
	const fewLetters = 8
	pieces := p.english.Pieces
	return p.letters > 0 && p.letters < fewLetters && pieces[0] == "" && pieces[len(pieces)-1] == ""
}

// admits reports whether a text can be what fmt wrote for a gap.
func (p *pattern) admits(gap int, filling string) bool {
	switch p.english.Gaps[gap].Verb {
	case 'd', 'f', 'g':
		_, err := strconv.ParseFloat(filling, 64)
		return err == nil
	case 'q':
		return isQuoted(filling)
	}
	switch {
	case p.quotes(gap):
		return !strings.Contains(filling, " · ") // which parts the host's own phrases
	case p.holdsPhrase(gap):
		return filling != ""
	case p.letters == 0 || p.vague():
		return isName(filling)
	}
	return filling != "" && !strings.Contains(filling, "\n")
}

func isQuoted(text string) bool {
	quoted, err := strconv.QuotedPrefix(text)
	return err == nil && quoted == text
}

// isName tells a word, a list of words, figures, a quotation or a file's name from a clause.
func isName(text string) bool {
	lastWord := text[strings.LastIndexByte(text, ' ')+1:]
	isWords := strings.Count(text, " ") == strings.Count(text, ", ")
	isPath := strings.ContainsAny(strings.TrimRight(lastWord, "."), "./") && !strings.ContainsAny(text, ":;,\n")
	return lastWord != "" && !strings.ContainsAny(text[len(text)-1:], ":;,") && (isWords || countLetters(text) == 0 || isPath || isQuoted(text))
}

// occursIn reports whether a text has all the pieces, in order.
func (p *pattern) occursIn(text string) (found bool) {
	for _, piece := range p.english.Pieces {
		if _, text, found = strings.Cut(text, piece); !found {
			break
		}
	}
	return found
}

// fill writes the translation. The space beside a gap is for Latin text, and goes where Chinese meets Chinese.
func (p *pattern) fill(fillings []string) string {
	text := p.translation.Pieces[0]
	for i, gap := range p.translation.Gaps {
		text = adjoin(adjoin(text, fillings[gap.Argument]), p.translation.Pieces[i+1])
	}
	return text
}

func adjoin(left, right string) string {
	tightLeft, tightRight := strings.TrimSuffix(left, " "), strings.TrimPrefix(right, " ")
	last, _ := utf8.DecodeLastRuneInString(tightLeft)
	first, _ := utf8.DecodeRuneInString(tightRight)
	if (unicode.Is(unicode.Han, last) || last == '）') && unicode.Is(unicode.Han, first) {
		return tightLeft + tightRight
	}
	return left + right
}

// phrasebook files each pattern under its longest word, and the joints under none.
type phrasebook map[string][]*pattern

func newPhrasebook(phrases map[string]string) phrasebook {
	book := phrasebook{}
	for _, english := range slices.Sorted(maps.Keys(phrases)) {
		format := ParseFormat(english)
		text := strings.Join(format.Pieces, " ")
		p := &pattern{format, ParseFormat(phrases[english]), countLetters(text)}
		// A word that touches a gap is not a word of the message.
		words := append(strings.FieldsFunc(strings.Join(format.Pieces, "X"), isNoLetter), "")
		words = slices.DeleteFunc(words, func(word string) bool { return !strings.Contains(text, word) })
		longest := slices.MaxFunc(words, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		book[longest] = append(book[longest], p)
	}
	return book
}

// candidates are the patterns with words that may match some part of a text.
// Those that end in a quotation come last, since it would swallow the advice after it.
func (b phrasebook) candidates(text string) (found []*pattern) {
	for word := range strings.FieldsFuncSeq(text, isNoLetter) {
		for _, p := range b[word] {
			switch {
			case !p.occursIn(text) || slices.Contains(found, p):
			case p.endsInQuotation():
				found = append(found, p)
			default:
				found = slices.Insert(found, 0, p)
			}
		}
	}
	return found
}
