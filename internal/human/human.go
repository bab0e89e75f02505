// Package human words quantities and text for people.
package human

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Bytes gives a size in decimal units, such as "41 MB" or "3.1 GB".
func Bytes(n int64) string {
	size, units := float64(n), []string{"B", "kB", "MB", "GB", "TB"}
	for size >= 999.5 && len(units) > 1 {
		size, units = size/1000, units[1:]
	}
	if size < 9.95 && units[0] != "B" {
		return fmt.Sprintf("%.1f %s", size, units[0])
	}
	return fmt.Sprintf("%.0f %s", size, units[0])
}

// Duration gives a span to about three digits, such as "12 ms", "0.8 s" or "3 min 05 s".
func Duration(d time.Duration) string {
	switch seconds := int(d.Seconds()); {
	case d < 100*time.Millisecond:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%d s", seconds)
	case d < time.Hour:
		return fmt.Sprintf("%d min %02d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %02d min", seconds/3600, seconds/60%60)
	}
}

// Count gives "1 cell" or "2 cells".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Text removes escape sequences and controls, other than line ends and tabs, so
// that text from a file or a kernel cannot steer a terminal.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if steers(r) {
			return -1
		}
		return r
	}, ansi.Strip(text))
}

// Visible shows each control as an escape. It is for code, of which nothing may be hidden.
func Visible(text string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if steers(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func steers(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Headline is the first line of text that is not blank, made safe and cut to width columns.
func Headline(text string, width int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return ansi.Truncate(strings.ReplaceAll(Visible(strings.TrimSuffix(line, "\r")), "\t", " "), width, "…")
}

// Last returns the end of text, at most limit characters of it.
func Last(text string, limit int) string {
	start := len(text)
	if start <= limit {
		return text
	}
	for ; limit > 0 && start > 0; limit-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return text[start:]
}

// Coloured is Text, except that it keeps colours and carriage returns.
func Coloured(text string) string {
	var safe strings.Builder
	for text != "" {
		plain := strings.IndexAny(text, "\x1b\r")
		if plain < 0 {
			plain = len(text)
		}
		safe.WriteString(Text(text[:plain]))
		if text = text[plain:]; text == "" {
			break
		}
		sequence, _, size, _ := ansi.DecodeSequence(text, ansi.NormalState, nil)
		parameters, isCSI := strings.CutPrefix(sequence, "\x1b[")
		if sequence == "\r" || isCSI && strings.TrimLeft(parameters, "0123456789;:") == "m" {
			safe.WriteString(sequence)
		}
		text = text[max(size, 1):]
	}
	return safe.String()
}

// LastLine is the Headline of a text's last line, where a traceback has its cause.
func LastLine(text string) string {
	text = strings.TrimSpace(text)
	return Headline(text[strings.LastIndexByte(text, '\n')+1:], 500)
}

// Few joins the first few of a list. format words the number of the rest, as fmt.Sprintf or a translation does.
func Few(items []string, between string, format func(string, ...any) string) string {
	const most = 5
	if len(items) > most {
		items = append(items[:most:most], format("and %d more", len(items)-most))
	}
	return Text(strings.Join(items, between))
}
