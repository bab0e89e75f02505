package manual

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"omicos/internal/config"
	"omicos/internal/testenv"
)

// sources calls visit with the product's Go and Python files, by their path in the repository.
func sources(t *testing.T, visit func(name, text string)) {
	must(t, filepath.WalkDir(testenv.Root(), func(path string, _ fs.DirEntry, err error) error {
		name, _ := filepath.Rel(testenv.Root(), path)
		if kind := filepath.Ext(name); (kind == ".go" || kind == ".py") && !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, "e2e/") && !strings.HasPrefix(name, "bench/") {
			visit(name, read(t, path))
		}
		return err
	}))
}

// declared has each number or text that the code gives a name, under FOLDER.NAME. A list counts as its length.
func declared(t *testing.T) map[string]constant.Value {
	values := map[string]constant.Value{}
	sources(t, func(name, text string) {
		if filepath.Ext(name) != ".go" {
			return
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		must(t, err)
		for node := range ast.Preorder(file) {
			spec, _ := node.(*ast.ValueSpec)
			for i := 0; spec != nil && i < len(spec.Values); i++ {
				key := filepath.Dir(name) + "." + spec.Names[i].Name
				if list, ok := spec.Values[i].(*ast.CompositeLit); ok {
					values[key] = constant.MakeInt64(int64(len(list.Elts)))
				} else if result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(spec.Values[i])); err == nil && result.Value != nil {
					values[key] = result.Value
				}
			}
		}
	})
	return values
}

// rows are those of a page's tables, without the marks of links and code.
func rows(t *testing.T, name string) (all [][]string) {
	marks := regexp.MustCompile("\\]\\([^)]*\\)|[\\[`]")
	for line := range strings.Lines(string(readPage(t, name).source)) {
		if cells, is := strings.CutPrefix(strings.TrimSpace(line), "| "); is {
			all = append(all, strings.Split(marks.ReplaceAllString(strings.TrimSuffix(cells, " |"), ""), " | "))
		}
	}
	return all
}

func TestThePageOfFormatsIsTrueAndWhole(t *testing.T) {
	values, listed, number := declared(t), map[string]bool{}, regexp.MustCompile(`\d[\d.]*`)
	for _, row := range rows(t, "docs/formats.md") {
		if len(row) == 4 && row[2] != "Version" {
			listed[row[3]] = true
			if value := values[row[3]]; value == nil || number.FindString(value.ExactString()) != row[2] {
				t.Errorf("%s is %v, but the page says %s", row[3], value, row[2])
			}
		}
	}
	// These are of protocols, and not stored.
	listed["internal/rpc.Version"], listed["kernel/jupyter.protocolVersion"] = true, true
	names, whole := regexp.MustCompile(`(?i)(format|version|schema)$`), regexp.MustCompile(`^"?\d+(\.\d)?"?$`)
	for name, value := range values {
		if names.MatchString(name) && whole.MatchString(value.ExactString()) && !listed[name] {
			t.Errorf("docs/formats.md lacks %s, which is %v", name, value)
		}
	}

	schema, page := regexp.MustCompile(`omicos\.[a-z-]+/\d+`), string(readPage(t, "docs/formats.md").source)
	var written []string
	sources(t, func(_, text string) { written = append(written, schema.FindAllString(text, -1)...) })
	set := func(all []string) []string { return slices.Compact(slices.Sorted(slices.Values(all))) }
	if shown := set(schema.FindAllString(page, -1)); !slices.Equal(shown, set(written)) {
		t.Errorf("docs/formats.md has the schemas %v, and the code %v", shown, set(written))
	}
}

// limits names the constant behind each size in docs/limits.md, and after a space its unit, if it has one.
var limits = map[string]string{
	"A notebook file":                              "notebook.MaxBytes",
	"A cell's code":                                "execution.MaxCode",
	"A cell's text, headless":                      "kernel.StreamLimit",
	"A cell's output, in the host":                 "execution.MaxLogBytes",
	"One rich output":                              "kernel/frame.MaxPayload",
	"A figure in the gallery":                      "execution.MaxArtifactBytes",
	"Markdown in the terminal":                     "ui/render.deepest",
	"Rows of a sample sheet":                       "notebook/params.MaxRows",
	"Checkpoints of one user":                      "notebook/checkpoint.DefaultBudget GB",
	"Files that a step reads, for why":             "kernel/usage.MaxFiles",
	"Rows of a table shown after a sort or filter": "data/table.mostSelected",
	"Genes in a dot plot":                          "data/anndata.MaxFeatures",
	"An imported file":                             "data/imports.defaultLimitGiB GiB",
	"Steps of a pipeline":                          "pipeline.maxSteps",
	"Pipeline runs with kernels on this machine":   "pipeline.maxHolding",
	"Packages in a lock":                           "environment.MaxPackages",
	"Panels of an assembly":                        "figures/page.MaxPanels",
	"Files of an artifact":                         "research/artifact.mostFiles",
	"Sources of a dossier":                         "research/evidence.MaxPins",
	"A tool's result, for an agent":                "agent/result.MaxText",
	"Waiting requests of one agent":                "approval.maxWaiting",
	"Rounds of tool calls in a chat turn":          "agent/chat.mostRounds",
}

func TestThePageOfLimitsIsTrue(t *testing.T) {
	values := declared(t)
	units := map[string]int64{"million": 1e6, "MB": 1e6, "GB": 1e9, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40}
	scaled := func(number int64, unit string) int64 { return number * max(units[unit], 1) }
	checked := 0
	for _, row := range rows(t, "docs/limits.md") {
		if len(row) != 3 || row[1] == "Limit" {
			continue
		}
		words := append(strings.Fields(strings.ReplaceAll(row[1], ",", "")), "")
		shown, err := strconv.ParseInt(words[0], 10, 64)
		name, unit, _ := strings.Cut(limits[row[0]], " ")
		if checked++; err != nil || values[name] == nil {
			t.Errorf("%q has no number, or the code has no constant %q", row[0], name)
		} else if real, _ := constant.Int64Val(constant.ToInt(values[name])); scaled(real, unit) != scaled(shown, words[1]) {
			t.Errorf("%s is %d %s, but the page says %s", name, real, unit, row[1])
		}
	}
	if checked != len(limits) {
		t.Errorf("the page has %d sizes, and this test %d", checked, len(limits))
	}
}

func TestEverySettingIsOnThePageOfSettings(t *testing.T) {
	page := string(readPage(t, "docs/settings.md").source)
	var check func(reflect.Type)
	check = func(table reflect.Type) {
		for table.Kind() == reflect.Pointer || table.Kind() == reflect.Map || table.Kind() == reflect.Slice {
			table = table.Elem()
		}
		if table.Kind() != reflect.Struct {
			return
		}
		for field := range table.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			if name == "-" {
				continue
			}
			if check(field.Type); !regexp.MustCompile(fmt.Sprintf("(?m)(^|[`.[])%s[`. \\]]", name)).MatchString(page) {
				t.Errorf("docs/settings.md lacks %s, of config.%s", name, table.Name())
			}
		}
	}
	check(reflect.TypeFor[config.Layer]())
}
