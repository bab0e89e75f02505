package render

import (
	"slices"
	"strings"
	"testing"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"counts.csv":   "counts.csv",
		"a\r\nb\tc":    "a b c",
		"\x1b]0;x\a":   "^[]0;x^G",
		"a\u202eb":     "a<U+202E>b",
		"a\u200db":     "a<U+200D>b",
		"s\xff.bam":    `s\xff.bam`,
		"e\u0301👨‍👩‍👧": "e\u0301👨‍👩‍👧",
		"单核细胞单核细胞":     "单核细胞单…",
	} {
		if got := Plain(text, 12); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestStream(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"nothing", "", nil},
		{"lines", "a\r\n\nb\n", []string{"a", "", "b"}},
		{"overwriting", "hello\rHE\b\bY", []string{"YEllo"}},
		{"tabs", "a\tb", []string{"a       b"}},
		{"half of a wide character", "基因\rx", []string{"x 因"}},
		{"wide characters wrap whole", "a基因表达量", []string{"a基因表达", "量"}},
		{"colour crosses rows", "\x1b[31m0123456789ab\nc\x1b[0md", []string{"\x1b[31m0123456789\x1b[m", "\x1b[31mab\x1b[m", "\x1b[31mc\x1b[md"}},
		{"true colour", "\x1b[1;38;2;1;2;3mx", []string{"\x1b[1;38;2;1;2;3mx\x1b[m"}},
		{"concealed text shows", "\x1b[8mx", []string{"x"}},
		{"a progress bar", strings.Repeat("\r50% of a long bar", 5000) + "\rdone\x1b[K", []string{"done"}},
		{"nested bars", "a 0\nb 0\x1b[A\ra 1\n\x1b[2K\rb 1\n", []string{"a 1", "b 1"}},
		{"the cursor stays in the text", "a\x1b[99A\x1b[2J\x1b[H\x1b[?1049hb", []string{"ab"}},
		{"strings", "a\x1b]52;c;eA==\ab\x1b_G\nx\x1b\\c\x1bPq\x1b\\d", []string{"abcd"}},
		{"an unterminated string", "a\x1b]0;title\nb", []string{"a", "b"}},
		{"C1 and bidi", "a\u009b2Jb\u009d0;x\u009cc\u202ed\x1b(0e\x1bc", []string{"abcde"}},
		{"mojibake", "â\u0080\u009d ok", []string{"â ok"}},
		{"invalid bytes", "a\x9bb", []string{"a\ufffdb"}},
		{"a sequence cut short", "a\x1b[3", []string{"a"}},
	} {
		if got := Stream(c.text, 10); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestStreamKeepsEveryLine(t *testing.T) {
	want := make([]string, 3*reachableLines)
	for i := range want {
		want[i] = strings.Repeat("x", 1+i%7)
	}
	if got := Stream(strings.Join(want, "\n"), 10); !slices.Equal(got, want) {
		t.Errorf("got %d rows that differ from the %d written", len(got), len(want))
	}
}

func BenchmarkStream(b *testing.B) {
	for name, line := range map[string]string{
		"log":      "\x1b[32mINFO\x1b[0m aligned 1234567 reads of sample SRR0000001 to the reference genome\n",
		"progress": "\r 50%|█████████████████▌                 | 500/1000 [00:05<00:05, 99.9it/s]",
	} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(line, 50_000)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Stream(text, 100)
			}
		})
	}
}
