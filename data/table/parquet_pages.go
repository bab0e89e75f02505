package table

import (
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// harmless is a size or a count that is taken on trust, since some writers get the footer's totals wrong.
const harmless = 16 << 20

// pageBudget is shared by the columns of one walk.
type pageBudget struct {
	taken int64
	// packed and unpacked are room for the page that is being checked.
	packed, unpacked []byte
}

// pageCheck goes ahead of the library through the pages of one column chunk.
type pageCheck struct {
	leaf   *parquet.Column
	chunk  *format.ColumnMetaData
	rest   *io.SectionReader
	budget *pageBudget
	// held is what its latest page takes of the budget. A dictionary is never given back.
	held int64
}

func newPageCheck(file io.ReaderAt, leaf *parquet.Column, chunk *format.ColumnMetaData, budget *pageBudget) pageCheck {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	return pageCheck{leaf: leaf, chunk: chunk, rest: io.NewSectionReader(file, start, chunk.TotalCompressedSize), budget: budget}
}

// next fails unless the next page of values, and any dictionary before it, are safe to decode.
func (p *pageCheck) next() error {
	p.budget.taken -= p.held
	for p.held = 0; p.rest.Size() != 0; p.held = 0 {
		header, start, err := p.header()
		if err != nil {
			return err
		}
		if err := p.check(header, start); err != nil {
			return err
		}
		file, offset, length := p.rest.Outer()
		size := start + int64(header.CompressedPageSize)
		if p.rest = io.NewSectionReader(file, offset+size, length-size); header.Type != format.DictionaryPage {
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
		length, err := weighThrift(data[:read])
		if err == nil {
			err = thrift.Unmarshal(new(thrift.CompactProtocol), data[:length], &header)
			return header, int64(length), err
		} else if read < len(data) || size >= longest {
			return header, 0, errors.New("a page has no header")
		}
	}
}

func (p *pageCheck) take(size int64) error {
	p.held += size
	if p.budget.taken += size; p.budget.taken > mostDecoded {
		return tooLarge("its pages")
	}
	return nil
}

func (p *pageCheck) check(header format.PageHeader, start int64) error {
	v1, v2, dictionary := header.DataPageHeader.V, header.DataPageHeaderV2.V, header.DictionaryPageHeader.V
	packed, unpacked := int64(header.CompressedPageSize), int64(header.UncompressedPageSize)
	values := int64(max(v1.NumValues, v2.NumValues, dictionary.NumValues))
	if min(packed, unpacked) < 0 || start+packed > p.rest.Size() || unpacked > max(p.chunk.TotalUncompressedSize, harmless) || values > max(p.chunk.NumValues, unpacked, harmless) {
		return errors.New("a page is larger than its column")
	}
	if err := p.take(max(packed, unpacked, values, int64(p.leaf.Type().EstimateSize(int(values))))); err != nil {
		return err
	}
	body := slices.Grow(p.budget.packed[:0], int(packed))[:packed]
	if read, _ := p.rest.ReadAt(body, start); read < len(body) {
		return errors.New("a page lies outside the file")
	}
	p.budget.packed = body
	page := &pageData{most: uint64(values)}
	switch header.Type {
	case format.DataPage:
		page.rest, page.err = p.unpack(body, unpacked)
		if p.leaf.MaxRepetitionLevel() > 0 {
			page.passLevels(page.cutCounted(), p.leaf.MaxRepetitionLevel(), v1.RepetitionLevelEncoding)
		}
		if p.leaf.MaxDefinitionLevel() > 0 {
			page.passLevels(page.cutCounted(), p.leaf.MaxDefinitionLevel(), v1.DefinitionLevelEncoding)
		}
		page.passValues(v1.Encoding)
	case format.DataPageV2:
		page.rest = body
		page.passLevels(page.cut(uint64(v2.RepetitionLevelsByteLength)), p.leaf.MaxRepetitionLevel(), format.RLE)
		page.passLevels(page.cut(uint64(v2.DefinitionLevelsByteLength)), p.leaf.MaxDefinitionLevel(), format.RLE)
		if page.err == nil && (v2.IsCompressed.V || !v2.IsCompressed.Valid) {
			page.rest, page.err = p.unpack(page.rest, unpacked)
		}
		page.passValues(v2.Encoding)
	default:
		page.rest, page.err = p.unpack(body, unpacked)
		if dictionary.Encoding != format.PlainDictionary { //nolint:staticcheck // writers still use it
			page.passValues(dictionary.Encoding)
		}
	}
	if page.err != nil {
		return page.err
	}
	return p.take(page.repeated)
}

// unpack uses the codec that the library will, which is that of the column's first chunk.
func (p *pageCheck) unpack(packed []byte, most int64) ([]byte, error) {
	p.budget.unpacked = slices.Grow(p.budget.unpacked[:0], int(most)+1)
	return unpackPage(p.leaf.Compression().CompressionCodec(), p.budget.unpacked[:most+1:most+1], packed)
}
