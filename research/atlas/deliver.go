package atlas

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/store"
)

// The words of the statuses.
const (
	running      = "running"
	accepted     = "accepted"
	completed    = "completed"
	failed       = "failed"
	existing     = "existing"
	dryRun       = "dry_run"
	empty        = "empty"
	unavailable  = "unavailable"
	notRequested = "not_requested"
	pending      = "pending"
	processing   = "processing"
	succeeded    = "succeeded"
	notExecuted  = "failed_before_execution"
	unknown      = "unknown"

	notAuthorized = "SOURCE_NOT_AUTHORIZED"
)

// admission is what a package would be added to. Earlier is set if it has been delivered before.
type admission struct {
	task    *entry[head]
	run     *entry[Run]
	earlier *entry[receipt]
}

func admit(tx store.Tx, m Manifest) (a admission, err error) {
	if a.task, err = get(tx, tasks, m.TaskID); op.CodeOf(err) == op.NotFound || err == nil && a.task.Value.ProjectID != m.ProjectID {
		return a, fault("PROJECT_TASK_MISMATCH", "the project %s has no task %s", m.ProjectID, m.TaskID)
	} else if err != nil {
		return a, err
	}
	if id, used := a.task.Value.Keys[m.IdempotencyKey]; used {
		if a.earlier, err = get(tx, deliveries, id); err != nil {
			return a, err
		}
		return a, need(a.earlier.Value.Fingerprint == m.fingerprint(), "IDEMPOTENCY_CONFLICT", "%s has the idempotency key %q, and other content", id, m.IdempotencyKey)
	}
	if a.run, err = get(tx, runs, m.RunID); op.CodeOf(err) == op.NotFound || err == nil && (a.run.Value.TaskID != m.TaskID || a.run.Value.BaseRevision != m.BaseRevision) {
		return a, fault("RUN_MISMATCH", "%s is no run of %s from revision %d", m.RunID, m.TaskID, m.BaseRevision)
	} else if err != nil {
		return a, err
	}
	return a, need(a.run.Value.Status == running, "RUN_ALREADY_FINISHED", "%s has delivered already; begin a new run", m.RunID)
}

func (r receipt) again() Outcome {
	return Outcome{Status: existing, DeliveryID: r.ID, DeliveryStatus: r.Status, Revision: r.Revision, IndexStatus: r.IndexStatus}
}

// submit accepts and publishes in two durable steps, so that a package which loses a race is kept.
func (s *Service) submit(call op.Call, in Submission) (Outcome, error) {
	if err := s.ready(); err != nil {
		return Outcome{}, err
	}
	stage, err := readPackage(s.inbox(call), in.Package)
	if err = cmp.Or(err, need(in.Seal == "" || in.Seal == stage.seal, "READY_HASH_MISMATCH", "%s is no longer the package that was approved", in.Package)); err != nil {
		return Outcome{}, err
	}
	m := stage.Manifest
	a, err := within(s.host.Ledger.View, func(tx store.Tx) (admission, error) { return admit(tx, m) })
	if err != nil {
		return Outcome{}, err
	} else if a.earlier != nil && !in.DryRun {
		return a.earlier.Value.again(), nil
	} else if a.earlier != nil {
		outcome := a.earlier.Value.again()
		outcome.Status, outcome.FilesValidated = dryRun, new(len(stage.Artifacts))
		return outcome, nil
	}
	if err := s.verify(call, a.task.Value, m); err != nil {
		return Outcome{}, err
	} else if in.DryRun {
		return Outcome{Status: dryRun, FilesValidated: new(len(stage.Artifacts))}, a.task.Value.isAt(m.BaseRevision)
	}
	outcome, err := within(s.host.Ledger.Update, func(tx store.Tx) (Outcome, error) { return accept(tx, call.Actor(), stage.Package) })
	if err != nil || outcome.Status == existing {
		return outcome, err
	}
	return s.publish(call, DeliveryRef{outcome.DeliveryID})
}

func accept(tx store.Tx, by op.Actor, stage Package) (Outcome, error) {
	m, now := stage.Manifest, time.Now().UTC()
	a, err := admit(tx, m)
	if err != nil {
		return Outcome{}, err
	} else if a.earlier != nil {
		return a.earlier.Value.again(), nil
	}
	content, err := tx.PutBlob(stage)
	delivery := Delivery{ID: newID("delivery"), TaskID: m.TaskID, RunID: m.RunID, Status: accepted, By: by, SubmittedAt: now, IndexStatus: notRequested}
	a.run.Value.Status, a.run.Value.EndedAt = m.RunStatus, now
	a.task.Value.Deliveries, a.task.Value.Keys[m.IdempotencyKey] = append(a.task.Value.Deliveries, delivery.ID), delivery.ID
	return Outcome{Status: accepted, DeliveryID: delivery.ID},
		cmp.Or(err, add(tx, deliveries, delivery.ID, receipt{delivery, content, m.fingerprint()}), runs.Put(tx, a.run), tasks.Put(tx, a.task))
}

func (s *Service) publish(_ op.Call, in DeliveryRef) (Outcome, error) {
	var refusal error
	outcome, err := within(s.host.Ledger.Update, func(tx store.Tx) (Outcome, error) {
		stored, err := get(tx, deliveries, expand(tx, deliveries, in.DeliveryID))
		if err != nil {
			return Outcome{}, err
		} else if stored.Value.Status == completed {
			return stored.Value.again(), nil
		}
		task, err := get(tx, tasks, stored.Value.TaskID)
		if err != nil {
			return Outcome{}, err
		}
		delivery, now := &stored.Value, &task.Value
		stage, err := delivery.unpack(tx)
		if refusal = cmp.Or(err, now.isAt(stage.Manifest.BaseRevision)); refusal != nil {
			delivery.Status, delivery.ErrorType, delivery.RetryCount = failed, new(Code(refusal)), delivery.RetryCount+1
			refusal = op.Errorf(op.CodeOf(refusal), "%v. The package is kept as %s", refusal, delivery.ID)
			return Outcome{}, deliveries.Put(tx, stored)
		}
		now.Revision, now.TaskStatus, now.Published = now.Revision+1, stage.Manifest.TaskStatus, append(now.Published, delivery.ID)
		delivery.Status, delivery.ErrorType, delivery.Revision, delivery.ArchivedAt = completed, nil, now.Revision, new(time.Now().UTC())
		return Outcome{Status: completed, DeliveryID: delivery.ID, Revision: now.Revision, IndexStatus: notRequested},
			cmp.Or(deliveries.Put(tx, stored), tasks.Put(tx, task))
	})
	return outcome, cmp.Or(err, refusal)
}

func (s *Service) proposals(call op.Call, in TaskID) (found Proposals, err error) {
	task, err := valueOf(s, tasks, in.TaskID)
	if err != nil {
		return found, err
	}
	folders, _ := os.ReadDir(s.inbox(call))
	for _, folder := range slices.DeleteFunc(folders, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), "proposal_") }) {
		stage, err := readPackage(s.inbox(call), folder.Name())
		if err != nil && Code(err) != "PACKAGE_NOT_READY" {
			found.Unreadable = append(found.Unreadable, folder.Name())
		}
		if err != nil || stage.Manifest.TaskID != in.TaskID {
			continue
		}
		proposal := Proposal{Package: folder.Name(), BaseRevision: stage.Manifest.BaseRevision, Status: "awaiting_review"}
		if delivery, err := valueOf(s, deliveries, task.Keys[stage.Manifest.IdempotencyKey]); err == nil && delivery.Fingerprint == stage.Manifest.fingerprint() {
			proposal.Status = delivery.Status
		}
		if len(stage.Artifacts) > 0 {
			proposal.Report = human.Cut(stage.Artifacts[0].Content, 20_000)
		}
		found.Proposals = append(found.Proposals, proposal)
	}
	return found, nil
}
