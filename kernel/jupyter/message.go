// Package jupyter is the client's side of the Jupyter messaging protocol:
// the connection file, the sockets and signed messages.
package jupyter

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"omicos/internal/jsonx"
)

const (
	protocolVersion = "5.3"
	// delimiter ends the routing prefix. The signature and the signed parts follow it.
	delimiter   = "<IDS|MSG>"
	signedParts = 4
)

// Header identifies a message.
type Header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// Message is one message in either direction.
type Message struct {
	Header
	// Parent is the message that this one follows from.
	Parent Header
	// Content is JSON, perhaps with Python's bare NaN.
	Content []byte
	Buffers [][]byte
}

func sign(key string, parts [][]byte) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (m Message) encode(key string) [][]byte {
	parent := []byte("{}")
	if m.Parent.ID != "" {
		parent = jsonx.Raw(m.Parent)
	}
	signed := [][]byte{jsonx.Raw(m.Header), parent, []byte("{}"), m.Content}
	return slices.Concat([][]byte{[]byte(delimiter), sign(key, signed)}, signed, m.Buffers)
}

func decode(key string, parts [][]byte) (Message, error) {
	start := slices.IndexFunc(parts, func(part []byte) bool { return bytes.Equal(part, []byte(delimiter)) })
	if start < 0 || len(parts) < start+2+signedParts {
		return Message{}, errors.New("a message lacks some of its parts")
	}
	signature, rest := parts[start+1], parts[start+2:]
	if !hmac.Equal(signature, sign(key, rest[:signedParts])) {
		return Message{}, errors.New("a message has the wrong signature")
	}
	m := Message{Content: rest[3], Buffers: rest[signedParts:]}
	if err := jsonx.Unmarshal(rest[0], &m.Header); err != nil {
		return Message{}, fmt.Errorf("a message has a malformed header: %w", err)
	}
	_ = jsonx.Unmarshal(rest[1], &m.Parent) // kernels spell "no parent" in several ways
	return m, nil
}
