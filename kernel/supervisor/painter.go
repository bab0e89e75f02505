package supervisor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"omicos/internal/human"
	"omicos/internal/proc"
	"omicos/kernel/driver"
	"omicos/kernel/frame"
)

const (
	drawLimit = 5 * time.Minute
	// helperBytes is an interpreter with its graphics loaded. Drawing takes a few times a snapshot's size more.
	helperBytes, bytesPerSnapshotByte = 150 << 20, 5
	largestCopy                       = 32 << 20
)

// painter is the helper: the kernel's interpreter once more, at the lowest priority, started when it is needed.
type painter struct {
	launch           frame.Launch
	process          *os.Process
	requests, frames *os.File
	// sources are the driver's, until they are sent.
	sources []byte
}

// draw fills in the copies of a snapshot, or why there are none.
func (p *painter) draw(ctx context.Context, snapshot []byte, into *frame.Copy) {
	if err := p.ask(ctx, snapshot, into); err != nil {
		p.dismiss()
		into.PDF, into.SVG, into.Note = nil, nil, "no PDF or SVG copy: "+err.Error()
	}
}

func (p *painter) ask(ctx context.Context, snapshot []byte, into *frame.Copy) error {
	if used, limit := proc.Pressure(proc.Memory{}); limit > 0 && limit-used < int64(helperBytes+bytesPerSnapshotByte*len(snapshot)) {
		return fmt.Errorf("only %s of memory was free, which the kernel may need", human.Bytes(limit-used))
	}
	if p.process == nil {
		if err := p.start(); err != nil {
			return fmt.Errorf("cannot start a process to draw them: %w", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, drawLimit)
	defer cancel()
	requests, frames := p.requests, p.frames
	defer context.AfterFunc(ctx, func() { _, _ = requests.Close(), frames.Close() })()
	// If it is gone, reading says so. R drops what it has read ahead, so each frame waits for its turn.
	if p.sources != nil {
		_, p.sources = frame.Write(requests, frame.Sources, p.sources), nil
		_, _, _ = frame.Read(frames)
	}
	_ = frame.Write(requests, frame.Snapshot, snapshot)
	for {
		switch kind, payload, err := frame.Read(frames); {
		case err != nil && ctx.Err() != nil:
			return errors.New("drawing them took over " + human.Duration(drawLimit))
		case err != nil:
			return errors.New("the process that draws them died, perhaps for lack of memory")
		case len(payload) > largestCopy:
			return errors.New("they would be over 32 MiB")
		case kind == frame.PDF:
			into.PDF = payload
		case kind == frame.SVG:
			into.SVG = payload
		case kind == frame.Done:
			into.Note = string(payload)
			return nil
		}
	}
}

// start gives the helper the descriptors of a kernel, with nothing behind its streams.
func (p *painter) start() error {
	code, err := driver.For(p.launch.Language)
	if err != nil {
		return err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { _ = null.Close() }()
	var requests, frames, script struct{ r, w *os.File }
	var errs [4]error
	requests.r, requests.w, errs[0] = os.Pipe()
	frames.r, frames.w, errs[1] = os.Pipe()
	script.r, script.w, errs[2] = os.Pipe()
	_, errs[3] = script.w.Write(code.Bootstrap)
	p.requests, p.frames, _ = requests.w, frames.r, script.w.Close()
	defer func() { _, _, _ = requests.r.Close(), frames.w.Close(), script.r.Close() }()
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	// One thread, since a login node counts those.
	env := []string{"OMICOS_COPIER=1", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1"}
	for _, variable := range p.launch.Env {
		if !bytes.Contains(variable, []byte("_NUM_THREADS=")) {
			env = append(env, string(variable))
		}
	}
	command := slices.Concat(p.launch.Command, code.Flags, []string{"/dev/fd/6"})
	p.process, err = os.StartProcess(command[0], command, &os.ProcAttr{
		Dir: p.launch.Dir, Env: env, Sys: &syscall.SysProcAttr{Setpgid: true},
		Files: []*os.File{null, null, null, requests.r, frames.w, null, script.r},
	})
	if err != nil {
		return err
	}
	const lowestPriority = 19
	_ = syscall.Setpriority(syscall.PRIO_PGRP, p.process.Pid, lowestPriority)
	// When memory runs out, Linux is to kill the helper and not the kernel.
	_ = os.WriteFile("/proc/"+strconv.Itoa(p.process.Pid)+"/oom_score_adj", []byte("1000"), 0)
	p.sources = code.Sources
	return nil
}

func (p *painter) dismiss() {
	if p.requests != nil {
		_, _ = p.requests.Close(), p.frames.Close()
	}
	if p.process != nil {
		_ = p.process.Kill()
		_, _ = p.process.Wait() // the kernel's reaper may have been first
	}
	*p = painter{launch: p.launch}
}
