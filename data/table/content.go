package table

import (
	"bufio"
	"io"
	"sync"
)

// content is text that can be read from any offset.
type content interface {
	from(offset int64) io.ReadCloser
	// size may be a guess.
	size() int64
}

type plain struct{ *io.SectionReader }

func (p plain) size() int64 { return p.Size() }
func (p plain) from(offset int64) io.ReadCloser {
	return io.NopCloser(io.NewSectionReader(p, offset, p.Size()-offset))
}

func beginning(c content, size int64) ([]byte, error) {
	in := c.from(0)
	defer func() { _ = in.Close() }()
	return io.ReadAll(io.LimitReader(in, size))
}

// ending gives up to some bytes from before an offset.
func ending(file io.ReaderAt, offset, size int64) []byte {
	data := make([]byte, min(size, offset))
	read, _ := file.ReadAt(data, offset-int64(len(data)))
	return data[:read]
}

const (
	blockSize  = 128 << 10
	heldBlocks = 256
)

// decoded is content that can only be made from its start, such as gzip's.
// It keeps the latest blocks and one decoder, so that scrolling seldom starts over.
type decoded struct {
	source content
	decode func(io.Reader) (io.Reader, error)

	mutex  sync.Mutex
	blocks []block // oldest first
	parked *decoder
	// made is the most that a decoder has given, and taken what it read for that.
	made, taken int64
}

type block struct {
	start int64
	data  []byte
	err   error // after data
}

type decoder struct {
	in          io.Reader
	out         io.Reader
	made, taken int64
}

func (d *decoder) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 { // in may be decoded too
		n, err = d.in.Read(p)
	}
	d.taken += int64(n)
	return n, err
}

func (d *decoded) size() int64 {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return int64(float64(d.made) / float64(max(d.taken, 1)) * float64(d.source.size()))
}

func (d *decoded) from(offset int64) io.ReadCloser { return &decodedReader{decoded: d, offset: offset} }

type decodedReader struct {
	*decoded
	offset  int64
	block   block
	decoder *decoder
}

// Read gives nothing while it works towards its offset, so that its caller can give up.
func (r *decodedReader) Read(p []byte) (int, error) {
	start := r.offset - r.offset%blockSize
	if r.block.data == nil || r.block.start != start && r.block.err == nil {
		r.load(start)
	}
	if at := r.offset - r.block.start; at < int64(len(r.block.data)) {
		n := copy(p, r.block.data[at:])
		r.offset += int64(n)
		return n, nil
	}
	return 0, r.block.err
}

func (r *decodedReader) Close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.decoder != nil {
		r.parked, r.decoder = r.decoder, nil
	}
	return nil
}

// load gets the block at start, or else the next on the way there.
func (r *decodedReader) load(start int64) {
	if r.held(start) {
		return
	}
	d := r.decoder
	b := block{start: d.made, data: make([]byte, 0, blockSize)}
	if d.out == nil {
		d.in = r.source.from(0)
		d.out, b.err = r.decode(bufio.NewReaderSize(d, 16<<10))
	}
	for len(b.data) < blockSize && b.err == nil {
		var n int
		n, b.err = d.out.Read(b.data[len(b.data):blockSize])
		b.data = b.data[:len(b.data)+n]
	}
	if r.block, d.made = b, d.made+int64(len(b.data)); b.err != nil {
		r.decoder = nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if d.made > r.made {
		r.made, r.taken = d.made, d.taken
	}
	if r.blocks = append(r.blocks, b); len(r.blocks) > heldBlocks {
		r.blocks[0], r.blocks = block{}, r.blocks[1:]
	}
}

// held finds a block, or else readies the decoder that is nearest to it.
func (r *decodedReader) held(start int64) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, b := range r.blocks {
		if b.start == start {
			r.block = b
			return true
		}
	}
	if p := r.parked; p != nil && p.made <= start && (r.decoder == nil || p.made > r.decoder.made) {
		r.decoder, r.parked = p, nil
	}
	if r.decoder == nil {
		r.decoder = &decoder{}
	}
	return false
}

// readerFunc makes a function an io.Reader.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// produced reads what next appends, a piece at a time.
func produced(next func([]byte) ([]byte, error)) io.Reader {
	var buffer, unread []byte
	var err error
	return readerFunc(func(p []byte) (int, error) {
		if len(unread) == 0 && err == nil {
			buffer, err = next(buffer[:0])
			unread = buffer
		}
		n := copy(p, unread)
		if unread = unread[n:]; len(unread) > 0 {
			return n, nil
		}
		return n, err
	})
}
