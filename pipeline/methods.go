package pipeline

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/research/method"
	"omicos/store"
)

// pinMethods turns the names in a definition's Methods into references, and checks every pin.
func (s *Service) pinMethods(d Definition) (Definition, error) {
	for _, name := range d.Methods {
		pin, err := view(s, func(tx store.Tx) (method.Reference, error) { return method.Pin(tx, name) })
		if err != nil {
			return d, err
		} else if !slices.Contains(d.References, Reference(pin)) {
			d.References = append(d.References, Reference(pin))
		}
	}
	if _, err := s.reviewMethods(d.References); err != nil || len(d.Methods) == 0 {
		return d, err
	}
	d.Methods = nil
	return normalize(d, nil)
}

// reviewMethods is the one place that checks method pins: at define, start, continue and recovery, and
// before each attempt, which records the result.
func (s *Service) reviewMethods(references []Reference) (reviews []jsontext.Value, _ error) {
	for _, reference := range references {
		if !method.IsPin(reference.ID) {
			continue
		}
		review, err := view(s, func(tx store.Tx) (method.PinReview, error) { return method.CheckPin(tx, method.Reference(reference)) })
		if err != nil {
			return nil, err
		}
		reviews = append(reviews, jsonx.Raw(review))
	}
	return reviews, nil
}
