// Package reach starts omicos somewhere else, through ssh or any other command
// that passes its standard streams on, and talks to it over them.
package reach

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"omicos/internal/human"
	"omicos/internal/jsonx"
)

const (
	// greeting starts the far side's first line. What comes before it is from banners and shell start-up files.
	greeting = "omicos-is-here "
	// protocol covers all that follows a greeting, frames included.
	protocol = 1
)

type hello struct {
	Protocol int `json:"protocol"`
	Place
}

// Place is where a process runs.
type Place struct {
	Node string `json:"node"`
	// Job is the Slurm job that it is part of, if any.
	Job string `json:"job,omitempty"`
}

// Here is the place of this process.
func Here() Place {
	// A shell from salloc has a job's ID, but is still on the login node.
	if node := os.Getenv("SLURMD_NODENAME"); node != "" {
		return Place{node, os.Getenv("SLURM_JOB_ID")}
	}
	node, _ := os.Hostname()
	return Place{Node: ShortName(node)}
}

// ShortName is a node's name without its domain.
func ShortName(node string) string {
	name, _, _ := strings.Cut(node, ".")
	return name
}

// Greet is what the far side does first.
func Greet(near io.Writer) error {
	_, err := fmt.Fprintf(near, "\n%s%s\n", greeting, jsonx.Raw(hello{protocol, Here()}))
	return err
}

// Pipe is a running command's standard input and output.
type Pipe struct {
	*bufio.Reader
	io.Writer
	// Exited closes when the command has ended.
	Exited chan struct{}

	command *exec.Cmd
	in, out *os.File
	said    tail
}

// Start starts a command in a session of its own, where a terminal's signals and questions do not reach it.
func Start(command *exec.Cmd) (*Pipe, error) {
	theirIn, in, inErr := os.Pipe()
	out, theirOut, outErr := os.Pipe()
	defer func() { _, _ = theirIn.Close(), theirOut.Close() }()
	p := &Pipe{Reader: bufio.NewReaderSize(out, 64<<10), Writer: in, Exited: make(chan struct{}), command: command, in: in, out: out}
	command.Stdin, command.Stdout, command.Stderr = theirIn, theirOut, &p.said
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		_, _ = in.Close(), out.Close()
		return nil, err
	}
	go func() {
		_ = command.Wait()
		close(p.Exited)
		// Something that it left running may hold the output open.
		_ = out.SetReadDeadline(time.Now().Add(lastWords))
	}()
	return p, nil
}

// lastWords is how long the output of a command that has ended is still read.
const lastWords = 10 * time.Second

// Greeting waits for the far side. Nothing should be written before, since it could go to anything.
func (p *Pipe) Greeting() (Place, error) {
	var noise tail
	for {
		line, err := p.ReadSlice('\n')
		if rest, found := bytes.CutPrefix(line, []byte(greeting)); found {
			var far hello
			if jsonx.Unmarshal(rest, &far) != nil || far.Protocol != protocol {
				return far.Place, errors.New("the omicos there is another version; install the same one on both sides")
			}
			return far.Place, nil
		}
		if _, _ = noise.Write(line); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			p.End(time.Second)
			return Place{}, errors.New(cmp.Or(p.LastSaid(), noise.lastLines(), "it ended without a word ("+p.command.ProcessState.String()+")"))
		}
	}
}

// Said is the end of the command's standard error so far.
func (p *Pipe) Said() string { return p.said.String() }

// LastSaid is Said, short and on one line.
func (p *Pipe) LastSaid() string { return p.said.lastLines() }

// Succeeded reports whether a command that has ended did so with status 0.
func (p *Pipe) Succeeded() bool { return p.command.ProcessState.Success() }

// End closes the command's input, signals it if it has not ended after grace, and waits.
func (p *Pipe) End(grace time.Duration) {
	_ = p.in.Close()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-p.Exited:
			return
		case <-time.After(grace):
		}
		_ = syscall.Kill(-p.command.Process.Pid, signal)
		grace = 5 * time.Second
	}
	<-p.Exited
}

// Close lets go of the command, which then ends by itself or is made to.
func (p *Pipe) Close() error {
	go p.End(5 * time.Second)
	return p.out.Close()
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(text []byte) (int, error) {
	const kept = 8 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, text...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(text), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

func (t *tail) lastLines() string {
	const lines = 3
	said := strings.FieldsFunc(t.String(), func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.TrimRight(human.Headline(strings.Join(said[max(0, len(said)-lines):], " / "), 400), ".")
}
