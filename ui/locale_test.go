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

// hostPhrases finds the pieces of which the host makes the titles and labels of approvals, and says why a step runs or a job waits.
func hostPhrases(t *testing.T) map[string]bool {
	pieces := map[string]bool{}
	take := func(node ast.Node) {
		for inner := range ast.Preorder(node) {
			if text := literal(inner); regexp.MustCompile(`[a-z]{2} |^[A-Z][a-z]`).MatchString(text) {
				pieces[text] = true
			}
		}
	}
	walkSource(t, "..", func(node ast.Node) {
		if call, ok := node.(*ast.CallExpr); ok && strings.HasSuffix(types.ExprString(call.Fun), "Labelled") {
			for label := 0; label < len(call.Args); label += 2 {
				pieces[literal(call.Args[label])] = true
			}
		}
		value, _ := node.(*ast.CompositeLit)
		if value == nil || !slices.Contains([]string{"op.Preview", "op.Part", "[]op.Part"}, types.ExprString(value.Type)) {
			return
		}
		for inner := range ast.Preorder(value) {
			if field, ok := inner.(*ast.KeyValueExpr); ok && slices.Contains([]string{"Title", "Label"}, types.ExprString(field.Key)) {
				take(field.Value)
				pieces[literal(field.Value)] = true
			}
		}
	})
	for _, file := range []string{"../pipeline/judge.go", "../pipeline/slurm/status.go"} {
		walkSource(t, file, func(node ast.Node) {
			if result, ok := node.(*ast.ReturnStmt); ok && len(result.Results) > 0 && !strings.Contains(types.ExprString(result.Results[0]), "Errorf") {
				take(result.Results[0])
			}
		})
	}
	return pieces
}

func TestChineseHasTheHostsPhrasesAndNoOther(t *testing.T) {
	chinese, err := locale.Load("zh")
	if err != nil {
		t.Fatal(err)
	}
	alike := func(texts ...map[string]bool) (joined string) {
		for _, some := range texts {
			joined += strings.Join(slices.Collect(maps.Keys(some)), "\n")
		}
		return gaps.ReplaceAllString(joined, "%")
	}
	phrases := map[string]bool{}
	for phrase := range chinese.Phrases {
		phrases[phrase] = true
	}
	known, source := alike(phrases), alike(sourceLiterals(t))
	for _, piece := range slices.Sorted(maps.Keys(hostPhrases(t))) {
		if chinese.Phrase(piece) == piece && !strings.Contains(known, gaps.ReplaceAllString(piece, "%")) {
			t.Errorf("locale/zh/phrases.toml lacks %q", piece)
		}
	}
	for _, phrase := range slices.Sorted(maps.Keys(phrases)) {
		for _, piece := range gaps.Split(phrase, -1) {
			if !strings.Contains(source, strings.Trim(piece, " :,")) {
				t.Errorf("locale/zh/phrases.toml has %q, which is not used", phrase)
			}
		}
		if got := chinese.Phrase(gaps.ReplaceAllString(phrase, "7")); strings.Contains(got, "%!") || strings.Count(got, "7") != len(gaps.FindAllString(phrase, -1)) {
			t.Errorf("%q is filled in as %q", phrase, got)
		}
	}
	for english, want := range map[string]string{
		"step fit failed: its job 12 ran out of memory; ask for more memory": "步骤 fit 失败：其作业 12 内存不足；请申请更多内存",
		"Run the pipeline draft": "运行流水线 draft",
		"not a phrase":           "not a phrase",
	} {
		if got := chinese.Phrase(english); got != want {
			t.Errorf("%q became %q, want %q", english, got, want)
		}
	}
}
