package cells

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook/params"
)

//go:embed seed.py
var seedPython string

const (
	// TailLength is how many characters of each stream a manifest keeps.
	TailLength = 1200
	// stopGrace is how long interrupted code gets before it is killed.
	stopGrace = 3 * time.Second
)

var (
	errStopped     = errors.New("the cell was stopped")
	errHostStopped = errors.New("the host was stopped")
)

// spec picks the interpreter as for the omicos project's own kernels, so never one that a cell project brings.
func (s *Service) spec(call op.Call, language Language) (kernel.Spec, error) {
	launcher := kernel.Launcher{Settings: call.Kernels, Env: call.Env}
	spec, _, err := launcher.Spec(call, kernel.Wish{Language: language.Kernel(), Dir: s.host.Project.Root})
	spec.Track = launcher.Track()
	return spec, err
}

// start gives the run a fresh interpreter. A supervisor ends it, and all that it starts, if the host dies.
func (r *run) start(ctx context.Context, spec kernel.Spec) (kernel.Kernel, error) {
	// matplotlib dates PDF and SVG files by SOURCE_DATE_EPOCH, which would otherwise differ at every run.
	fixed := []string{fmt.Sprint("PYTHONHASHSEED=", *r.cell.Seed), "SOURCE_DATE_EPOCH=946684800"}
	spec.Dir, spec.Env = r.root, append(slices.DeleteFunc(spec.Env, func(variable string) bool {
		return strings.HasPrefix(variable, "PYTHONHASHSEED=") || strings.HasPrefix(variable, "SOURCE_DATE_EPOCH=")
	}), fixed...)
	return kernel.Start(ctx, spec)
}

func (r *run) prelude() string {
	literal := func(value params.Value) string { return params.Literal(string(r.cell.Language.Kernel()), value) }
	values := literal(params.FromJSON(r.cell.Params))
	if r.cell.Language == R {
		return fmt.Sprintf("params <- %s\nseed <- %dL\nbase::set.seed(seed)", values, *r.cell.Seed)
	}
	file := literal(filepath.Join(r.root, r.cell.Script))
	return fmt.Sprintf("params, seed, __file__ = %s, %d, %s\nexec(%s, {'seed': seed, 'script': __file__})",
		values, *r.cell.Seed, file, literal(seedPython+"\nprepare(seed, script)"))
}

// execute runs the script to its end, closes the interpreter, and sets the receipt's state.
func (r *run) execute(ctx context.Context, interpreter kernel.Kernel) (result kernel.Result) {
	disarm := context.AfterFunc(ctx, func() {
		interpreter.Interrupt()
		select {
		case <-interpreter.Ended():
		case <-time.After(stopGrace):
			interpreter.Kill()
		}
	})
	defer disarm()
	result, err := interpreter.Execute(kernel.Request{Code: r.prelude()}, r.outputs.Add)
	if err == nil && result.Status == kernel.OK && ctx.Err() == nil {
		result, err = interpreter.Execute(kernel.Request{Code: r.receipt.Code, Count: 1}, r.outputs.Add)
	}
	r.receipt.PeakBytes = interpreter.Memory().Peak
	interpreter.Close() // a script may count on its exit to close its files
	if result.Used != nil {
		result.Used.Exited(r.root)
	}
	r.receipt.EndedAt, r.receipt.State = time.Now().UTC(), execution.Succeeded
	switch death, died := errors.AsType[*kernel.Death](err); {
	case ctx.Err() != nil:
		r.receipt.State, r.receipt.Error = execution.Canceled, context.Cause(ctx).Error()
	case died && death.Exit.Code == 0 && death.Exit.Signal == "" && death.Exit.Problem == "": // as by os._exit(0)
	case err != nil:
		r.receipt.State, r.receipt.Error = execution.Interrupted, err.Error()
	case result.Status != kernel.OK && result.Status != kernel.Exited:
		r.receipt.State, r.receipt.Error = execution.Failed, result.Summary()
	}
	return result
}

// tails are the ends of what the script would have printed on its own.
func (r *run) tails(outputs []kernel.Output) (stdout, stderr string) {
	out, complaints := kernel.Tail{Limit: 4 * TailLength}, kernel.Tail{Limit: 4 * TailLength}
	for _, output := range outputs {
		switch {
		case output.Type == kernel.Error: // less IPython's rule
			complaints.Write(strings.TrimLeft(human.Text(output.PlainText()), "-\n"))
		case output.Name == kernel.Stderr:
			complaints.Write(output.PlainText())
		case output.Type == kernel.Stream || r.cell.Language == R && !isFigure(output): // Rscript prints values
			out.Write(output.PlainText())
		}
	}
	if state := r.receipt.State; state == execution.Canceled || state == execution.Interrupted {
		complaints.Write(r.receipt.Error + "\n")
	}
	stdout, _ = out.Text()
	stderr, _ = complaints.Text()
	return human.Last(human.Text(stdout), TailLength), human.Last(human.Text(stderr), TailLength)
}
