package execution

import (
	"cmp"
	"context"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/store"
)

// ToolWait is how long a tool waits for code before it returns the receipt as a handle.
const ToolWait = 25 * time.Second

// RunInput is the arguments of the run tools.
type RunInput struct {
	Code               string `json:"code" jsonschema:"the code to run"`
	OperationID        string `json:"operation_id" jsonschema:"your own ID for this run; a retry with the same ID does not run it again"`
	Background         bool   `json:"background,omitzero" jsonschema:"return at once, with the queued receipt"`
	Kernel             string `json:"kernel,omitempty" jsonschema:"a kernel's name; by default the one where you began, or else the project's current one"`
	ExpectedGeneration string `json:"expected_generation,omitempty" jsonschema:"run only if the kernel is still this start of it"`
}

// StatusInput is the arguments of omicos_execution_status.
type StatusInput struct {
	ID       string `json:"id,omitempty" jsonschema:"an execution; without it, the last 20"`
	Wait     bool   `json:"wait,omitzero" jsonschema:"with id, wait up to 25 s for it to end"`
	Language string `json:"language,omitempty" jsonschema:"python (the default) or r"`
}

// HistoryInput selects a page of history.
type HistoryInput struct {
	Language string `json:"language,omitempty" jsonschema:"python (the default) or r"`
	Before   string `json:"before,omitempty" jsonschema:"the next of the page before"`
	State    State  `json:"state,omitempty" jsonschema:"only executions in this state"`
	Query    string `json:"query,omitempty" jsonschema:"text to find in code, output or errors"`
}

// CancelInput is the arguments of omicos_cancel_execution.
type CancelInput struct {
	ID       string `json:"id" jsonschema:"the execution"`
	Language string `json:"language,omitempty" jsonschema:"not needed: the ID is enough"`
}

// ContextInput picks a kernel for a tool that reads.
type ContextInput struct {
	Language string `json:"language,omitempty" jsonschema:"python (the default) or r"`
	Kernel   string `json:"kernel,omitempty" jsonschema:"a kernel's name; by default the one where you began, or else the project's current one"`
}

// ScienceContext is what there is to know before running more code.
type ScienceContext struct {
	Kernel    KernelStatus      `json:"kernel"`
	Variables []kernel.Variable `json:"variables"`
	// Note says why no variables are listed.
	Note       string    `json:"note,omitempty"`
	Executions []Receipt `json:"executions"`
	// Memory is what OpMemory gives for the caller's session.
	Memory any `json:"memory,omitempty"`
}

// OpMemory is served by the feature that keeps the project's memory.
var OpMemory = op.Def[op.None, any]{Name: "memory.effective", Class: op.Read, Open: true}

// EnvironmentReport is a kernel's software.
type EnvironmentReport struct {
	Kernel KernelStatus `json:"kernel"`
	// Environment is null if no code of this language has run in the project.
	Environment *kernel.Environment `json:"environment"`
	// Note is set when the environment is not that of a running kernel.
	Note string `json:"note,omitempty"`
}

const notSandbox = " It runs with the user's own permissions; this is not a sandbox."

// The tools.
var (
	ToolRunPython = op.Def[RunInput, Receipt]{
		Name: "omicos_run_python", Class: op.Approval, Tool: true,
		Summary: "Run Python in the project's persistent kernel. Waits up to 25 s, then returns the receipt as a handle." + notSandbox,
	}
	ToolRunR = op.Def[RunInput, Receipt]{
		Name: "omicos_run_r", Class: op.Approval, Tool: true,
		Summary: "Run R in the project's persistent kernel. Waits up to 25 s, then returns the receipt as a handle." + notSandbox,
	}
	ToolStatus = op.Def[StatusInput, any]{
		Name: "omicos_execution_status", Class: op.Read, Tool: true,
		Summary: "Read one execution's receipt, with its output so far, or list the last 20.",
	}
	ToolHistory = op.Def[HistoryInput, store.Page[Receipt]]{
		Name: "omicos_execution_history", Class: op.Read, Tool: true,
		Summary: "Page through past executions, newest first, 50 at a time.",
	}
	ToolCancel = op.Def[CancelInput, Receipt]{
		Name: "omicos_cancel_execution", Class: op.Stop, Tool: true,
		Summary: "Cancel a queued execution or interrupt a running one. It can stop anyone's code, the owner's too, without approval: " +
			"stop only your own unless you are asked. The owner sees who stopped it. Read its status afterwards to learn the outcome.",
	}
	ToolContext = op.Def[ContextInput, ScienceContext]{
		Name: "omicos_science_context", Class: op.Read, Tool: true,
		Summary: "Describe the kernel, its variables, the project's confirmed memory and the last 10 executions. Starts no kernel.",
	}
	ToolEnvironment = op.Def[ContextInput, EnvironmentReport]{
		Name: "omicos_environment", Class: op.Read, Tool: true,
		Summary: "Give the interpreter, every installed package's version, and their fingerprint. Starts no kernel.",
	}
)

func (s *Service) registerTools(r op.Registry) {
	ToolRunPython.Handle(r, func(call op.Call, in RunInput) (Receipt, error) { return s.runTool(call, kernel.Python, in) })
	ToolRunR.Handle(r, func(call op.Call, in RunInput) (Receipt, error) { return s.runTool(call, kernel.R, in) })
	ToolRunPython.Explain(r, s.explainRun(kernel.Python))
	ToolRunR.Explain(r, s.explainRun(kernel.R))
	ToolStatus.Handle(r, func(call op.Call, in StatusInput) (any, error) {
		if in.ID != "" {
			return s.ToolResult(call, s.resolve(in.ID), !in.Wait)
		}
		return s.toolHistory(call, HistoryInput{Language: in.Language}, 20)
	})
	ToolHistory.Handle(r, func(call op.Call, in HistoryInput) (store.Page[Receipt], error) { return s.toolHistory(call, in, 0) })
	ToolCancel.Handle(r, func(call op.Call, in CancelInput) (Receipt, error) {
		in.ID = s.resolve(in.ID)
		s.Cancel(call.Actor(), in.ID)
		// Most code stops at once, and the caller is then spared a second call.
		ctx, cancel := context.WithTimeout(call, 3*time.Second)
		defer cancel()
		return s.Wait(ctx, in.ID)
	})
	ToolContext.Handle(r, func(call op.Call, in ContextInput) (ScienceContext, error) {
		found, err := s.scienceContext(call, in)
		if _, served := r[OpMemory.Name]; served && err == nil {
			found.Memory, err = r.Invoke(call, OpMemory.Name, []byte("{}"))
		}
		return found, err
	})
	ToolEnvironment.Handle(r, s.environment)
}

func (s *Service) runTool(call op.Call, language kernel.Language, in RunInput) (Receipt, error) {
	submitted, err := s.submit(call, SubmitInput{
		KernelRef: KernelRef{language, in.Kernel}, Code: in.Code,
		OperationID: in.OperationID, ExpectedGeneration: in.ExpectedGeneration,
	})
	if err != nil {
		return Receipt{}, err
	}
	return s.ToolResult(call, submitted.Receipt.ID, in.Background)
}

// ToolResult waits for an execution as long as a tool may.
func (s *Service) ToolResult(call op.Call, id string, background bool) (Receipt, error) {
	ctx, cancel := context.WithTimeout(call, ToolWait)
	defer cancel()
	if background {
		cancel()
	}
	receipt, err := s.Wait(ctx, id)
	if call.Role != op.Owner {
		receipt = receipt.WithoutPackages()
	}
	return receipt, err
}

// toolHistory gives an agent only the gist of each receipt, since a model reads all of the list.
func (s *Service) toolHistory(call op.Call, in HistoryInput, limit int) (store.Page[Receipt], error) {
	const gist = 1000
	in.Language = cmp.Or(in.Language, "python")
	page, err := s.History(in, limit)
	for i := 0; i < len(page.Items) && call.Role != op.Owner; i++ {
		r := &page.Items[i]
		r.Code, r.Error, r.Environment = human.Cut(r.Code, gist), human.Cut(r.Error, gist), nil
		r.Text = Text{Output: human.Cut(r.Output, gist), Truncated: r.Truncated}
	}
	return page, err
}

// look describes the kernel that a reading tool names, and returns it if it is running.
func (s *Service) look(call op.Call, in ContextInput) (KernelStatus, kernel.Kernel, error) {
	language, err := HistoryInput{Language: in.Language}.language()
	if err != nil {
		return KernelStatus{}, nil, err
	}
	sl, err := s.slotFor(call.Caller, Target{Language: language, Kernel: in.Kernel})
	if err != nil {
		return KernelStatus{}, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if in.Kernel == "" && sl.kernel != nil {
		s.settle(call.Caller, sl) // its next code is written for the variables that it sees here
	}
	return s.describe(sl, call.Caller), sl.kernel, nil
}

func (s *Service) scienceContext(call op.Call, in ContextInput) (found ScienceContext, err error) {
	if found.Kernel, _, err = s.look(call, in); err != nil {
		return found, err
	}
	if found.Variables, err = s.variables()(call, KernelRef{Kernel: found.Kernel.Name}); err != nil {
		found.Note = "no variables are listed: " + err.Error()
	}
	page, err := s.toolHistory(call, HistoryInput{Language: string(found.Kernel.Language)}, 10)
	found.Executions = page.Items
	return found, err
}

func (s *Service) environment(call op.Call, in ContextInput) (EnvironmentReport, error) {
	status, running, err := s.look(call, in)
	if err != nil || running != nil {
		report := EnvironmentReport{Kernel: status}
		if running != nil {
			report.Environment = new(running.Environment())
		}
		return report, err
	}
	report := EnvironmentReport{Kernel: status, Note: "no kernel is running, and no code has run yet"}
	s.TakeInJournals()
	err = s.ledger.View(func(tx store.Tx) error {
		page, err := receipts.Page(tx, store.Query[*record]{Limit: 1, Has: []string{store.Member("language", status.Language)}, Keep: func(r *record) bool {
			return r.Language == status.Language && r.Environment != nil
		}})
		for _, r := range page.Items {
			var last Receipt
			last, err = r.whole(tx)
			report.Environment, report.Note = last.Environment, "no kernel is running; this is the environment of the last execution"
		}
		return err
	})
	return report, err
}
