package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/filehash"
	"omicos/internal/tomlfile"
	"omicos/notebook/params"
)

// ReadFile reads a pipeline's TOML or JSON file, in the project at root, and normalizes it. overrides
// replace parameters, as -p does. A mistake is reported as FILE:LINE: what is wrong.
func ReadFile(root, path string, overrides params.Map) (Definition, error) {
	if stamp, _ := filehash.StampOf(path); stamp.Size > maxDefinitionBytes {
		return Definition{}, fmt.Errorf("%s is over 2 MB, which no pipeline's file is", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Definition{}, err
	}
	return Parse(root, path, data, overrides)
}

// Parse is ReadFile for text that need not be saved. path names it in errors, and gives the default title.
func Parse(root, path string, data []byte, overrides params.Map) (d Definition, err error) {
	data = tomlfile.Clean(data)
	asJSON := jsontext.Value(data)
	if !tomlfile.IsJSON(data) {
		asJSON, err = tomlAsJSON(data)
	}
	if err == nil {
		d, err = decode(asJSON)
	}
	if err == nil {
		d.noteOrder("", d.parameters())
		err = d.override(overrides)
	}
	if err == nil {
		if d.Title == "" {
			d.Title = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		}
		d, err = normalize(d, func(relative string) (string, error) { return filepath.Join(root, relative), nil })
	}
	if found, ok := errors.AsType[*mistake](err); ok {
		err = &tomlfile.Mistake{At: found.at, What: err.Error()}
	}
	return d, tomlfile.Locate(path, data, err)
}

func decode(data []byte) (d Definition, err error) {
	err = tomlfile.Decode(data, &d)
	return d, err
}

// override refuses a name that is not a parameter already, since a typo would else run with the default.
func (d *Definition) override(overrides params.Map) error {
	if len(overrides) == 0 {
		return nil
	}
	parameters := d.parameters()
	declared := parameters.Declare()
	overrides, err := declared.Bind(overrides)
	if err != nil {
		return fmt.Errorf("the parameter %w", err)
	}
	for _, entry := range overrides {
		if _, known := parameters.Get(entry.Name); !known {
			var names []string
			for _, declaration := range declared {
				names = append(names, declaration.Name)
			}
			return fmt.Errorf("it has no parameter %s; add it under [parameters], which has: %s", entry.Name, strings.Join(names, ", "))
		} else if !finite(entry.Value) {
			return fmt.Errorf("the parameter %s must be a finite number", entry.Name)
		}
		at := jsontext.Pointer("").AppendToken(entry.Name)
		maps.DeleteFunc(d.KeyOrder, func(table jsontext.Pointer, _ []string) bool { return at.Contains(table) })
		d.noteOrder(at, entry.Value)
		parameters = parameters.With(entry.Name, entry.Value)
	}
	d.Parameters = params.JSON(parameters)
	return nil
}

func (d Definition) parameters() params.Map {
	parameters, _ := params.FromJSON(d.Parameters).(params.Map)
	return parameters
}

func finite(value any) bool {
	number, _ := value.(float64)
	return !math.IsNaN(number) && !math.IsInf(number, 0)
}

func tomlAsJSON(data []byte) (jsontext.Value, error) {
	var document map[string]any
	file, err := toml.Decode(string(data), &document)
	if err != nil {
		return nil, err
	}
	written := keysOf(file)
	// By way of parameter values, so that 1.0 stays a float.
	var convert func(at jsontext.Pointer, key toml.Key, value any) params.Value
	convert = func(at jsontext.Pointer, key toml.Key, value any) params.Value {
		switch value := value.(type) {
		case int64:
			return big.NewInt(value)
		case time.Time:
			err = &tomlfile.Mistake{At: at, What: at.LastToken() + " is a date or a time; put it in quotes"}
		case map[string]any:
			table := params.Map{}
			for _, name := range written.take(key, value) {
				table = append(table, params.Entry{Name: name, Value: convert(at.AppendToken(name), append(slices.Clip(key), name), value[name])})
			}
			return table
		case []any, []map[string]any:
			items := []params.Value{}
			for i, item := range reflect.ValueOf(value).Seq2() {
				items = append(items, convert(at.AppendToken(fmt.Sprint(i)), key, item.Interface()))
			}
			return items
		}
		if !finite(value) {
			err = &tomlfile.Mistake{At: at, What: at.LastToken() + " must be a finite number"}
		}
		return value
	}
	converted, order := convert("", nil, document), KeyOrder{}
	order.note("", converted)
	return order.json("", converted), err
}
