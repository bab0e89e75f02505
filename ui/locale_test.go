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
	argument := map[string]int{"T": 0, "Say": 0, "Warn": 0, "Because": 1}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		for node := range ast.Preorder(file) {
			call, _ := node.(*ast.CallExpr)
			if call == nil {
				continue
			}
			if method, ok := call.Fun.(*ast.SelectorExpr); ok {
				if at, translated := argument[method.Sel.Name]; translated {
					if literal, ok := call.Args[at].(*ast.BasicLit); ok {
						text, _ := strconv.Unquote(literal.Value)
						texts[text] = true
					}
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	delete(texts, "")
	return texts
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
	for text := range chinese {
		if !texts[text] {
			t.Errorf("locale/zh has %q, which is not used", text)
		}
	}
}
