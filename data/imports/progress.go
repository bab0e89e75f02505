package imports

import (
	"io"
	"strings"
	"sync"
	"time"

	"omicos/internal/human"
)

// Progress is how far a running import is with its present step.
type Progress struct {
	// Checking is set while bytes that it already has are being hashed.
	Checking bool  `json:"checking,omitzero"`
	Done     int64 `json:"done"`
	// Of is zero if it is not known.
	Of             int64 `json:"of,omitzero"`
	BytesPerSecond int64 `json:"bytesPerSecond"`
	SecondsLeft    int64 `json:"secondsLeft,omitzero"`
}

// Left words SecondsLeft.
func (p Progress) Left() string {
	return strings.Replace(human.Duration(time.Duration(p.SecondsLeft)*time.Second), ".0", "", 1)
}

// meter measures one step. The rate is that of the last one or two windows.
type meter struct {
	mu           sync.Mutex
	progress     Progress
	older, newer sample
}

type sample struct {
	at   time.Time
	done int64
}

const rateWindow = 5 * time.Second

// begin starts a step, whose progress is what is read from the returned reader.
func (m *meter) begin(step Progress, source io.Reader) io.Reader {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.progress, m.newer = step, sample{time.Now(), step.Done}
	m.older = m.newer
	return io.TeeReader(source, m)
}

func (m *meter) Write(piece []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.progress.Done += int64(len(piece)); time.Since(m.newer.at) > rateWindow {
		m.older, m.newer = m.newer, sample{time.Now(), m.progress.Done}
	}
	return len(piece), nil
}

func (m *meter) read() *Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.progress
	p.BytesPerSecond = int64(float64(p.Done-m.older.done) / max(time.Since(m.older.at).Seconds(), 1e-3))
	if p.BytesPerSecond > 0 && p.Of > p.Done {
		p.SecondsLeft = (p.Of-p.Done)/p.BytesPerSecond + 1
	}
	return &p
}
