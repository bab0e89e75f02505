package provenance

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"

	"omicos/feature"
	"omicos/internal/filehash"
	"omicos/store"
)

// reading keeps a question and the background from reading one file together.
var reading singleflight.Group

// sum is the hash of one version, or empty if the file at path is not that version from start to end.
func sum(ctx context.Context, host feature.Host, path string, stamp filehash.Stamp) string {
	for ctx.Err() == nil {
		if now, _ := filehash.StampOf(path); now != stamp {
			break
		}
		select {
		case done := <-reading.DoChan(versionID(stamp), func() (any, error) {
			entry, _ := host.Executions.Hashes().Sum(ctx, path)
			return entry, ctx.Err()
		}):
			// An error is that of another caller, who left.
			if entry := done.Val.(filehash.Entry); entry.Stamp == stamp {
				return entry.SHA256
			} else if done.Err == nil {
				return ""
			}
		case <-ctx.Done():
		}
	}
	return ""
}

// hashWaiting hashes some of the versions whose IDs start with prefix, and reports whether there were any.
func hashWaiting(ctx context.Context, host feature.Host, prefix string) (more bool, err error) {
	var some []*waiting
	_ = host.Ledger.View(func(tx store.Tx) error {
		for w := range unhashed.Backward(tx, prefix, last) {
			if some = append(some, w); len(some) == perCommit {
				break
			}
		}
		return nil
	})
	var changes []func(store.Tx) error
	for began := time.Now(); len(changes) < len(some) && time.Since(began) < time.Second; {
		w := some[len(changes)]
		writer := writerOf(host, w.Stamp)
		hash := sum(ctx, host, w.Path.In(host.Project.Root), w.Stamp)
		if ctx.Err() != nil {
			break
		}
		changes = append(changes, func(tx store.Tx) error {
			v := versionOf(tx, w.Stamp)
			if v.writer() != writer {
				return nil // it is hashed again, for the later write
			}
			if v.SHA256 = hash; hash != "" {
				if err := v.put(tx); err != nil {
					return err
				}
			}
			return unhashed.Delete(tx, w.ID)
		})
	}
	if len(changes) == 0 {
		return false, context.Cause(ctx)
	}
	return true, updateAll(host.Ledger, changes)
}

func hashAll(ctx context.Context, host feature.Host, prefix string) error {
	for {
		if more, err := hashWaiting(ctx, host, prefix); err != nil || !more {
			return err
		}
	}
}

func (v *version) writer() string {
	if v.Write == nil {
		return ""
	}
	return v.Write.Execution
}

func writerOf(host feature.Host, stamp filehash.Stamp) (id string) {
	_ = host.Ledger.View(func(tx store.Tx) error {
		id = versionOf(tx, stamp).writer()
		return nil
	})
	return id
}
