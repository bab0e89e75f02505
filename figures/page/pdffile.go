package page

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/klauspost/compress/zlib"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

type (
	dict  = types.Dict
	array = types.Array
	name  = types.Name
	whole = types.Integer
)

// stream is a PDF object that has a number of its own. Other objects point to it directly, so that
// panels can be built side by side; it gets its number when the file is written.
type stream struct {
	types.Object
	// data is nil if it is no stream after all, but only an indirect object.
	data []byte
}

func deflated(entries dict, data []byte) *stream {
	var compressed bytes.Buffer
	writer := zlib.NewWriter(&compressed)
	_, _ = writer.Write(data) // a buffer cannot fail
	_ = writer.Close()
	entries["Filter"] = name("FlateDecode")
	return &stream{entries, compressed.Bytes()}
}

func reals(values ...float64) array { return types.NewNumberArray(values...) }

// text is a string that people read.
func text(s string) types.HexLiteral { return types.NewHexLiteral([]byte(types.EncodeUTF16String(s))) }

// writePDF writes all that the trailer leads to. pdfcpu's own writer always adds dates, which an export may be asked to leave out.
func writePDF(trailer dict) []byte {
	var queue []*stream
	numberOf := map[*stream]int{}
	var refer func(types.Object) types.Object
	refer = func(object types.Object) types.Object {
		switch object := object.(type) {
		case *stream:
			if numberOf[object] == 0 {
				queue = append(queue, object)
				numberOf[object] = len(queue)
			}
			return *types.NewIndirectRef(numberOf[object], 0)
		case dict:
			entries := dict{}
			for _, key := range slices.Sorted(maps.Keys(object)) {
				entries[key] = refer(object[key])
			}
			return entries
		case array:
			items := make(array, len(object))
			for i := range object {
				items[i] = refer(object[i])
			}
			return items
		}
		return object
	}
	trailer, _ = refer(trailer).(dict)
	file, index := []byte("%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"), []byte("0000000000 65535 f \n")
	for i := 0; i < len(queue); i++ {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(file))
		object, data := refer(queue[i].Object), queue[i].data
		if entries, ok := object.(dict); ok && data != nil {
			entries["Length"] = whole(len(data))
			file = fmt.Appendf(file, "%d 0 obj\n%s\nstream\n%s\nendstream\nendobj\n", i+1, entries.PDFString(), data)
		} else if object == nil {
			file = fmt.Appendf(file, "%d 0 obj\nnull\nendobj\n", i+1)
		} else {
			file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object.PDFString())
		}
	}
	sum := sha256.Sum256(file)
	id := types.NewHexLiteral(sum[:16])
	trailer["Size"], trailer["ID"] = whole(len(queue)+1), array{id, id}
	return fmt.Appendf(file, "xref\n0 %d\n%strailer\n%s\nstartxref\n%d\n%%%%EOF\n", len(queue)+1, index, trailer.PDFString(), len(file))
}
