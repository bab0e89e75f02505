package jsonx

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Member is one name and its undecoded value.
type Member struct {
	Name  string
	Value jsontext.Value
}

// Object is a JSON object that keeps the order and spelling of its members.
// Its methods never change the receiver, so a copy is a snapshot.
type Object []Member

// Get returns the named value, or nil.
func (o Object) Get(name string) jsontext.Value {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Decode reads the named value into v and reports whether it was there and fitted.
func (o Object) Decode(name string, v any) bool {
	value := o.Get(name)
	return value != nil && Unmarshal(value, v) == nil
}

// Child returns the named object, or an empty one.
func (o Object) Child(name string) Object {
	var child Object
	o.Decode(name, &child)
	return child
}

// With returns o with name set to v. A new name goes where sorting would put it.
func (o Object) With(name string, v any) Object {
	value, isRaw := v.(jsontext.Value)
	if !isRaw {
		value = Raw(v)
	}
	out := slices.Clone(o)
	if i := o.index(name); i >= 0 {
		out[i].Value = value
		return out
	}
	at := slices.IndexFunc(o, func(m Member) bool { return m.Name > name })
	if at < 0 {
		at = len(o)
	}
	return slices.Insert(out, at, Member{name, value})
}

// Without returns o less the named members.
func (o Object) Without(names ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return slices.Contains(names, m.Name) })
}

// index finds the last member of that name, the one that Python would keep.
func (o Object) index(name string) int {
	for i, member := range slices.Backward(o) {
		if member.Name == name {
			return i
		}
	}
	return -1
}

// MarshalJSONTo writes the members in order.
func (o Object) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, member := range o {
		if err := enc.WriteToken(jsontext.String(member.Name)); err != nil {
			return err
		}
		if err := enc.WriteValue(member.Value); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

// UnmarshalJSONFrom reads an object, copying its values. Null is an empty one.
func (o *Object) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*o = nil
	if dec.PeekKind() == 'n' {
		return dec.SkipValue()
	}
	return EachMember(dec, func(name string) error {
		value, err := dec.ReadValue()
		*o = append(*o, Member{name, value.Clone()})
		return err
	})
}

// EachMember reads an object from dec. visit must consume each member's value.
func EachMember(dec *jsontext.Decoder, visit func(name string) error) error {
	open, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if open.Kind() != '{' {
		return fmt.Errorf("expected a JSON object, found %s", open.Kind())
	}
	for dec.PeekKind() != '}' {
		name, err := dec.ReadToken()
		if err != nil {
			return err
		}
		if err := visit(name.String()); err != nil {
			return err
		}
	}
	_, err = dec.ReadToken()
	return err
}
