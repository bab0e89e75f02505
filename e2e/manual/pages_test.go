package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"omicos/cmd/cli"
	"omicos/internal/testenv"
)

type page struct {
	// name is its path in the repository.
	name   string
	source []byte
	root   ast.Node
}

func readPage(t testing.TB, name string) page {
	source := []byte(read(t, filepath.Join(testenv.Root(), name)))
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	return page{name, source, markdown.Parser().Parse(text.NewReader(source))}
}

// pages leaves out commands.md, which is made from the commands' help; that is tested at its source.
func pages(t testing.TB) []page {
	all := []page{readPage(t, "README.md")}
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	for _, path := range paths {
		if name := filepath.Base(path); name != "commands.md" {
			all = append(all, readPage(t, "docs/"+name))
		}
	}
	return all
}

func nodes[N ast.Node](p page) (found []N) {
	_ = ast.Walk(p.root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if wanted, ok := node.(N); ok && entering {
			found = append(found, wanted)
		}
		return ast.WalkContinue, nil
	})
	return found
}

type block struct{ where, text string }

// blocks returns those in a language. An indented one is sh.
func (p page) blocks(language string) (found []block) {
	for _, node := range nodes[ast.Node](p) {
		fenced, isFenced := node.(*ast.FencedCodeBlock)
		if isFenced && string(fenced.Language(p.source)) == language || node.Kind() == ast.KindCodeBlock && language == "sh" {
			line := strings.Count(string(p.source[:node.Lines().At(0).Start]), "\n") + 1
			found = append(found, block{fmt.Sprintf("%s:%d", p.name, line), string(node.Lines().Value(p.source))})
		}
	}
	return found
}

func (p page) spans() (found []string) {
	for _, span := range nodes[*ast.CodeSpan](p) {
		var content strings.Builder
		for piece := span.FirstChild(); piece != nil; piece = piece.NextSibling() {
			content.Write(piece.(*ast.Text).Value(p.source))
		}
		found = append(found, content.String())
	}
	return found
}

// A block under another name for the shell would not be run.
func TestNoBlockEscapesByItsLanguage(t *testing.T) {
	for _, page := range pages(t) {
		for _, fenced := range nodes[*ast.FencedCodeBlock](page) {
			language, content := string(fenced.Language(page.source)), string(fenced.Lines().Value(page.source))
			if !slices.Contains([]string{"sh", "toml", "python", "r", "go", "json", "markdown", "text"}, language) && strings.Contains(content, "omicos ") {
				t.Errorf("%s: mark this block sh, or text if it is not to be typed:\n%s", page.name, content)
			}
		}
	}
}

func TestCommandsAndToolsInTheTextExist(t *testing.T) {
	root, tools := cli.NewRoot(), string(readPage(t, "docs/tools.md").source)
	word, tool := regexp.MustCompile(`^[a-z]+$`), regexp.MustCompile(`^(omicos|bio|wisp|research)_[a-z_]+$`)
	for _, page := range pages(t) {
		for _, span := range page.spans() {
			if tool.MatchString(span) && span != "omicos_anndata" && !strings.HasSuffix(span, "_bytes") && !strings.Contains(tools, span) {
				t.Errorf("%s: there is no tool %s", page.name, span)
			}
			words := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(span))
			if len(words) < 2 || words[0] != "omicos" {
				continue
			}
			command, rest, err := root.Find(words[1:])
			if err != nil || len(rest) > 0 && word.MatchString(rest[0]) && command.HasSubCommands() && !takesArgument(command) {
				t.Errorf("%s: there is no command %s", page.name, span)
				continue
			}
			for _, argument := range rest {
				if flag, is := strings.CutPrefix(argument, "--"); is && command.Flag(flag) == nil && flag != "help" && flag != "version" {
					t.Errorf("%s: %s has no flag %s", page.name, command.CommandPath(), argument)
				}
			}
		}
	}
}

func takesArgument(command *cobra.Command) bool {
	return command.Runnable() && command.ValidateArgs([]string{"x"}) == nil
}

func TestLinksLeadSomewhereAndTheReadmeToEveryPage(t *testing.T) {
	all := pages(t)
	for _, page := range all {
		if name := page.name; name != "README.md" && !strings.Contains(string(all[0].source), "("+name+")") {
			t.Errorf("README.md has no link to %s", name)
		}
		var targets []string
		for _, link := range nodes[*ast.Link](page) {
			targets = append(targets, string(link.Destination))
		}
		for _, image := range nodes[*ast.Image](page) {
			targets = append(targets, string(image.Destination))
		}
		for _, target := range slices.DeleteFunc(targets, otherHost.MatchString) {
			file, anchor, _ := strings.Cut(target, "#")
			name := page.name
			if file != "" {
				name = filepath.Join(filepath.Dir(page.name), file)
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(), name)); err != nil || anchor != "" && !hasHeading(readPage(t, name), anchor) {
				t.Errorf("%s: the link to %s leads nowhere", page.name, target)
			}
		}
	}
}

func hasHeading(p page, anchor string) bool {
	return slices.ContainsFunc(nodes[*ast.Heading](p), func(heading *ast.Heading) bool {
		id, _ := heading.AttributeString("id")
		return fmt.Sprintf("%s", id) == anchor
	})
}
