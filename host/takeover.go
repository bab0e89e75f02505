package host

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/project"
	"omicos/store"
)

// Holder returns a *HeldError if a host that is not proved dead holds the project. It changes nothing.
func Holder(p project.Project) error {
	_, err := holder(p)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// TakeOver frees a project whose host is on a node that cannot be reached. That
// host may still be writing, so work goes on in a copy of the ledger. It returns
// where the original now is.
func TakeOver(p project.Project) (original string, err error) {
	if held, ok := errors.AsType[*HeldError](Holder(p)); ok && held.Holder.Local() {
		return "", fmt.Errorf("the host is alive on this node (PID %d); use omicos stop instead", held.Holder.PID)
	}
	taken, err := acquire(p, true)
	if err != nil {
		return "", err
	}
	ledger := p.Private(store.LedgerFile)
	source, err := os.Open(ledger)
	if errors.Is(err, fs.ErrNotExist) {
		taken.release()
		return "", nil
	} else if err != nil {
		return "", taken.poison(err)
	}
	defer func() { _ = source.Close() }()
	_, err = atomicfile.Write(ledger+".copy", atomicfile.Options{Mode: 0o600}, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
	original = p.Private("ledger-before-" + time.Now().UTC().Format("20060102T150405") + ".db")
	if err == nil {
		err = os.Link(ledger, original)
	}
	if err == nil {
		err = os.Rename(ledger+".copy", ledger)
	}
	if err != nil {
		return "", taken.poison(err)
	}
	taken.release()
	return original, nil
}

// poison empties the lease of a takeover that failed, so that no host opens the shared ledger.
func (l *lease) poison(cause error) error {
	return errors.Join(fmt.Errorf("the takeover is not finished; run it again: %w", cause), os.Truncate(l.path(), 0))
}
