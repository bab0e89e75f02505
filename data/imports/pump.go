package imports

import (
	"context"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"sync"
)

const (
	// pieceSize bytes are read, written and hashed at a time.
	pieceSize = 1 << 20
	// chunkSize is the step in which a running import's offset advances.
	chunkSize = 4 << 20
)

// fill reads until the buffer is full. Unlike io.ReadFull, it keeps a proper end apart from a cut.
func fill(source io.Reader, buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = source.Read(buffer[filled:])
		filled += n
	}
	return filled, err
}

// pump gives each piece of source to take and then, while the next is being read, to digest.
// It returns nil only at the source's proper end.
func pump(ctx context.Context, source io.Reader, take func([]byte) error, digest func([]byte)) error {
	var digesting sync.WaitGroup
	defer digesting.Wait()
	for buffer, spare := make([]byte, pieceSize), make([]byte, pieceSize); ctx.Err() == nil; buffer, spare = spare, buffer {
		n, readErr := fill(source, buffer)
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

func hexSum(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)) }
