package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"os"

	"golang.org/x/sys/unix"
)

// A survey reads bbolt's pages with every bound checked. bbolt itself trusts them: on a damaged one it
// may crash, loop or overwrite live data, and it passes over a damaged header to an older commit in silence.
type survey struct {
	file     []byte
	pageSize int
	// uses has an element for each page of the last commit.
	uses     []use
	problems []string
	// treeKnown and freeKnown say which of the uses can be relied on.
	treeKnown, freeKnown bool
}

type use byte

const (
	unused use = iota
	inTree
	free
)

// bbolt's layout, in the machine's byte order.
const (
	pageHeader, elementSize, bucketHeader = 16, 16, 16
	branchPage, leafPage, freeListPage    = 0x01, 0x02, 0x10
	boltMagic, metaSize                   = 0xED0CDAED, 64
	deepest                               = 64
)

var native = binary.NativeEndian

// mapped lends the bytes of a file.
func mapped(file *os.File, use func([]byte) error) error {
	info, err := file.Stat()
	if err != nil {
		return err
	} else if info.Size() == 0 {
		return use(nil)
	}
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	return errors.Join(guarded(func() error { return use(data) }), unix.Munmap(data))
}

// pageProblems needs a file to which nothing is being committed.
func pageProblems(file *os.File) (problems []string, err error) {
	err = mapped(file, func(data []byte) error {
		problems = surveyOf(data).problems
		return nil
	})
	return problems, err
}

func (s *survey) addf(format string, args ...any) {
	s.problems = append(s.problems, fmt.Sprintf(format, args...))
}

// metaAt returns the header of a commit, or nil if none is intact there.
func metaAt(file []byte, offset int) []byte {
	if offset += pageHeader; len(file) < offset+metaSize {
		return nil
	}
	meta, sum := file[offset:][:metaSize], fnv.New64a()
	_, _ = sum.Write(meta[:metaSize-8])
	if native.Uint32(meta) != boltMagic || native.Uint32(meta[8:]) < 512 || sum.Sum64() != native.Uint64(meta[metaSize-8:]) {
		return nil
	}
	return meta
}

func surveyOf(file []byte) *survey {
	s := &survey{file: file}
	meta := metaAt(file, 0)
	var other []byte
	if meta != nil {
		s.pageSize = int(native.Uint32(meta[8:]))
		other = metaAt(file, s.pageSize)
	}
	if other == nil {
		s.addf("its header cannot be read")
		return s
	}
	if native.Uint64(other[48:]) > native.Uint64(meta[48:]) {
		meta = other
	}
	root, freeList, pages := native.Uint64(meta[16:]), native.Uint64(meta[32:]), native.Uint64(meta[40:])
	if present := uint64(len(file) / s.pageSize); present < pages {
		s.addf("it is cut short, to %d of %d pages", present, pages)
		pages = present
	}
	s.uses = make([]use, pages)
	s.walk(root, nil, nil, 0)
	s.treeKnown = len(s.problems) == 0
	if s.freeKnown = s.readFreeList(freeList); !s.freeKnown {
		s.addf("its list of free pages cannot be read, or names a page in use")
	} else if s.treeKnown {
		for id := 2; id < len(s.uses) && s.treeKnown; id++ {
			if s.uses[id] == unused {
				s.addf("page %d is neither in use nor free", id)
				s.treeKnown, s.freeKnown = false, false
			}
		}
	}
	return s
}

// take returns a page with its overflow, or nil if it is not there or has another use.
func (s *survey) take(id uint64, as use) []byte {
	if id < 2 || id >= uint64(len(s.uses)) {
		return nil
	}
	page := s.file[int(id)*s.pageSize:]
	end := id + 1 + uint64(native.Uint32(page[12:]))
	if native.Uint64(page) != id || end > uint64(len(s.uses)) {
		return nil
	}
	for at := id; at < end; at++ {
		if s.uses[at] != unused {
			return nil
		}
		s.uses[at] = as
	}
	return page[:int(end-id)*s.pageSize]
}

func (s *survey) walk(id uint64, from, below []byte, depth int) {
	if page := s.take(id, inTree); page == nil || !s.elements(page, from, below, depth+1) {
		s.addf("page %d cannot be read", id)
	}
}

// elements reports whether a page's entries lie inside it, with their keys in order and in range.
func (s *survey) elements(page, from, below []byte, depth int) bool {
	kind, count := native.Uint16(page[8:]), int(native.Uint16(page[10:]))
	if kind != leafPage && (kind != branchPage || count == 0) || pageHeader+count*elementSize > len(page) || depth > deepest {
		return false
	}
	var child uint64
	next := pageHeader + count*elementSize
	for i := range count {
		at := pageHeader + i*elementSize
		field := func(n int) int { return int(native.Uint32(page[at+4*n:])) }
		flags, start, keySize, valueSize := field(0), at+field(1), field(2), field(3)
		if kind == branchPage {
			flags, start, keySize, valueSize = 0, at+field(0), field(1), 0
		}
		if flags > 1 || start != next || keySize == 0 || start+keySize+valueSize > len(page) {
			return false
		}
		next += keySize + valueSize
		key := page[start:][:keySize]
		if order := bytes.Compare(key, from); order < 0 || order == 0 && i > 0 || below != nil && bytes.Compare(key, below) >= 0 {
			return false
		}
		if flags == 1 && !s.bucket(page[start+keySize:next], depth) {
			return false
		}
		if kind == branchPage {
			if i > 0 {
				s.walk(child, from, key, depth)
			}
			child = native.Uint64(page[at+8:])
		}
		from = key
	}
	if kind == branchPage {
		s.walk(child, from, below, depth)
	}
	return true
}

// bucket follows a value that is a bucket: the number of its first page, or a small page of its own.
func (s *survey) bucket(value []byte, depth int) bool {
	if len(value) == bucketHeader {
		s.walk(native.Uint64(value), nil, nil, depth)
		return true
	}
	return len(value) >= bucketHeader+pageHeader && native.Uint64(value) == 0 &&
		native.Uint16(value[bucketHeader+8:]) == leafPage && s.elements(value[bucketHeader:], nil, nil, depth+1)
}

func (s *survey) readFreeList(id uint64) bool {
	page := s.take(id, free)
	if page == nil || native.Uint16(page[8:]) != freeListPage {
		return false
	}
	count, ids := uint64(native.Uint16(page[10:])), page[pageHeader:]
	if count == 0xFFFF {
		count, ids = native.Uint64(ids), ids[8:]
	}
	if count > uint64(len(ids)/8) {
		return false
	}
	for i := range count {
		id := native.Uint64(ids[8*i:])
		if id < 2 || id >= uint64(len(s.uses)) || s.uses[id] != unused {
			return false
		}
		s.uses[id] = free
	}
	return true
}

// current reports whether the byte at offset may belong to the last commit.
func (s *survey) current(offset int) bool {
	if !s.treeKnown && !s.freeKnown {
		return true
	}
	id := offset / s.pageSize
	return id < len(s.uses) && (s.uses[id] == inTree || !s.treeKnown && s.uses[id] == unused)
}
