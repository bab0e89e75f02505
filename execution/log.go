package execution

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/store"
)

const (
	// LogsFolder holds the outputs that are too long for their receipts.
	LogsFolder = "outputs"
	// inlineLog is the size up to which a short run's output stays in its receipt, and needs no file.
	inlineLog = 16 << 10
	// spillSize is how much output waits in memory between writes.
	spillSize = 1 << 20
	// MaxLogBytes stops a runaway loop from filling the disk.
	MaxLogBytes = 2_000_000_000
	// maxUnwritten bounds the memory that output takes while the disk is full.
	maxUnwritten = 256 << 20
	readAtOnce   = 1 << 20
)

// outputLog is an execution's whole output, a line of JSON for each piece. It is not safe for concurrent use.
type outputLog struct {
	ledger  *store.Store
	id      string
	file    *os.File
	written int64
	pending []byte
	full    bool
	// end is what the receipt has of a log whose file may be gone.
	end string
}

// LogName is the name of an execution's file in LogsFolder.
func LogName(id string) string { return id + ".jsonl" }

func (l *outputLog) path() string { return l.ledger.Path(LogsFolder, LogName(l.id)) }

func (l *outputLog) size() int64 { return l.written + int64(len(l.pending)) }

func (l *outputLog) add(output kernel.Output) {
	switch {
	case output.Type == kernel.Error, output.Type == kernel.InputRequest:
	case l.full:
		return
	case l.size() > MaxLogBytes || len(l.pending) > maxUnwritten:
		l.full = true
		output = kernel.Notice("output after the first " + human.Bytes(l.size()) + " is not kept; the receipt has its end")
	}
	l.pending = append(append(l.pending, jsonx.Raw(output)...), '\n')
	if len(l.pending) > spillSize {
		_ = l.write() // tried again, and reported, when the execution ends
	}
}

// write moves what is pending to the file, where it survives the host.
func (l *outputLog) write() (err error) {
	if len(l.pending) == 0 {
		return nil
	}
	if l.file == nil {
		if err := l.ledger.MakeFolder(LogsFolder); err != nil {
			return err
		}
		if l.file, err = os.OpenFile(l.path(), os.O_WRONLY|os.O_CREATE, 0o600); err != nil {
			return err
		}
	}
	if _, err := l.file.WriteAt(l.pending, l.written); err != nil {
		return err
	}
	l.written, l.pending = l.size(), l.pending[:0]
	return nil
}

// seal makes the log durable, in r itself if it is short.
func (l *outputLog) seal(r *record) error {
	if l.file == nil && len(l.pending) <= inlineLog {
		r.Log = string(l.pending)
		return nil
	}
	if err := l.write(); err != nil {
		return err
	}
	if err := l.file.Sync(); err != nil {
		return err
	}
	atomicfile.SyncDir(filepath.Dir(l.path()))
	r.LogBytes = l.written
	return nil
}

func (l *outputLog) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}

// storedLog reopens the log of an execution that has ended, for reading.
func storedLog(ledger *store.Store, r *record) *outputLog {
	log := &outputLog{ledger: ledger, id: r.ID, written: r.LogBytes, pending: []byte(r.Log), end: r.Output}
	if log.size() == 0 && r.Output != "" {
		// A headless run's outputs are in its notebook; its receipt has their text.
		log.pending = append(jsonx.Raw(kernel.Output{Type: kernel.Stream, Name: kernel.Stdout, Text: r.Output}), '\n')
	}
	return log
}

// read returns some outputs from offset on, and the offset after them.
func (l *outputLog) read(offset int64) ([]kernel.Output, int64, error) {
	var source io.Reader
	if offset >= l.written {
		source = bytes.NewReader(l.pending[min(offset, l.size())-l.written:])
	} else {
		file, err := os.Open(l.path())
		if errors.Is(err, fs.ErrNotExist) {
			end := kernel.Output{Type: kernel.Stream, Name: kernel.Stdout, Text: l.end}
			return []kernel.Output{kernel.Notice("the file with this output has been removed; this is the end of its text"), end}, l.written, nil
		} else if err != nil {
			return nil, offset, err
		}
		defer func() { _ = file.Close() }()
		source = io.NewSectionReader(file, offset, l.written-offset)
	}
	var outputs []kernel.Output
	lines := bufio.NewReader(source)
	for start := offset; offset-start < readAtOnce; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, offset, err
		}
		if len(line) == 0 {
			return outputs, max(offset, l.written), nil
		}
		// A line that a crash cut short is passed over.
		var output kernel.Output
		if offset += int64(len(line)); jsonx.Unmarshal(line, &output) == nil {
			outputs = append(outputs, output)
		}
	}
	return outputs, offset, nil
}

// each gives visit, in order, the outputs that begin at or after offset.
func (l *outputLog) each(offset int64, visit func(kernel.Output)) error {
	for offset < l.size() {
		outputs, next, err := l.read(offset)
		if err != nil {
			return err
		}
		for _, output := range outputs {
			visit(output)
		}
		offset = next
	}
	return nil
}
