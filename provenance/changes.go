package provenance

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"omicos/data/imports"
	"omicos/feature"
	"omicos/internal/filehash"
	"omicos/kernel/usage"
	"omicos/store"
)

// Checker answers several questions about one moment, and looks at each execution and file once.
// It is not safe for concurrent use.
type Checker struct {
	host    feature.Host
	current bool
	whole   bool
	steps   map[string]*loaded
	imports []imports.Published
	// bySize leads into imports.
	bySize map[int64][]int
}

// NewChecker returns a Checker for now.
func NewChecker(host feature.Host) *Checker {
	return &Checker{host: host, steps: map[string]*loaded{}}
}

// Changes lists the files that some executions read, themselves or through the earlier cells and files that they
// depended on, and that are no longer as they were. A file that was only touched, written again with the same
// content, or replaced by one further on in the list, has not changed. It may have to hash files, so call it
// outside any transaction.
func (c *Checker) Changes(ctx context.Context, executionIDs ...string) (changes []Change, _ error) {
	replaced := map[usage.Path]*Step{}
	for _, id := range slices.Backward(executionIDs) {
		trail, err := c.Trail(ctx, Request{Question: Question{Execution: id}})
		if err != nil {
			return nil, err
		}
		for _, change := range trail.Changes {
			if by := replaced[usage.Path(change.Path)]; by == nil || by.EndedAt.Before(c.steps[change.Execution].EndedAt) {
				changes = append(changes, change)
			}
		}
		c.noteReplaced(trail.Steps[0], replaced)
	}
	return changes, nil
}

// noteReplaced keeps, for each path, the last step that wrote or removed it.
func (c *Checker) noteReplaced(step *Step, replaced map[usage.Path]*Step) {
	for _, file := range c.steps[step.ID].files {
		if last := replaced[file.Path]; (file.Removed || file.Wrote != nil && file.How != usage.Nearby) && (last == nil || step.EndedAt.After(last.EndedAt)) {
			replaced[file.Path] = step
		}
	}
}

func (c *Checker) view(read func(store.Tx)) {
	_ = c.host.Ledger.View(func(tx store.Tx) error {
		read(tx)
		return nil
	})
}

// known is the index's record of a version, unless that is of a write that came after the given time.
func (c *Checker) known(stamp filehash.Stamp, at time.Time) (v *version) {
	c.view(func(tx store.Tx) { v = versionOf(tx, stamp) })
	if v.Write != nil && v.Write.StartedAt.After(at) {
		return &version{}
	}
	return v
}

// worthWaiting is the size up to which an answer waits for a hash that it can do without.
const worthWaiting = 64 << 20

// hashed fills in a version's hash, as it was at some time, if that is known or quick to learn.
func (c *Checker) hashed(ctx context.Context, path usage.Path, e filehash.Entry, at time.Time) filehash.Entry {
	if e.SHA256 != "" {
		return e
	}
	v := c.known(e.Stamp, at)
	if e.SHA256 = v.SHA256; e.SHA256 == "" && v.ID != "" && (c.whole || e.Size <= worthWaiting) {
		e.SHA256 = sum(ctx, c.host, path.In(c.host.Project.Root), e.Stamp)
	}
	return e
}

// status compares a version with what is at its path now.
func (c *Checker) status(ctx context.Context, path usage.Path, then filehash.Entry) Status {
	now, err := filehash.StampOf(path.In(c.host.Project.Root))
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, filehash.ErrNotRegular):
		return Missing
	case err != nil:
		return Unreadable
	case now.Size != then.Size:
		return Changed
	// A small file that was hashed in the tick in which it was written may have been written again.
	case now == then.Stamp && (then.Settled || then.SHA256 == "" || then.Size > worthWaiting):
		return Unchanged
	case then.SHA256 == "":
		return Unverified
	}
	hash := c.known(now, time.Now()).SHA256
	if hash == "" || now == then.Stamp {
		hash = sum(ctx, c.host, path.In(c.host.Project.Root), now)
	}
	switch hash {
	case then.SHA256:
		return Unchanged
	case "":
		return Unreadable
	}
	return Changed
}
