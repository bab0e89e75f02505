package detect

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"
)

// Ask sends [Query] and records the replies. Nothing else may be reading tty.
// A terminal that stays silent is no error: it leaves t.Answered false.
func (t *Terminal) Ask(tty *os.File, timeout time.Duration) error {
	replies, err := exchange(tty, tty, Query, timeout)
	t.observeAll(replies)
	return err
}

func (t *Terminal) observeAll(replies []byte) {
	var decoder uv.EventDecoder
	for len(replies) > 0 {
		n, event := decoder.Decode(replies)
		t.Observe(event)
		replies = replies[max(n, 1):]
	}
}

// Drain discards the replies that are still on their way, which would otherwise
// be typed into the shell. Nothing else may be reading in.
func Drain(in, out *os.File, timeout time.Duration) error {
	_, err := exchange(in, out, "", timeout)
	return err
}

// exchange sends query and reads until all replies are in. It finds their end
// with a status request: terminals answer in order, and nobody else sends one.
func exchange(in, out *os.File, query string, timeout time.Duration) (replies []byte, err error) {
	const statusRequest, statusOK = "\x1b[5n", "\x1b[0n"

	// Changing modes from the background would stop the process.
	if group, err := unix.IoctlGetInt(int(in.Fd()), unix.TIOCGPGRP); err == nil && group != 0 && group != unix.Getpgrp() {
		return nil, errors.New("running in the background")
	}
	state, err := term.MakeRaw(in.Fd())
	if err != nil {
		return nil, fmt.Errorf("not a terminal: %w", err)
	}
	defer func() { err = errors.Join(err, term.Restore(in.Fd(), state)) }()

	if _, err := io.WriteString(out, query+statusRequest); err != nil {
		return nil, err
	}
	deadline := time.Now().Add(timeout)
	chunk := make([]byte, 256)
	for !strings.Contains(string(replies), statusOK) && readable(in, deadline) {
		n, err := in.Read(chunk)
		if err != nil {
			return replies, err
		}
		replies = append(replies, chunk[:n]...)
	}
	return replies, nil
}

// readable waits with select, since macOS cannot poll /dev/tty.
func readable(f *os.File, deadline time.Time) bool {
	fd := int(f.Fd())
	for fd < unix.FD_SETSIZE && time.Now().Before(deadline) {
		var set unix.FdSet
		set.Set(fd)
		wait := unix.NsecToTimeval(int64(time.Until(deadline)))
		if n, err := unix.Select(fd+1, &set, nil, nil, &wait); !errors.Is(err, unix.EINTR) {
			return err == nil && n > 0
		}
	}
	return false
}
