package evidence

import (
	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/store"
)

// OfReceipt describes an execution that has ended. more is pinned with it.
func OfReceipt(r execution.Receipt, more map[string]any) (Found, error) {
	if r.State.Active() {
		return Found{}, op.Errorf(op.Busy, "execution %.8s is still %s; cite it once it has ended", r.ID, r.State)
	}
	data := map[string]any{
		"state": r.State, "language": r.Language, "endedAt": r.EndedAt,
		"codeSha256": store.Hash([]byte(r.Code)), "outputSha256": store.Hash([]byte(r.Output)), "errorSha256": store.Hash([]byte(r.Error)),
	}
	artifacts := []string{}
	for _, artifact := range r.Artifacts {
		artifacts = append(artifacts, artifact.SHA256)
	}
	if data["artifactSha256s"] = artifacts; r.Environment != nil {
		data["environment"] = map[string]string{"version": r.Environment.Version, "executable": r.Environment.Executable, "fingerprint": r.Environment.Fingerprint}
	}
	for name, value := range more {
		data[name] = value
	}
	return Found{
		Source: Source{Kind: Execution, ID: r.ID}, Title: human.CodeHeadline(r.Code, 80), Data: data, Outcome: string(r.State), Executions: []string{r.ID},
		Scope: "the receipt: its state, its environment, and the hashes of its code, output and figures",
	}, nil
}
