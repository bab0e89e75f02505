package syntax

import (
	"strings"
	"unicode"
)

// Declaration sets one property.
type Declaration struct {
	Name, Value string
	Important   bool
}

// Rule is one selector with its declarations.
type Rule struct {
	// Selector goes from the outermost ancestor to the element itself.
	Selector     []Step
	Specificity  int
	Declarations []Declaration
}

// Step is what a selector asks of one element. An empty field asks nothing.
type Step struct {
	Element, ID string
	Classes     []string
	// Child means that the step before must match the parent, not just an ancestor.
	Child bool
}

// Declarations reads the content of a style attribute. As in CSS, it skips what
// is not a declaration.
func Declarations(text string) (all []Declaration) {
	for rest := withoutComments(text); rest != ""; {
		var one string
		one, rest = cutDeclaration(rest)
		if name, value, ok := strings.Cut(one, ":"); ok {
			value, important := strings.CutSuffix(strings.TrimSpace(value), "!important")
			all = append(all, Declaration{strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value), important})
		}
	}
	return all
}

// cutDeclaration cuts at the first semicolon outside brackets, since a data URL holds one.
func cutDeclaration(text string) (first, rest string) {
	inBrackets := false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '(' || c == ')':
			inBrackets = c == '('
		case c == ';' && !inBrackets:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

// FontFaces returns the declarations of each @font-face in a style sheet.
func FontFaces(text string) (faces [][]Declaration) {
	for rule := range strings.SplitSeq(withoutComments(text), "}") {
		if selector, block, _ := strings.Cut(rule, "{"); strings.TrimSpace(selector) == "@font-face" {
			faces = append(faces, Declarations(block))
		}
	}
	return faces
}

// StyleSheet reads rules that select by element, class, id, ancestor and parent.
// It leaves out fonts and what needs a pointer. If it fails, it returns the
// selector that it could not read.
func StyleSheet(text string) (rules []Rule, unread string, ok bool) {
	for text = withoutComments(text); strings.TrimSpace(text) != ""; {
		selectors, rest, _ := strings.Cut(text, "{")
		block, rest, closed := strings.Cut(rest, "}")
		if !closed {
			return nil, strings.TrimSpace(selectors), false
		}
		text = rest
		declarations := Declarations(block)
		for selector := range strings.SplitSeq(selectors, ",") {
			selector = strings.TrimSpace(selector)
			if selector == "@font-face" || strings.Contains(selector, ":hover") {
				continue
			}
			rule, ok := ruleFor(selector)
			if !ok {
				return nil, selector, false
			}
			rule.Declarations = declarations
			rules = append(rules, rule)
		}
	}
	return rules, "", true
}

func ruleFor(selector string) (rule Rule, ok bool) {
	if strings.ContainsFunc(selector, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsSpace(r) && !strings.ContainsRune("-_.#*>", r)
	}) {
		return rule, false
	}
	child := false
	for _, word := range strings.Fields(strings.ReplaceAll(selector, ">", " > ")) {
		if word == ">" {
			child = true
			continue
		}
		step := Step{Child: child}
		for _, part := range strings.Fields(strings.ReplaceAll(strings.ReplaceAll(word, ".", " ."), "#", " #")) {
			switch part[0] {
			case '*':
			case '#':
				step.ID, rule.Specificity = part[1:], rule.Specificity+1<<20
			case '.':
				step.Classes, rule.Specificity = append(step.Classes, part[1:]), rule.Specificity+1<<10
			default:
				step.Element, rule.Specificity = part, rule.Specificity+1
			}
		}
		rule.Selector, child = append(rule.Selector, step), false
	}
	return rule, len(rule.Selector) > 0 && !child
}

func withoutComments(text string) string {
	if !strings.Contains(text, "/*") {
		return text
	}
	var kept strings.Builder
	for text != "" {
		before, rest, _ := strings.Cut(text, "/*")
		kept.WriteString(before)
		_, text, _ = strings.Cut(rest, "*/")
	}
	return kept.String()
}
