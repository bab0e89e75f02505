package keys

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	modifiers = "ctrl alt shift meta hyper super"
	named     = "enter tab esc space backspace delete insert up down left right home end pgup pgdown"
)

// check reports a key sequence that no terminal would send under that name.
func check(sequence string) error {
	presses := strings.Split(sequence, " ")
	if len(presses) > 2 {
		return fmt.Errorf("%q has more than two keys", sequence)
	}
	for _, key := range presses {
		base := key
		for modifier := range strings.FieldsSeq(modifiers) {
			base = strings.TrimPrefix(base, modifier+"+")
		}
		switch single := utf8.RuneCountInString(base) == 1; {
		case single && key == "shift+"+base:
			return fmt.Errorf("write %q as the character that it types, such as %q", key, strings.ToUpper(base))
		case single && key != base && base != strings.ToLower(base):
			return fmt.Errorf("write %q in lower case, with shift+ if you mean it", key)
		case !single && !slices.Contains(strings.Fields(named), base) && !isFunctionKey(base):
			return fmt.Errorf("%q is not a key; use a character, f1 to f24 or one of: %s; after any of ctrl+, alt+ and shift+, in that order", key, named)
		}
	}
	return nil
}

func isFunctionKey(name string) bool {
	number, _ := strconv.Atoi(strings.TrimPrefix(name, "f"))
	return number >= 1 && number <= 24 && name == "f"+strconv.Itoa(number)
}

// types reports whether the sequence begins with a key that enters text.
func types(sequence string) bool {
	first, _, _ := strings.Cut(sequence, " ")
	return first == "space" || utf8.RuneCountInString(first) == 1
}

// Short spells a key sequence for the footer.
func Short(sequence string) string {
	if letter, ok := strings.CutPrefix(sequence, "ctrl+"); ok && len(letter) == 1 {
		return "^" + strings.ToUpper(letter)
	}
	switch sequence {
	case "up":
		return "↑"
	case "down":
		return "↓"
	case "left":
		return "←"
	case "right":
		return "→"
	}
	return sequence
}
