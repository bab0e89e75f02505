package connections

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"omicos/internal/jsonx"
	"omicos/store"
)

const exportSchema = "omicos.mcp/1"

// Export is a connection for another project or person. It carries no access.
type Export struct {
	Schema     string `json:"schema"`
	Connection struct {
		Title  string `json:"title"`
		Config Config `json:"config"`
	} `json:"connection"`
	Origin  store.Header `json:"origin"`
	Enabled bool         `json:"enabled"`
}

// Export returns the connection's Export.
func (c Connection) Export() Export {
	export := Export{Schema: exportSchema, Origin: c.Header}
	export.Connection.Title, export.Connection.Config = c.Title, c.Config
	return export
}

// ReadExport reads an Export's file. Whatever it says of being enabled counts for nothing.
func ReadExport(path string) (in SaveInput, err error) {
	opened, err := os.Open(path)
	if err != nil {
		return in, errors.Unwrap(err)
	}
	defer func() { _ = opened.Close() }()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(opened, unicode.BOMOverride(transform.Nop)), 1<<20))
	if err != nil {
		return in, err
	}
	var file jsonx.Object
	var schema string
	if broken, ok := errors.AsType[*jsontext.SyntacticError](jsonx.Unmarshal(data, &file)); ok {
		return in, invalid("line %d is not valid JSON", 1+bytes.Count(data[:broken.ByteOffset], []byte("\n")))
	}
	if !file.Decode("schema", &schema) || schema != exportSchema {
		return in, invalid("this is not a connection in the format %s, which omicos connection export writes", exportSchema)
	}
	var export Export
	err = jsonx.Unmarshal(file.Get("connection"), &export.Connection, json.RejectUnknownMembers(true))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		if holder := semantic.JSONPointer.Parent(); holder == "/config/env" || holder == "/config/headers" {
			return in, errLiteral()
		}
		return in, invalid("the file's connection%s is unknown or of the wrong type", semantic.JSONPointer)
	} else if err != nil {
		return in, invalid("the file holds no connection")
	}
	in.Title, in.Config = export.Connection.Title, export.Connection.Config
	in.Config.TimeoutMs = cmp.Or(in.Config.TimeoutMs, int(DefaultTimeout.Milliseconds()))
	return in, in.Config.check()
}
