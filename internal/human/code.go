package human

import (
	"slices"
	"strings"
)

// CodeHeadline is the Headline of code, past the imports and cell marks that most of it begins with.
func CodeHeadline(code string, width int) string {
	for line := range strings.Lines(code) {
		line = strings.TrimSpace(line)
		word, _, _ := strings.Cut(strings.ReplaceAll(line, "(", " "), " ")
		if !slices.Contains([]string{"", "import", "from", "library"}, word) && !strings.HasPrefix(line, "# %%") {
			return Headline(line, width)
		}
	}
	return Headline(code, width)
}
