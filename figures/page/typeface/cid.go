package typeface

import (
	"encoding/binary"
	"errors"
)

// Code is what stands for a glyph in a PDF's text: its index or, in a CID-keyed font, its CID.
func (f *Face) Code(glyph Glyph) int {
	if int(glyph.Index) < len(f.cids) {
		return f.cids[glyph.Index]
	}
	return int(glyph.Index)
}

// KeyedByCID says that Embed gives the whole CFF table without its OpenType wrapper, inside which poppler takes a CID for an index.
func (f *Face) KeyedByCID() bool { return f.cids != nil }

// cidsOf reads the charset of a CFF table, which gives each glyph's CID. It returns nothing unless the font is CID-keyed.
func cidsOf(cff []byte, glyphs int) (cids []int, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("its CFF table is damaged")
		}
	}()
	_, afterNames := firstOfIndex(cff[cff[2]:])
	top, _ := firstOfIndex(afterNames)
	const charsetOperator, rosOperator = 15, 12<<8 | 30
	entries := lastOperands(top)
	if _, keyed := entries[rosOperator]; !keyed || entries[charsetOperator] <= 2 {
		return nil, nil
	}
	charset := cff[entries[charsetOperator]:]
	countSize := int(charset[0]) // formats 0, 1 and 2 give the length of a run in that many bytes
	for cids, charset = []int{0}, charset[1:]; len(cids) < glyphs; charset = charset[2+countSize:] {
		for i := range number(charset[2:2+countSize]) + 1 {
			cids = append(cids, number(charset[:2])+i)
		}
	}
	return cids, nil
}

func number(bigEndian []byte) (n int) {
	for _, b := range bigEndian {
		n = n<<8 | int(b)
	}
	return n
}

// firstOfIndex returns the first item of a CFF INDEX, and what follows the INDEX.
func firstOfIndex(index []byte) (first, rest []byte) {
	count, size := int(binary.BigEndian.Uint16(index)), int(index[2])
	offset := func(i int) int { return 2 + size*(count+1) + number(index[3+size*i:][:size]) }
	return index[offset(0):offset(1)], index[offset(count):]
}

// lastOperands reads a CFF DICT as far as offsets need: each operator's last operand, if that is positive and whole.
func lastOperands(dict []byte) map[int]int {
	entries, operand := map[int]int{}, 0
	for len(dict) > 0 {
		size := 1
		switch b := int(dict[0]); {
		case b == 12:
			entries[number(dict[:2])], size = operand, 2
		case b <= 21:
			entries[b] = operand
		case b == 28 || b == 29:
			size = 3 + 2*(b-28)
			operand = number(dict[1:size])
		case b == 30:
			for size = 2; dict[size-1]&0xf != 0xf; {
				size++
			}
		case b <= 246:
			operand = b - 139
		default:
			operand, size = (b-247)*256+int(dict[1])+108, 2
		}
		dict = dict[size:]
	}
	return entries
}
