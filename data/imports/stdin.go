package imports

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// WatchedStdin is standard input, except that it fails if it ends because an SSH session did.
// sshd then closes all three pipes, so the end of the input would pass for the end of the file.
func WatchedStdin() io.Reader { return watchedStdin{} }

type watchedStdin struct{}

func (watchedStdin) Read(buffer []byte) (int, error) {
	n, err := os.Stdin.Read(buffer)
	if errors.Is(err, io.EOF) && os.Getenv("SSH_CONNECTION") != "" && outputsClosed() {
		err = errors.New("the SSH connection was lost; to resume, run the same import again with the same input")
	}
	return n, err
}

func outputsClosed() bool {
	const waitMilliseconds = 250
	for {
		// With no events asked for, only a hang-up is reported.
		closed, err := unix.Poll([]unix.PollFd{{Fd: 1}, {Fd: 2}}, waitMilliseconds)
		if !errors.Is(err, unix.EINTR) {
			return closed > 0
		}
	}
}
