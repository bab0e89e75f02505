package imports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"omicos/internal/atomicfile"
)

// publish reads the staged file back into sum, which must come to want, and into also, and gives it its name.
// It never writes to the file, which after a crash may be the project's already.
func (a attempt) publish(sum hash.Hash, want string, also io.Writer) error {
	if !a.publishing() {
		if err := a.save(records, func(r *record) { r.State = Finalizing }); err != nil {
			return err
		}
	}
	if err := a.verify(sum, want, also); err != nil {
		return err
	}
	if err := a.save(records, func(r *record) { r.State, r.TransferComplete, r.SHA256 = Committing, true, r.ManifestSHA256 }); err != nil {
		return err
	}
	if err := cmp.Or(context.Cause(a), a.checkFolder()); err != nil {
		return err
	}
	// The link may be there from before a crash, or have been made although NFS lost the answer.
	if err := a.folder.Link(a.staged(), a.Name); err != nil && !a.linked() {
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s appeared meanwhile, and is never overwritten; move it away and resume, or cancel", a.Target)
		}
		return err
	}
	atomicfile.SyncDir(a.Folder)
	stamp := atomicfile.StampOf(a.path())
	return a.save(records, func(r *record) {
		r.Verification, r.TargetStamp = r.verification(), stamp
		r.end(Completed)
	})
}

func (a attempt) verify(sum hash.Hash, want string, also io.Writer) error {
	file, err := a.folder.Open(a.staged())
	if errors.Is(err, fs.ErrNotExist) {
		return errDamaged()
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	err = a.hashConfirmed(file, sum, also)
	info, statErr := file.Stat()
	const mismatch = "the file's %s is %s, not the expected %s; nothing was published"
	switch {
	case err != nil || statErr != nil:
		return cmp.Or(err, statErr)
	case hexSum(sum) != want || info.Size() != a.Received:
		return errDamaged()
	case a.ExpectedSHA256 != "" && a.ManifestSHA256 != a.ExpectedSHA256:
		return hopeless(mismatch, "SHA-256", a.ManifestSHA256, a.ExpectedSHA256)
	case a.ExpectedMD5 != "" && hexSum(a.md5) != a.ExpectedMD5:
		return hopeless(mismatch, "MD5", hexSum(a.md5), a.ExpectedMD5)
	}
	return nil
}

// linked reports whether the target is the staged file itself, and not merely a file like it.
func (r *record) linked() bool {
	staged, stagedErr := os.Lstat(filepath.Join(r.Folder, r.staged()))
	target, targetErr := os.Lstat(r.path())
	return stagedErr == nil && targetErr == nil && os.SameFile(staged, target)
}
