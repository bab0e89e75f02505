package pipeline

import (
	"bytes"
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
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/filehash"
	"omicos/internal/jsonx"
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
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	asJSON, lineOf := jsontext.Value(data), lineInJSON
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		asJSON, err = tomlAsJSON(data)
		lineOf = lineInTOML
	}
	if err == nil {
		d, err = decode(asJSON)
	}
	if err == nil {
		err = d.override(overrides)
	}
	if err == nil {
		if d.Title == "" {
			d.Title = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		}
		d, err = normalize(d, func(relative string) (string, error) { return filepath.Join(root, relative), nil })
	}
	if found, ok := errors.AsType[*mistake](err); ok {
		return d, fmt.Errorf("%s:%d: %w", path, lineOf(data, found.at), err)
	} else if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return d, fmt.Errorf("%s:%d: %s", path, syntax.Position.Line, syntax.Message)
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return d, fmt.Errorf("%s:%d: %w", path, lineAt(data, syntax.ByteOffset), syntax.Err)
	} else if err != nil {
		return d, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

// decode takes names in any letter case, so restore_code is restoreCode.
func decode(data []byte) (d Definition, err error) {
	err = json.Unmarshal(data, &d, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return d, err
	}
	at := semantic.JSONPointer
	if errors.Is(err, json.ErrUnknownName) {
		var known []string
		for field := range semantic.GoType.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			known = append(known, name)
		}
		return d, &mistake{at, fmt.Sprintf("%q is not a field here; there are %s", at.LastToken(), strings.Join(known, ", "))}
	}
	name := at.LastToken()
	if name != "" && strings.Trim(name, "0123456789") == "" {
		name = "each of " + at.Parent().LastToken()
	}
	wanted := map[reflect.Kind]string{
		reflect.String: "text in quotes", reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.Slice: "a list in [ ]", reflect.Struct: "a table",
	}[semantic.GoType.Kind()]
	if semantic.GoType == reflect.TypeFor[[]Step]() {
		wanted = "a list of tables, each under [[steps]]"
	}
	return d, &mistake{at, strings.TrimSpace(name + " must be " + wanted)}
}

// override refuses a name that is not a parameter already, since a typo would else run with the default.
func (d *Definition) override(overrides params.Map) error {
	if len(overrides) == 0 {
		return nil
	}
	parameters := d.parameters()
	declared := parameters.Declare()
	for _, entry := range declared.Bind(overrides) {
		if _, known := parameters.Get(entry.Name); !known {
			var names []string
			for _, declaration := range declared {
				names = append(names, declaration.Name)
			}
			return fmt.Errorf("it has no parameter %s; add it under [parameters], which has: %s", entry.Name, strings.Join(names, ", "))
		} else if !finite(entry.Value) {
			return fmt.Errorf("the parameter %s must be a finite number", entry.Name)
		}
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
	if err := toml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	var err error
	// By way of parameter values, so that 1.0 stays a float.
	var convert func(at jsontext.Pointer, value any) params.Value
	convert = func(at jsontext.Pointer, value any) params.Value {
		switch value := value.(type) {
		case int64:
			return big.NewInt(value)
		case time.Time:
			err = &mistake{at, at.LastToken() + " is a date or a time; put it in quotes"}
		case map[string]any:
			table := params.Map{}
			for _, name := range slices.Sorted(maps.Keys(value)) {
				table = append(table, params.Entry{Name: name, Value: convert(at.AppendToken(name), value[name])})
			}
			return table
		case []any, []map[string]any:
			items := []params.Value{}
			for i, item := range reflect.ValueOf(value).Seq2() {
				items = append(items, convert(at.AppendToken(fmt.Sprint(i)), item.Interface()))
			}
			return items
		}
		if !finite(value) {
			err = &mistake{at, at.LastToken() + " must be a finite number"}
		}
		return value
	}
	converted := convert("", document)
	return jsonx.Raw(params.JSON(converted)), err
}
