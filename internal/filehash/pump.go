package filehash

import (
	"context"
	"errors"
	"io"
	"sync"
)

// PieceSize bytes are read, written and hashed at a time.
const PieceSize = 1 << 20

var pieces = sync.Pool{New: func() any { return new([2][PieceSize]byte) }}

// Fill reads until the buffer is full. Unlike io.ReadFull, it keeps a proper end apart from a cut.
func Fill(source io.Reader, buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = source.Read(buffer[filled:])
		filled += n
	}
	return filled, err
}

// Pump gives each piece of source to take and then, while the next is being read, to digest.
// It returns nil only at the source's proper end.
func Pump(ctx context.Context, source io.Reader, take func([]byte) error, digest func([]byte)) error {
	pair := pieces.Get().(*[2][PieceSize]byte)
	defer pieces.Put(pair)
	var digesting sync.WaitGroup
	defer digesting.Wait()
	for buffer, spare := pair[0][:], pair[1][:]; ctx.Err() == nil; buffer, spare = spare, buffer {
		n, readErr := Fill(source, buffer)
		if err := take(buffer[:n]); err != nil {
			return err
		}
		digesting.Wait()
		piece := buffer[:n]
		if digesting.Go(func() { digest(piece) }); errors.Is(readErr, io.EOF) {
			return nil
		} else if readErr != nil && ctx.Err() == nil {
			return readErr
		}
	}
	return context.Cause(ctx)
}
