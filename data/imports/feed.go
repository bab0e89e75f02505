package imports

import (
	"context"
	"errors"
	"io"
	"sync"

	"omicos/internal/filehash"
	"omicos/internal/op"
)

// feed carries a client's standard input to its import. Only the client's word ends it properly.
type feed struct {
	reader *io.PipeReader
	writer *io.PipeWriter

	mu     sync.Mutex
	offset int64
}

func (j *job) expectFeed(call op.Call) {
	if j.Source != Stdin {
		return
	}
	f := new(feed)
	f.reader, f.writer = io.Pipe()
	context.AfterFunc(call.Connection, func() {
		_ = f.writer.CloseWithError(errors.New("the input was cut off; to resume, run the same import again with the same input"))
	})
	j.feed = f
}

func (s *Service) takeFeed(_ op.Call, in FeedInput) (none op.None, err error) {
	var f *feed
	s.mu.Lock()
	if j := s.jobs[in.ID]; j != nil {
		f = j.feed
	}
	s.mu.Unlock()
	stopped := op.Errorf(op.Conflict, "the import takes no more input")
	if f == nil {
		return none, stopped
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if in.Offset != f.offset {
		return none, op.Errorf(op.Invalid, "the next piece starts at byte %d, not %d", f.offset, in.Offset)
	}
	if _, err := f.writer.Write(in.Data); err != nil {
		return none, stopped
	}
	if f.offset += int64(len(in.Data)); in.End {
		err = f.writer.Close()
	}
	return none, err
}

// Send gives an import from Stdin its input, and then says that this was all, unless reading
// it failed. If the import stops early, Send returns nil, and the receipt says why.
func Send(ctx context.Context, client op.Client, id string, input io.Reader) error {
	in, buffer := FeedInput{ID: id}, make([]byte, filehash.PieceSize)
	for ; !in.End; in.Offset += int64(len(in.Data)) {
		n, readErr := filehash.Fill(input, buffer)
		in.Data, in.End = buffer[:n], errors.Is(readErr, io.EOF)
		switch _, err := OpFeed.Call(ctx, client, in); {
		case op.CodeOf(err) == op.Conflict:
			return nil
		case err != nil:
			return err
		case readErr != nil && !in.End:
			return readErr
		}
	}
	return nil
}
