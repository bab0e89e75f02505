// Package terminal runs a program on a real PTY whose other end is an emulated terminal.
package terminal

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// The size of a character, in pixels.
const cellWidth, cellHeight = 10, 20

// Options describe the terminal.
type Options struct {
	Columns, Rows int
	// Sixel makes it claim that protocol.
	Sixel bool
	// Name, if set, is what it answers when asked for its name and version.
	Name string
}

// Terminal is a running program's screen and keyboard.
type Terminal struct {
	Command *exec.Cmd
	// Exited closes when the program has ended.
	Exited chan struct{}

	keyboard *os.File
	changed  chan struct{}

	mu       sync.Mutex
	screen   *vt.Emulator
	received []byte
}

// Start runs the command.
func Start(command *exec.Cmd, options Options) (*Terminal, error) {
	blocking, err := pty.StartWithSize(command, size(options.Columns, options.Rows))
	if err != nil {
		return nil, err
	}
	defer func() { _ = blocking.Close() }()
	// Only a non-blocking descriptor is closed while it is being read, and closing is what hangs up.
	descriptor, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = syscall.SetNonblock(descriptor, true)
	}
	if err != nil {
		return nil, err
	}
	t := &Terminal{
		Command: command, Exited: make(chan struct{}), keyboard: os.NewFile(uintptr(descriptor), "pty"),
		changed: make(chan struct{}, 1), screen: vt.NewEmulator(options.Columns, options.Rows),
	}
	if options.Sixel {
		t.screen.RegisterCsiHandler('c', func(ansi.Params) bool {
			t.Send("\x1b[?62;4c")
			return true
		})
	}
	if options.Name != "" {
		t.screen.RegisterCsiHandler(ansi.Command('>', 0, 'q'), func(ansi.Params) bool {
			t.Send("\x1bP>|" + options.Name + "\x1b\\")
			return true
		})
	}
	go func() {
		_, _ = io.Copy(t.keyboard, t.screen)
		_, _ = io.Copy(io.Discard, t.screen)
	}()
	go t.read()
	go func() {
		_ = command.Wait()
		close(t.Exited)
	}()
	return t, nil
}

func size(columns, rows int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows), X: uint16(columns * cellWidth), Y: uint16(rows * cellHeight)}
}

func (t *Terminal) read() {
	buffer := make([]byte, 64<<10)
	for {
		count, err := t.keyboard.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.received = append(t.received, buffer[:count]...)
		_, _ = t.screen.Write(buffer[:count])
		t.mu.Unlock()
		select {
		case t.changed <- struct{}{}:
		default:
		}
	}
}

// Send types bytes.
func (t *Terminal) Send(keys string) { _, _ = t.keyboard.WriteString(keys) }

// Resize changes the terminal's size.
func (t *Terminal) Resize(columns, rows int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(columns, rows)
	raw, err := t.keyboard.SyscallConn()
	if err != nil {
		return err
	}
	s := size(columns, rows)
	_ = raw.Control(func(descriptor uintptr) {
		err = unix.IoctlSetWinsize(int(descriptor), unix.TIOCSWINSZ, &unix.Winsize{Row: s.Rows, Col: s.Cols, Xpixel: s.X, Ypixel: s.Y})
	})
	return err
}

// Screen is the text on the screen.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

// Received is all that the program has sent.
func (t *Terminal) Received() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.received)
}

// Wait reports whether the screen came to satisfy done in time.
func (t *Terminal) Wait(patience time.Duration, done func(screen string) bool) bool {
	for deadline := time.After(patience); !done(t.Screen()); {
		select {
		case <-t.changed:
		case <-deadline:
			return false
		}
	}
	return true
}

// Shows returns a condition that holds when all the texts are on the screen.
func Shows(texts ...string) func(string) bool {
	return func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	}
}

// HangUp closes the terminal, as closing its window does, and waits for the program to end.
func (t *Terminal) HangUp() {
	_ = t.keyboard.Close()
	select {
	case <-t.Exited:
	case <-time.After(10 * time.Second):
		_ = t.Command.Process.Kill()
		<-t.Exited
	}
}
