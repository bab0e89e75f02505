package supervisor

import (
	"errors"
	"io"
	"time"

	"golang.org/x/sys/unix"

	"omicos/kernel/frame"
)

const (
	// drainLimit exceeds what a PTY or a pipe holds. Reading that much gets all
	// that was written so far, even while another process keeps writing.
	drainLimit = 256 << 10
	// After a trickle of output the relay naps, so that the next read finds more.
	trickle = 2 << 10
	nap     = time.Millisecond
)

// relay merges the interpreter's three outputs into one ordered stream of
// frames. One goroutine reads them all, because order between descriptors is
// known only to a reader that can tell when each is empty.
type relay struct {
	child  *child
	owner  io.Writer
	follow func(frame.Kind, []byte)

	outgoing       []byte
	incoming       []byte // driver frames, the last one perhaps unfinished
	stdout, stderr []byte
	closed         map[int]bool
	// stderrFirst holds from a Sync, which announces a write to descriptor 2,
	// until something follows on descriptor 1.
	stderrFirst bool
}

func newRelay(c *child, owner io.Writer, follow func(frame.Kind, []byte)) *relay {
	return &relay{child: c, owner: owner, follow: follow, closed: map[int]bool{}}
}

// run relays until the interpreter has ended.
func (r *relay) run(tick func() time.Duration) error {
	c := r.child
	for {
		if err := r.flush(); err != nil {
			return err
		}
		ready := r.wait(tick(), c.terminal.master, c.stderr, c.frames, c.gone)
		last, err := r.relayFrames()
		if err != nil {
			return err
		}
		if ready.IsSet(c.gone) {
			r.relayStreams()
			return nil
		}
		// A short cell is over by the end of the nap, and costs the owner one read.
		naps := last == frame.Begun && len(r.outgoing) == 0
		if last == 0 {
			moved := r.relayStreams()
			naps = moved > 0 && moved < trickle
		}
		if naps {
			r.wait(nap, c.frames, c.gone)
		}
	}
}

// wait uses select, since poll does not work on terminals on macOS.
func (r *relay) wait(limit time.Duration, fds ...int) unix.FdSet {
	var set unix.FdSet
	highest := 0
	for _, fd := range fds {
		if !r.closed[fd] {
			set.Set(fd)
			highest = max(highest, fd)
		}
	}
	var timeout *unix.Timeval
	if limit > 0 {
		timeout = new(unix.NsecToTimeval(int64(limit)))
	}
	if _, err := unix.Select(highest+1, &set, nil, nil, timeout); err != nil {
		set.Zero()
	}
	return set
}

// relayFrames handles the driver's finished frames, and returns the kind of the last, or zero.
func (r *relay) relayFrames() (last frame.Kind, err error) {
	r.incoming = r.drain(r.child.frames, r.incoming)
	rest := r.incoming
	for len(rest) >= frame.HeaderSize {
		kind, size, err := frame.ParseHeader(rest)
		if err != nil {
			return last, err
		}
		if len(rest) < frame.HeaderSize+size {
			break
		}
		if err := r.relayFrame(kind, rest[frame.HeaderSize:][:size]); err != nil {
			return last, err
		}
		last, rest = kind, rest[frame.HeaderSize+size:]
	}
	if last != 0 {
		r.incoming = append(recycle(r.incoming), rest...)
	}
	return last, nil
}

func (r *relay) relayFrame(kind frame.Kind, payload []byte) error {
	r.follow(kind, payload)
	if kind == frame.Begun || kind == frame.Snapshot {
		return nil
	}
	r.relayStreams()
	switch kind {
	case frame.Ready, frame.Done:
		r.stderrFirst = false
		r.queue(kind, payload)
		return nil
	case frame.Heard:
	case frame.Sync:
		r.stderrFirst = true
	case frame.Output, frame.Prompt, frame.Message:
		r.queue(kind, payload)
	default:
		return errors.New("code in the kernel wrote to descriptor 4, which is the control channel")
	}
	_, _ = r.child.acks.Write([]byte{1})
	return nil
}

// relayStreams queues what is waiting on descriptors 1 and 2, and returns its size.
func (r *relay) relayStreams() int {
	r.stdout = r.drain(r.child.terminal.master, r.stdout[:0])
	r.stderr = r.drain(r.child.stderr, r.stderr[:0])
	if r.stderrFirst {
		r.queueStream(frame.Stderr, r.stderr)
		r.queueStream(frame.Stdout, r.stdout)
		r.stderrFirst = len(r.stdout) == 0
	} else {
		r.queueStream(frame.Stdout, r.stdout)
		r.queueStream(frame.Stderr, r.stderr)
	}
	return len(r.stdout) + len(r.stderr)
}

// drain appends what fd holds now to buffer.
func (r *relay) drain(fd int, buffer []byte) []byte {
	for start := len(buffer); !r.closed[fd] && len(buffer)-start < drainLimit; {
		if cap(buffer)-len(buffer) < 4<<10 {
			buffer = append(make([]byte, 0, 2*cap(buffer)+8<<10), buffer...)
		}
		n, err := unix.Read(fd, buffer[len(buffer):cap(buffer)])
		switch {
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.EAGAIN):
			return buffer
		case n <= 0:
			r.closed[fd] = true
		default:
			buffer = buffer[:len(buffer)+n]
		}
	}
	return buffer
}

func (r *relay) queueStream(kind frame.Kind, text []byte) {
	if len(text) > 0 {
		r.queue(kind, text)
	}
}

func (r *relay) queue(kind frame.Kind, payload []byte) {
	r.outgoing = frame.Append(r.outgoing, kind, payload)
}

func (r *relay) flush() error {
	if len(r.outgoing) == 0 {
		return nil
	}
	_, err := r.owner.Write(r.outgoing)
	r.outgoing = recycle(r.outgoing)
	return err
}

// recycle empties a buffer, and lets go of one that a large output has grown.
func recycle(buffer []byte) []byte {
	if cap(buffer) > 4*drainLimit {
		return nil
	}
	return buffer[:0]
}
