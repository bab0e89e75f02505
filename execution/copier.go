package execution

import (
	"log"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"omicos/internal/project"
	"omicos/kernel"
	"omicos/store"
)

const (
	// copiesAtStop is how long a host that stops waits for copies.
	copiesAtStop = 5 * time.Second
	// DrawingMark ends a name in the inbox which says that copies are being drawn, perhaps on another node.
	DrawingMark = ".drawing"
	// staleMark is the age of one that was left by a crash.
	staleMark = 10 * time.Minute
)

// Copier leaves the copies of figures in a project's inbox, as kernels finish them. It needs no host.
type Copier struct {
	Project project.Project

	mu      sync.Mutex
	awaited map[string]bool
	writing sync.WaitGroup
}

// For gives the kernel.Request.Copy of an execution.
func (c *Copier) For(executionID string) func(kernel.Copy) {
	return func(outcome kernel.Copy) {
		c.mu.Lock()
		defer c.mu.Unlock()
		id := executionID + "." + outcome.Of
		if !outcome.Pending {
			c.settle(id, outcome)
			return
		}
		if c.awaited == nil {
			c.awaited = map[string]bool{}
		}
		if c.awaited[id] = true; makeInbox(c.Project) == nil {
			_ = os.WriteFile(c.mark(id), nil, 0o600)
		}
	}
}

func (c *Copier) mark(id string) string { return c.Project.Private(inboxFolder, id+DrawingMark) }

func (s *Service) beingDrawn(id string) bool {
	return slices.ContainsFunc(s.inboxes(), func(inbox string) bool {
		info, err := os.Stat(filepath.Join(inbox, id+DrawingMark))
		return err == nil && time.Since(info.ModTime()) < staleMark
	})
}

// settle writes in the background, since the kernel's output waits meanwhile.
func (c *Copier) settle(id string, outcome kernel.Copy) {
	if !c.awaited[id] {
		return // the cell showed the same image twice
	}
	c.awaited[id] = false
	p, mark := c.Project, c.mark(id)
	c.writing.Go(func() {
		later := &copied{store.Header{ID: id}, Forms{Note: outcome.Note}}
		journal := Journal{ID: id, Copies: []*copied{later}, Files: map[string][]byte{}}
		add := func(name, mime string, data []byte) {
			if hash := store.Hash(data); len(data) > 0 {
				later.Files, journal.Files[hash] = append(later.Files, Artifact{ID: name, Mime: mime, SHA256: hash, Bytes: len(data)}), data
			}
		}
		add("pdf", "application/pdf", outcome.PDF)
		add("svg", "image/svg+xml", outcome.SVG)
		if err := journal.write(p); err != nil {
			log.Printf("the copies of a figure are lost: %v", err)
		}
		_ = os.Remove(mark)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.awaited, id)
	})
}

func (c *Copier) busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.awaited) > 0
}

// Close waits a while for the copies that are still to come, and records that the rest never came.
func (c *Copier) Close(patience time.Duration) {
	for end := time.Now().Add(patience); c.busy() && time.Now().Before(end); {
		time.Sleep(20 * time.Millisecond)
	}
	c.mu.Lock()
	for id := range c.awaited {
		c.settle(id, kernel.Copy{Note: "no PDF or SVG copy: omicos stopped before they were drawn"})
	}
	c.mu.Unlock()
	c.writing.Wait()
}
