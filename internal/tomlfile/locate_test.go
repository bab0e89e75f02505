package tomlfile

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzLocate(f *testing.F) {
	f.Add([]byte("title = 'a'\n[[steps]]\ncode = '''\nx\n'''\noutputs = [\n1,\n2]\n"), "/steps/0/outputs/1")
	f.Add([]byte("a = [1]\n"), "/a/-1")
	f.Add([]byte("{\"steps\": [\n{\"id\": 1}]}"), "/steps/0/id")
	f.Fuzz(func(t *testing.T, data []byte, at string) {
		var line int
		message := Locate("f", data, &Mistake{jsontext.Pointer(at), "wrong"}).Error()
		if _, err := fmt.Sscanf(message, "f:%d: wrong", &line); err != nil || line < 1 || line > 1+bytes.Count(data, []byte("\n")) {
			t.Fatal(message)
		}
	})
}

func TestAMistakeIsFoundBelowALongScript(t *testing.T) {
	data := "[[steps]]\ncode = '''\n" + strings.Repeat("print('a line of a long script')\n", 20_000) + "'''\nid = 1\noutputs = [\n'a',\n]\n"
	for at, want := range map[jsontext.Pointer]string{"/steps/0/code": "f:2: ", "/steps/0/id": "f:20004: ", "/steps/0/outputs/0": "f:20005: ", "/steps/0/none": "f:1: "} {
		if got := Locate("f", []byte(data), &Mistake{At: at}).Error(); got != want {
			t.Errorf("%s is at %s", at, got)
		}
	}
}
