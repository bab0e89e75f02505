package execution

import (
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/store"
)

// KernelFor names the kernel that code from this caller would go to now. It starts none.
func (s *Service) KernelFor(caller *op.Caller, target Target) (string, error) {
	sl, err := s.slotFor(caller, target)
	if err != nil {
		return "", err
	}
	return sl.name, nil
}

// explainRun pins the kernel, so that the code goes where the owner saw it going.
func (s *Service) explainRun(language kernel.Language) func(op.Call, *RunInput) (op.Preview, error) {
	return func(call op.Call, in *RunInput) (preview op.Preview, err error) {
		sub := Submission{Code: in.Code, OperationID: in.OperationID, SessionID: call.Session, ExpectedGeneration: in.ExpectedGeneration}
		if err := sub.check(); err != nil {
			return preview, err
		}
		if in.Kernel, err = s.KernelFor(call.Caller, Target{Language: language, Kernel: in.Kernel}); err != nil {
			return preview, err
		}
		err = s.ledger.View(func(tx store.Tx) error {
			_, err := tx.Done(sub.operation(Target{Language: language, Kernel: in.Kernel}))
			return err
		})
		return op.Preview{Title: "Run " + language.Title(), Kernel: in.Kernel, Parts: []op.Part{{Language: string(language), Text: in.Code}}}, err
	}
}

// settle makes a kernel an agent's own, unless it has one of that language already. It needs mu.
func (s *Service) settle(caller *op.Caller, sl *slot) {
	if key := [2]string{caller.Session, string(sl.language)}; caller.Role == op.Agent && s.homes[key] == nil {
		s.homes[key] = sl
	}
}
