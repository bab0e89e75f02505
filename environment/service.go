package environment

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"omicos/execution"
	"omicos/feature"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/kernel"
	"omicos/kernel/selection"
)

// ID names an install: its ID, the start of that, or its title.
type ID struct {
	Name string `json:"id"`
}

// The operations. Installs answer at once, and go on in the host.
var (
	ToolState = op.Def[StateInput, Overview]{
		Name: "omicos_managed_environment_state", Class: op.Read, Tool: true,
		Summary: "List the managed Python environments, what is selected, and the current and next interpreters. Only the owner installs or selects.",
	}
	// OpGlance is ToolState for a view that asks again and again: it checks the files only now and then.
	OpGlance = op.Def[StateInput, Overview]{Name: "environment.glance", Class: op.Read}
	OpGet    = op.Def[ID, Detail]{Name: "environment.get", Class: op.Read}
	OpFind   = op.Def[op.None, []kernel.Installation]{Name: "environment.find", Class: op.Read}

	OpInstallBase = op.Def[BaseInput, Receipt]{Name: "environment.installBase", Class: op.OwnerOnly}
	OpResolve     = op.Def[ResolveInput, Lock]{Name: "environment.resolve", Class: op.OwnerOnly}
	OpCreate      = op.Def[CreateInput, Receipt]{Name: "environment.create", Class: op.OwnerOnly}
	OpSelect      = op.Def[SelectInput, selection.Selection]{Name: "environment.select", Class: op.OwnerOnly}
	// OpCancel answers once the work has stopped.
	OpCancel = op.Def[ID, Receipt]{
		Name: "environment.cancel", Class: op.OwnerOnly, Summary: "Stop an install, and wait until it has stopped.",
	}
	OpClean = op.Def[ID, Receipt]{
		Name: "environment.clean", Class: op.OwnerOnly, Summary: "Delete the files of an install that failed, was canceled or was interrupted. Its receipt stays.",
	}
	OpRemove = op.Def[ID, Receipt]{
		Name: "environment.remove", Class: op.OwnerOnly, Summary: "Delete the files of a venv that is not selected, and that no kernel or pipeline run uses. Its receipt and pins stay.",
	}
)

// Service implements feature.Worker.
type Service struct {
	host     feature.Host
	runUsing func(folder string) (id string)
	closing  context.Context
	close    context.CancelCauseFunc
	starting sync.Mutex
	jobs     sync.Map // of *job, by ID
	checks   sync.Map // of check, by scope
}

// New returns the service. runUsing finds an unfinished pipeline run that needs the software in a folder.
func New(host feature.Host, runUsing func(folder string) (id string)) *Service {
	s := &Service{host: host, runUsing: runUsing}
	s.closing, s.close = context.WithCancelCause(context.Background())
	return s
}

// Register implements feature.Service.
func (s *Service) Register(r op.Registry) {
	ToolState.Handle(r, func(call op.Call, in StateInput) (Overview, error) { return s.overview(call, in, 0) })
	OpGlance.Handle(r, func(call op.Call, in StateInput) (Overview, error) { return s.overview(call, in, recheckAfter) })
	OpGet.Handle(r, func(_ op.Call, in ID) (Detail, error) { return s.detail(in.Name) })
	OpFind.Handle(r, func(call op.Call, _ op.None) ([]kernel.Installation, error) {
		return launcher(call).Installations(s.host.Project.Root), nil
	})
	OpInstallBase.Handle(r, s.installBase)
	OpResolve.Handle(r, s.resolve)
	OpCreate.Handle(r, s.create)
	OpSelect.Handle(r, s.choose)
	OpCancel.Handle(r, s.cancel)
	OpClean.Handle(r, func(call op.Call, in ID) (Receipt, error) { return s.remove(call, in.Name, false) })
	OpRemove.Handle(r, func(call op.Call, in ID) (Receipt, error) { return s.remove(call, in.Name, true) })
}

// Start implements feature.Worker. Receipts settle as they are read.
func (s *Service) Start() error {
	entries, _ := os.ReadDir(s.host.Project.Private())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), resolvingPrefix) {
			go func() { _ = os.RemoveAll(s.host.Project.Private(entry.Name())) }()
		}
	}
	return nil
}

// Work implements feature.Worker.
func (s *Service) Work() string {
	count := 0
	for range s.jobs.Range {
		count++
	}
	if count == 0 {
		return ""
	}
	return human.Count(count, "install")
}

// Close implements feature.Worker.
func (s *Service) Close() {
	s.close(errHostEnded)
	for _, j := range s.jobs.Range {
		<-j.(*job).done
	}
}

func launcher(call op.Call) kernel.Launcher {
	return kernel.Launcher{Settings: call.Kernels, Env: call.Env}
}

func (s *Service) venvs() shelf { return shelf(s.host.Project.Private("environments")) }

func (s *Service) find(name string) (Receipt, error) {
	return named(append(s.venvs().all(), bases().all()...), name)
}

func (s *Service) cancel(_ op.Call, in ID) (Receipt, error) {
	r, err := s.find(in.Name)
	if err != nil {
		return r, err
	}
	if running, found := s.jobs.Load(r.ID); found {
		running.(*job).cancel(errCanceled)
		<-running.(*job).done
	}
	if r, err = readReceipt(r.folder); err == nil && r.State.Active() {
		err = r.busy()
	}
	return r, err
}

func (s *Service) remove(call op.Call, name string, evenReady bool) (Receipt, error) {
	r, err := s.find(name)
	chosen, _ := s.history(pythonScope).Current()
	switch {
	case err != nil:
		return r, err
	case r.State.Active():
		return r, r.busy()
	case r.State == Ready && r.Spec != nil:
		return r, op.Errorf(op.Invalid, "%s is ready, and the venvs of any project may be built on it, so it stays", r.Title)
	case r.State == Ready && !evenReady:
		return r, op.Errorf(op.Invalid, "%s is ready, so there is nothing to clean; omicos env remove deletes it", r.Title)
	case r.State == Ready && (chosen.EnvironmentID == r.ID ||
		slices.ContainsFunc(s.host.Executions.Kernels(call.Caller).Kernels, func(k execution.KernelStatus) bool { return strings.HasPrefix(k.Executable, r.tree()) })):
		return r, op.Errorf(op.Busy, "%s is selected, or a kernel runs in it; select another and restart the kernel first", r.Title)
	}
	if id := s.runUsing(r.tree()); id != "" {
		return r, op.Errorf(op.Busy, "a pipeline run uses %s; wait for it, or end it with omicos pipeline cancel %.8s", r.Title, id)
	} else if pid := proc.StartedFrom(r.tree()); pid != 0 {
		return r, op.Errorf(op.Busy, "process %d, perhaps of omicos run, runs in %s; wait for it to end", pid, r.Title)
	}
	// The files go first, since the disk may be full.
	if err := r.clear(); err != nil {
		return r, err
	}
	r.State = Removed
	return r, r.save()
}
