package op

import (
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// schemaOf describes a tool's arguments in the part of JSON Schema that strict clients and model servers all take.
func schemaOf(arguments reflect.Type) (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(arguments, nil)
	if err != nil || arguments.Kind() != reflect.Struct {
		return schema, err
	}
	narrow(schema)
	// In Go an embedded Query hides its own field Query, and in JSON it does not.
	for _, field := range reflect.VisibleFields(arguments) {
		if !field.Anonymous || field.Type.Kind() != reflect.Struct {
			continue
		}
		embedded, err := schemaOf(field.Type)
		if err != nil {
			return nil, err
		}
		for _, name := range embedded.PropertyOrder {
			if schema.Properties[name] == nil {
				schema.Properties[name], schema.PropertyOrder = embedded.Properties[name], append(schema.PropertyOrder, name)
			}
		}
	}
	return schema, nil
}

// narrow gives each value one type, and each object its properties.
func narrow(schema *jsonschema.Schema) {
	if types := slices.DeleteFunc(slices.Clone(schema.Types), func(name string) bool { return name == "null" }); len(types) == 1 {
		schema.Type, schema.Types = types[0], nil
	}
	switch {
	case schema.Type == "" && schema.AnyOf == nil: // declared as any: a number, which may come as text
		schema.AnyOf = []*jsonschema.Schema{{Type: "integer"}, {Type: "string"}}
	case schema.Type == "object" && schema.Properties == nil:
		schema.Properties = map[string]*jsonschema.Schema{}
	case schema.Items != nil:
		narrow(schema.Items)
	}
	for _, property := range schema.Properties {
		narrow(property)
	}
}
