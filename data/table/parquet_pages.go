package table

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// harmless is a size or a count that is taken on trust, since some writers get the footer's totals wrong.
const harmless = 16 << 20

// pageCheck goes ahead of the library through the pages of one column chunk. That takes as much memory
// as a page's header asks for, and running out of it is no panic that could be recovered.
type pageCheck struct {
	chunk *format.ColumnMetaData
	rest  *io.SectionReader
}

func newPageCheck(file io.ReaderAt, chunk *format.ColumnMetaData) pageCheck {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	return pageCheck{chunk, io.NewSectionReader(file, start, chunk.TotalCompressedSize)}
}

// next compares the next page of values, and any dictionary before it, with what the footer says of the whole chunk.
func (p *pageCheck) next() error {
	for p.rest.Size() > 0 {
		header, size, err := p.header()
		if err != nil {
			return err
		}
		values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues)
		size += int64(header.CompressedPageSize)
		if header.CompressedPageSize < 0 || size > p.rest.Size() || int64(header.UncompressedPageSize) > max(p.chunk.TotalUncompressedSize, harmless) ||
			int64(values) > max(p.chunk.NumValues, harmless) || header.DictionaryPageHeader.V.NumValues > max(header.UncompressedPageSize, harmless) {
			return errors.New("a page is larger than its column")
		}
		file, start, length := p.rest.Outer()
		if p.rest = io.NewSectionReader(file, start+size, length-size); header.Type != format.DictionaryPage {
			break
		}
	}
	return nil
}

// header also gives the header's own size, which only decoding it tells.
func (p *pageCheck) header() (header format.PageHeader, size int64, err error) {
	const longest = 16 << 20
	for size = 1 << 10; ; size *= 16 {
		data := make([]byte, size)
		read, _ := p.rest.ReadAt(data, 0)
		in := new(thrift.CompactProtocol).NewReaderFromBytes(data[:read])
		if err = thrift.NewDecoder(in).Decode(&header); err == nil || read < len(data) || size >= longest {
			return header, int64(in.BytesRead()), err
		}
	}
}
