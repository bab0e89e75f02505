package execution

import (
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/store"
)

// KernelRef names a kernel, or with no name the current one of a language.
type KernelRef struct {
	Language kernel.Language `json:"language,omitempty"`
	Kernel   string          `json:"kernel,omitempty"`
}

func (r KernelRef) ref() KernelRef { return r }
func (r KernelRef) target() Target { return Target{Language: r.Language, Kernel: r.Kernel} }

// SubmitInput is code from the owner's console or shell.
type SubmitInput struct {
	KernelRef
	Code               string `json:"code"`
	OperationID        string `json:"operationId"`
	ExpectedGeneration string `json:"expectedGeneration,omitempty"`
	Answerable         bool   `json:"answerable,omitzero"`
}

// Submitted is a queued execution, and how its kernel differs from the caller's environment.
type Submitted struct {
	Receipt  Receipt `json:"receipt"`
	Mismatch string  `json:"mismatch,omitempty"`
}

// ID names one execution.
type ID struct {
	ID string `json:"id"`
}

// FollowInput asks for what comes after the last Progress, whose Offset and Paused it repeats.
type FollowInput struct {
	ID     string `json:"id"`
	Offset int64  `json:"offset"`
	Paused string `json:"paused,omitempty"`
}

// Progress is the next outputs of an execution, as they were emitted.
type Progress struct {
	Outputs []kernel.Output `json:"outputs"`
	Offset  int64           `json:"offset"`
	Paused  string          `json:"paused,omitempty"`
	// Receipt is set once the execution has ended and no output is left.
	Receipt *Receipt `json:"receipt,omitempty"`
}

// AnswerInput is a line, or end-of-file, for running code.
type AnswerInput struct {
	ID   string `json:"id"`
	Line string `json:"line"`
	End  bool   `json:"end,omitzero"`
}

// Snapshot is the latest executions, and the event to resume after.
type Snapshot struct {
	Executions []Receipt `json:"executions"`
	Shown      int       `json:"shown"`
	Total      int       `json:"total"`
	Active     int       `json:"active"`
	HasMore    bool      `json:"hasMore"`
	LastEvent  uint64    `json:"lastEvent"`
}

// ChronicleInput pages through one language's history from its start. After is the last page's Next.
type ChronicleInput struct {
	Language kernel.Language `json:"language"`
	After    string          `json:"after,omitempty"`
}

// WatchInput waits for a version other than Seen. Zero answers at once.
type WatchInput struct {
	Seen uint64 `json:"seen"`
}

// CursorInput is a place in some code, as a byte offset.
type CursorInput struct {
	KernelRef
	Code   string `json:"code"`
	Cursor int    `json:"cursor"`
}

// InstalledKernel is a Jupyter kernelspec that a notebook can ask for.
type InstalledKernel struct {
	Name        string `json:"name"`
	DisplayName string `json:"displayName"`
	Language    string `json:"language"`
}

// The owner's operations. Questions to a kernel fail with op.Busy while it runs
// code, and with op.NotFound before it has started.
var (
	OpSubmit    = op.Def[SubmitInput, Submitted]{Name: "execution.submit", Class: op.Approval}
	OpGet       = op.Def[ID, Receipt]{Name: "execution.get", Class: op.Read}
	OpFollow    = op.Def[FollowInput, Progress]{Name: "execution.follow", Class: op.Read}
	OpAnswer    = op.Def[AnswerInput, op.None]{Name: "execution.answer", Class: op.HumanOnly}
	OpSnapshot  = op.Def[op.None, Snapshot]{Name: "execution.snapshot", Class: op.Read}
	OpPage      = op.Def[HistoryInput, store.Page[Receipt]]{Name: "execution.page", Class: op.Read}
	OpChronicle = op.Def[ChronicleInput, store.Page[Receipt]]{Name: "execution.chronicle", Class: op.Read}

	// OpWatchKernels answers at the next change, that of memory included; every two seconds while a kernel
	// is busy or in a job; and every minute while one rests.
	OpWatchKernels = op.Def[WatchInput, Kernels]{Name: "kernel.watch", Class: op.Read}
	// OpInterrupt cancels all of a kernel's work.
	OpInterrupt = op.Def[KernelRef, op.None]{Name: "kernel.interrupt", Class: op.Stop}
	// OpStopKernel is also how to restart: the next code starts a new kernel.
	OpStopKernel = op.Def[KernelRef, op.None]{Name: "kernel.stop", Class: op.OwnerOnly}
	OpInstalled  = op.Def[op.None, []InstalledKernel]{Name: "kernel.installed", Class: op.Read}
	OpVariables  = op.Def[KernelRef, []kernel.Variable]{Name: "kernel.variables", Class: op.Read}
	OpComplete   = op.Def[CursorInput, kernel.Completion]{Name: "kernel.complete", Class: op.HumanOnly}
	OpHelp       = op.Def[CursorInput, string]{Name: "kernel.help", Class: op.HumanOnly}
	// OpSaveVariables replaces the kernel's last saved variables, in the checkpoint folder.
	OpSaveVariables = op.Def[KernelRef, SavedVariables]{Name: "kernel.saveVariables", Class: op.HumanOnly}
)

// Register adds the package's operations and tools.
func (s *Service) Register(r op.Registry) {
	OpSubmit.Handle(r, s.submit)
	OpGet.Handle(r, func(_ op.Call, in ID) (Receipt, error) { return s.Get(s.resolve(in.ID)) })
	OpFollow.Handle(r, s.follow)
	OpAnswer.Handle(r, s.answer)
	OpSnapshot.Handle(r, s.snapshot)
	OpPage.Handle(r, func(_ op.Call, in HistoryInput) (store.Page[Receipt], error) { return s.History(in, 0) })
	OpChronicle.Handle(r, s.chronicle)

	OpWatchKernels.Handle(r, s.watchKernels)
	OpInterrupt.Handle(r, s.interruptKernel)
	OpStopKernel.Handle(r, s.StopKernel)
	OpInstalled.Handle(r, func(call op.Call, _ op.None) (installed []InstalledKernel, _ error) {
		for _, spec := range launcherOf(call.Caller).Kernelspecs() {
			installed = append(installed, InstalledKernel{spec.Name, spec.DisplayName, spec.Language})
		}
		return installed, nil
	})
	OpProfiles.Handle(r, func(call op.Call, _ op.None) ([]Profile, error) { return Profiles(call.Kernels), nil })
	OpUseProfile.Handle(r, s.useProfile)
	OpMove.Handle(r, s.move)
	OpSaveVariables.Handle(r, s.saveVariables)
	OpVariables.Handle(r, s.variables())
	OpComplete.Handle(r, question(s, func(k kernel.Kernel, in CursorInput) (kernel.Completion, error) {
		return k.Complete(in.Code, in.Cursor)
	}))
	OpHelp.Handle(r, question(s, func(k kernel.Kernel, in CursorInput) (string, error) { return k.Help(in.Code, in.Cursor) }))
	s.registerCells(r)
	s.registerTools(r)
}

func (s *Service) variables() func(op.Call, KernelRef) ([]kernel.Variable, error) {
	return question(s, func(k kernel.Kernel, _ KernelRef) ([]kernel.Variable, error) { return k.Variables() })
}

func (s *Service) submit(call op.Call, in SubmitInput) (Submitted, error) {
	submission := Submission{
		Code: in.Code, OperationID: in.OperationID, SessionID: call.Session,
		ExpectedGeneration: in.ExpectedGeneration, Answerable: in.Answerable,
	}
	accepted, err := s.Submit(call.Caller, in.target(), []Submission{submission}, nil)
	if err != nil {
		// A retry is answered even if its kernel has gone, or the disk is full.
		var first *record
		_ = s.ledger.View(func(tx store.Tx) (err error) {
			first, err = submission.earlier(tx, in.target())
			return err
		})
		if first == nil {
			return Submitted{}, err
		}
		return Submitted{Receipt: first.brief()}, nil
	}
	submitted := Submitted{Receipt: accepted[0]}
	s.mu.Lock()
	defer s.mu.Unlock()
	if sl := s.slots[accepted[0].Kernel]; sl != nil {
		submitted.Mismatch, _ = sl.mismatch(launcherOf(call.Caller))
	}
	return submitted, nil
}
