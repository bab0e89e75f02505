package syntax

import (
	"embed"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"

	"omicos/ui/theme"
)

// Chroma's own lexers package parses hundreds of files at start-up.
//
//go:embed lexers/*.xml
var definitions embed.FS

var lexers = map[Language]*lexer{
	Python: {file: "lexers/python.xml"},
	R: {file: "lexers/r.xml", extra: chroma.Rules{
		// Chroma matches an R string whole, which one line may not hold.
		"string_squote": {{Pattern: `(?s).+`, Type: chroma.LiteralString}},
		"string_dquote": {{Pattern: `(?s).+`, Type: chroma.LiteralString}},
	}},
	Shell: {file: "lexers/bash.xml"},
}

const (
	rootState   = "root"
	resumeState = "resume"
)

// A lexer makes a chroma lexer resumable. Chroma neither takes nor returns its
// state stack, so each run begins with a rule that reaches in for it.
type lexer struct {
	file  string
	extra chroma.Rules // tried after the file's own

	mu     sync.Mutex
	chroma *chroma.RegexLexer
	stack  []string           // what the run resumes from
	run    *chroma.LexerState // nil until the run begins
}

func (l *lexer) load() error {
	base, err := chroma.NewXMLLexer(definitions, l.file)
	if err != nil {
		return err
	}
	rules, err := base.Rules()
	if err != nil {
		return err
	}
	for name, extra := range l.extra {
		rules[name] = append(rules[name], extra...)
	}
	rules[resumeState] = []chroma.Rule{{Mutator: chroma.MutatorFunc(l.resume)}}
	l.chroma, err = chroma.NewLexer(base.Config(), func() chroma.Rules { return rules })
	return err
}

func (l *lexer) resume(run *chroma.LexerState) error {
	run.Stack = []string{rootState}
	// Chroma comes back here to recover from an unclosed string.
	if l.run == nil {
		run.Stack = append(run.Stack, l.stack...)
	}
	l.run = run
	return nil
}

func (l *lexer) tokens(stack, line string) ([]chroma.Token, string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.chroma == nil {
		if err := l.load(); err != nil {
			return nil, "", err
		}
	}
	l.stack, l.run = strings.Fields(stack), nil
	iterator, err := l.chroma.Tokenise(&chroma.TokeniseOptions{State: resumeState}, line+"\n")
	if err != nil {
		return nil, "", err
	}
	tokens := iterator.Tokens()
	open := l.run.Stack[min(1, len(l.run.Stack)):]
	return tokens, strings.Join(open, " "), nil
}

// lex highlights a line that begins in the states of stack, and returns the
// states open at its end. What cannot be lexed stays plain.
func lex(language Language, stack, line string) (spans, string) {
	var result spans
	lexer := lexers[language]
	if lexer == nil {
		return result.to(len(line), theme.Text), ""
	}
	tokens, stack, err := lexer.tokens(stack, line)
	if err != nil {
		return result.to(len(line), theme.Text), ""
	}
	end := 0
	for _, token := range tokens {
		// Count runes: chroma gives three bytes back for an invalid one.
		for range token.Value {
			_, size := utf8.DecodeRuneInString(line[end:])
			end += size
		}
		role := roleOf(token.Type)
		if token.Type == chroma.Name && strings.HasPrefix(line[end:], "(") {
			role = theme.Function
		}
		result = result.to(end, role)
	}
	return result.to(len(line), theme.Text), stack
}

func roleOf(token chroma.TokenType) theme.Token {
	switch token {
	case chroma.KeywordConstant, chroma.LiteralStringEscape, chroma.LiteralStringInterpol:
		return theme.Number
	case chroma.OperatorWord:
		return theme.Keyword
	case chroma.NameBuiltin, chroma.NameBuiltinPseudo, chroma.NameException:
		return theme.Builtin
	case chroma.NameFunction, chroma.NameFunctionMagic, chroma.NameClass:
		return theme.Function
	case chroma.NameDecorator, chroma.NameVariable:
		return theme.Magic
	}
	switch {
	case token.InCategory(chroma.Keyword):
		return theme.Keyword
	case token.InCategory(chroma.Comment):
		return theme.Comment
	case token.InSubCategory(chroma.LiteralString):
		return theme.String
	case token.InSubCategory(chroma.LiteralNumber):
		return theme.Number
	}
	return theme.Text
}
