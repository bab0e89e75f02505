package imports

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/filehash"
	"omicos/internal/human"
)

const (
	probeSuffix = ".probe"
	// chunkSize is the step in which a running import's offset advances.
	chunkSize = 4 << 20
	// confirmGap lets the chunks of a fast source share a sync.
	confirmGap = 100 * time.Millisecond
)

// mark is an offset with the hash of all bytes before it. So one hash vouches for every chunk so far.
type mark struct {
	offset int64
	sum    string
}

// transfer appends the rest of the source to the staged file. copied gets all of the file's bytes.
func (a attempt) transfer(copied io.Writer) error {
	if err := a.save(records, func(r *record) { r.State, r.Staged = Uploading, true }); err != nil {
		return err
	}
	file, err := a.openStaged()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	if err := a.hashConfirmed(file, sum, copied); err != nil || !a.confirms(sum) {
		return cmp.Or(err, errDamaged())
	}
	if err := file.Truncate(a.Received); err != nil {
		return err
	}
	source, err := a.openSource()
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := a.checkRoom(); err != nil {
		return err
	}
	return a.receive(io.TeeReader(source, copied), file, sum)
}

func errDamaged() error {
	return hopeless("the bytes staged so far are missing, short or changed; start the import anew")
}

func (a attempt) openStaged() (*os.File, error) {
	if a.Received > 0 {
		file, err := a.folder.OpenFile(a.staged(), os.O_RDWR, 0)
		if errors.Is(err, fs.ErrNotExist) {
			err = errDamaged()
		}
		return file, err
	}
	if err := cmp.Or(a.removeStaging(), a.folder.Mkdir(a.staging(), 0o700)); errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil, fmt.Errorf("you cannot write to %s; choose another folder", a.Directory)
	} else if err != nil {
		return nil, err
	}
	file, err := a.folder.OpenFile(a.staged(), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	// Better to learn it now than after the last byte.
	if err := cmp.Or(a.folder.Link(a.staged(), a.staged()+probeSuffix), a.folder.Remove(a.staged()+probeSuffix)); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s has no hard links, without which a file cannot be published safely; choose another file system: %w", a.Directory, err)
	}
	atomicfile.SyncDir(a.Folder + "/" + a.staging())
	atomicfile.SyncDir(a.Folder)
	return file, nil
}

func (a attempt) confirms(sum hash.Hash) bool {
	return a.Received == 0 || hexSum(sum) == a.ManifestSHA256
}

// hashConfirmed reads as many bytes as were confirmed into sum and also.
func (a attempt) hashConfirmed(source io.Reader, sum hash.Hash, also io.Writer) error {
	source = a.meter.begin(Progress{Checking: a.Received > 0, Of: a.Received}, io.LimitReader(source, a.Received))
	if a.Received == 0 {
		return nil
	}
	return filehash.Pump(a, source, func(piece []byte) error {
		_, err := also.Write(piece)
		return err
	}, func(piece []byte) { sum.Write(piece) })
}

// checkRoom spares a shared disk from being filled by a file that cannot fit.
func (a attempt) checkRoom() error {
	var disk syscall.Statfs_t
	if a.Total == nil || syscall.Statfs(a.Folder, &disk) != nil || disk.Blocks == 0 {
		return nil
	}
	if free, needed := int64(disk.Bavail)*int64(disk.Bsize), *a.Total-a.Received; free < needed { //nolint:unconvert // Bsize is narrower on macOS
		return fmt.Errorf("the disk is too full: %s more is needed, and %s is free; make room, and try again", human.Bytes(needed), human.Bytes(free))
	}
	return nil
}

// receive copies source to file. The offset advances in the background, so that the disk works while the next chunks arrive.
func (a attempt) receive(source io.Reader, file *os.File, sum hash.Hash) error {
	size, sized := a.limit, false
	step := Progress{Done: a.Received}
	if known := cmp.Or(a.Total, a.ExpectedBytes); known != nil {
		size, sized, step.Of = *known, true, *known
	}
	written, last := a.Received, mark{a.Received, a.ManifestSHA256}
	ctx, abort := context.WithCancelCause(a)
	defer abort(nil)
	var latest atomic.Pointer[mark]
	ended, confirmed := make(chan struct{}), make(chan error)
	go func() {
		err := a.keepConfirming(file, &latest, ended)
		if err != nil {
			abort(err)
		}
		confirmed <- err
	}()

	err := filehash.Pump(ctx, a.meter.begin(step, source), func(piece []byte) error {
		if written += int64(len(piece)); written > size && sized {
			return hopeless("the source is longer than the %d bytes that it should have", size)
		} else if written > size {
			return a.checkSize(written, a.limit)
		}
		_, err := file.Write(piece)
		return err
	}, func(piece []byte) {
		sum.Write(piece)
		before := last.offset
		// The last byte is confirmed only together with the end, or there would be no range left to resume with.
		if last = (mark{before + int64(len(piece)), hexSum(sum)}); last.offset/chunkSize > before/chunkSize && last.offset < size {
			latest.Store(new(last))
		}
	})
	close(ended)
	// After a failed sync, a later one may succeed although bytes were lost.
	if err := <-confirmed; err != nil {
		return err
	}
	if err == nil && sized && last.offset < size {
		err = fmt.Errorf("the source ended after %d of its %d bytes", last.offset, size)
	}
	if err == nil {
		return a.confirm(file, last, true)
	}
	if last.offset > a.Received && last.offset < size {
		_ = a.confirm(file, last, false) // without it, a resume starts a little earlier
	}
	return err
}

func (a attempt) keepConfirming(file *os.File, latest *atomic.Pointer[mark], ended <-chan struct{}) error {
	for {
		select {
		case <-ended:
			return nil
		case <-time.After(confirmGap):
		}
		if m := latest.Swap(nil); m != nil {
			if err := a.confirm(file, *m, false); err != nil {
				return err
			}
		}
	}
}

func (a attempt) confirm(file *os.File, m mark, complete bool) error {
	if err := file.Sync(); err != nil {
		return err
	}
	return a.save(offsets, func(r *record) {
		if r.Received, r.ManifestSHA256 = m.offset, m.sum; complete {
			r.BodyComplete, r.Total, r.State = true, new(m.offset), Finalizing
		}
	})
}

func hexSum(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)) }
