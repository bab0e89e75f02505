package imports

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"hash/maphash"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"syscall"
)

// hopelessError is a failure that resuming cannot mend.
type hopelessError struct{ error }

func hopeless(format string, args ...any) error { return hopelessError{fmt.Errorf(format, args...)} }

// attempt is one run of a job.
type attempt struct {
	context.Context
	*job
	service *Service
	folder  *os.Root
	md5     hash.Hash
}

// run takes a job as far as it can go.
func (s *Service) run(ctx context.Context, j *job) (err error) {
	a := attempt{Context: ctx, job: j, service: s, md5: md5.New()}
	if a.folder, err = os.OpenRoot(j.Folder); err != nil {
		return a.folderChanged()
	}
	defer func() { _ = a.folder.Close() }()
	if err := a.checkFolder(); err != nil {
		return err
	}
	if j.BodyComplete {
		return a.publish(sha256.New(), j.ManifestSHA256, a.withMD5())
	}
	// SHA-256 is slower than a disk. The transfer takes it, and a quick hash of the same bytes then shows that the file
	// holds them. That one has a secret seed, so no change can be made to suit it.
	var copied, staged maphash.Hash
	staged.SetSeed(copied.Seed())
	if err := a.transfer(io.MultiWriter(&copied, a.withMD5())); err != nil {
		return err
	}
	return a.publish(&staged, hexSum(&copied), io.Discard)
}

// withMD5 takes the file's bytes, if their MD5 is wanted.
func (a attempt) withMD5() io.Writer {
	if a.ExpectedMD5 == "" {
		return io.Discard
	}
	return a.md5
}

// checkFolder makes sure that the destination's path still leads to the folder that was chosen, and that this is the one held open.
func (a attempt) checkFolder() error {
	held, heldErr := a.folder.Stat(".")
	named, namedErr := os.Lstat(a.Folder)
	resolved, _ := filepath.EvalSymlinks(a.Folder)
	if heldErr != nil || namedErr != nil || !os.SameFile(held, named) || resolved != a.Folder {
		return a.folderChanged()
	}
	if device, inode := identity(held); inode != a.FolderInode || a.device != 0 && device != a.device {
		return a.folderChanged()
	}
	return nil
}

func (a attempt) folderChanged() error {
	return fmt.Errorf("the folder %s was moved, replaced or closed to you since the import began; put it back and resume, or cancel", a.Directory)
}

// settle records how a run ended, and gives its place to the next.
func (s *Service) settle(j *job, l *lane, err error) {
	_, isHopeless := errors.AsType[hopelessError](err)
	halted := errors.Is(err, errPaused) || errors.Is(err, errHostStopped)
	failed := err != nil && (isHopeless || !halted && j.Received == 0)
	// The staged bytes go first, since the ledger may need their room, and so that whoever sees the end finds none.
	staged := j.Staged
	if failed || errors.Is(err, errCanceled) {
		staged = j.removeStaging() != nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.force(func(r *record) {
			switch r.Staged = staged; {
			case errors.Is(err, errCanceled):
				r.end(Canceled)
			case errors.Is(err, errPaused):
				r.State = Paused
			case failed:
				r.Error = explain(err)
				r.end(Failed)
			default:
				r.State, r.Error = Paused, explain(err)
			}
		}, j)
	}
	close(j.done)
	j.stop = nil
	l.free += j.places
	s.dispatch()
}

func explain(err error) string {
	for _, full := range []error{syscall.ENOSPC, syscall.EDQUOT} {
		if errors.Is(err, full) {
			return "the disk or your quota is full (" + full.Error() + "); make room, and try again"
		}
	}
	return err.Error()
}

// removeStaging unlinks the staged name, and so can never remove a published file.
func (r *record) removeStaging() error {
	for _, name := range []string{r.staged(), r.staged() + probeSuffix, r.staging()} {
		if err := os.Remove(filepath.Join(r.Folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// cleanUp removes the staging of an import that is not running. If that fails, the next host tries again.
func (s *Service) cleanUp(j *job) {
	s.mu.Lock()
	r := j.record
	s.mu.Unlock()
	if !r.Staged {
		return
	}
	err := r.removeStaging()
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		err = s.change(offsets, (*record).unstage, j)
	}
	if err != nil {
		log.Print(err)
	}
}
