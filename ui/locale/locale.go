// Package locale translates the interface. English text is its own key.
package locale

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

//go:embed zh
var chinese embed.FS

// Catalog holds one language's texts. The zero Catalog is English.
type Catalog struct {
	// Texts are those that the interface writes.
	Texts map[string]string
	// phrases are those that arrive filled in. They are read when the first one does.
	phrases func() phrasebook
}

// Load returns the catalog for "en" or "zh". No name means English.
func Load(name string) (Catalog, error) {
	switch name {
	case "", "en":
		return Catalog{}, nil
	case "zh":
		texts, err := Read("zh/*.toml")
		return Catalog{texts, sync.OnceValue(func() phrasebook {
			phrases, _ := Read("zh/host/*.toml") // a test reads them too
			return newPhrasebook(phrases)
		})}, err
	}
	return Catalog{}, fmt.Errorf("there is no locale %q; use en or zh", name)
}

// Read returns the translations in the built-in files that match a pattern.
func Read(pattern string) (translations map[string]string, err error) {
	files, err := fs.Glob(chinese, pattern)
	for _, file := range files {
		if _, err := toml.DecodeFS(chinese, file, &translations); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return translations, err
}

// T translates a text, and fills it in like fmt.Sprintf if there are arguments. Errors among them are translated too.
func (c Catalog) T(text string, arguments ...any) string {
	if translated, ok := c.Texts[text]; ok {
		text = translated
	}
	if len(arguments) == 0 {
		return text
	}
	arguments = slices.Clone(arguments)
	for i, argument := range arguments {
		if err, ok := argument.(error); ok {
			arguments[i] = c.Phrase(err.Error())
		}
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
