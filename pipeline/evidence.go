package pipeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/research/evidence"
	"omicos/store"
)

// Evidence makes runs and their executions citable.
type Evidence struct {
	Ledger *store.Store
}

// Register adds the two kinds.
func (e Evidence) Register(r op.Registry) {
	evidence.Provide(r, evidence.PipelineRun, e.run)
	evidence.Provide(r, evidence.PipelineExecution, func(call op.Call, source evidence.Source) (evidence.Found, error) {
		receipt, err := evidence.Ask(call, r, execution.OpGet, execution.ID{ID: source.ID})
		if err != nil {
			return evidence.Found{}, err
		}
		return e.attempt(receipt, source.RunID)
	})
}

func (e Evidence) attempt(receipt execution.Receipt, runID string) (found evidence.Found, err error) {
	own, is := strings.CutPrefix(receipt.SessionID, "pipeline:")
	position, _ := strconv.Atoi(strings.TrimPrefix(receipt.OperationID, "pipeline-"+own+"-"))
	if !is || !strings.HasPrefix(own, runID) {
		return found, op.Errorf(op.NotFound, "execution %.8s is not of that pipeline run; cite it with the kind execution", receipt.ID)
	}
	err = e.Ledger.View(func(tx store.Tx) error {
		run, err := runs.Get(tx, own)
		a, missing := attempts.Get(tx, entryHeader(own, position).ID)
		if err = cmp.Or(err, missing); err != nil {
			return err
		}
		found, err = evidence.OfReceipt(receipt, map[string]any{
			"definitionId": run.DefinitionID, "step": a.Step, "sample": a.Sample, "inputs": a.Inputs, "files": a.Files, "methodReviews": a.MethodReviews,
		})
		found.Source.Kind, found.Source.RunID, found.Title = evidence.PipelineExecution, own, strings.TrimSpace(run.Title+": "+a.Step+" "+a.Sample)
		return err
	})
	return found, err
}

func (e Evidence) run(_ op.Call, source evidence.Source) (found evidence.Found, err error) {
	err = e.Ledger.View(func(tx store.Tx) error {
		run, err := getRun(tx, cmp.Or(source.ID, source.RunID))
		if err != nil {
			return err
		} else if run.State.Active() {
			return op.Errorf(op.Busy, "the run %.8s is still %s; cite it once it has ended", run.ID, run.State)
		}
		all, err := entries(tx, attempts, run.ID, 1, run.Counts.Attempts)
		latest, digests := map[[2]string]string{}, []string{}
		for _, a := range all {
			if digests = append(digests, a.Digest); a.Kind == KindStep && a.State == Succeeded {
				latest[[2]string{a.Step, a.Sample}] = a.ExecutionID
			}
		}
		found = evidence.Found{
			Source: evidence.Source{Kind: evidence.PipelineRun, ID: run.ID}, Title: run.Title, Outcome: string(run.State),
			Scope: "the run's definition, state and inputs, and the hash of all its attempts",
			Data: map[string]any{
				"definitionId": run.DefinitionID, "state": run.State, "epoch": run.Epoch, "inputs": run.Inputs, "attemptsSha256": store.Hash(jsonx.Raw(digests)),
			},
		}
		for _, id := range latest {
			found.Executions = append(found.Executions, id)
		}
		for _, step := range run.Steps {
			if step.State == Reused && step.ExecutionID != "" && !slices.Contains(found.Executions, step.ExecutionID) {
				found.Executions = append(found.Executions, step.ExecutionID)
			}
		}
		return err
	})
	return found, err
}
