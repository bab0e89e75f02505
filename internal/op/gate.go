package op

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

// Gate lets an agent's call run only with the owner's approval.
type Gate interface {
	Admit(Call, Attempt) (any, error)
}

// Attempt is a call that needs approval. Nothing of it has happened yet.
type Attempt struct {
	Tool string
	// Arguments is the JSON object that the agent sent.
	Arguments jsontext.Value
	// Explain may be nil; the owner then sees the arguments. It returns those that it pinned.
	Explain func(Call) (preview Preview, pinned jsonx.Object, err error)
	// Run makes the call, as Explain left it.
	Run func(Call) (any, error)

	// OperationID is set, with Repeat, only if a second call under it does nothing twice.
	OperationID string
	// Repeat makes again a call that has been made, with what was pinned then, to get its result.
	Repeat func(call Call, pinned jsonx.Object) (any, error)
}

// Guard sends through gate all calls of agents to the approval-class tools that are in the registry now.
func (r Registry) Guard(gate Gate) {
	for name, operation := range r {
		operation.gate = gate
		r[name] = operation
	}
}

func (o Operation) attempt(input jsontext.Value, in any) Attempt {
	// The arguments as they were understood, so that a repeated key cannot show one value and run another.
	given := members(in)
	attempt := Attempt{
		Tool: o.Name, Arguments: jsonx.Raw(given),
		Run: func(call Call) (any, error) { return o.handle(call, in) },
		Repeat: func(call Call, pinned jsonx.Object) (any, error) {
			again, err := o.decode(input)
			if err == nil {
				err = jsonx.Unmarshal(jsonx.Raw(pinned), again)
			}
			if err != nil {
				return nil, err
			}
			return o.handle(call, again)
		},
	}
	attempt.OperationID = operationID(given)
	if o.explain != nil {
		attempt.Explain = func(call Call) (Preview, jsonx.Object, error) {
			preview, err := o.explain(call, in)
			unchanged := func(member jsonx.Member) bool { return bytes.Equal(member.Value, given.Get(member.Name)) }
			return preview, slices.DeleteFunc(members(in), unchanged), err
		}
	}
	return attempt
}

// operationID is the argument operation_id, or else the operationId in an argument that holds JSON.
func operationID(arguments jsonx.Object) (id string) {
	arguments.Decode("operation_id", &id)
	for _, argument := range arguments {
		var text string
		var nested jsonx.Object
		if id == "" && strings.HasSuffix(argument.Name, "_json") && arguments.Decode(argument.Name, &text) && jsonx.Unmarshal([]byte(text), &nested) == nil {
			nested.Decode("operationId", &id)
		}
	}
	return id
}

func members(in any) (object jsonx.Object) {
	_ = jsonx.Unmarshal(jsonx.Raw(in), &object) // a tool's input is a struct
	return object
}
