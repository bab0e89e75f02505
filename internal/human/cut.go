package human

import (
	"fmt"
	"unicode/utf8"
)

// LeftOut ends the note that Cut puts in place of what it takes out.
const LeftOut = " characters left out …]"

// Cut bounds text to about limit bytes. It keeps the start and the end, and says how much is missing.
func Cut(text string, limit int) string {
	const noteBytes = 40
	if len(text) <= limit+noteBytes {
		return text
	}
	head, tail := limit/3, len(text)-(limit-limit/3)
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return fmt.Sprintf("%s\n[… %d%s\n%s", text[:head], utf8.RuneCountInString(text[head:tail]), LeftOut, text[tail:])
}
