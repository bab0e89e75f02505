package supervisor

import (
	"io"
	"sync"

	"omicos/kernel/frame"
)

// spoolLimit is how far the owner may fall behind before a Jupyter kernel is left to drop output.
const spoolLimit = 256 << 20

// spool queues frames for the owner. A Jupyter kernel does not wait for a slow reader, so we cannot either.
type spool struct {
	changed *sync.Cond
	waiting []byte
	closed  bool
	drained chan error
}

func newSpool(owner io.Writer) *spool {
	s := &spool{changed: sync.NewCond(new(sync.Mutex)), drained: make(chan error)}
	go func() {
		var err error
		for frames := s.take(); frames != nil; frames = s.take() {
			_, err = owner.Write(frames)
		}
		s.drained <- err
	}()
	return s
}

func (s *spool) queue(kind frame.Kind, payload []byte) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for len(s.waiting) > spoolLimit {
		s.changed.Wait()
	}
	s.waiting = frame.Append(s.waiting, kind, payload)
	s.changed.Broadcast()
}

// take waits for frames, and returns nil after the last.
func (s *spool) take() (frames []byte) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for s.waiting == nil && !s.closed {
		s.changed.Wait()
	}
	frames, s.waiting = s.waiting, nil
	s.changed.Broadcast()
	return frames
}

// close waits until all is written.
func (s *spool) close() error {
	s.changed.L.Lock()
	s.closed = true
	s.changed.Broadcast()
	s.changed.L.Unlock()
	return <-s.drained
}
