package params

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// maxNodes stops a few nested aliases from expanding without end.
const maxNodes = 5_000_000

// ParseYAML reads a YAML or JSON mapping. Bare words are typed as in YAML 1.1, without dates.
func ParseYAML(data []byte) (Map, error) {
	var document, another yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if err := decoder.Decode(&another); !errors.Is(err, io.EOF) && (err != nil || another.Content[0].ShortTag() != "!!null") {
		return nil, errors.New("more follows its first mapping, as after a line ---; put all parameters in one")
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	budget := maxNodes
	value, err := convert(document.Content[0], &budget, 0)
	parameters, isMap := value.(Map)
	if word, isBare := value.(bare); err == nil && !isMap && (!isBare || word.typed != nil) {
		err = errors.New("it must be a mapping, with a line such as name: value for each parameter")
	}
	return parameters, err
}

func convert(node *yaml.Node, budget *int, depth int) (Value, error) {
	if *budget--; *budget < 0 || depth > 100 {
		return nil, fmt.Errorf("line %d: it is nested or repeated too much", node.Line)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return convert(node.Alias, budget, depth+1)
	case yaml.ScalarNode:
		if node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str" {
			return YAMLScalar(node.Value), nil
		} else if node.Style != 0 {
			return node.Value, nil
		}
		return bare{node.Value, YAMLScalar(node.Value)}, nil
	}
	items := make([]Value, len(node.Content))
	for i, child := range node.Content {
		var err error
		if items[i], err = convert(child, budget, depth+1); err != nil {
			return nil, err
		}
	}
	if node.Kind == yaml.SequenceNode {
		return items, nil
	}
	return mapping(items), nil
}

// mapping pairs keys and values. Entries merged in by << give way to the mapping's own.
func mapping(items []Value) Map {
	entries, places := Map{}, map[string]int{}
	set := func(entry Entry, overwrite bool) {
		if place, seen := places[entry.Name]; !seen {
			places[entry.Name], entries = len(entries), append(entries, entry)
		} else if overwrite {
			entries[place] = entry
		}
	}
	for pair := range slices.Chunk(items, 2) {
		if key, isBare := pair[0].(bare); !isBare || key.text != "<<" {
			set(Entry{Text(pair[0]), pair[1]}, true)
			continue
		}
		sources, isList := pair[1].([]Value)
		if !isList {
			sources = pair[1:]
		}
		for _, source := range sources {
			merged, _ := source.(Map)
			for _, entry := range merged {
				set(entry, false)
			}
		}
	}
	return entries
}

var yamlNumbers = sync.OnceValue(func() (forms struct{ integer, float, base60 *regexp.Regexp }) {
	forms.integer = regexp.MustCompile(`^[-+]?(0b[01_]+|0[0-7_]*|[1-9][0-9_]*|0x[0-9a-fA-F_]+)$`)
	forms.float = regexp.MustCompile(`^([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?$`)
	forms.base60 = regexp.MustCompile(`^[-+]?([1-9][0-9_]*(:[0-5]?[0-9])+|[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*)$`)
	return forms
})

// YAMLScalar types a bare word as YAML 1.1 does, without dates.
func YAMLScalar(word string) Value {
	lower := strings.ToLower(word)
	// YAML knows these words in lower case, in upper case, or capitalised.
	if word == lower || word == strings.ToUpper(word) || word[1:] == lower[1:] || word == ".NaN" || strings.HasSuffix(word, ".Inf") {
		switch lower {
		case "", "~", "null":
			return nil
		case "yes", "true", "on":
			return true
		case "no", "false", "off":
			return false
		case ".nan":
			return math.NaN()
		case ".inf", "+.inf":
			return math.Inf(1)
		case "-.inf":
			return math.Inf(-1)
		}
	}
	digits := strings.ReplaceAll(word, "_", "")
	switch forms := yamlNumbers(); {
	case forms.integer.MatchString(word):
		if integer, ok := new(big.Int).SetString(digits, 0); ok {
			return integer
		}
	case forms.float.MatchString(word):
		float, _ := parseNumber(digits)
		return float
	case forms.base60.MatchString(word):
		return base60(digits)
	}
	return word
}

// base60 reads YAML 1.1's numbers that look like times, such as 1:30.
func base60(digits string) Value {
	total := new(big.Rat)
	for place := range strings.SplitSeq(strings.TrimLeft(digits, "+-"), ":") {
		digit, _ := new(big.Rat).SetString(place)
		total.Add(total.Mul(total, big.NewRat(60, 1)), digit)
	}
	if digits[0] == '-' {
		total.Neg(total)
	}
	if float, _ := total.Float64(); strings.Contains(digits, ".") {
		return float
	}
	return total.Num()
}
