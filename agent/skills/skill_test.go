package skills

import (
	"strings"
	"testing"
)

func FuzzASkillReadsAlikeFromWindows(f *testing.F) {
	f.Add("---\ndescription: >\n  two\n  lines\nmetadata:\n  category: &a x\n  keywords: *a\n---\n# Body\n")
	f.Add("---\n---")
	f.Fuzz(func(t *testing.T, text string) {
		unix, err := parse("id", []byte(text))
		if err != nil || strings.ContainsAny(text, "\r\ufeff") || len(text) > MaxBytes/4 {
			return
		}
		windows, err := parse("id", []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))
		if err != nil || windows.Body != unix.Body || windows.Description != unix.Description || unix.Description == "" {
			t.Fatal(unix, windows, err)
		}
	})
}
