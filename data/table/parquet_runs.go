package table

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// pageData passes over an unpacked page, and counts the values that its runs and deltas stand for: a few bytes can ask for billions.
type pageData struct {
	rest []byte
	// most is how many values the page's header gives.
	most uint64
	// repeated counts the bytes that values take from those before them.
	repeated int64
	err      error
}

func (p *pageData) fail(why string) { p.rest, p.err = nil, cmp.Or(p.err, errors.New(why)) }

// expect lets a writer fill its last run up.
func (p *pageData) expect(count uint64) {
	const padding = 1 << 16
	if count > p.most+padding {
		p.fail("a page has more values than its header says")
	}
}

// cut gives less if the page ends early, which the library judges.
func (p *pageData) cut(size uint64) (part []byte) {
	size = min(size, uint64(len(p.rest)))
	part, p.rest = p.rest[:size], p.rest[size:]
	return part
}

// cutCounted gives a part that begins with its size.
func (p *pageData) cutCounted() []byte {
	var size [4]byte
	copy(size[:], p.cut(4))
	return p.cut(uint64(binary.LittleEndian.Uint32(size[:])))
}

func (p *pageData) number() uint64 {
	value, size := binary.Uvarint(p.rest)
	if size <= 0 {
		p.fail("a page ends within a number")
		return 0
	}
	p.rest = p.rest[size:]
	return value
}

func (p *pageData) passLevels(levels []byte, highest int, encoding format.Encoding) {
	if highest > 0 && encoding == format.RLE {
		p.passRuns(levels, uint64(bits.Len(uint(highest))))
	}
}

func (p *pageData) passValues(encoding format.Encoding) {
	switch encoding {
	case format.RLE:
		p.passRuns(p.cutCounted(), 1)
	case format.RLEDictionary, format.PlainDictionary: //nolint:staticcheck // writers still use it
		if width := p.cut(1); len(width) == 1 {
			p.passRuns(p.rest, uint64(width[0]))
		}
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		p.passDeltas()
	case format.DeltaByteArray:
		prefixes := p.rest
		p.passDeltas()
		if p.passDeltas(); p.err == nil {
			var lengths []int32
			lengths, p.err = parquet.DeltaBinaryPacked.DecodeInt32(nil, prefixes)
			for _, length := range lengths {
				p.repeated += int64(max(length, 0))
			}
		}
	}
}

// passRuns reads runs of one value, and of groups of eight values, that have a width in bits.
func (p *pageData) passRuns(data []byte, width uint64) {
	runs := pageData{rest: data, most: p.most}
	for total := uint64(0); len(runs.rest) > 0; runs.expect(total) {
		header := runs.number()
		count := min(header>>1, 1<<40)
		if header&1 == 1 {
			runs.cut(count * width)
			count *= 8
		} else if count > 0 {
			runs.cut((width + 7) / 8)
		}
		total += count
	}
	p.err = cmp.Or(p.err, runs.err)
}

func (p *pageData) passDeltas() {
	if len(p.rest) == 0 {
		return
	}
	block, parts, count, _ := p.number(), p.number(), p.number(), p.number()
	if p.expect(count); parts == 0 || block < parts {
		p.fail("a page has impossible blocks")
	}
	for passed := uint64(1); passed < count && len(p.rest) > 0; {
		p.number()
		for _, width := range p.cut(parts) {
			if passed < count {
				p.cut(block / parts * uint64(width) / 8)
				passed += block / parts
			}
		}
	}
}
