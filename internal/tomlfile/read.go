package tomlfile

import (
	"github.com/BurntSushi/toml"

	"omicos/internal/jsonx"
)

// Read decodes a file's TOML or JSON into a struct with JSON names, and locates any mistake.
func Read(path string, data []byte, into any) (err error) {
	data = Clean(data)
	asJSON := data
	if !IsJSON(data) {
		document := map[string]any{}
		if err = toml.Unmarshal(data, &document); err == nil {
			asJSON, err = jsonx.Marshal(document)
		}
	}
	if err == nil {
		err = Decode(asJSON, into)
	}
	return Locate(path, data, err)
}
