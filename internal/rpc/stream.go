package rpc

import (
	"bufio"
	"io"
	"sync"

	"omicos/internal/jsonx"
)

// stream reads lines from one goroutine, and writes them from many.
type stream struct {
	conn    io.ReadWriteCloser
	lines   *bufio.Reader
	writing sync.Mutex
}

func newStream(conn io.ReadWriteCloser) *stream {
	return &stream{conn: conn, lines: bufio.NewReaderSize(conn, 32<<10)}
}

func (s *stream) read(v any) error {
	line, err := s.lines.ReadBytes('\n')
	if err != nil {
		return err
	}
	return jsonx.Unmarshal(line, v)
}

func (s *stream) write(v any) error {
	line, err := jsonx.Marshal(v)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err = s.conn.Write(append(line, '\n'))
	return err
}
