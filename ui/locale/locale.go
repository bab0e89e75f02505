// Package locale translates the interface. English text is its own key.
package locale

import (
	"cmp"
	"embed"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"
)

//go:embed zh
var chinese embed.FS

// Catalog holds one language's texts. The zero Catalog is English.
type Catalog struct {
	// Texts are those that the interface writes, and Phrases those that arrive filled in.
	Texts, Phrases map[string]string
	patterns       []pattern
}

// Load returns the catalog for "en" or "zh". No name means English.
func Load(name string) (catalog Catalog, err error) {
	switch name {
	case "", "en":
		return catalog, nil
	case "zh":
		files, _ := chinese.ReadDir("zh")
		for _, file := range files {
			into := &catalog.Texts
			if file.Name() == "phrases.toml" {
				into = &catalog.Phrases
			}
			if _, err := toml.DecodeFS(chinese, "zh/"+file.Name(), into); err != nil {
				return Catalog{}, err
			}
		}
		catalog.patterns = compile(catalog.Phrases)
		return catalog, nil
	}
	return catalog, fmt.Errorf("there is no locale %q; use en or zh", name)
}

// T translates a text, and fills it in like fmt.Sprintf if there are arguments.
func (c Catalog) T(text string, arguments ...any) string {
	if translated, ok := c.Texts[text]; ok {
		text = translated
	}
	if len(arguments) == 0 {
		return text
	}
	return fmt.Sprintf(text, arguments...)
}

// Word translates the name of a state or a kind, and in English parts its words with spaces.
func (c Catalog) Word(name string) string {
	spaced := strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return ' '
		}
		return r
	}, name)
	return cmp.Or(c.Texts[name], c.Texts[spaced], spaced)
}
