package ui

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"omicos/ui/locale"
)

var (
	// neverInAPane matches what only commands, agents and tests see.
	neverInAPane = regexp.MustCompile(`^(cmd|e2e|bench|scripts|agent/(mcpserver|wisp)|host/doctor|notebook/batch|internal/testenv)/|/(scripted|mock|reviewtest)/|termgfx/doctor.go`)
	// tellers are the functions whose arguments a person reads, besides those that make an error of a format.
	tellers = regexp.MustCompile(`^errors\.New$|(^|\.)(Errorf|[Aa]ddf|fail|warn|dismiss|lapse|endGrant|because|unable|tooMany|fallback|[cC]heckText)$`)
	// toldFields are the fields and variables that a person reads.
	toldFields = regexp.MustCompile(`(^|\.)([pP]roblem|[rR]eason|[wW]hy|What|Message|Error|Warnings?|Note)$`)
	// toldResults are the files whose functions return phrases.
	toldResults = []string{"pipeline/judge.go", "pipeline/slurm/status.go", "kernel/death.go", "host/survival.go", "internal/safepath/safepath.go", "data/table/identify.go"}
	twoWords    = regexp.MustCompile(`(^|[ (])[A-Za-z]+[,:;]? (.* )?\(?[A-Za-z]{2}`)
)

// formatOf is the format of the text that an expression makes, with %s for what is not written out.
func formatOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		if node.Kind == token.STRING {
			return literal(node)
		}
	case *ast.BinaryExpr:
		if node.Op == token.ADD {
			return formatOf(node.X) + formatOf(node.Y)
		}
	case *ast.CallExpr:
		if types.ExprString(node.Fun) == "fmt.Sprintf" {
			return formatOf(node.Args[0])
		}
	}
	return "%s"
}

// errorMakers finds the functions, such as invalid, that take a format and return an error.
func errorMakers(t *testing.T) map[string]bool {
	makers := map[string]bool{}
	walkSource(t, "..", func(node ast.Node) {
		if f, ok := node.(*ast.FuncDecl); ok && strings.HasSuffix(types.ExprString(f.Type), "...any) error") {
			makers[f.Name.Name] = true
		}
	})
	return makers
}

// told returns the expressions in a node that a person reads.
func told(node ast.Node, makers map[string]bool, withResults bool) (texts []ast.Expr) {
	switch node := node.(type) {
	case *ast.CallExpr:
		name := types.ExprString(node.Fun)
		if tellers.MatchString(name) || makers[name] {
			return node.Args
		}
		for label := 0; strings.HasSuffix(name, "Labelled") && label < len(node.Args); label += 2 {
			texts = append(texts, node.Args[label])
		}
	case *ast.KeyValueExpr:
		if toldFields.MatchString(types.ExprString(node.Key)) {
			return []ast.Expr{node.Value}
		}
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			if i < len(node.Rhs) && toldFields.MatchString(types.ExprString(target)) {
				texts = append(texts, node.Rhs[i])
			}
		}
	case *ast.ReturnStmt:
		if withResults {
			return node.Results
		}
	case *ast.CompositeLit:
		if !slices.Contains([]string{"op.Preview", "op.Part", "[]op.Part"}, types.ExprString(node.Type)) {
			return nil
		}
		for inner := range ast.Preorder(node) {
			if field, ok := inner.(*ast.KeyValueExpr); ok && slices.Contains([]string{"Title", "Label"}, types.ExprString(field.Key)) {
				texts = append(texts, field.Value)
			}
		}
	}
	return texts
}

// hostMessages maps the format of each error and phrase that can reach a pane to a file that has it.
func hostMessages(t *testing.T) map[string]string {
	messages, makers := map[string]string{}, errorMakers(t)
	walkFiles(t, "..", func(path string, file *ast.File) {
		if path = strings.TrimPrefix(path, "../"); neverInAPane.MatchString(path) {
			return
		}
		for node := range ast.Preorder(file) {
			for _, text := range told(node, makers, slices.Contains(toldResults, path)) {
				if format := formatOf(text); !isTranslated(text) && twoWords.MatchString(shape(format)) {
					messages[format] = path
				}
			}
		}
	})
	return messages
}

// isTranslated reports whether the interface has made an expression of its own texts.
func isTranslated(text ast.Expr) bool { return strings.Contains(types.ExprString(text), ".T(") }

// shape is a format with all its gaps alike.
func shape(format string) string {
	return strings.ReplaceAll(strings.Join(locale.ParseFormat(format).Pieces, "%"), "%%", "%")
}

// core is a shape without the gaps and punctuation at its ends, by which it joins other messages.
func core(format string) string { return strings.Trim(shape(format), "%;:, \n") }

func readPhrases(t *testing.T, pattern string) map[string]string {
	phrases, err := locale.Read(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return phrases
}

func TestChineseHasEveryMessageOfTheHost(t *testing.T) {
	known := map[string]bool{}
	for _, pattern := range []string{"zh/*.toml", "zh/host/*.toml"} {
		for english := range readPhrases(t, pattern) {
			if strings.Contains(pattern, "host") || !strings.Contains(english, "%") {
				known[core(english)] = true
			}
		}
	}
	messages := hostMessages(t)
	for _, format := range slices.Sorted(maps.Keys(messages)) {
		if !known[core(format)] {
			folder, _, _ := strings.Cut(messages[format], "/")
			t.Errorf("%s has a message with no Chinese. Add this line to ui/locale/zh/host/%s.toml:\n%q = \"…\"\n"+
				"Write each gap as %%s, or as %%v if it holds a message or a state; %%[2]s changes their order.", messages[format], folder, format)
		}
	}
}

func TestChineseHasNoMessageThatTheHostLacks(t *testing.T) {
	var shapes []string
	walkSource(t, "..", func(node ast.Node) { shapes = append(shapes, shape(formatOf(node))) })
	slices.Sort(shapes)
	source := strings.Join(slices.Compact(shapes), "\n")
	phrases, foreign := readPhrases(t, "zh/host/*.toml"), readPhrases(t, "zh/host/system.toml")
	maps.Copy(foreign, readPhrases(t, "zh/host/composed.toml"))
	for _, english := range slices.Sorted(maps.Keys(phrases)) {
		if foreign[english] == "" && !strings.Contains(source, core(english)) {
			t.Errorf("No source has this message. Delete its line in ui/locale/zh/host, or reword it as the source now does:\n%q", english)
		}
	}
}

func TestChineseFillsEveryGapOfAMessage(t *testing.T) {
	chinese, err := locale.Load("zh")
	if err != nil {
		t.Fatal(err)
	}
	for english, translation := range readPhrases(t, "zh/host/*.toml") {
		format := locale.ParseFormat(english)
		var used, wanted []int
		for _, gap := range locale.ParseFormat(translation).Gaps {
			used = append(used, gap.Argument)
		}
		message, fillings := format.Pieces[0], []string{}
		for i, gap := range format.Gaps {
			digits := strings.Repeat(string(rune('1'+i)), 5)
			filling := cmp.Or(map[byte]string{'q': `"x ` + digits + `"`, 's': "x" + digits}[gap.Verb], digits)
			message, fillings, wanted = message+filling+format.Pieces[i+1], append(fillings, filling), append(wanted, i)
		}
		if slices.Sort(used); !slices.Equal(used, wanted) {
			t.Errorf("In ui/locale/zh/host, %q must use each of the %d gaps of %q once", translation, len(wanted), english)
			continue
		}
		got := chinese.Phrase(message)
		lost := slices.ContainsFunc(fillings, func(filling string) bool { return !strings.Contains(got, filling) })
		if lost || got == message && strings.ContainsFunc(core(english), unicode.IsLetter) {
			t.Errorf("%q is shown as %q", message, got)
		}
	}
}
