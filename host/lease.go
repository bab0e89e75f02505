package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/internal/project"
)

// A lease says which process owns a project. It rests on no file lock, since
// those may be local to one node. Leases are files numbered in order; the
// highest is in force, and only one contender can create the next.
type lease struct {
	Format int `json:"format"`
	proc.Identity
	Root string `json:"root"`
	// Inode is the root's. It tells a project that was moved from one that was copied.
	Inode     uint64    `json:"inode,string"`
	StartedAt time.Time `json:"startedAt"`
	// Copying marks a takeover's lease. Until it is released, the ledger may still be the overruled host's.
	Copying bool `json:"copying,omitzero"`

	project  project.Project
	number   int
	released bool
}

const (
	leaseFormat    = 1
	leasePrefix    = "lease."
	releasedSuffix = ".released"
)

// HeldError refuses a second host.
type HeldError struct {
	Holder    proc.Identity
	StartedAt time.Time
	// Root is where the holder found the project.
	Root string
	// Moved is true if that is not where it is now.
	Moved bool
}

func (e *HeldError) Error() string {
	switch {
	case !e.Holder.Local():
		return e.because("work from there, or run omicos stop there").Error()
	case e.Moved:
		return e.holder() + ", which knows it as " + e.Root + " and has not followed it here; work from there, or end that process"
	}
	return e.holder() + ", which does not answer; wait for it, or end that process"
}

func (e *HeldError) holder() string {
	return fmt.Sprintf("this project is held by the host on %s (PID %d, started %s)",
		human.Headline(e.Holder.Host, 255), e.Holder.PID, e.StartedAt.Local().Format(time.DateTime))
}

// because says why a host on another node is out of reach.
func (e *HeldError) because(reason string) error {
	return fmt.Errorf("%s: %s. If that node is gone, run omicos takeover", e.holder(), reason)
}

func (l *lease) path() string {
	name := leasePrefix + strconv.Itoa(l.number)
	if l.released {
		name += releasedSuffix
	}
	return l.project.Private(name)
}

// leases lists the lease files, the one in force last.
func leases(p project.Project) ([]*lease, error) {
	files, err := os.ReadDir(p.Private())
	var found []*lease
	for _, file := range files {
		name, isLease := strings.CutPrefix(file.Name(), leasePrefix)
		name, released := strings.CutSuffix(name, releasedSuffix)
		if number, err := strconv.Atoi(name); isLease && err == nil {
			found = append(found, &lease{project: p, number: number, released: released})
		}
	}
	// Stable, so that a released lease follows a late contender's of the same number.
	slices.SortStableFunc(found, func(a, b *lease) int { return a.number - b.number })
	return found, err
}

// holder returns the lease in force, with a *HeldError unless it is free to take.
func holder(p project.Project) (*lease, error) {
	found, err := leases(p)
	if err != nil || len(found) == 0 {
		return &lease{project: p}, err
	}
	last := found[len(found)-1]
	if last.released {
		return last, nil
	}
	data, err := os.ReadFile(last.path())
	if errors.Is(err, fs.ErrNotExist) {
		return holder(p) // it was released just now
	}
	if err != nil || jsonx.Unmarshal(data, last) != nil || last.Format != leaseFormat {
		return last, fmt.Errorf("cannot tell who holds this project from %s; if no host runs on any node, run omicos takeover", last.path())
	}
	if last.Copying && last.ProvedDead() {
		return last, errors.New("a takeover of this project was cut short; run omicos takeover again")
	}
	if last.ProvedDead() || last.isOfAnotherCopy() {
		return last, nil
	}
	return last, &HeldError{last.Identity, last.StartedAt, last.Root, last.Root != p.Root}
}

// isOfAnotherCopy reports whether the lease came along when a project was copied.
func (l *lease) isOfAnotherCopy() bool {
	theirs, err := os.Stat(l.Root)
	ours, _ := os.Stat(l.project.Root)
	return err == nil && !os.SameFile(theirs, ours) && l.Inode != inodeOf(l.project.Root)
}

func inodeOf(path string) uint64 {
	var stat syscall.Stat_t
	_ = syscall.Stat(path, &stat)
	return stat.Ino
}

// acquire takes the project's lease. If overruled is set, it is taken from that holder, but from no later one.
func acquire(p project.Project, overruled *lease) (*lease, error) {
	for {
		last, err := holder(p)
		if err != nil && (overruled == nil || last.number != overruled.number) {
			return nil, err
		}
		next := &lease{Format: leaseFormat, Identity: proc.Self(), Root: p.Root, Inode: inodeOf(p.Root), StartedAt: time.Now().UTC(), Copying: overruled != nil, project: p, number: last.number + 1}
		// Written whole and then linked, because a link is atomic even on NFS.
		draft := p.Private(fmt.Sprintf("claim-%s-%d", next.Host, next.PID))
		if err := atomicfile.WriteBytes(draft, jsonx.Raw(next), 0o600); err != nil {
			return nil, fmt.Errorf("%w; free some space (omicos prune may help), or keep this project's state elsewhere with --state-dir", err)
		}
		err = os.Link(draft, next.path())
		_ = os.Remove(draft)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("%w; keep this project's state on another file system with --state-dir", err)
		}
		if err == nil && next.inForce() {
			dropRecord(last.Identity)
			older, _ := leases(p)
			for _, old := range older {
				if old.number < next.number {
					_ = os.Remove(old.path())
				}
			}
			return next, nil
		}
	}
}

// inForce is false once another host has taken over. A folder that cannot be read proves nothing.
func (l *lease) inForce() bool {
	found, err := leases(l.project)
	if err != nil || len(found) == 0 {
		return true
	}
	last := found[len(found)-1]
	return last.number == l.number && !last.released && !l.replaced()
}

// replaced reports whether the lease's file is another host's, in a folder that was made again.
func (l *lease) replaced() bool {
	var written lease
	data, _ := os.ReadFile(l.path())
	return jsonx.Unmarshal(data, &written) == nil && written.Identity != l.Identity
}

// moved keeps the lease of a project that is now elsewhere.
func (l *lease) moved(p project.Project) error {
	l.project, l.Root = p, p.Root
	return atomicfile.WriteBytes(l.path(), jsonx.Raw(l), 0o600)
}

// renew takes the lease again if its file has been deleted.
func (l *lease) renew() error {
	if _, err := os.Stat(l.path()); err == nil {
		return nil
	}
	next, err := acquire(l.project, nil)
	if err == nil {
		l.number = next.number
	}
	return err
}

// release needs no free space.
func (l *lease) release() {
	if !l.replaced() {
		_ = os.Rename(l.path(), l.path()+releasedSuffix)
	}
}
