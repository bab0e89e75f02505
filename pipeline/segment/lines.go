package segment

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"sync"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/kernel"
)

// LogPath is the file, in a Runner's Folder, that has a line for each kernel.Output of a task. A silent task has none.
func LogPath(folder, executionID string) string { return filepath.Join(folder, executionID+".jsonl") }

type logFile struct {
	path string

	mu   sync.Mutex
	file *os.File
	size int
	err  error
}

func (l *logFile) add(output kernel.Output) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A little over the limit is kept, so that the receipt says where it is cut.
	if l.err != nil || l.size > execution.MaxLogBytes+readAtOnce && output.Type != kernel.Error {
		return
	}
	if l.file == nil {
		if l.file, l.err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); l.err != nil {
			return
		}
	}
	line := append(jsonx.Raw(output), '\n')
	l.size += len(line)
	_, l.err = l.file.Write(line)
}

func (l *logFile) close() error {
	if l.file != nil {
		l.err = errors.Join(l.err, l.file.Close())
	}
	if l.err != nil {
		return fmt.Errorf("cannot keep its log: %w", l.err)
	}
	return nil
}

const readAtOnce = 1 << 20

// ReadLines decodes some whole lines from offset on, of a file that may be growing or not there yet.
func ReadLines[T any](path string, offset int64) (values []T, next int64, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, offset, nil
	} else if err != nil {
		return nil, offset, err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewReader(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	for next = offset; next-offset < readAtOnce; {
		line, err := lines.ReadBytes('\n')
		var value T
		// NFS may show a line before all of its bytes, so one that does not decode is tried again later.
		if err != nil || jsonx.Unmarshal(line, &value) != nil {
			break
		}
		values, next = append(values, value), next+int64(len(line))
	}
	return values, next, nil
}

// Outputs yields all that a log holds.
func Outputs(path string) iter.Seq[kernel.Output] {
	return func(yield func(kernel.Output) bool) {
		for outputs, offset, _ := ReadLines[kernel.Output](path, 0); len(outputs) > 0; outputs, offset, _ = ReadLines[kernel.Output](path, offset) {
			for _, output := range outputs {
				if !yield(output) {
					return
				}
			}
		}
	}
}
