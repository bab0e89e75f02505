// Package locale translates the interface. English text is its own key.
package locale

import (
	"embed"
	"fmt"

	"github.com/BurntSushi/toml"
)

//go:embed zh
var chinese embed.FS

// Catalog holds one language's texts. The nil Catalog is English.
type Catalog map[string]string

// Load returns the catalog for "en" or "zh". No name means English.
func Load(name string) (catalog Catalog, err error) {
	switch name {
	case "", "en":
		return nil, nil
	case "zh":
		files, _ := chinese.ReadDir("zh")
		for _, file := range files {
			if _, err := toml.DecodeFS(chinese, "zh/"+file.Name(), &catalog); err != nil {
				return nil, err
			}
		}
		return catalog, nil
	}
	return nil, fmt.Errorf("there is no locale %q; use en or zh", name)
}

// T translates a text, and fills it in like fmt.Sprintf if there are arguments.
func (c Catalog) T(text string, arguments ...any) string {
	if translated, ok := c[text]; ok {
		text = translated
	}
	if len(arguments) == 0 {
		return text
	}
	return fmt.Sprintf(text, arguments...)
}
