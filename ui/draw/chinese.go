package draw

import (
	"strings"
	"unicode"
)

// mayBreak is the zero-width space. No row ends with an opening mark, or begins with a closing one.
const mayBreak, opening, closing = "\u200b", "（“《", "，。；：、！？）”》"

func isChinese(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r) }

// markBreaks shows where Chinese, which has no spaces between words, may go on in the next row.
func markBreaks(text string) string {
	var marked strings.Builder
	last := ' '
	for _, r := range text {
		endsWord := isChinese(last) || strings.ContainsRune(closing, last)
		if endsWord && !unicode.IsSpace(r) && !strings.ContainsRune(closing, r) || strings.ContainsRune(opening, r) && !unicode.IsSpace(last) {
			marked.WriteString(mayBreak)
		}
		marked.WriteRune(r)
		last = r
	}
	return marked.String()
}
