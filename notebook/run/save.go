package run

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"omicos/execution"
	"omicos/internal/atomicfile"
	"omicos/internal/config"
	"omicos/internal/filehash"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/kernel/usage"
	"omicos/notebook"
	"omicos/notebook/params"
	"omicos/store"
)

// ErrNotSaved marks a run whose output file could not be written.
var ErrNotSaved = errors.New("the output is not saved")

func (p *Plan) savesAsItGoes() bool { return !p.SaveAtEnd && p.Output != Stream && !p.toDevice }

// snapshot brings the notebook up to date, at the cost of the cells that changed, and returns a copy.
func (r *runner) snapshot() *notebook.Notebook {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.cells {
		r.update(i)
	}
	var exception any
	if r.record.Status == string(Failed) {
		exception = true
	}
	content := r.Notebook.Clone()
	metadata := content.Metadata
	content.Metadata = metadata.
		With("papermill", withTimes(metadata.Child("papermill").With("exception", exception), r.started, r.ended)).
		With("omicos", metadata.Child("omicos").With("run", r.record))
	return content
}

// update brings one cell of the notebook up to date. It needs mu.
func (r *runner) update(i int) {
	if cell := &r.cells[i]; cell.changed {
		cell.writeTo(&r.Notebook.Cells[i])
		cell.changed = false
	}
}

func (p *Plan) write(content *notebook.Notebook) error {
	if p.Output == Stream {
		out := bufio.NewWriterSize(os.Stdout, 64<<10)
		if err := errors.Join(content.Write(out), out.Flush()); err != nil {
			return fmt.Errorf("cannot write the notebook to standard output: %w", err)
		}
		return nil
	}
	stamp, err := content.Save(p.Output, p.stamp)
	if err == nil {
		p.stamp = stamp
	}
	return err
}

// saveInBackground lets the run go on after a failure: there may be room again by its end.
func (r *runner) saveInBackground() {
	err := r.write(r.snapshot())
	if err != nil && !r.warned {
		r.Reporter.Warn("the run goes on, but is not being saved: " + err.Error())
	}
	r.warned = err != nil
}

// saveOrRescue writes the finished notebook, to another place if it must.
func (r *runner) saveOrRescue(content *notebook.Notebook) error {
	err := r.write(content)
	if err == nil {
		return nil
	}
	name := fmt.Sprintf("%s.%.8s.ipynb", r.stem(), r.record.ID)
	folders := []string{filepath.Join(config.UserState(), "rescued"), os.TempDir()}
	if errors.Is(err, atomicfile.ErrChanged) {
		folders = append([]string{filepath.Dir(r.Output)}, folders...)
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if os.MkdirAll(folder, 0o700) != nil {
			continue
		}
		if _, rescueErr := atomicfile.Write(path, atomicfile.Options{Mode: 0o600}, content.Write); rescueErr == nil {
			return notSaved{fmt.Errorf("%w; that file is as it was last saved, and this run's notebook is in %s", err, path)}
		}
	}
	return notSaved{fmt.Errorf("%w; that file is as it was last saved", err)}
}

type notSaved struct{ error }

func (notSaved) Is(target error) bool { return target == ErrNotSaved }

// stem is the output's name without its folder and extension.
func (p *Plan) stem() string {
	if p.Output == Stream || p.toDevice {
		return "notebook"
	}
	return strings.TrimSuffix(filepath.Base(p.Output), filepath.Ext(p.Output))
}

// overflow keeps stream text past a cell's limit in a file beside the output.
type overflow struct {
	files []*os.File
	err   error
}

func (o *overflow) of(p *Plan, cell int) func(string) string {
	var file *os.File
	var err error
	return func(text string) string {
		if file == nil && err == nil {
			path := fmt.Sprintf("%s.cell%d.txt", p.stem(), cell+1)
			if p.Output != Stream && !p.toDevice {
				path = filepath.Join(filepath.Dir(p.Output), path)
			}
			if file, err = os.Create(path); err == nil {
				o.files = append(o.files, file)
			}
		}
		if err == nil {
			_, err = file.WriteString(text)
		}
		if err != nil {
			o.err = fmt.Errorf("part of the text of cell %d is lost: %w", cell+1, err)
			return "could not all be kept (" + err.Error() + ")"
		}
		return "is in " + filepath.Base(file.Name())
	}
}

func (o *overflow) close() error {
	for _, file := range o.files {
		o.err = errors.Join(o.err, file.Sync(), file.Close())
	}
	return o.err
}

func (r *runner) receiptID(cell int) string {
	return uuid.NewSHA1(uuid.MustParse(r.record.ID), fmt.Append(nil, cell)).String()
}

// Remains is a failed run, with its kernel still alive.
type Remains struct {
	Kernel kernel.Kernel
	// Output is the saved notebook, and Dir the folder that the kernel started in.
	Output, Dir string
	// Generation names this start of the kernel in the receipts.
	Generation string
	// Receipts has the ID of the receipt of each cell that ran, by the cell's position in the notebook.
	Receipts map[int]string
}

func (r *runner) remains() Remains {
	remains := Remains{Kernel: r.kernel, Output: r.Output, Dir: r.Dir, Generation: r.record.ID, Receipts: map[int]string{}}
	for i, c := range r.cells {
		if c.transcript != nil {
			remains.Receipts[i] = r.receiptID(i)
		}
	}
	return remains
}

// dropJournal leaves the run's receipts for the project's history.
func (r *runner) dropJournal() {
	journal := execution.Journal{ID: r.record.ID, Environment: r.record.Environment, Files: map[string][]byte{}}
	name, _ := filepath.Abs(r.Input)
	name = strings.TrimPrefix(name, r.Project.Root+string(filepath.Separator))
	// What cannot be hashed in about a hundredth of the run's time is left to the host.
	hashes, budget := &filehash.Cache{}, int64(time.Since(r.started).Seconds()*10e6)
	for i, c := range r.cells {
		if c.transcript == nil {
			continue
		}
		if budget = usage.Hash(hashes, r.Project.Root, c.trace.Files, budget); len(r.Parameters) > 0 && len(c.trace.Files) > 0 {
			c.trace.Parameters = jsonx.Raw(params.JSON(r.Parameters))
		}
		var figures []execution.Artifact
		var notes []string
		if c.state != execution.Canceled {
			figures, notes = c.transcript.Figures(journal.Files)
		}
		journal.Receipts = append(journal.Receipts, execution.Receipt{
			Header: store.Header{ID: r.receiptID(i)}, OperationID: fmt.Sprintf("%s/%d", r.record.ID, i+1), SessionID: "run:" + r.record.ID,
			Language: r.language, Code: r.Notebook.Cells[i].Source(), State: c.state, Count: c.count,
			CreatedAt: c.started.UTC(), StartedAt: c.started.UTC(), EndedAt: c.ended.UTC(),
			Text: c.transcript.Text(), Error: c.transcript.Traceback(), Kernel: "run " + name, KernelGeneration: r.record.ID,
			Trace: c.trace, By: op.Actor{Kind: string(op.FromScript), Name: os.Getenv("USER")},
			Artifacts: figures, Notes: append(notes, "its outputs are in "+r.Output),
		})
	}
	if err := journal.Drop(r.Project); err != nil {
		r.Reporter.Warn("this run is not in the project's history: " + err.Error())
	}
}
