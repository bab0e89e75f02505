package pipeline

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/notebook/params"
)

// KeyOrder has the keys of each table within the parameters that is not in alphabetical order. A definition is
// hashed and stored with sorted keys, and code may take a table's entries by position.
type KeyOrder map[jsontext.Pointer][]string

// note takes the order of all tables in a value that lies at some place in the parameters.
func (o KeyOrder) note(at jsontext.Pointer, value params.Value) {
	switch value := value.(type) {
	case []params.Value:
		for i, item := range value {
			o.note(at.AppendToken(strconv.Itoa(i)), item)
		}
	case params.Map:
		var names []string
		for _, entry := range value {
			names = append(names, entry.Name)
			o.note(at.AppendToken(entry.Name), entry.Value)
		}
		if at != "" && !slices.IsSorted(names) {
			o[at] = names
		}
	}
}

// json is params.JSON with the tables in this order.
func (o KeyOrder) json(at jsontext.Pointer, value params.Value) jsontext.Value {
	if len(o) == 0 {
		return params.JSON(value)
	}
	switch value := value.(type) {
	case []params.Value:
		items := make([]jsontext.Value, len(value))
		for i, item := range value {
			items[i] = o.json(at.AppendToken(strconv.Itoa(i)), item)
		}
		return jsonx.Raw(items)
	case params.Map:
		table, places := jsonx.Object{}, map[string]int{}
		for place, name := range o[at] {
			places[name] = place
		}
		for _, entry := range slices.SortedFunc(slices.Values(value), func(a, b params.Entry) int {
			return cmp.Or(places[a.Name]-places[b.Name], cmp.Compare(a.Name, b.Name))
		}) {
			table = append(table, jsonx.Member{Name: entry.Name, Value: o.json(at.AppendToken(entry.Name), entry.Value)})
		}
		return jsonx.Raw(table)
	}
	return params.JSON(value)
}

func (d *Definition) noteOrder(at jsontext.Pointer, value params.Value) {
	if d.KeyOrder == nil {
		d.KeyOrder = KeyOrder{}
	}
	d.KeyOrder.note(at, value)
}

// arrange puts the tables of the parameters back in their order.
func (d *Definition) arrange() {
	if len(d.KeyOrder) > 0 && d.Parameters.Kind() == '{' {
		d.Parameters = d.KeyOrder.json("", d.parameters())
	}
}

// writtenKeys has, for each table of a TOML file, its keys as they come. The tables of one list follow each other.
type writtenKeys map[string][]string

func keysOf(file toml.MetaData) writtenKeys {
	written := writtenKeys{}
	for _, key := range file.Keys() {
		for i, name := range key {
			table := key[:i].String()
			// A dotted key also opens the tables that lead to it.
			if names := written[table]; i == len(key)-1 || len(names) == 0 || names[len(names)-1] != name {
				written[table] = append(names, name)
			}
		}
	}
	return written
}

// take gives the keys of the next table at a place.
func (w writtenKeys) take(at toml.Key, table map[string]any) (names []string) {
	left, place := maps.Clone(table), at.String()
	for ; len(left) > 0 && len(w[place]) > 0; w[place] = w[place][1:] {
		if name := w[place][0]; left[name] != nil {
			names = append(names, name)
			delete(left, name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(left))...)
}
