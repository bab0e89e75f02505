// Package method keeps written methods. One never changes: its ID is the hash of its content.
package method

import (
	"cmp"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/record"
	"omicos/research/review"
	"omicos/store"
)

// Published is the state between record.Draft and review.Withdrawn, and the only one that a pipeline can pin.
const Published = "published"

// Schema names the format of a Pack, and MaxPackBytes bounds one.
const (
	Schema       = "omicos.methods/1"
	MaxPackBytes = 1_000_000
)

// Method is the content.
type Method struct {
	Key         string   `json:"key" toml:"key"`
	Version     string   `json:"version" toml:"version"`
	Title       string   `json:"title" toml:"title"`
	Description string   `json:"description" toml:"description"`
	Body        string   `json:"body" toml:"body"`
	Authors     []string `json:"authors" toml:"authors"`
	// Sources are never fetched.
	Sources []string `json:"sources" toml:"sources"`
	License License  `json:"license" toml:"license"`
}

// License is the terms of a method's text.
type License struct {
	ID   string `json:"id" toml:"id"`
	Text string `json:"text" toml:"text"`
}

// Name is how people name a method: KEY@VERSION.
func (m Method) Name() string { return m.Key + "@" + m.Version }

func (m Method) id() string { return store.Hash(m.canonical()) }

func (m Method) canonical() []byte {
	data, _ := jsonx.Canonical(m)
	return data
}

// Pack is methods as they travel between projects.
type Pack struct {
	Schema  string   `json:"schema"`
	Methods []Method `json:"methods"`
	// OriginReceipts says where an export came from. It carries no approval, and an import ignores it.
	OriginReceipts jsontext.Value `json:"originReceipts,omitzero"`
}

// File is what a file may hold: one method, or a pack of them.
type File struct {
	Method
	Schema  string         `json:"schema" toml:"schema,omitempty"`
	Methods []Method       `json:"methods" toml:"methods,omitempty"`
	Origins jsontext.Value `json:"originReceipts" toml:"-"`
}

// Pack returns the file's methods.
func (f File) Pack() Pack {
	if f.Methods == nil || f.Key != "" {
		f.Methods = append(f.Methods, f.Method)
	}
	return Pack{Schema: cmp.Or(f.Schema, Schema), Methods: f.Methods}
}

// ReadPack reads a File.
func ReadPack(path string) (Pack, error) {
	file, err := review.ReadFile[File](path)
	return file.Pack(), err
}

// Entry is a method with its state in this project.
type Entry struct {
	review.Standing
	Method Method `json:"method"`
}

// Export makes a pack.
func Export(entries ...*Entry) Pack {
	pack := Pack{Schema: Schema}
	var origins []map[string]any
	for _, e := range entries {
		pack.Methods = append(pack.Methods, e.Method)
		origins = append(origins, map[string]any{"id": e.ID, "revision": e.Revision, "digest": e.Digest, "importedAt": e.CreatedAt})
	}
	pack.OriginReceipts = jsonx.Raw(origins)
	return pack
}

// Heading implements review.Entry.
func (e *Entry) Heading() (title, detail string) { return e.Method.Title, e.Method.Name() }

// Parts implements review.Entry.
func (e *Entry) Parts() []op.Part {
	m := e.Method
	parts := append(review.Labelled("name", m.Name(), "description", m.Description), op.Part{Label: "method", Language: "markdown", Text: m.Body})
	return append(parts, review.Labelled(
		"authors", strings.Join(m.Authors, ", "), "sources", strings.Join(m.Sources, "\n"), "licence", strings.TrimSpace(m.License.ID+"\n"+m.License.Text),
	)...)
}

func (e *Entry) text() []string {
	return []string{e.Method.Title, e.Method.Key, e.Method.Description, e.Method.Body}
}

// Check refuses a pack with any fault.
func (p Pack) Check() error {
	const mostMethods = 20
	switch {
	case p.Schema != Schema:
		return op.Errorf(op.Invalid, "the pack's schema is %q, and this omicos reads %s", p.Schema, Schema)
	case len(p.Methods) == 0 || len(p.Methods) > mostMethods:
		return op.Errorf(op.Invalid, "a pack has from 1 to %d methods, not %d", mostMethods, len(p.Methods))
	case len(jsonx.Raw(p)) > MaxPackBytes:
		return op.Errorf(op.Invalid, "a pack can have at most 1 MB")
	}
	seen := map[string]bool{}
	for i, m := range p.Methods {
		if err := m.check(); err != nil {
			return op.Errorf(op.Invalid, "method %d: %v", i+1, err)
		} else if seen[m.Name()] {
			return op.Errorf(op.Invalid, "the pack has %s twice", m.Name())
		}
		seen[m.Name()] = true
	}
	return nil
}

func (m Method) check() error {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyz"
	switch {
	case m.Key == "" || len(m.Key) > 150 || strings.Trim(m.Key, digits+letters+"._-") != "" || strings.IndexAny(m.Key, digits+letters) != 0:
		return op.Errorf(op.Invalid, "the key %q must have 1 to 150 of a-z, 0-9, dots, dashes and underscores, and start with a letter or digit", m.Key)
	case strings.IndexAny(m.Version, digits) != 0:
		return op.Errorf(op.Invalid, "the version %q must start with a digit, as in 1.0.0", m.Version)
	case utf8.RuneCount(m.canonical()) > 45_000:
		return op.Errorf(op.Invalid, "it has over 45,000 characters in all")
	}
	for i, source := range m.Sources {
		if address, err := url.Parse(source); err != nil || address.Scheme != "https" || address.Hostname() == "" || address.User != nil {
			return op.Errorf(op.Invalid, "source %d must be an https:// address without a user or password", i+1)
		}
	}
	return cmp.Or(
		record.CheckText("version", m.Version, 1, 100), record.CheckText("title", m.Title, 1, 200),
		record.CheckText("description", m.Description, 0, 2000), record.CheckText("body", m.Body, 1, 32_000),
		review.CheckTexts("authors", m.Authors, 1, 20, 500), review.CheckTexts("sources", m.Sources, 0, 20, 2000),
		record.CheckText("the license's id", m.License.ID, 1, 200), record.CheckText("the license's text", m.License.Text, 0, 8000),
	)
}

// name leads from KEY@VERSION to the one method that has it.
type name struct {
	store.Header
	Method string `json:"method"`
}

var names = store.Table[*name]{Kind: "method name", Quiet: true}

// resolve gives the ID for a KEY@VERSION, or for a key that has one version. Anything else is taken for an ID.
func resolve(tx store.Tx, given string) (string, error) {
	if found, err := names.Get(tx, given); err == nil {
		return found.Method, nil
	}
	id, versions := given, []string(nil)
	for found := range names.Backward(tx, given+"@", "\xff") {
		id, versions = found.Method, append(versions, found.ID)
	}
	if len(versions) > 1 {
		return "", op.Errorf(op.Invalid, "the method %s has several versions; name one of %s", given, strings.Join(versions, ", "))
	}
	return id, nil
}
