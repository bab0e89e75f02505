package ui

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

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
	delete(texts, "")
	return texts
}

func walkSource(t *testing.T, folder string, visit func(ast.Node)) {
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		for node := range ast.Preorder(file) {
			visit(node)
		}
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

func TestChineseHasEveryTextAndNoOther(t *testing.T) {
	chinese, err := locale.Load("zh")
	if err != nil {
		t.Fatal(err)
	}
	verbs := func(text string) []string { return regexp.MustCompile(`%[.\d]*[a-z]`).FindAllString(text, -1) }
	texts := englishTexts(t)
	for _, text := range slices.Sorted(maps.Keys(texts)) {
		if translated, ok := chinese[text]; !ok || !slices.Equal(verbs(text), verbs(translated)) {
			t.Errorf("locale/zh lacks %q, or fills it in differently", text)
		}
	}
	// A feature's own words, such as the name of a state, reach the catalog in a variable.
	walkSource(t, "..", func(node ast.Node) { texts[literal(node)] = true })
	for text := range chinese {
		if !texts[text] {
			t.Errorf("locale/zh has %q, which is not used", text)
		}
	}
}
