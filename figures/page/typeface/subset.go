package typeface

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

const headerSize, entrySize = 12, 16

var errOutlines = errors.New("the font's outlines are damaged")

// Embed returns the font program for some glyphs, and its name. Glyphs keep their indexes.
func (f *Face) Embed(glyphs []Glyph) (program []byte, name string, err error) {
	if f.KeyedByCID() {
		return f.tables["CFF "], f.Name, nil
	} else if f.whole {
		return f.data, f.Name, nil
	}
	kept, wanted := map[int][]byte{}, []int{0}
	for _, glyph := range glyphs {
		wanted = append(wanted, int(glyph.Index))
	}
	for i := 0; i < len(wanted); i++ {
		if _, done := kept[wanted[i]]; !done {
			if kept[wanted[i]], err = f.outline(wanted[i]); err != nil {
				return nil, "", err
			}
			wanted = append(wanted, components(kept[wanted[i]])...)
		}
	}
	var outlines, offsets []byte
	for index := range f.NumGlyphs() + 1 {
		offsets = binary.BigEndian.AppendUint32(offsets, uint32(len(outlines)))
		outlines = append(outlines, padded(kept[index])...)
	}
	head := slices.Clone(f.tables["head"])
	clear(head[8:12]) // the file's checksum
	head[51] = 1      // long offsets
	program = f.write(map[string][]byte{"glyf": outlines, "loca": offsets, "head": head})
	tag := sha256.Sum256(program)
	for i := range tag {
		tag[i] = 'A' + tag[i]%26
	}
	return program, string(tag[:6]) + "+" + f.Name, nil
}

func (f *Face) outline(index int) ([]byte, error) {
	offsets, outlines := f.tables["loca"], f.tables["glyf"]
	offset := func(i int) int { return 2 * int(binary.BigEndian.Uint16(offsets[2*i:])) }
	if f.tables["head"][51] != 0 {
		offset = func(i int) int { return int(binary.BigEndian.Uint32(offsets[4*i:])) }
	}
	if index >= f.NumGlyphs() || offset(index) > offset(index+1) || offset(index+1) > len(outlines) {
		return nil, errOutlines
	}
	return outlines[offset(index):offset(index+1)], nil
}

// components are the glyphs that a composite one is made of.
func components(outline []byte) (indexes []int) {
	const wideArguments, oneScale, more, twoScales, matrix = 0x01, 0x08, 0x20, 0x40, 0x80
	for at, goOn := 10, len(outline) > 0 && int8(outline[0]) < 0; goOn && at+4 <= len(outline); {
		flags := int(binary.BigEndian.Uint16(outline[at:]))
		indexes = append(indexes, int(binary.BigEndian.Uint16(outline[at+2:])))
		at += 6 + 2*(flags&wideArguments) + 2*(flags&oneScale/oneScale) + 4*(flags&twoScales/twoScales) + 8*(flags&matrix/matrix)
		goOn = flags&more != 0
	}
	return indexes
}

// write makes a font of the tables that PDF asks for, with some replaced.
func (f *Face) write(replaced map[string][]byte) []byte {
	names := slices.DeleteFunc([]string{"cvt ", "fpgm", "glyf", "head", "hhea", "hmtx", "loca", "maxp", "prep"}, func(name string) bool { return f.tables[name] == nil })
	power := bits.Len(uint(len(names))) - 1
	var directory, body []byte
	for _, number := range []int{1, 0, len(names), entrySize << power, power, entrySize * (len(names) - 1<<power)} {
		directory = binary.BigEndian.AppendUint16(directory, uint16(number))
	}
	for _, name := range names {
		table, ok := replaced[name]
		if !ok {
			table = f.tables[name]
		}
		var sum uint32
		for word := range slices.Chunk(padded(table), 4) {
			sum += binary.BigEndian.Uint32(word)
		}
		directory = append(directory, name...)
		for _, number := range []uint32{sum, uint32(headerSize + entrySize*len(names) + len(body)), uint32(len(table))} {
			directory = binary.BigEndian.AppendUint32(directory, number)
		}
		body = append(body, padded(table)...)
	}
	return append(directory, body...)
}

func padded(data []byte) []byte { return slices.Concat(data, make([]byte, -len(data)&3)) }
