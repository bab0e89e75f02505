package frame

import (
	"bytes"
	"testing"
)

func TestALargeFrameArrivesWhole(t *testing.T) {
	sent := bytes.Repeat([]byte("0123456"), 3<<20)
	if kind, got, err := Read(bytes.NewReader(Append(nil, Output, sent))); kind != Output || err != nil || !bytes.Equal(got, sent) {
		t.Fatalf("got %c with %d bytes: %v", kind, len(got), err)
	}
}

func TestAFalseLengthCostsLittleMemory(t *testing.T) {
	if _, got, err := Read(bytes.NewReader([]byte("O\x3f\xff\xff\xffshort"))); err == nil || cap(got) > 4<<20 {
		t.Fatalf("took %d bytes: %v", cap(got), err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(Append(Append(nil, Execute, []byte("1 0\nx")), Interrupt, nil))
	f.Add([]byte("Welcome to the cluster\n"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		var again []byte
		for reader := bytes.NewReader(stream); ; {
			kind, payload, err := Read(reader)
			if err != nil {
				break
			}
			again = Append(again, kind, payload)
		}
		if !bytes.HasPrefix(stream, again) {
			t.Fatalf("the frames were written again as %q", again)
		}
	})
}
