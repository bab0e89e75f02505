package anndata

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/kernel/driver"
	"omicos/kernel/frame"
)

// helper is a Python process that answers questions about files, a line of JSON each.
// It ends when its input closes, so it cannot outlive us.
type helper struct {
	// key is the Python that it was started for.
	key      string
	choice   kernel.Choice
	command  *exec.Cmd
	requests io.WriteCloser
	replies  *os.File
	lines    *bufio.Reader
	said     strings.Builder
}

func startHelper(ctx context.Context, python Python, key string) (*helper, error) {
	spec, choice, err := python.Launcher.Spec(ctx, kernel.Wish{Language: kernel.Python, Dir: python.Dir})
	if err != nil {
		return nil, err
	}
	code, err := driver.For(string(kernel.Python))
	if err != nil {
		return nil, err
	}
	h := &helper{key: key, choice: choice, command: exec.Command(spec.Command[0], "-c", string(code.Bootstrap))}
	// Nothing here multiplies matrices, and starting a thread for each of a login node's cores is slow.
	h.command.Env = append(spec.Env, "HDF5_USE_FILE_LOCKING=FALSE", "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1", "MPLBACKEND=Agg")
	h.command.Dir, h.command.Stderr, h.command.WaitDelay = nowhere, &h.said, time.Second
	replies, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	h.replies, h.lines, h.command.ExtraFiles = replies, bufio.NewReader(replies), []*os.File{theirs}
	if h.requests, err = h.command.StdinPipe(); err == nil {
		err = h.command.Start()
	}
	if err != nil {
		_ = replies.Close()
		return nil, err
	}
	defer context.AfterFunc(ctx, h.kill)()
	_ = frame.Write(h.requests, frame.Sources, code.Sources) // if it has died, the first question says why
	return h, nil
}

// ask ends the helper if it fails.
func (h *helper) ask(ctx context.Context, request []byte) ([]byte, error) {
	stop := context.AfterFunc(ctx, h.kill)
	_, _ = h.requests.Write(append(request, '\n'))
	line, err := h.lines.ReadBytes('\n')
	if stop() && err == nil {
		return line, nil
	}
	if h.end(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	said := strings.TrimSpace(h.said.String())
	return nil, fmt.Errorf("%s stopped (%s) while reading the file: %s", h.name(), h.command.ProcessState, said[strings.LastIndexByte(said, '\n')+1:])
}

func (h *helper) name() string {
	return fmt.Sprintf("%s, from %s,", h.choice.Command[0], h.choice.Origin)
}

func (h *helper) kill() {
	_ = h.command.Process.Kill()
	_ = h.replies.Close()
}

func (h *helper) end() {
	_ = h.requests.Close()
	// One that is failing may still be writing why.
	defer time.AfterFunc(time.Second, h.kill).Stop()
	_ = h.command.Wait()
	_ = h.replies.Close()
}

// Helpers lends Python processes, and keeps the last one for a while. The zero value is ready.
type Helpers struct {
	mu    sync.Mutex
	spare *helper
	timer *time.Timer
}

const spareFor = 30 * time.Second

// Close ends the spare process.
func (p *Helpers) Close() { p.keep(nil) }

func (p *Helpers) swap(next *helper) (last *helper) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if last, p.spare = p.spare, next; next != nil {
		p.timer = time.AfterFunc(spareFor, p.Close)
	}
	return last
}

func (p *Helpers) keep(h *helper) {
	if last := p.swap(h); last != nil {
		last.end()
	}
}

func (p *Helpers) borrow(ctx context.Context, python Python) (*helper, error) {
	key := string(jsonx.Raw(python))
	if spare := p.swap(nil); spare != nil && spare.key == key {
		return spare, nil
	} else if spare != nil {
		spare.end()
	}
	return startHelper(ctx, python, key)
}
