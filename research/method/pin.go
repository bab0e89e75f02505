package method

import (
	"strings"
	"time"

	"omicos/internal/op"
	"omicos/store"
)

// PinPrefix begins the ID of a pipeline's reference that pins a method.
const PinPrefix = "omicos-method:"

// Reference is a method as a pipeline pins it.
type Reference struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	Text    string `json:"text"`
	SHA256  string `json:"sha256"`
}

// PinReview is the publication that let an attempt use a method.
type PinReview struct {
	ID             string    `json:"id"`
	Version        string    `json:"version"`
	SHA256         string    `json:"sha256"`
	ReviewRevision int       `json:"reviewRevision"`
	ReviewedAt     time.Time `json:"reviewedAt"`
}

func (e *Entry) reference() Reference {
	return Reference{PinPrefix + e.ID, e.Method.Version, string(e.Method.canonical()), e.ID}
}

func published(tx store.Tx, id string) (*Entry, error) {
	e, err := Kind.Get(tx, id)
	switch {
	case op.CodeOf(err) == op.NotFound:
		return nil, op.Errorf(op.NotFound, "there is no method %q in this project; omicos method list names them as KEY@VERSION", id)
	case err == nil && e.State != Published:
		return nil, op.Errorf(op.Conflict, "the method %s is not published here (its state is %s); omicos method publish %[1]s lets pipelines use it", e.Method.Name(), e.State)
	}
	return e, err
}

// Pin returns the reference of a published method, given its KEY@VERSION or its ID.
func Pin(tx store.Tx, name string) (Reference, error) {
	id, err := resolve(tx, name)
	if err != nil {
		return Reference{}, err
	}
	e, err := published(tx, Kind.Expand(tx, id))
	if err != nil {
		return Reference{}, err
	}
	return e.reference(), nil
}

// IsPin reports whether a reference's ID is meant to pin a method, however it is spelt.
func IsPin(id string) bool {
	return strings.HasPrefix(strings.ToLower(strings.Join(strings.Fields(id), "")), PinPrefix)
}

// CheckPin refuses a reference unless its method is published here, with the same version, text and hash.
func CheckPin(tx store.Tx, pin Reference) (PinReview, error) {
	e, err := published(tx, strings.TrimPrefix(pin.ID, PinPrefix))
	if err != nil {
		return PinReview{}, err
	} else if e.reference() != pin {
		return PinReview{}, op.Errorf(op.Conflict, "the pin of the method %s differs from the one that is published here", e.Method.Name())
	}
	return PinReview{e.ID, pin.Version, pin.SHA256, e.Revision, e.Review.At}, nil
}
