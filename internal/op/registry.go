package op

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"omicos/internal/jsonx"
)

// Call is one invocation. Its context ends if the caller stops waiting.
type Call struct {
	context.Context
	*Caller
	// Connection ends when the caller disconnects.
	Connection context.Context
}

// Operation is a Def with its handler.
type Operation struct {
	Name, Summary string
	Class         Class
	Tool, Open    bool
	Toolset       string
	// Input is the JSON Schema of a tool's arguments.
	Input func() (*jsonschema.Schema, error)

	// blank returns a pointer to a new input, which is what handle and explain take.
	blank   func() any
	handle  func(Call, any) (any, error)
	explain func(Call, any) (Preview, error)
	gate    Gate
}

// Registry holds a host's operations by name.
type Registry map[string]Operation

// Handle adds the operation to a registry.
func (d Def[In, Out]) Handle(registry Registry, handler func(Call, In) (Out, error)) {
	if _, taken := registry[d.Name]; taken || d.Tool && d.Class.reserved() || d.Open && d.Class != Read {
		panic("operation " + d.Name + " is declared twice, or its class keeps it from agents")
	}
	registry[d.Name] = Operation{
		Name: d.Name, Summary: d.Summary, Class: d.Class, Tool: d.Tool, Open: d.Open, Toolset: d.Toolset,
		Input:  sync.OnceValues(func() (*jsonschema.Schema, error) { return schemaOf(reflect.TypeFor[In]()) }),
		blank:  func() any { return new(In) },
		handle: func(call Call, in any) (any, error) { return handler(call, *in.(*In)) },
	}
}

// Invoke performs an operation. It is the one place where classes are enforced.
func (r Registry) Invoke(call Call, name string, input jsontext.Value) (any, error) {
	operation, found := r[name]
	if !found {
		return nil, Errorf(NotFound, "this project's host has no operation %q; if omicos was upgraded, run omicos stop", name)
	}
	if err := call.reaches(operation); err != nil {
		return nil, err
	}
	if err := operation.checkRequired(input); err != nil {
		return nil, err
	}
	in, err := operation.decode(input)
	if err != nil {
		return nil, err
	}
	class := operation.Class
	if classed, ok := in.(Classed); ok {
		class = classed.Class()
	}
	if call.Role == Owner || class == Read || class == Stop {
		return operation.handle(call, in)
	}
	if operation.gate == nil || class != Approval {
		return nil, Errorf(Denied, "%s needs the owner's approval, and there is no way to ask for it", name)
	}
	return operation.gate.Admit(call, operation.attempt(input, in))
}

func (o Operation) decode(input jsontext.Value) (any, error) {
	in := o.blank()
	if err := jsonx.Unmarshal(input, in, json.RejectUnknownMembers(true)); err != nil {
		return nil, explainInput(o.Name, err)
	}
	return in, nil
}

// Tools lists the tools by name.
func (r Registry) Tools() []Operation {
	tools := slices.DeleteFunc(slices.Collect(maps.Values(r)), func(o Operation) bool { return !o.Tool })
	slices.SortFunc(tools, func(a, b Operation) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

func (o Operation) checkRequired(input jsontext.Value) error {
	if !o.Tool {
		return nil
	}
	schema, err := o.Input()
	if err != nil {
		return err
	}
	var given jsonx.Object
	if jsonx.Unmarshal(input, &given) != nil {
		return Errorf(Invalid, "the arguments of %s must be a JSON object", o.Name)
	}
	for _, name := range schema.Required {
		if given.Get(name) == nil {
			return Errorf(Invalid, "%s needs the argument %s", o.Name, name)
		}
	}
	return nil
}

func explainInput(name string, err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || semantic.GoType == nil:
		return Errorf(Invalid, "the arguments of %s are not valid: %v", name, err)
	case errors.Is(err, json.ErrUnknownName):
		return Errorf(Invalid, "%s has no argument %q", name, semantic.JSONPointer.LastToken())
	}
	return Errorf(Invalid, "the argument %s of %s must be of type %s", semantic.JSONPointer.LastToken(), name, semantic.GoType.Kind())
}
