package textformat

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

type line struct{ text, end string }

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

type lines []line

func splitLines(text string) (all lines) {
	for text != "" {
		start := strings.IndexAny(text, "\r\n")
		if start < 0 {
			return append(all, line{text: text})
		}
		end := start + 1
		if strings.HasPrefix(text[start:], "\r\n") {
			end++
		}
		all, text = append(all, line{text[:start], text[start:end]}), text[end:]
	}
	return all
}

// sourceLines splits a source so that joining the parts with LF gives it back.
func sourceLines(source string) []string {
	if source == "" {
		return nil
	}
	return splitLines(strings.ReplaceAll(source, "\r\n", "\n") + "\r").texts()
}

// verbatim returns the lines as the file has them.
func (all lines) verbatim() string {
	var text strings.Builder
	for _, l := range all {
		text.WriteString(l.text)
		text.WriteString(l.end)
	}
	return text.String()
}

func (all lines) texts() []string {
	texts := make([]string, len(all))
	for i, l := range all {
		texts[i] = l.text
	}
	return texts
}

func (all lines) source() string { return strings.Join(all.texts(), "\n") }

// find returns the index of the first line from start on that matches, or the number of lines.
func (all lines) find(start int, matches func(line) bool) int {
	if at := slices.IndexFunc(all[start:], matches); at >= 0 {
		return start + at
	}
	return len(all)
}

func (all lines) cutLeadingBlanks() (blanks, rest lines) {
	at := all.find(0, func(l line) bool { return !l.blank() })
	return all[:at], all[at:]
}

func (all lines) cutTrailingBlanks() (rest, blanks lines) {
	at := len(all)
	for at > 0 && all[at-1].blank() {
		at--
	}
	return all[:at], all[at:]
}

// join ends each of texts as the file ends its lines.
func (f *File) join(texts ...string) string {
	if len(texts) == 0 {
		return ""
	}
	return strings.Join(texts, f.eol) + f.eol
}

func mapped(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

func comment(text string) string {
	if text == "" {
		return "#"
	}
	return "# " + text
}

func uncomment(text string) string {
	if rest, found := strings.CutPrefix(text, "#"); found {
		return strings.TrimPrefix(rest, " ")
	}
	return text
}

// pattern compiles on first use, so that starting the program costs nothing.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
