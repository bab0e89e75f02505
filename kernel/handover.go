package kernel

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"omicos/internal/jsonx"
)

// handover follows the supervisor's two pipes to a kernel's new owner.
type handover struct {
	Info Info `json:"info"`
	// Unread is what the last owner had read from the supervisor and not yet handled.
	Unread []byte   `json:"unread"`
	Far    *farSide `json:"far,omitempty"`
}

// HandOver gives the kernel to the process that calls Adopt on the other end
// of conn. After it, this Kernel must not be used; Kill and Close do nothing.
func (k *supervised) HandOver(conn *net.UnixConn) error {
	// The reader stops after the next reply, and so between frames. Any question gets one.
	k.leaving.Store(true)
	_, _ = ask[struct{}](k, "kernel_info_request", "{}")
	<-k.ended
	if !k.left {
		return &k.death
	}
	commands, frames := k.commands, k.frames
	defer func() { _, _ = commands.Close(), frames.Close() }()
	if _, _, err := conn.WriteMsgUnix([]byte{0}, unix.UnixRights(int(commands.Fd()), int(frames.Fd())), nil); err != nil {
		return err
	}
	_, err := conn.Write(append(jsonx.Raw(handover{k.info, k.unread, k.far}), '\n'))
	return err
}

// Adopt takes the interactive kernel that HandOver gives on the other end of conn.
func Adopt(conn *net.UnixConn) (Kernel, error) {
	control := make([]byte, unix.CmsgSpace(2*4))
	_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, fmt.Errorf("no kernel was handed over: %w", err)
	}
	var fds []int
	if messages, _ := unix.ParseSocketControlMessage(control[:size]); len(messages) == 1 {
		fds, _ = unix.ParseUnixRights(&messages[0])
	}
	if len(fds) != 2 {
		return nil, errors.New("no kernel was handed over")
	}
	commands, frames := os.NewFile(uintptr(fds[0]), "commands"), os.NewFile(uintptr(fds[1]), "frames")
	var given handover
	line, err := bufio.NewReader(conn).ReadBytes('\n')
	if err == nil {
		err = jsonx.Unmarshal(line, &given)
	}
	if err != nil {
		return nil, errors.Join(err, commands.Close(), frames.Close())
	}
	k := newSupervised(given.Info.Language, true, commands, frames)
	k.info, k.far = given.Info, given.Far
	go k.receive(io.MultiReader(bytes.NewReader(given.Unread), frames), k.info.PID)
	return k.asKernel(), nil
}
