package supervisor

import (
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const endOfFile = 0x04

// terminal is the interpreter's PTY. Holding the slave open keeps the master
// readable whatever the interpreter does with its own descriptors.
type terminal struct {
	master  int
	slave   *os.File
	slaveFd int
	modes   unix.Termios
	typing  sync.Mutex
}

func openTerminal() (*terminal, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	if err := pty.Setsize(master, &pty.Winsize{Rows: 24, Cols: 80}); err != nil {
		return nil, err
	}
	t := &terminal{slave: slave, slaveFd: int(slave.Fd())}
	if t.master, err = detach(master); err != nil {
		return nil, err
	}
	modes, err := unix.IoctlGetTermios(t.slaveFd, getTermios)
	if err != nil {
		return nil, err
	}
	// Bytes pass unchanged in both directions; only end-of-file keeps a meaning.
	modes.Oflag &^= unix.OPOST
	modes.Iflag &^= unix.IXON | unix.ICRNL
	modes.Lflag &^= unix.ISIG | unix.IEXTEN
	modes.Cc[unix.VERASE], modes.Cc[unix.VKILL] = disabledKey, disabledKey
	t.modes = *modes
	return t, unix.IoctlSetTermios(t.slaveFd, setTermios, modes)
}

// reset undoes whatever the last cell left behind.
func (t *terminal) reset() {
	_ = unix.IoctlSetTermios(t.slaveFd, setTermios, &t.modes)
	t.discardInput()
}

func (t *terminal) discardInput() { _ = flushInput(t.slaveFd) }

func (t *terminal) setEcho(on bool) {
	modes := t.modes
	if !on {
		modes.Lflag &^= unix.ECHO
	}
	_ = unix.IoctlSetTermios(t.slaveFd, setTermios, &modes)
}

func (t *terminal) endInput() { _, _ = unix.Write(t.master, []byte{endOfFile}) }

// typeLine enters one line. A terminal cuts long lines, so it goes in pieces:
// end-of-file after some text only hands that text to the reader.
func (t *terminal) typeLine(line []byte) {
	const piece = 500
	t.typing.Lock()
	defer t.typing.Unlock()
	var keys []byte
	for part := range slices.Chunk(line, piece) {
		if keys != nil {
			keys = append(keys, endOfFile)
		}
		keys = append(keys, part...)
	}
	keys = append(keys, '\n')
	for deadline := time.Now().Add(5 * time.Second); len(keys) > 0 && time.Now().Before(deadline); {
		n, err := unix.Write(t.master, keys)
		if errors.Is(err, unix.EAGAIN) {
			time.Sleep(time.Millisecond)
		} else if err != nil {
			return
		}
		keys = keys[max(n, 0):]
	}
}
