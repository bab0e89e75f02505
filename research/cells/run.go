package cells

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"omicos/execution"
	"omicos/internal/filehash"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/kernel/usage"
	"omicos/record"
)

const (
	defaultSeed    = 42
	defaultTimeout = 300 // seconds
	// Each artifact lists every input, so a manifest grows by their product.
	maxDeclared, maxPairs = 10_000, 500_000
)

// run is a cell on its way into the manifest.
type run struct {
	folder
	cell     Cell
	body     string
	declared []string
	// parent is nil for a new cell.
	parent *Cell

	connection  context.Context
	cancel      context.CancelCauseFunc
	hashes      *filehash.Cache
	receipt     execution.Receipt
	outputs     kernel.Collector
	inputHashes map[string]*string
	before      map[string]filehash.Stamp
	// begun is by the file system's clock, which may differ from ours.
	begun int64
	kept  []kept
	made  []Artifact
	// renamed gives a figure's new path by the one that the code wrote.
	renamed map[usage.Path]usage.Path
	// hashed are the declared inputs and the artifacts.
	hashed []usage.File
}

func (r *run) warn(format string, arguments ...any) {
	r.cell.Warnings = append(r.cell.Warnings, fmt.Sprintf(format, arguments...))
}

func planNew(f folder, m *Manifest, in RunInput) (*run, error) {
	language, err := parseLanguage(in.Language, m.Environment.Language)
	r := &run{folder: f, body: in.Code, declared: in.Outputs, cell: Cell{
		Title: oneLine(in.Title), Language: language, Params: jsonx.Raw(in.Params), Seed: in.Seed, Inputs: in.Inputs,
	}}
	return r, cmp.Or(err, record.CheckText("the title", in.Title, 1, 500), r.check())
}

func planRerun(f folder, m *Manifest, in RerunInput) (*run, error) {
	parent, err := m.cell(in.CellID)
	if err != nil {
		return nil, err
	}
	r := &run{folder: f, body: in.EditedCode, parent: parent, cell: Cell{
		Title: parent.Title, Language: parent.Language.known(), Params: parent.Params, Seed: parent.Seed, Inputs: parent.Inputs, DerivedFrom: &parent.ID,
	}}
	if _, r.declared, err = f.readScript(parent); err != nil {
		r.declared = slices.DeleteFunc(slices.Clone(parent.Artifacts), inFigures)
	}
	if len(r.cell.Params) == 0 || r.cell.Params.Kind() == 'n' {
		r.cell.Params = []byte("{}")
	}
	return r, r.check()
}

func (r *run) check() (err error) {
	r.body, _ = splitScript(strings.TrimPrefix(r.body, "\uFEFF"))
	if r.cell.Seed = cmp.Or(r.cell.Seed, new(int64(defaultSeed))); *r.cell.Seed < 0 || *r.cell.Seed > math.MaxInt32 {
		return op.Errorf(op.Invalid, "the seed must be from 0 to %d", math.MaxInt32)
	}
	if r.cell.Inputs, err = r.checkPaths(r.cell.Inputs); err != nil {
		return err
	}
	if r.declared, err = r.checkPaths(r.declared); slices.Contains(r.declared, ".") {
		return op.Errorf(op.Invalid, "the whole cell project cannot be an output; name a file or a folder in it")
	} else if len(r.cell.Inputs)*len(r.declared) > maxPairs {
		return op.Errorf(op.Invalid, "inputs times outputs can be at most %d; declare their folders instead", maxPairs)
	}
	return cmp.Or(err, record.CheckText("the code", r.body, 1, execution.MaxCode))
}

func (r *run) checkPaths(paths []string) (clean []string, err error) {
	if len(paths) > maxDeclared {
		return nil, op.Errorf(op.Invalid, "a cell can declare at most %d inputs, and as many outputs", maxDeclared)
	}
	for _, file := range paths {
		file = r.relative(file)
		if _, err := r.data(file); err != nil {
			return nil, err
		} else if file = path.Clean(file); !slices.Contains(clean, file) {
			clean = append(clean, file)
		}
	}
	return clean, nil
}

func (s *Service) runNew(call op.Call, in RunInput) (Ran, error) {
	return s.perform(call, in.ProjectRef, func(f folder, m *Manifest) (*run, error) { return planNew(f, m, in) })
}

func (s *Service) rerun(call op.Call, in RerunInput) (Ran, error) {
	return s.perform(call, in.ProjectRef, func(f folder, m *Manifest) (*run, error) { return planRerun(f, m, in) })
}

// perform waits for its turn, since two cells at once could not tell whose figures are whose.
// From then on the cell no longer depends on its caller.
func (s *Service) perform(call op.Call, ref ProjectRef, plan func(folder, *Manifest) (*run, error)) (ran Ran, err error) {
	f, m, err := s.use(call, ref)
	if err != nil {
		return ran, err
	}
	r, err := plan(f, m)
	if err != nil {
		return ran, err
	}
	spec, err := s.spec(call, r.cell.Language)
	if err != nil {
		return ran, err
	}
	unlock, err := f.lock(call, runLock)
	if err != nil {
		return ran, err
	}
	defer unlock()
	ctx, cancel := context.WithCancelCause(s.closing)
	defer cancel(nil)
	r.connection, r.cancel, r.hashes, r.cell.ExecutionID = call.Connection, cancel, s.host.Executions.Hashes(), uuid.NewString()
	r.receipt = execution.Receipt{
		OperationID: r.cell.ExecutionID, SessionID: call.Session, By: call.Actor(), Language: r.cell.Language.Kernel(), CreatedAt: time.Now().UTC(), Count: 1,
	}
	r.receipt.ID = r.cell.ExecutionID
	done, err := s.admit(r)
	if err != nil {
		return ran, err
	}
	defer done()
	interpreter, err := r.start(ctx, spec)
	if err != nil {
		return ran, err
	}
	defer interpreter.Kill()
	r.hashInputs(ctx)
	environment, err := r.begin(interpreter.Environment())
	if err != nil {
		return ran, err
	}

	limit := time.Duration(cmp.Or(max(call.Settings.Research.CellTimeout, 0), defaultTimeout) * float64(time.Second))
	ctx, release := context.WithTimeoutCause(ctx, limit,
		fmt.Errorf("the cell was stopped after %s; cell_timeout under [research] in the owner's settings allows longer", human.Duration(limit)))
	defer release()
	r.receipt.StartedAt = time.Now().UTC()
	result := r.execute(ctx, interpreter)
	return s.finish(r, environment, result)
}

// begin records the cell as unfinished, which it stays if the host dies.
func (r *run) begin(software kernel.Environment) (environment Environment, err error) {
	var earlier []Artifact
	_, err = r.change(func(m *Manifest) (_ string, err error) {
		environment = m.describe(r.cell.Language, software)
		if r.cell.Drift, err = r.compareLock(environment, software); err != nil {
			return "", err
		}
		r.cell.ID = nextID(r.usedIDs(m), r.cell.Parent())
		if r.cell.Script = "code/" + r.cell.ID + ".py"; r.cell.Language == R {
			r.cell.Script = "code/" + r.cell.ID + ".R"
		}
		r.cell.Status, r.cell.RanAt, r.cell.Unfinished = Failed, stamp(time.Now()), true
		r.receipt.Code, r.receipt.Kernel, r.receipt.Environment = script(r.cell, r.declared, r.body), r.name+"/"+r.cell.ID, &software
		m.Cells, earlier = append(m.Cells, r.cell), r.atRisk(m)
		return "", r.write(r.cell.Script, []byte(r.receipt.Code))
	})
	if err == nil {
		err = r.clearWay(earlier)
	}
	return environment, err
}

func (r *run) usedIDs(m *Manifest) []string {
	used := slices.Clone(m.DeletedCells)
	for _, cell := range m.Cells {
		used = append(used, cell.ID, cell.Parent())
	}
	scripts, _ := os.ReadDir(filepath.Join(r.root, "code"))
	for _, script := range scripts {
		used = append(used, strings.TrimSuffix(script.Name(), path.Ext(script.Name())))
	}
	return used
}

func (s *Service) finish(r *run, environment Environment, result kernel.Result) (ran Ran, err error) {
	outputs := r.outputs.Outputs()
	r.cell.StdoutTail, r.cell.StderrTail = r.tails(outputs)
	if r.cell.Unfinished = false; r.receipt.State == execution.Succeeded {
		r.cell.Status = OK
	}
	r.collect(outputs, environment)
	if err := s.keepReceipt(r, outputs, result); err != nil {
		r.warn("it is not in the history of executions: %v", err)
	}
	cell := r.cell
	ran = Ran{cell.ID, cell.Status, cell.Artifacts, cell.Parent(), cell.StdoutTail, cell.StderrTail, cell.ExecutionID, cell.Drift, cell.Warnings, Committed{}}
	ran.Committed, err = r.change(func(m *Manifest) (string, error) {
		if recorded, err := m.cell(cell.ID); err == nil {
			cell.Final, cell.Unknown = recorded.Final, recorded.Unknown
			*recorded = cell
		} else {
			m.Cells = append(m.Cells, cell)
		}
		kept := map[string]kept{}
		for _, old := range r.kept {
			kept[old.path] = old
		}
		for i, artifact := range m.Artifacts {
			if old := kept[path.Clean(artifact.Path)]; old.holds(artifact) {
				m.Artifacts[i].KeptAt = old.copy
			}
		}
		if m.Artifacts = append(m.Artifacts, r.made...); r.parent != nil {
			return fmt.Sprintf("rerun %s (derived from %s, %s)", cell.ID, r.parent.ID, cell.Status), nil
		}
		return fmt.Sprintf("cell %s: %s (%s)", cell.ID, cell.Title, cell.Status), nil
	})
	return ran, err
}
