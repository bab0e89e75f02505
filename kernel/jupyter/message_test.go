package jupyter

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "omicos/internal/testenv/seeded"
)

var (
	anyParts   = rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 0, 8)
	anyMessage = rapid.Custom(func(t *rapid.T) Message {
		return Message{
			Header:  Header{ID: rapid.String().Draw(t, "id"), Type: rapid.String().Draw(t, "type")},
			Parent:  Header{ID: rapid.String().Draw(t, "parent")},
			Content: rapid.SliceOfN(rapid.Byte(), 1, 50).Draw(t, "content"),
			Buffers: anyParts.Draw(t, "buffers"),
		}
	})
)

func TestAMessageSurvivesAnyRoutingPrefix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := anyMessage.Draw(t, "message")
		got, err := decode("key", append(anyParts.Draw(t, "prefix"), sent.encode("key")...))
		if err != nil || got.Header != sent.Header || got.Parent != sent.Parent ||
			!bytes.Equal(got.Content, sent.Content) || !slices.EqualFunc(got.Buffers, sent.Buffers, bytes.Equal) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func TestAChangedOrShortenedMessageIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := anyMessage.Draw(t, "message").encode("key")
		at := rapid.IntRange(0, 1+signedParts).Draw(t, "part")
		_, otherKey := decode("other", parts)
		_, shortened := decode("key", parts[:at])
		parts[at][rapid.IntRange(0, len(parts[at])-1).Draw(t, "byte")]++
		if _, changed := decode("key", parts); changed == nil || shortened == nil || otherKey == nil {
			t.Fatalf("got %v, %v and %v", changed, shortened, otherKey)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"msg_id":"1","msg_type":"stream"}`), []byte("null"), []byte(`{"text":NaN}`))
	f.Fuzz(func(t *testing.T, header, parent, content []byte) {
		signed := [][]byte{header, parent, nil, content}
		got, err := decode("key", append([][]byte{[]byte(delimiter), sign("key", signed)}, signed...))
		if err == nil && !bytes.Equal(got.Content, content) {
			t.Fatalf("got %q", got.Content)
		}
	})
}
