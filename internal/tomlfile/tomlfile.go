// Package tomlfile reports the mistakes in a TOML or JSON file that a person wrote, each with its line.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Mistake is what is wrong with a file, and where.
type Mistake struct {
	At   jsontext.Pointer
	What string
}

func (m *Mistake) Error() string { return m.What }

// Clean takes out a byte order mark and carriage returns.
func Clean(data []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// IsJSON tells JSON from TOML.
func IsJSON(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) }

// Locate gives any error in a file's data as FILE:LINE: what is wrong.
func Locate(path string, data []byte, err error) error {
	if found, ok := errors.AsType[*Mistake](err); ok && IsJSON(data) {
		return fmt.Errorf("%s:%d: %w", path, lineInJSON(data, found.At), err)
	} else if ok {
		return fmt.Errorf("%s:%d: %w", path, lineInTOML(data, found.At), err)
	} else if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return fmt.Errorf("%s:%d: %s", path, syntax.Position.Line, syntax.Message)
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s:%d: %w", path, lineAt(data, syntax.ByteOffset), syntax.Err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Decode reads a file's content, as JSON, into a struct. It takes names in any letter case, so restore_code is restoreCode.
func Decode(data []byte, into any) error {
	err := json.Unmarshal(data, into, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	at := semantic.JSONPointer
	if errors.Is(err, json.ErrUnknownName) {
		var known []string
		for _, field := range reflect.VisibleFields(semantic.GoType) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				known = append(known, name)
			}
		}
		return &Mistake{at, fmt.Sprintf("%q is not a field here; there are %s", at.LastToken(), strings.Join(known, ", "))}
	}
	name := at.LastToken()
	if name != "" && strings.Trim(name, "0123456789") == "" {
		name = "each of " + at.Parent().LastToken()
	}
	wanted := map[reflect.Kind]string{
		reflect.String: "text in quotes", reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.Slice: "a list in [ ]", reflect.Struct: "a table",
	}[semantic.GoType.Kind()]
	if semantic.GoType.Kind() == reflect.Slice && semantic.GoType.Elem().Kind() == reflect.Struct {
		wanted = "a list of tables, each under [[" + name + "]]"
	}
	return &Mistake{at, strings.TrimSpace(name + " must be " + wanted)}
}
