package rpc

import (
	"bytes"
	"io"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/op"
)

type scripted struct {
	io.Reader
	answers bytes.Buffer
}

func (s *scripted) Write(line []byte) (int, error) { return s.answers.Write(line) }
func (s *scripted) Close() error                   { return nil }

func FuzzServe(f *testing.F) {
	registry := op.Registry{}
	type words struct{ Text string }
	op.Def[words, words]{Name: "echo", Class: op.Read}.Handle(registry, func(_ op.Call, in words) (words, error) { return in, nil })
	f.Add("{\"caller\":{\"role\":\"owner\"}}\n{\"id\":1,\"op\":\"echo\",\"input\":{\"Text\":\"a\\nb\"}}\n{\"id\":1,\"abandon\":true}\n")
	f.Add("{\"protocol\":2}\n{\"id\":1,\"op\":\"none\",\"input\":[]}\n")
	f.Add("null\nnull\n")
	f.Fuzz(func(t *testing.T, sent string) {
		conn := &scripted{Reader: bytes.NewReader([]byte(sent))}
		Serve(conn, registry, Welcome{}, func(*op.Caller) {})
		answers := conn.answers.Bytes()
		if bytes.Count(answers, []byte("\n")) > bytes.Count([]byte(sent), []byte("\n")) {
			t.Errorf("there are more answers than lines: %s", answers)
		}
		for line := range bytes.Lines(answers) {
			if !jsontext.Value(line).IsValid() || bytes.Contains(line, []byte("met a bug")) && !bytes.Contains([]byte(sent), []byte("met a bug")) {
				t.Errorf("got %s", line)
			}
		}
	})
}
