package pipeline

import (
	"errors"

	"omicos/notebook/params"
)

// ReadFile reads a pipeline's TOML or JSON file, in the project at root, and normalizes it. overrides
// replace parameters, as -p does. A mistake is reported as FILE:LINE: what is wrong.
func ReadFile(root, path string, overrides params.Map) (Definition, error) {
	return Definition{}, errors.ErrUnsupported
}
