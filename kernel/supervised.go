package kernel

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/kernel/frame"
	"omicos/kernel/supervisor"
)

// supervised is a kernel that a supervisor runs for us.
type supervised struct {
	language Language
	process  *exec.Cmd
	info     Info
	packages packageCache

	writing  sync.Mutex
	commands io.WriteCloser
	turn     sync.Mutex // one request at a time
	replies  chan []byte
	outlet   outlet
	widgets  widgets

	asked atomic.Bool
	ended chan struct{}
	death Death
}

func startSupervised(ctx context.Context, spec Spec) (*supervised, error) {
	self, err := proc.Executable()
	if err != nil {
		return nil, err
	}
	k := &supervised{
		language: spec.Language, replies: make(chan []byte, 1), ended: make(chan struct{}),
		process: &exec.Cmd{
			Path: self, Args: []string{"omicos", supervisor.Command}, Dir: "/",
			// Few threads, for login nodes that count them.
			Env: []string{"GOMAXPROCS=1"},
			// In its own session it outlives a signal to our group, and cleans up after us.
			SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		},
	}
	k.widgets = widgets{live: spec.Interactive, sink: k.outlet.emit, models: map[string]*model{}}
	if k.commands, err = k.process.StdinPipe(); err != nil {
		return nil, err
	}
	frames, err := k.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := k.process.Start(); err != nil {
		return nil, fmt.Errorf("cannot start a process for the kernel: %w", err)
	}
	go k.receive(frames)

	launch := frame.Launch{
		Language: string(spec.Language), Command: spec.Command, Dir: spec.Dir, Interactive: spec.Interactive, Jupyter: spec.Jupyter,
	}
	for _, variable := range withKernelDefaults(spec) {
		launch.Env = append(launch.Env, []byte(variable))
	}
	k.send(frame.Start, jsonx.Raw(launch))
	if err := k.awaitReady(ctx, spec); err != nil {
		k.Kill()
		return nil, err
	}
	return k, nil
}

func (k *supervised) awaitReady(ctx context.Context, spec Spec) error {
	timeout := cmp.Or(spec.StartTimeout, DefaultStartTimeout)
	select {
	case ready := <-k.replies:
		k.outlet.takeBacklog() // what profiles print at start belongs to no cell
		k.info.Language = spec.Language
		return jsonx.Unmarshal(ready, &k.info)
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(timeout):
		return fmt.Errorf("%w: %s was not ready after %s; raise start_timeout", ErrStartTimeout, spec.Command[0], human.Duration(timeout))
	case <-k.ended:
	}
	if k.death.Exit.Problem != "" {
		return errors.New(k.death.Exit.Problem)
	}
	var said strings.Builder
	for _, output := range k.outlet.takeBacklog() {
		said.WriteString(output.Text)
	}
	return earlyExit(strings.TrimSpace(fmt.Sprintf("%s did not start: %s\n%s",
		spec.Command[0], k.death.Error(), human.Last(said.String(), 2000))))
}

// earlyExit tells of a kernel that ended before it was ready.
type earlyExit string

func (e earlyExit) Error() string { return string(e) }

// receive handles the supervisor's frames until it ends.
func (k *supervised) receive(stream io.Reader) {
	frames := bufio.NewReaderSize(stream, 64<<10)
	stdout, stderr := textDecoder{name: Stdout}, textDecoder{name: Stderr}
	exit, pid := frame.Exit{Problem: "its supervisor process was killed"}, 0
	for {
		kind, payload, err := frame.Read(frames)
		if err != nil {
			break
		}
		switch kind {
		case frame.Stdout:
			k.widgets.emit(stdout.decode(payload))
		case frame.Stderr:
			k.widgets.emit(stderr.decode(payload))
		case frame.Output, frame.Prompt:
			k.widgets.emit(decodeOutput(payload))
		case frame.Message:
			k.widgets.handleMessage(payload)
		case frame.Spawned:
			pid, _ = strconv.Atoi(string(payload))
			k.info.PID = pid
		case frame.Ready, frame.Done:
			k.widgets.emit(stdout.finish())
			k.widgets.emit(stderr.finish())
			k.widgets.redraw()
			k.outlet.disconnect()
			k.replies <- payload
		case frame.Ended:
			exit, pid = frame.Exit{}, 0
			_ = jsonx.Unmarshal(payload, &exit)
		}
	}
	if pid > 0 {
		// The supervisor was killed before it could clean up.
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}
	_ = k.process.Wait()
	k.widgets.redraw()
	k.outlet.disconnect()
	k.death = Death{Language: k.language, Exit: exit, Asked: k.asked.Load()}
	close(k.ended)
}

// send ignores errors: a supervisor that cannot be written to has ended, and receive says so.
func (k *supervised) send(kind frame.Kind, payload []byte) {
	k.writing.Lock()
	defer k.writing.Unlock()
	_ = frame.Write(k.commands, kind, payload)
}

func (k *supervised) awaitReply(into any) error {
	select {
	case reply := <-k.replies:
		return jsonx.Unmarshal(reply, into)
	case <-k.ended:
	}
	select {
	case reply := <-k.replies:
		return jsonx.Unmarshal(reply, into)
	default:
		return &k.death
	}
}

func (k *supervised) Execute(request Request, emit func(Output)) (Result, error) {
	k.turn.Lock()
	defer k.turn.Unlock()
	var shownError *Output
	k.outlet.connect(func(output Output) {
		switch output.Type {
		case ExecuteResult:
			output.Count = request.Count
		case Error:
			shownError = new(output)
		}
		emit(output)
	})
	for _, message := range k.widgets.beginCell() {
		k.send(frame.Message, message)
	}
	answerable := 0
	if request.Answerable {
		answerable = 1
	}
	k.send(frame.Execute, fmt.Appendf(nil, "%d %d\n%s", request.Count, answerable, strings.ReplaceAll(request.Code, "\r\n", "\n")))
	if request.Sent != nil {
		request.Sent()
	}
	var result Result
	if err := k.awaitReply(&result); err != nil {
		return result, err
	}
	if shownError != nil && result.Name == "NoneType" { // ipykernel's reply after a failed repr
		result.Name, result.Value = shownError.ErrorName, shownError.ErrorValue
	}
	// IPython reports some failures, such as an unknown magic, only as text.
	if shownError == nil && (result.Status == Failed || result.Status == Interrupted) {
		emit(ErrorOutput(result.Name, result.Value))
	}
	return result, nil
}

func (k *supervised) Widgets() jsontext.Value  { return k.widgets.metadata() }
func (k *supervised) Info() Info               { return k.info }
func (k *supervised) Environment() Environment { return k.packages.environment(k.info) }
func (k *supervised) Interrupt()               { k.send(frame.Interrupt, nil) }
func (k *supervised) Answer(line string)       { k.send(frame.Answer, []byte(line)) }
func (k *supervised) EndInput()                { k.send(frame.EndInput, nil) }
func (k *supervised) Ended() <-chan struct{}   { return k.ended }

func (k *supervised) Death() *Death {
	<-k.ended
	return &k.death
}

func (k *supervised) Close() {
	k.asked.Store(true)
	k.send(frame.Shutdown, nil)
	<-k.ended
}

func (k *supervised) Kill() {
	k.asked.Store(true)
	_ = k.commands.Close()
	<-k.ended
}
