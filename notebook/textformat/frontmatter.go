package textformat

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Kernelspec names the kernel that a notebook asks for.
type Kernelspec struct {
	DisplayName string `json:"display_name" yaml:"display_name"`
	Language    string `json:"language" yaml:"language"`
	Name        string `json:"name" yaml:"name"`
}

// UsualKernelspec returns the kernel that Jupyter installs for a language.
func UsualKernelspec(language string) Kernelspec {
	switch strings.ToLower(language) {
	case "python", "python3", "":
		return Kernelspec{"Python 3", "python", "python3"}
	case "r":
		return Kernelspec{"R", "R", "ir"}
	}
	return Kernelspec{language, language, language}
}

// completed fills in what is missing, for code that seems to be in that language.
func (k Kernelspec) completed(language string) Kernelspec {
	usual := UsualKernelspec(cmp.Or(k.Language, language))
	if k.Name == "" || k.Name == usual.Name {
		k.Name, k.DisplayName = usual.Name, cmp.Or(k.DisplayName, usual.DisplayName)
	}
	return Kernelspec{cmp.Or(k.DisplayName, k.Name), cmp.Or(k.Language, usual.Language), k.Name}
}

// engine is the kernel's language as a chunk names it.
func (k Kernelspec) engine() string { return strings.ToLower(UsualKernelspec(k.Language).Language) }

// language is the engine of a script, or that of a document with nothing else to go by.
func (f Format) language() string {
	if f == RScript || f == RMarkdown {
		return "r"
	}
	return "python"
}

// frontMatterSize counts the lines of the YAML block that texts begin with, delimiters included.
func frontMatterSize(texts []string) int {
	if len(texts) < 2 || strings.TrimRight(texts[0], " \t") != "---" || strings.TrimSpace(texts[1]) == "" {
		return 0
	}
	for row := 1; row < len(texts); row++ {
		if text := strings.TrimRight(texts[row], " \t"); text == "---" || text == "..." {
			return row + 1
		}
	}
	return 0
}

// parseFrontMatter reads a block with its delimiters. The result is nil if it holds no YAML.
func parseFrontMatter(texts []string) (*yaml.Node, error) {
	var document yaml.Node
	// The empty line stands for the delimiter, so that errors count lines as the file does.
	err := yaml.Unmarshal([]byte("\n"+strings.Join(texts[1:len(texts)-1], "\n")+"\n"), &document)
	if err != nil || len(document.Content) == 0 {
		return nil, err
	}
	return document.Content[0], nil
}

// child follows keys down nested mappings, and returns nil where there is none.
func child(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		parent := node
		if node = nil; parent == nil || parent.Kind != yaml.MappingNode {
			return nil
		}
		for pair := range slices.Chunk(parent.Content, 2) {
			if pair[0].Value == key {
				node = cmp.Or(pair[1].Alias, pair[1])
			}
		}
	}
	return node
}

// kernelspecIn reads jupytext's form, and Quarto's "jupyter: NAME".
func kernelspecIn(header *yaml.Node) (spec Kernelspec) {
	if full := child(header, "jupyter", "kernelspec"); full != nil {
		_ = full.Decode(&spec)
	} else if short := child(header, "jupyter"); short != nil && short.ShortTag() == "!!str" {
		spec.Name = short.Value
	}
	return spec
}

// withKernelspec returns the front matter in texts, which may be none, asking for another kernel.
func withKernelspec(texts []string, spec Kernelspec) ([]string, error) {
	var header *yaml.Node
	if len(texts) > 0 {
		header, _ = parseFrontMatter(texts)
	}
	header = cmp.Or(header, &yaml.Node{})
	if err := ensureChild(ensureChild(header, "jupyter"), "kernelspec").Encode(spec); err != nil {
		return nil, err
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(header)
	return sourceLines("---\n" + text.String() + "---"), err
}

func ensureChild(parent *yaml.Node, key string) *yaml.Node {
	if parent.Kind != yaml.MappingNode {
		*parent = yaml.Node{Kind: yaml.MappingNode}
	}
	if child(parent, key) == nil {
		parent.Content = append(parent.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{})
	}
	return child(parent, key)
}

// DocumentTitle returns the title in a source that is YAML front matter, and whether it is that.
func DocumentTitle(source string) (title string, isFrontMatter bool) {
	texts := sourceLines(strings.TrimSpace(source))
	if len(texts) == 0 || frontMatterSize(texts) != len(texts) {
		return "", false
	}
	header, _ := parseFrontMatter(texts)
	if node := child(header, "title"); node != nil {
		title = node.Value
	}
	return title, true
}

func (c Cell) isFrontMatter() bool {
	_, is := DocumentTitle(c.Source)
	return is && c.Kind == raw
}

func frontMatterOf(cells []Cell) (header *yaml.Node) {
	if len(cells) > 0 && cells[0].isFrontMatter() {
		header, _ = parseFrontMatter(sourceLines(strings.TrimSpace(cells[0].Source)))
	}
	return header
}
