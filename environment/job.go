package environment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/kernel/inventory"
	"omicos/store"
)

// MaxBases is how many receipts of base installs a user can have.
const MaxBases = 100

var errCanceled = errors.New("it was canceled")

// job is an install that this host is doing.
type job struct {
	Receipt
	log    io.Writer
	cancel context.CancelCauseFunc
	done   chan struct{}
}

// enter records a step.
func (j *job) enter(state State) error {
	j.State = state
	return j.save()
}

func (j *job) takeInventory(ctx context.Context) (tree inventory.Tree, err error) {
	tree, j.Files, j.UnpackedBytes, err = inventory.Take(ctx, j.tree())
	j.ManifestSHA256 = tree.Manifest
	return tree, err
}

// begin starts an install in the background, unless its operation has been done. prepare may refuse it.
func (s *Service) begin(on shelf, r Receipt, request any, prepare func() error, work func(context.Context, *job) error) (Receipt, error) {
	if err := store.CheckOperationID(r.OperationID, 150); err != nil {
		return r, err
	}
	r.Format, r.ID, r.RequestSHA256 = receiptFormat, store.Hash([]byte(r.OperationID))[:12], store.Hash(jsonx.Raw(request))
	r.Holder, r.CreatedAt, r.folder = proc.Self(), time.Now().UTC(), filepath.Join(string(on), r.ID)
	s.starting.Lock()
	defer s.starting.Unlock()
	if earlier, err := readReceipt(r.folder); err == nil && earlier.RequestSHA256 != r.RequestSHA256 {
		return r, op.Errorf(op.Conflict, "the operation ID %s was used for another install", r.OperationID)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return earlier, err
	}
	if err := cmp.Or(on.admit(r), prepare()); err != nil {
		return r, err
	}
	if err := os.MkdirAll(r.path(stagingFolder), 0o700); err != nil {
		return r, err
	}
	output, err := os.OpenFile(r.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		err = r.save()
	}
	if err == nil {
		err = on.admit(r) // two hosts that began together now see each other
	}
	if err != nil {
		_, _ = output.Close(), os.RemoveAll(r.folder)
		return r, err
	}
	ctx, cancel := context.WithCancelCause(s.closing)
	j := &job{r, output, cancel, make(chan struct{})}
	s.jobs.Store(r.ID, j)
	go func() {
		defer close(j.done)
		defer s.jobs.Delete(r.ID)
		j.end(ctx, work(ctx, j))
		cancel(output.Close())
	}()
	return r, nil
}

// admit allows one install at a time. One on another node counts until its deadline has long passed.
func (s shelf) admit(next Receipt) error {
	others := slices.DeleteFunc(s.all(), func(r Receipt) bool { return r.ID == next.ID })
	for _, r := range others {
		if r.State.Active() && (r.Holder.Local() || time.Since(r.CreatedAt) < 2*deadline) {
			return r.busy()
		}
	}
	if next.Spec != nil && len(others) >= MaxBases {
		return op.Errorf(op.Invalid, "there are %d base installs, which is the limit; delete the folders of those that you no longer use from %s", MaxBases, s)
	}
	return nil
}

func (r Receipt) busy() error {
	return op.Errorf(op.Busy, "%s (%s) is being installed by PID %d on %s; wait for it, or cancel it in the project that began it", r.Title, r.ID, r.Holder.PID, r.Holder.Host)
}

func (j *job) end(ctx context.Context, err error) {
	_ = os.RemoveAll(j.path(stagingFolder))
	state := Ready
	if err != nil {
		state, j.Error = Failed, err.Error()
		if cause := context.Cause(ctx); errors.Is(cause, errCanceled) {
			state, j.Error = Canceled, ""
		} else if cause != nil {
			state, j.Error = Interrupted, cause.Error()
		}
	}
	if err := j.enter(state); err != nil { // most likely the disk is full of this very install
		j.Error = fmt.Sprint("its receipt could not be written: ", err)
		if err := errors.Join(j.clear(), j.enter(Failed)); err != nil {
			log.Print(err)
		}
	}
}

// clear deletes all but the receipt, the log and the pins.
func (r Receipt) clear() error {
	entries, err := os.ReadDir(r.folder)
	for _, entry := range entries {
		if !slices.Contains([]string{receiptFile, logFile, pinsFile}, entry.Name()) {
			err = errors.Join(err, os.RemoveAll(r.path(entry.Name())))
		}
	}
	return err
}
