package pipeline

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/op"
)

const methodPrefix = "omicos-method:"

// reviewMethods is the one place that checks method pins: at define, start, continue and recovery, and
// before each attempt, which records the result. No method can be published yet, so every pin is refused.
func reviewMethods(references []Reference) (reviews []jsontext.Value, err error) {
	for _, reference := range references {
		if strings.HasPrefix(strings.ToLower(strings.Join(strings.Fields(reference.ID), "")), methodPrefix) {
			return nil, op.Errorf(op.Invalid, "the reference %q pins a method, and no such method is published here; give it an id without %s", reference.ID, methodPrefix)
		}
	}
	return nil, nil
}
