package tomlfile

import (
	"cmp"
	"errors"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"

	"omicos/internal/jsonx"
)

// DecodeTOML is Decode for a file in TOML.
func DecodeTOML(data []byte, into any) error {
	var document map[string]any
	if err := toml.Unmarshal(data, &document); err != nil {
		return err
	}
	asJSON, err := jsonx.Marshal(document)
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return &Mistake{semantic.JSONPointer, semantic.JSONPointer.LastToken() + " must be a finite number"}
	}
	return cmp.Or(err, Decode(asJSON, into))
}
