package ui

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"omicos/research/loop"
	"omicos/ui/locale"
)

// englishTexts finds what the key table holds, and what the source passes to be translated.
func englishTexts(t *testing.T) map[string]bool {
	texts := map[string]bool{}
	for _, scope := range append(Scopes(), ViScope()) {
		texts[scope.Title] = true
		for _, action := range scope.Actions {
			texts[action.Label], texts[action.Hint] = true, true
		}
	}
	for _, k := range kinds() {
		texts[k.title] = true
	}
	argument := map[string]int{"T": 0, "t": 0, "Say": 0, "Warn": 0, "Because": 1}
	walkSource(t, ".", func(node ast.Node) {
		call, _ := node.(*ast.CallExpr)
		if call == nil {
			return
		}
		name, _ := call.Fun.(*ast.Ident)
		if method, ok := call.Fun.(*ast.SelectorExpr); ok {
			name = method.Sel
		}
		if at, translated := argument[name.String()]; translated && at < len(call.Args) {
			texts[literal(call.Args[at])] = true
		}
	})
	maps.Copy(texts, changingHints(t))
	delete(texts, "")
	return texts
}

// changingHints finds the hints that the key table lacks, as they depend on a pane's state.
func changingHints(t *testing.T) map[string]bool {
	hints := map[string]bool{}
	walkFiles(t, ".", func(_ string, file *ast.File) {
		hinted := map[string]bool{}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && strings.HasSuffix(types.ExprString(call.Fun), ".Hinted") {
				hinted[types.ExprString(call.Args[0])], hints[literal(call.Args[0])] = true, true
			}
		}
		for node := range ast.Preorder(file) {
			assignment, _ := node.(*ast.AssignStmt)
			for i := 0; assignment != nil && i < len(assignment.Rhs); i++ {
				if target := types.ExprString(assignment.Lhs[i]); hinted[target] || strings.HasSuffix(target, "Hint") {
					hints[literal(assignment.Rhs[i])] = true
				}
			}
		}
	})
	return hints
}

func walkSource(t *testing.T, folder string, visit func(ast.Node)) {
	walkFiles(t, folder, func(_ string, file *ast.File) {
		for node := range ast.Preorder(file) {
			visit(node)
		}
	})
}

func walkFiles(t *testing.T, folder string, visit func(path string, file *ast.File)) {
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		visit(path, file)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func literal(node ast.Node) (text string) {
	if literal, ok := node.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(literal.Value)
	}
	return text
}

// vocabulary finds the features' own words, which reach the catalog in a variable: the constants of their
// states, and the labels of what they describe.
func vocabulary(t *testing.T) map[string]bool {
	words := map[string]bool{}
	for _, folder := range []string{"agent/connections", "approval", "data/imports", "environment", "execution", "figures/studio", "research", "cloud"} {
		walkSource(t, "../"+folder, func(node ast.Node) {
			switch node := node.(type) {
			case *ast.ValueSpec:
				if kind, _ := node.Type.(*ast.Ident); slices.Contains([]string{"State", "Status"}, kind.String()) && len(node.Values) == 1 {
					words[literal(node.Values[0])] = true
				}
			case *ast.FuncDecl:
				if !slices.Contains([]string{"Facts", "Terms", "Lists", "Details"}, node.Name.Name) {
					return
				}
				for inner := range ast.Preorder(node) {
					if text := literal(inner); regexp.MustCompile(`^[A-Z][a-z]+( [a-z]+)*$`).MatchString(text) {
						words[text] = true
					}
				}
			}
		})
	}
	for _, word := range slices.Concat(loop.Phases(), loop.Conclusions()) {
		words[word] = true
	}
	delete(words, "")
	delete(words, "Python")
	return words
}

func sourceLiterals(t *testing.T) map[string]bool {
	all := map[string]bool{}
	walkSource(t, "..", func(node ast.Node) { all[literal(node)] = true })
	return all
}

var gaps = regexp.MustCompile(`%(\[\d\])?[.\d]*[a-z]`)

func TestChineseHasEveryTextAndNoOther(t *testing.T) {
	chinese, err := locale.Load("zh")
	if err != nil {
		t.Fatal(err)
	}
	texts := englishTexts(t)
	for _, text := range slices.Sorted(maps.Keys(texts)) {
		if translated, ok := chinese.Texts[text]; !ok || !slices.Equal(gaps.FindAllString(text, -1), gaps.FindAllString(translated, -1)) {
			t.Errorf("locale/zh lacks %q, or fills it in differently", text)
		}
	}
	for _, word := range slices.Sorted(maps.Keys(vocabulary(t))) {
		if chinese.Word(word) == (locale.Catalog{}).Word(word) {
			t.Errorf("locale/zh lacks %q", word)
		}
	}
	maps.Copy(texts, sourceLiterals(t))
	for text := range chinese.Texts {
		if !texts[text] {
			t.Errorf("locale/zh has %q, which is not used", text)
		}
	}
}
