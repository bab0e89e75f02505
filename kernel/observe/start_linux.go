package observe

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"omicos/internal/proc"
)

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctim.Nano() }

// Available says why files cannot be observed here, by trying it once.
var Available = sync.OnceValue(func() error {
	process, log, err := Start(nil, &os.ProcAttr{}, nil)
	if err != nil {
		return err
	}
	defer log.Close()
	if state, err := process.Wait(); err != nil || !state.Success() {
		return errors.New("this kernel's seccomp cannot let a call go on; Linux 5.5 or newer can")
	}
	if gap := log.Take().Gap; gap != "" {
		return errors.New(gap)
	}
	return nil
})

// Start is os.StartProcess for a command whose files are observed. The command
// cannot gain privileges, so setuid programs such as sudo do not work under it. witness may be nil.
func Start(command []string, attributes *os.ProcAttr, witness Witness) (*os.Process, *Log, error) {
	self, err := proc.Executable()
	if err != nil {
		return nil, nil, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = unix.Close(pair[0]) }()
	theirs, withSocket := os.NewFile(uintptr(pair[1]), "observer"), *attributes
	withSocket.Files = slices.Clone(attributes.Files)
	for len(withSocket.Files) < 3 {
		withSocket.Files = append(withSocket.Files, nil)
	}
	withSocket.Files = append(withSocket.Files, theirs)
	process, err := os.StartProcess(self, slices.Concat([]string{"omicos", Command, strconv.Itoa(len(withSocket.Files) - 1)}, command), &withSocket)
	_ = theirs.Close()
	if err != nil {
		return nil, nil, err
	}
	listener, err := receiveListener(pair[0])
	if err != nil {
		_, _ = process.Wait()
		return nil, nil, err
	}
	closed, listening, err := os.Pipe()
	if err != nil {
		_, _ = unix.Close(listener), process.Kill()
		_, _ = process.Wait()
		return nil, nil, err
	}
	log := &Log{witness: witness, listening: listening}
	go log.listen(listener, closed)
	return process, log, nil
}

func receiveListener(socket int) (int, error) {
	text, control := make([]byte, 256), make([]byte, unix.CmsgSpace(4))
	size, controlSize, _, _, err := unix.Recvmsg(socket, text, control, unix.MSG_CMSG_CLOEXEC)
	if errors.Is(err, unix.EINTR) {
		return receiveListener(socket)
	} else if err != nil {
		return 0, err
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:controlSize]); len(messages) == 1 {
		if fds, err := unix.ParseUnixRights(&messages[0]); err == nil {
			return fds[0], nil
		}
	}
	return 0, fmt.Errorf("this system does not allow a seccomp listener (%s)", text[:size])
}

// Main puts this process under observation, and replaces it with a command.
// Its first argument is the socket on which Start waits for the listener.
func Main(arguments []string) error {
	if len(arguments) == 0 {
		return errors.New("this command is started by omicos itself, not by hand")
	}
	socket, _ := strconv.Atoi(arguments[0])
	runtime.LockOSThread() // a filter belongs to the thread that sets it
	listener, err := installFilter()
	if err != nil {
		_, _ = unix.Write(socket, []byte(err.Error()))
		return err
	}
	if err := errors.Join(unix.Sendmsg(socket, []byte{0}, unix.UnixRights(listener), nil, 0), unix.Close(socket), unix.Close(listener)); err != nil {
		return err
	}
	if len(arguments) == 1 {
		_, err := os.Stat("/")
		return err
	}
	// The setting that our parent made may belong to another of our threads.
	_ = unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0)
	return fmt.Errorf("cannot start %s: %w", arguments[1], syscall.Exec(arguments[1], arguments[1:], append(os.Environ(), "OMICOS_OBSERVED=1")))
}

func installFilter() (int, error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	filter := buildFilter()
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// SPEC_ALLOW keeps the code at full speed. Where it is known, KILLABLE keeps signals from failing a call that waits for us.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW)
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, uintptr(unsafe.Pointer(&program)))
	if errno == unix.EINVAL {
		listener, _, errno = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	}
	if errno != 0 {
		return 0, errno
	}
	return int(listener), nil
}

// buildFilter notifies for the calls that name files, and allows all else.
func buildFilter() []unix.SockFilter {
	const numberOffset, archOffset = 0, 4
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: 1}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	notify := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}
	filter := []unix.SockFilter{load(archOffset), {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jt: 1}, allow, load(numberOffset)}
	for number := range calls {
		filter = append(filter, skipUnless(uint32(number)), notify)
	}
	return append(filter, allow)
}
