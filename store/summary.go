package store

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A summary has a bit for every four bytes in a row that a block of records has ever held, in any letter
// case. It lets a search pass over most blocks unread. A block gets one when the next begins.
const (
	blockSize    = 32
	summaryBytes = 2000
)

// grams gives the bits of a text. Those of IDs, hashes and times are left out, as they would set every bit.
func grams(text []byte) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		var gram uint32
		hexRun := 0
		for i, b := range text {
			b |= 0x20
			gram = gram<<8 | uint32(b)
			if hexRun++; (b < '0' || b > '9') && (b < 'a' || b > 'f') && b != '-' {
				hexRun = 0
			}
			if i >= 3 && hexRun < 4 && !yield(uint32(uint64(gram*0x9E3779B1)*(8*summaryBytes)>>32)) {
				return
			}
		}
	}
}

func summarize(summary, stored []byte) {
	for bit := range grams(stored[min(envelopeSize, len(stored)):]) {
		summary[bit/8] |= 1 << (bit % 8)
	}
}

// closeBlock makes the summary of a block to which no record will be added.
func (t Table[R]) closeBlock(tx Tx, block uint64) error {
	summary, count := make([]byte, summaryBytes), 0
	cursor := t.bucket(tx, orderPrefix).Cursor()
	for position, id := cursor.Seek(number(block * blockSize)); position != nil && binary.BigEndian.Uint64(position)/blockSize == block; position, id = cursor.Next() {
		summarize(summary, t.lookup(tx, recordsPrefix, id))
		count++
	}
	if count < blockSize/2 {
		return nil // a table whose records come and go must leave nothing behind
	}
	if _, err := tx.appended(summaryPrefix + t.Kind); err != nil {
		return err
	}
	return tx.put(summaryPrefix+t.Kind, number(block), summary)
}

// amendSummary adds a new revision of a record to its block's summary, if there is one.
func (t Table[R]) amendSummary(tx Tx, stored []byte) error {
	block := number(binary.BigEndian.Uint64(stored) / blockSize)
	old := tx.stored(summaryPrefix+t.Kind, block)
	if old == nil {
		return nil
	} else if !genuine(summaryPrefix+t.Kind, block, old) {
		return damagedf("the index of a %s has changed", t.Kind)
	}
	summary := bytes.Clone(unlabelled(old))
	if summarize(summary, stored); bytes.HasPrefix(old, summary) {
		return nil
	}
	return tx.put(summaryPrefix+t.Kind, block, summary)
}

// texts are in the JSON of every record that matches, in some letter case.
func (q Query[R]) texts() (texts [][]byte) {
	for _, text := range append(strings.FieldsFunc(q.Search, func(r rune) bool {
		return r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError || r >= utf8.RuneSelf && (unicode.SimpleFold(r) != r || unicode.ToLower(r) != r)
	}), q.Has...) {
		texts = append(texts, []byte(text))
	}
	return texts
}

// listed yields the position and ID of each record before a position, newest first. It may leave out those
// whose JSON lacks one of the texts in every letter case.
func (t Table[R]) listed(tx Tx, before uint64, texts ...[]byte) iter.Seq2[uint64, []byte] {
	var bits []uint32
	for _, text := range texts {
		bits = slices.AppendSeq(bits, grams(text))
	}
	summaries := t.bucket(tx, summaryPrefix)
	ruledOut := func(block uint64) bool {
		if summaries == nil || len(bits) == 0 {
			return false
		}
		stored := summaries.Get(number(block))
		summary := unlabelled(stored)
		return len(summary) == summaryBytes && slices.ContainsFunc(bits, func(bit uint32) bool { return summary[bit/8]&(1<<(bit%8)) == 0 }) &&
			genuine(summaryPrefix+t.Kind, number(block), stored)
	}
	return func(yield func(uint64, []byte) bool) {
		order := t.bucket(tx, orderPrefix)
		if order == nil {
			return
		}
		cursor := order.Cursor()
		below := func(position uint64) ([]byte, []byte) {
			if above, _ := cursor.Seek(number(position)); above == nil {
				return cursor.Last()
			}
			return cursor.Prev()
		}
		key, id := below(before)
		for judged := ^uint64(0); key != nil; {
			position := binary.BigEndian.Uint64(key)
			if block := position / blockSize; block != judged && ruledOut(block) {
				key, id = below(block * blockSize)
			} else if judged = block; yield(position, id) {
				key, id = cursor.Prev()
			} else {
				return
			}
		}
	}
}
