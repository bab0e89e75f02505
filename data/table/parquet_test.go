package table

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"omicos/internal/testenv"
)

func thriftOf(value any) string {
	data, _ := thrift.Marshal(new(thrift.CompactProtocol), value)
	return string(data)
}

func parquetOf(pages, footer string) string {
	return "PAR1" + pages + footer + string(binary.LittleEndian.AppendUint32(nil, uint32(len(footer)))) + "PAR1"
}

func varint(n uint64) string { return string(binary.AppendUvarint(nil, n)) }

// onePage is a file with a column of bytes. Its footer agrees with all that the page's header says.
type onePage struct {
	codec            format.CompressionCodec
	encoding         format.Encoding
	optional         bool
	values, unpacked int32
	body             string
}

func (p onePage) String() string {
	page := thriftOf(&format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: p.unpacked, CompressedPageSize: int32(len(p.body)),
		DataPageHeader: thrift.New(format.DataPageHeader{NumValues: p.values, Encoding: p.encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}),
	}) + p.body
	repetition := format.Required
	if p.optional {
		repetition = format.Optional
	}
	return parquetOf(page, thriftOf(&format.FileMetaData{
		NumRows: 1,
		Schema: []format.SchemaElement{
			{Name: "root", NumChildren: thrift.New[int32](1)},
			{Name: "a", Type: thrift.New(format.ByteArray), RepetitionType: thrift.New(repetition)},
		},
		RowGroups: []format.RowGroup{{NumRows: 1, Columns: []format.ColumnChunk{{MetaData: format.ColumnMetaData{
			Type: format.ByteArray, Codec: p.codec, NumValues: int64(p.values), DataPageOffset: 4,
			TotalUncompressedSize: int64(p.unpacked), TotalCompressedSize: int64(len(page)),
		}}}}},
	}))
}

func TestASmallParquetFileCannotAskForAllMemory(t *testing.T) {
	t.Parallel()
	const (
		value         = "\x02\x00\x00\x00ok"
		limit, excess = "more than 1.0 GB of memory", "more values than its header says"
	)
	billions := varint((1<<31-1)<<1) + "\x01"
	// Each value is the one before it and one more byte.
	const growing = 100_000
	prefixes := make([]int32, growing)
	for i := range prefixes {
		prefixes[i] = int32(i)
	}
	deltas, _ := parquet.DeltaBinaryPacked.EncodeInt32(nil, prefixes)
	nested := make([]format.SchemaElement, 50_000)
	for i := range nested {
		nested[i] = format.SchemaElement{Name: "a", NumChildren: thrift.New[int32](1)}
	}
	cases := [][2]string{
		{onePage{values: 1, unpacked: 6, body: value}.String(), "a / ok"},
		{onePage{values: 1, unpacked: 2e9, codec: format.Snappy, body: value}.String(), limit},
		{onePage{values: 2e9, unpacked: 6, body: value}.String(), limit},
		{onePage{values: 1, unpacked: 6, codec: format.Lz4Raw, body: "\xff\xff\xff"}.String(), "damaged"},
		{onePage{values: 1, unpacked: 6, codec: format.Snappy, body: varint(4e9) + value}.String(), "unpacks to more"},
		{onePage{values: 1, unpacked: 6, optional: true, body: "\x3c\x00\x00\x00" + strings.Repeat(billions, 10) + value}.String(), excess},
		{onePage{values: 1, unpacked: 6, encoding: format.RLEDictionary, body: "\x01" + billions}.String(), excess},
		{onePage{values: 1, unpacked: 6, encoding: format.DeltaLengthByteArray, body: "\x80\x01\x04" + varint(2e9) + "\x00"}.String(), excess},
		{onePage{values: growing, unpacked: 6, encoding: format.DeltaByteArray, body: string(deltas)}.String(), limit},
		{parquetOf("", "\x49\xfc"+varint(2e9)+"\x00"), "damaged"},
		{parquetOf("", "\x49\xfc"+varint(2e6)+strings.Repeat("\x00", 2e6+1)), limit},
		{parquetOf("", strings.Repeat("\x1c", 1e6)), "nested impossibly deep"},
		{parquetOf("", thriftOf(&format.FileMetaData{Schema: nested})), "nested impossibly deep"},
	}
	for _, codec := range []format.CompressionCodec{format.Snappy, format.Gzip, format.Brotli, format.Zstd, format.Lz4Raw} {
		packed, _ := parquet.LookupCompressionCodec(codec).Encode(nil, []byte(value+strings.Repeat("\x00", 1000)))
		cases = append(cases, [2]string{onePage{values: 1, unpacked: 6, codec: codec, body: string(packed)}.String(), "damaged"})
	}
	dir := t.TempDir()
	for _, c := range cases {
		testenv.Contains(t, read(write(t, dir, "a.parquet", c[0]), Options{}), c[1])
	}
}
