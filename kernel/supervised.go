package kernel

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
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
	"omicos/kernel/observe"
	"omicos/kernel/supervisor"
	"omicos/kernel/usage"
)

// supervised is a kernel that a supervisor runs for us.
type supervised struct {
	language Language
	process  *exec.Cmd // nil for an adopted kernel
	info     Info
	env      []string
	packages packageCache
	far      *farSide // nil without a profile

	writing  sync.Mutex
	commands *os.File
	frames   *os.File
	turn     sync.Mutex // one request at a time
	replies  chan []byte
	outlet   outlet
	widgets  widgets
	copies   awaitedCopies

	// files is what the request that is being answered touched.
	files *observe.Record
	used  *usage.Record
	// leaving asks the reader to stop for a handover. It then sets left and unread.
	leaving atomic.Bool
	left    bool
	unread  []byte

	asked atomic.Bool
	ended chan struct{}
	death Death
}

func newSupervised(language Language, interactive bool, commands, frames *os.File) *supervised {
	k := &supervised{language: language, commands: commands, frames: frames, replies: make(chan []byte, 1), ended: make(chan struct{})}
	k.widgets = widgets{live: interactive, sink: k.outlet.emit, models: map[string]*model{}}
	return k
}

// shedOnce makes room for the first supervisor, whose start-up touches as much of the binary as ours did.
var shedOnce sync.Once

func startSupervised(ctx context.Context, spec Spec) (*supervised, error) {
	self, err := proc.Executable()
	if err != nil {
		return nil, err
	}
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	frames, theirFrames, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, theirCommands.Close(), commands.Close())
	}
	k := newSupervised(spec.Language, spec.Interactive, commands, frames)
	k.process = &exec.Cmd{
		Path: self, Args: []string{"omicos", supervisor.Command}, Dir: "/", Stdin: theirCommands, Stdout: theirFrames,
		// Few threads, for login nodes that count them, but one for each goroutine that sits in a system call.
		Env: []string{"GOMAXPROCS=3"},
		// In its own session it outlives a signal to our group, and cleans up after us.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	var request any
	first := frame.Start
	if spec.order == nil {
		request, k.env = spec.launch(), spec.Env
	} else {
		order := *spec.order
		order.Interactive, order.Observe, order.Track = spec.Interactive, spec.Observe, spec.Track
		first, request, k.far = frame.Order, order, &farSide{Place: Place{Profile: order.Wish.Profile}, onPlace: spec.OnPlace}
		k.process.Args, k.process.Env = append(k.process.Args, Near), spec.Env
	}
	if err := errors.Join(k.process.Start(), theirCommands.Close(), theirFrames.Close()); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start a process for the kernel: %w", err), commands.Close(), frames.Close())
	}
	go k.receive(frames, 0)
	k.send(first, jsonx.Raw(request))
	shedOnce.Do(proc.ShedCode)
	if err := k.awaitReady(ctx, spec); err != nil {
		k.Kill()
		return nil, err
	}
	return k, nil
}

func (spec Spec) launch() frame.Launch {
	launch := frame.Launch{
		Language: string(spec.Language), Command: spec.Command, Dir: spec.Dir, Interactive: spec.Interactive,
		Jupyter: spec.Jupyter, Observe: spec.Observe, Track: string(spec.Track),
	}
	for _, variable := range withKernelDefaults(spec) {
		launch.Env = append(launch.Env, []byte(variable))
	}
	return launch
}

func (k *supervised) asKernel() Kernel {
	if k.info.Jupyter {
		return jupyterKernel{k}
	}
	return k
}

func (k *supervised) awaitReady(ctx context.Context, spec Spec) error {
	timeout := cmp.Or(spec.StartTimeout, DefaultStartTimeout)
	for left := timeout; left > 0; left = k.far.timeLeft(timeout) {
		select {
		case ready := <-k.replies:
			k.outlet.takeBacklog() // what profiles print at start belongs to no cell
			k.info.Language = spec.Language
			return jsonx.Unmarshal(ready, &k.info)
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-k.ended:
			return k.whyNotReady(spec)
		case <-time.After(left):
		}
	}
	return fmt.Errorf("%w: %s was not ready after %s; raise start_timeout", ErrStartTimeout, spec.Command[0], human.Duration(timeout))
}

func (k *supervised) whyNotReady(spec Spec) error {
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
func (k *supervised) receive(stream io.Reader, pid int) {
	frames := bufio.NewReaderSize(stream, 64<<10)
	stdout, stderr := textDecoder{name: Stdout}, textDecoder{name: Stderr}
	exit := frame.Exit{Problem: "its supervisor process was killed"}
	end := sync.OnceFunc(func() {
		k.widgets.redraw()
		k.outlet.disconnect()
		k.death = Death{Language: k.language, Exit: exit, Asked: k.asked.Load()}
		close(k.ended)
	})
	for !k.left {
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
			k.left = k.leaving.Load()
			k.replies <- payload
		case frame.Place, frame.Vitals:
			k.far.hear(kind, payload)
		case frame.Env:
			k.env = strings.Split(string(payload), "\x00")
		case frame.Files:
			k.files = &observe.Record{}
			if err := jsonx.Unmarshal(payload, k.files); err != nil {
				k.files.Gap = err.Error()
			}
		case frame.Used:
			_ = jsonx.Unmarshal(payload, &k.used)
		case frame.Copied:
			k.copies.hear(payload)
		case frame.Ended, frame.Exited:
			exit, pid = frame.Exit{}, 0
			if _ = jsonx.Unmarshal(payload, &exit); kind == frame.Exited {
				end()
			}
		}
	}
	if k.left {
		k.unread, _ = frames.Peek(frames.Buffered())
	} else {
		k.cleanUp(pid)
	}
	k.copies.abandon()
	end()
}

// cleanUp follows the supervisor's end. pid is set if it was killed before it could end the interpreter.
func (k *supervised) cleanUp(pid int) {
	if pid > 0 && k.far == nil { // the far side's PID may be anybody's here
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}
	_, _ = k.commands.Close(), k.frames.Close()
	if k.process != nil {
		_ = k.process.Wait()
	}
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
	k.copies.listen(request.Copy)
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
	err := k.awaitReply(&result)
	if result.Used, k.used = k.used, nil; err != nil {
		return result, err
	}
	result.Files, k.files = k.files, nil
	if shownError != nil && result.Name == "NoneType" { // ipykernel's reply after a failed repr
		result.Name, result.Value = shownError.ErrorName, shownError.ErrorValue
	}
	// IPython reports some failures, such as an unknown magic, only as text.
	if shownError == nil && (result.Status == Failed || result.Status == Interrupted) {
		emit(ErrorOutput(result.Name, result.Value))
	}
	return result, nil
}

func (k *supervised) Widgets() jsontext.Value { return k.widgets.metadata() }
func (k *supervised) Env() []string           { return k.env }
func (k *supervised) Info() Info              { return k.info }
func (k *supervised) Interrupt()              { k.send(frame.Interrupt, nil) }
func (k *supervised) Answer(line string)      { k.send(frame.Answer, []byte(line)) }
func (k *supervised) EndInput()               { k.send(frame.EndInput, nil) }
func (k *supervised) Ended() <-chan struct{}  { return k.ended }

func (k *supervised) Death() *Death {
	<-k.ended
	return &k.death
}

// farExitWait is longer than a supervisor takes to end an interpreter that will not exit.
const farExitWait = 20 * time.Second

func (k *supervised) Close() {
	k.asked.Store(true)
	if k.far != nil { // its node, or the way there, may be dead
		defer time.AfterFunc(farExitWait, k.Kill).Stop()
	}
	k.send(frame.Shutdown, nil)
	<-k.ended
}

func (k *supervised) Kill() {
	select {
	case <-k.ended: // its supervisor may be finishing the copies of figures
	default:
		k.asked.Store(true)
		_ = k.commands.Close()
		<-k.ended
	}
}
