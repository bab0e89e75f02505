package supervisor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"omicos/internal/jsonx"
	"omicos/kernel/frame"
)

// ShellLanguage launches no interpreter: the first Execute runs Command, with its code as a last argument.
const ShellLanguage = "shell"

func superviseShell(launch frame.Launch, commands io.Reader, owner io.Writer) error {
	var sending sync.Mutex
	send := func(kind frame.Kind, payload []byte) {
		sending.Lock()
		defer sending.Unlock()
		_ = frame.Write(owner, kind, payload) // an owner that is gone also closes commands
	}
	send(frame.Ready, jsonx.Raw(map[string]any{"pid": os.Getpid(), "executable": launch.Command[0], "platform": runtime.GOOS + "-" + runtime.GOARCH}))
	kind, payload, err := frame.Read(commands)
	if err != nil || kind != frame.Execute {
		return refuse(owner, nil)
	}
	code, _ := frame.ParseExecute(payload)
	nothing, err := os.Open(os.DevNull)
	stdout, theirStdout, outErr := os.Pipe()
	stderr, theirStderr, errErr := os.Pipe()
	if err = errors.Join(err, outErr, errErr); err != nil {
		return refuse(owner, err)
	}
	used := newWatcher(launch)
	if used != nil {
		used.Begin(0, string(code), true)
	}
	shell, err := startProcess(launch, append(launch.Command, string(code)), []*os.File{nothing, theirStdout, theirStderr}, false, used)
	if err != nil {
		return refuse(owner, err)
	}
	_, _ = theirStdout.Close(), theirStderr.Close()
	go shell.obey(commands, func(kind frame.Kind, _ []byte) {
		if kind == frame.Interrupt {
			shell.signal(syscall.SIGINT)
		} else {
			shell.insist(true, 0)
		}
	})
	var relays sync.WaitGroup
	for kind, stream := range map[frame.Kind]*os.File{frame.Stdout: stdout, frame.Stderr: stderr} {
		relays.Go(func() {
			for buffer := make([]byte, 64<<10); ; {
				size, err := stream.Read(buffer)
				if err != nil {
					return
				}
				send(kind, buffer[:size])
			}
		})
	}
	exit := <-shell.exit
	shell.killAll()
	// Where orphans cannot be found, one may hold the pipes open.
	time.AfterFunc(exitGrace, func() { _, _ = stdout.Close(), stderr.Close() })
	relays.Wait()
	if shell.touched != nil {
		send(frame.Files, jsonx.Raw(shell.touched.Take()))
	}
	shell.reportUse(send)
	if exit.Signal == "" && exit.Code == 0 {
		send(frame.Done, []byte(`{"status":"ok"}`))
	} else if exit.Signal == "" {
		send(frame.Done, jsonx.Raw(map[string]string{"status": "error", "ename": "CommandFailed", "evalue": fmt.Sprint("it exited with status ", exit.Code)}))
	}
	send(frame.Ended, ending(exit, nil))
	return nil
}
