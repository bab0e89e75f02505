package kernel

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"
)

// shown is what a cell keeps of a stream that arrives in these pieces.
func shown(pieces ...[]byte) string {
	decoder, text := textDecoder{name: Stdout}, streamText{}
	for _, piece := range pieces {
		text.write(decoder.decode(bytes.Clone(piece)).Text)
	}
	text.write(decoder.finish().Text)
	whole, _ := text.last(math.MaxInt)
	return whole
}

func FuzzStream(f *testing.F) {
	f.Add([]byte("10%\r20%\r\n\x1b[1mé\x1b[0m\r\r完\n"), uint(4))
	f.Add([]byte("s\xff.bam\r\xe5\xae"), uint(7))
	f.Fuzz(func(t *testing.T, stream []byte, split uint) {
		split %= uint(len(stream) + 1)
		whole, inPieces := shown(stream), shown(stream[:split], stream[split:])
		if !utf8.ValidString(whole) || !utf8.ValidString(inPieces) || utf8.Valid(stream) && whole != inPieces {
			t.Fatalf("whole it is %q, and in pieces %q", whole, inPieces)
		}
	})
}

func FuzzMessages(f *testing.F) {
	f.Add(`{"type":"comm_open","content":{"comm_id":"a","data":{"state":{"_model_name":"VBoxModel","children":["IPY_MODEL_a","IPY_MODEL_b"],"titles":["t"]}}}}
{"type":"comm_open","content":{"comm_id":"b","data":{"state":{"_model_name":"OutputModel","_model_module":"@jupyter-widgets/output","msg_id":"1","outputs":[]}}}}
{"type":"stream","content":{"name":"stdout","text":"x\r"}}
{"type":"comm_msg","content":{"comm_id":"b","data":{"state":{"msg_id":"","value":NaN},"buffer_paths":[["value"]]}},"buffers":["AA=="]}
{"type":"display_data","content":{"data":{"` + widgetMIME + `":{"model_id":"a"}},"transient":{"display_id":"d"}}}
{"type":"update_display_data","content":{"data":{"text/plain":["a","b"]},"transient":{"display_id":"d"}}}
{"type":"clear_output","content":{"wait":true}}
{"type":"error","content":{"ename":"E","evalue":"v","traceback":["t"]}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		var cell Collector
		w := widgets{live: true, sink: cell.Add, models: map[string]*model{}}
		for line := range strings.Lines(lines) {
			w.handleMessage([]byte(line))
			w.redraw()
		}
		w.beginCell()
		if state := w.metadata(); state.IsValid() != (len(w.models) > 0) {
			t.Fatalf("the state cannot be saved: %s", state)
		}
		for _, output := range cell.Outputs() {
			if len(output.Stored()) < 3 {
				t.Fatalf("%+v cannot be saved", output)
			}
		}
	})
}

func FuzzLacks(f *testing.F) {
	f.Add("Traceback\nModuleNotFoundError: No module named 'sklearn'")
	f.Add("Error in library(DESeq2) : there is no package called ‘DESeq2’")
	f.Add("ModuleNotFoundError: No module named 'a; rm x'")
	f.Fuzz(func(t *testing.T, failure string) {
		if lack, found := Lacks(failure, "/env/bin/python"); found && shellquote.Join(lack.Package) != lack.Package {
			t.Fatalf("%q is not fit for a command", lack.Remedy)
		}
	})
}

func FuzzNameAt(f *testing.F) {
	f.Add("sc.pl.umap(adata, color=(1), ", uint(29))
	f.Add("stats::lm(é ~ x)", uint(11))
	f.Fuzz(func(t *testing.T, code string, cursor uint) {
		if name := nameAt(code, int(cursor%uint(len(code)+1))); !strings.Contains(code, name) || strings.ContainsAny(name, "()\n ;") {
			t.Fatalf("%q is no name in the code", name)
		}
	})
}
