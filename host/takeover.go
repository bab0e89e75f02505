package host

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/op"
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

// TakeOver frees a project whose host is on a node that cannot be reached, if agreed, which is told
// why, returns nil. That host may still be writing, so work goes on in a copy of the ledger. It
// returns where the original now is, or nothing if the host could be proved dead.
func TakeOver(p project.Project, caller op.Caller, agreed func(unreached error) error) (original string, err error) {
	judged, err := holder(p)
	if held, ok := errors.AsType[*HeldError](err); ok && held.Holder.Local() {
		return "", fmt.Errorf("the host is alive on this node (PID %d); use omicos stop instead", held.Holder.PID)
	}
	switch client, err := Attach(p, caller); {
	case err == nil:
		client.Close()
		return "", fmt.Errorf("the host is alive on %s, and every command reaches it from here; to end it, use omicos stop", judged.Host)
	case errors.Is(err, errJobOver):
	case errors.Is(err, ErrNotRunning):
		return "", nil
	default:
		if err := agreed(err); err != nil {
			return "", err
		}
	}
	return takeOver(p, judged)
}

func takeOver(p project.Project, judged *lease) (original string, err error) {
	taken, err := acquire(p, judged)
	if err != nil {
		return "", err
	}
	ledger := p.Private(store.LedgerFile)
	if err = copyAtRest(ledger, ledger+".copy"); errors.Is(err, fs.ErrNotExist) {
		taken.release()
		return "", nil
	}
	if err == nil {
		original, err = store.Keep(p.Private(), "before")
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

// copyAtRest copies a ledger between two commits of a host that may be alive.
func copyAtRest(ledger, copied string) error {
	// Every commit ends by writing one of the first two pages, of at most 64 kB each.
	head := func(path string) []byte {
		file, _ := os.Open(path)
		defer func() { _ = file.Close() }()
		data, _ := io.ReadAll(io.LimitReader(file, 128<<10))
		return data
	}
	for deadline := time.Now().Add(answerWait); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		source, err := os.Open(ledger)
		if err != nil {
			return err
		}
		_, err = atomicfile.Write(copied, atomicfile.Options{Mode: 0o600}, func(w io.Writer) error {
			_, err := io.Copy(w, source)
			return err
		})
		if err = errors.Join(err, source.Close()); err != nil || bytes.Equal(head(ledger), head(copied)) {
			return err
		}
	}
	return errors.New("the other host is alive, and keeps writing")
}

// poison empties the lease of a takeover that failed, so that no host opens the shared ledger.
func (l *lease) poison(cause error) error {
	return errors.Join(fmt.Errorf("the takeover is not finished; run it again: %w", cause), os.Truncate(l.path(), 0))
}
