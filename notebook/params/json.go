package params

import (
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

// FromJSON reads valid JSON. A number stays an integer or a float, as it is written.
func FromJSON(data jsontext.Value) Value {
	switch data.Kind() {
	case '{':
		var object jsonx.Object
		_ = jsonx.Unmarshal(data, &object)
		entries := make(Map, len(object))
		for i, member := range object {
			entries[i] = Entry{member.Name, FromJSON(member.Value)}
		}
		return entries
	case '[':
		var raw []jsontext.Value
		_ = jsonx.Unmarshal(data, &raw)
		items := make([]Value, len(raw))
		for i, item := range raw {
			items[i] = FromJSON(item)
		}
		return items
	case '0':
		number, _ := parseNumber(string(data))
		return number
	}
	var value Value
	_ = jsonx.Unmarshal(data, &value)
	return value
}

// Literal spells a value in python, r, julia or bash.
func Literal(language string, value Value) string { return syntaxes[language].literal(value) }

// Declare takes the entries as defaults, whose types later values follow.
func (m Map) Declare() (declared Declared) {
	for _, entry := range m {
		declared = append(declared, Declaration{Name: entry.Name, Default: python.literal(entry.Value)})
	}
	return declared
}
