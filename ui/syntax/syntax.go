// Package syntax highlights Python, R, Markdown and shell.
//
// It works a line at a time and remembers each line's result together with
// the state it began in, so an edit costs only the lines that it changes.
package syntax

import (
	"strings"

	"omicos/ui/theme"
)

// Language selects the rules to highlight by.
type Language uint8

// The known languages. Plain text is not highlighted.
const (
	Plain Language = iota
	Python
	R
	Markdown
	Shell
)

// Named returns the language of a kernel, a code fence or a file extension
// (without its dot), or Plain.
func Named(name string) Language {
	switch strings.ToLower(name) {
	case "python", "python3", "py", "ipython", "ipython3":
		return Python
	case "r", "ir":
		return R
	case "markdown", "md":
		return Markdown
	case "shell", "sh", "bash", "zsh":
		return Shell
	}
	return Plain
}

// A Span gives one role to the bytes of a line from the end of the span before
// it up to End. The spans of a line cover all of it.
type Span struct {
	End   int
	Token theme.Token
}

type spans []Span

// to extends the spans up to end.
func (s spans) to(end int, token theme.Token) spans {
	last := len(s) - 1
	switch {
	case end == 0 || last >= 0 && end <= s[last].End:
		return s
	case last >= 0 && s[last].Token == token:
		s[last].End = end
		return s
	}
	return append(s, Span{end, token})
}

// then appends the spans of the part of the line that starts at offset.
func (s spans) then(offset int, rest spans) spans {
	for _, span := range rest {
		s = s.to(offset+span.End, span.Token)
	}
	return s
}

// state is all that one line passes to the next.
type state struct {
	language Language
	stack    string // the lexer's open states; empty at the top level
	fence    string // what ends the Markdown code block that we are in
	started  bool   // a line that is not blank has gone by
}

type input struct {
	state
	line string
}

type output struct {
	spans spans
	next  state
}

// A Highlighter highlights successive versions of one text. The zero value is
// ready to use. It is not safe for concurrent use, but separate ones are.
type Highlighter struct {
	// Two generations bound the memory without forgetting lines in use.
	recent, older map[input]output
}

// Spans returns the spans of lines[from:to], which must not be changed. The
// lines hold no line endings.
func (h *Highlighter) Spans(language Language, lines []string, from, to int) [][]Span {
	if h.recent == nil || len(h.recent) > 2*len(lines)+64 {
		h.recent, h.older = map[input]output{}, h.recent
	}
	result := make([][]Span, 0, to-from)
	current := state{language: language}
	for i, line := range lines[:to] {
		if i < from && current.survives(line) {
			continue
		}
		out := h.lookUp(input{current, line})
		if i >= from {
			result = append(result, out.spans)
		}
		current = out.next
	}
	return result
}

func (h *Highlighter) lookUp(in input) output {
	out, found := h.recent[in]
	if found {
		return out
	}
	// The line is a slice of the whole text, which a key must not keep alive.
	in.line = strings.Clone(in.line)
	if out, found = h.older[in]; !found {
		out.spans, out.next = highlight(in.state, in.line)
	}
	h.recent[in] = out
	return out
}

// survives reports, without lexing, that the line leaves the state as it is.
func (s state) survives(line string) bool {
	return s.started && s.fence == "" && s.stack == "" && !mayStayOpen(s.language, line)
}

// mayStayOpen reports whether the line could begin something, such as a
// string, that goes on in the next.
func mayStayOpen(language Language, line string) bool {
	switch language {
	case Python:
		return strings.Contains(line, `"""`) || strings.Contains(line, `'''`) || strings.HasSuffix(line, `\`)
	case R, Shell:
		mayBeOpen := func(quote string) bool {
			return strings.Count(line, quote)%2 == 1 || strings.Contains(line, `\`+quote)
		}
		return mayBeOpen(`"`) || mayBeOpen(`'`)
	case Markdown:
		return strings.Contains(line, "```") || strings.Contains(line, "~~~")
	}
	return false
}

// longestLexed bounds the work on a pasted line of data; its tail stays plain.
const longestLexed = 500

func highlight(current state, line string) (spans, state) {
	head := line[:min(len(line), longestLexed)]
	next := current
	var result spans
	switch {
	case current.fence != "" && closesFence(head, current.fence):
		result, next = result.to(len(head), theme.Aside), state{language: Markdown}
	case current.language == Markdown:
		result, next = markdownLine(current, head)
	case current.language == Python && current.stack == "" && isMagic(head):
		result, next = magicLine(current, head)
	default:
		result, next.stack = lex(current.language, current.stack, head)
	}
	if current.survives(line) || len(head) < len(line) {
		next = current
	}
	next.started = current.started || strings.TrimSpace(head) != ""
	return result.to(len(line), theme.Text), next
}
