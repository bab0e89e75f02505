package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var cappedZstd = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true))
	return decoder
})

// unpackPage fails for a page that does not fit into room with a byte to spare. The library's own codecs would take more and more.
func unpackPage(codec format.CompressionCodec, room, packed []byte) (unpacked []byte, err error) {
	var size int
	var stream io.Reader
	switch codec {
	case format.Uncompressed:
		return packed, nil
	case format.Snappy:
		if size, err = snappy.DecodedLen(packed); size < len(room) {
			_, err = snappy.Decode(room, packed)
		}
	case format.Zstd:
		unpacked, err = cappedZstd().DecodeAll(packed, room[:0])
		size = len(unpacked)
	case format.Lz4Raw:
		size, err = lz4.UncompressBlock(packed, room[:len(room)-1])
	case format.Gzip:
		stream, err = gzip.NewReader(bytes.NewReader(packed))
	case format.Brotli:
		stream = brotli.NewReader(bytes.NewReader(packed))
	default:
		return nil, fmt.Errorf("the compression %s is not read", codec)
	}
	if stream != nil && err == nil {
		size, _ = io.ReadFull(stream, room) // the library reports an early end
	}
	if err != nil || size >= len(room) {
		return nil, cmp.Or(err, errors.New("a page unpacks to more than its header says"))
	}
	return room[:size], nil
}
