package kernel

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

func pieces(t *rapid.T, text string) []string {
	var parts []string
	for text != "" {
		size := rapid.IntRange(1, len(text)).Draw(t, "size")
		parts, text = append(parts, text[:size]), text[size:]
	}
	return parts
}

func collect(c *Collector, parts ...string) string {
	for _, part := range parts {
		c.Add(Output{Type: Stream, Name: Stdout, Text: part})
	}
	var text strings.Builder
	for _, output := range c.Outputs() {
		text.WriteString(output.Text)
	}
	return text.String()
}

// screen is what a terminal shows for text without escape sequences.
func screen(text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		var cells []rune
		for draw := range strings.SplitSeq(line, "\r") {
			drawn := []rune(draw)
			cells = append(drawn, cells[min(len(drawn), len(cells)):]...)
		}
		lines = append(lines, string(cells))
	}
	return strings.Join(lines, "\n")
}

func TestStreamsShowTheSameHoweverTheyAreSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab█\r\r\n"))).Draw(t, "text")
		decoder := textDecoder{name: Stdout}
		var parts []string
		for _, part := range pieces(t, text) {
			parts = append(parts, decoder.decode([]byte(part)).Text)
		}
		got := collect(&Collector{}, parts...)
		if got != collect(&Collector{}, text) || screen(got) != screen(text) {
			t.Fatalf("%q became %q", text, got)
		}
		if strings.Contains(strings.TrimSuffix(strings.ReplaceAll(got, "\r\n", ""), "\r"), "\r") {
			t.Fatalf("a redraw is left in %q", got)
		}
	})
}

func TestDecodedBytesAreAlwaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		decoder := textDecoder{}
		for _, part := range pieces(t, string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))) {
			if text := decoder.decode([]byte(part)).Text; !utf8.ValidString(text) {
				t.Fatalf("got %q", text)
			}
		}
	})
}

func TestTextPastTheLimitGoesToTheOverflow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("abc\n"))).Draw(t, "text") + "\nmarker\n"
		var rest string
		c := Collector{Limit: rapid.IntRange(1, 40).Draw(t, "limit"), Overflow: func(more string) string {
			rest += more
			return "is elsewhere"
		}}
		shown := collect(&c, pieces(t, text)...)
		kept, end, cut := strings.Cut(shown, "\n[omicos: the text is cut here.")
		if kept+rest != text || len(kept) > c.Limit || cut != (rest != "") || !strings.HasSuffix(end, rest) {
			t.Fatalf("%q became %q and %q", text, shown, rest)
		}
	})
}

func TestATailIsTheEndOfTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a基\n")))).Draw(t, "parts")
		tail := Tail{Limit: rapid.IntRange(1, 10).Draw(t, "limit")}
		for _, part := range parts {
			tail.Write(part)
		}
		whole := []rune(strings.Join(parts, ""))
		if got, cut := tail.Text(); got != string(whole[max(0, len(whole)-tail.Limit):]) || cut != (len(whole) > tail.Limit) {
			t.Fatalf("got %q, %v", got, cut)
		}
	})
}

func TestThreadPoolsAreCappedOnlyUnderATightLimit(t *testing.T) {
	for _, c := range []struct {
		limit       int64
		cores, want int
	}{{50, 128, 1}, {512, 128, 16}, {4096, 128, 0}, {512, 2, 0}} {
		if got := threadCap(c.limit, c.cores); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
