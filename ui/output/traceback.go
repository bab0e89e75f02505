package output

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/internal/human"
	"omicos/kernel"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// libraryOf names the installed package that an entry of a Python traceback is a frame of, if any.
func libraryOf(entry string) string {
	first, _, _ := strings.Cut(ansi.Strip(strings.TrimLeft(entry[:min(len(entry), 1000)], " \n")), "\n")
	path, isFrame := strings.CutPrefix(first, "File ")
	if !isFrame {
		return ""
	}
	if _, inside, found := strings.Cut(path, "-packages/"); found {
		path = inside
	} else if !strings.Contains(path, ".pyx") && !strings.Contains(path, ".pxi") {
		return ""
	}
	path = strings.TrimLeft(path, `"`)
	return path[:max(0, strings.IndexAny(path, "/."))]
}

// foldFrames puts one line in place of each run of frames in installed packages, so that the user's own lines stay in view.
func foldFrames(env *pane.Env, traceback []string, pagerKey string) string {
	var text strings.Builder
	for at := 0; at < len(traceback); {
		var libraries []string
		from := at
		for ; at < len(traceback)-1 && libraryOf(traceback[at]) != ""; at++ {
			if library := libraryOf(traceback[at]); !slices.Contains(libraries, library) {
				libraries = append(libraries, library)
			}
		}
		if at > from {
			note := env.T("⋯ frames in %s: %d; %s shows them", strings.Join(libraries, ", "), at-from, pagerKey)
			text.WriteString(env.Paint(theme.Aside, human.Text(note)) + "\n")
		}
		text.WriteString(narrowed(traceback[at], at))
		at++
	}
	return text.String()
}

// narrowed is an entry's text, less the rule and the padding with which IPython makes the first two 75 columns wide.
func narrowed(entry string, at int) string {
	switch plain := ansi.Strip(entry); {
	case at > 1:
	case plain != "" && strings.Trim(plain, "-") == "":
		return ""
	case strings.HasSuffix(plain, "Traceback (most recent call last)"):
		return strings.Join(strings.Fields(entry), " ") + "\n"
	}
	return entry + "\n"
}

// unparsed reports whether an error says that the code could not be read, so that none of it ran.
func unparsed(failure kernel.Output) bool {
	return slices.Contains([]string{"SyntaxError", "IndentationError", "TabError"}, failure.ErrorName) &&
		!strings.Contains(failure.PlainText(), "Traceback") && !strings.Contains(failure.ErrorValue, "outside")
}
