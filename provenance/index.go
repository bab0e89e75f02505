package provenance

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"omicos/execution"
	"omicos/feature"
	"omicos/internal/filehash"
	"omicos/kernel/usage"
	"omicos/store"
)

// write is one execution's making of one version of a file.
type write struct {
	Execution string         `json:"execution"`
	StartedAt time.Time      `json:"startedAt"`
	Path      usage.Path     `json:"path"`
	How       usage.How      `json:"how"`
	Version   filehash.Entry `json:"version"`
}

// version is one state of a file, by versionID.
type version struct {
	store.Header
	SHA256 string `json:"sha256,omitempty"`
	Write  *write `json:"write,omitempty"`
	// Rival has as good a claim to have written it.
	Rival string `json:"rival,omitempty"`
}

type link struct {
	store.Header
	Write write `json:"write"`
}

type waiting struct {
	store.Header
	Path  usage.Path     `json:"path"`
	Stamp filehash.Stamp `json:"stamp"`
}

type position struct {
	store.Header
	After string `json:"after"`
}

// All of these but the late hashes can be made again from the executions' files.
var (
	versions = store.Table[*version]{Kind: "file version", Quiet: true}
	// links lead to writes from contentID or pathID, followed by the time.
	links    = store.Table[*link]{Kind: "file origin", Quiet: true}
	unhashed = store.Table[*waiting]{Kind: "file to hash", Quiet: true}
	indexed  = store.Table[*position]{Kind: "file index", Quiet: true}
)

const (
	// indexID names the position, and with it the index's format.
	indexID = "1"
	// last sorts after every ending of an ID.
	last = "~"
	// perCommit keeps the ledger free for the cells that are running.
	perCommit = 250
)

// versionID starts with the size, and goes on with what else a move leaves as it is.
func versionID(s filehash.Stamp) string { return movedID(s) + moment(s.Changed) }
func movedID(s filehash.Stamp) string   { return fmt.Sprintf("%d/%d/%d/", s.Size, s.Inode, s.Modified) }
func moment(nanoseconds int64) string   { return fmt.Sprintf("%020d", nanoseconds) }
func sizeID(size int64) string          { return fmt.Sprintf("content/%d/", size) }
func contentID(e filehash.Entry) string { return sizeID(e.Size) + e.SHA256 + "/" }
func pathID(path usage.Path) string     { return "path/" + store.Hash([]byte(path))[:32] + "/" }

var indexing sync.Mutex

// catchUp indexes the executions that have ended since the last time. Doing one twice changes nothing.
func catchUp(host feature.Host) error {
	indexing.Lock()
	defer indexing.Unlock()
	for {
		at := &position{Header: store.Header{ID: indexID}}
		var page []execution.Used
		err := host.Ledger.View(func(tx store.Tx) (err error) {
			if stored, err := indexed.Get(tx, indexID); err == nil {
				at = stored
			}
			page, err = execution.UsedAfter(tx, at.After)
			return err
		})
		if err != nil || len(page) == 0 {
			return err
		}
		var changes []func(store.Tx) error
		for _, used := range page {
			for _, file := range used.Files {
				changes = append(changes, func(tx store.Tx) error { return index(tx, used.Receipt, file) })
			}
			at.After = used.Receipt.ID
		}
		changes = append(changes, func(tx store.Tx) error { return indexed.Put(tx, at) })
		for some := range slices.Chunk(changes, perCommit) {
			if err := updateAll(host.Ledger, some); err != nil {
				return err
			}
		}
	}
}

func updateAll(ledger *store.Store, changes []func(store.Tx) error) error {
	return ledger.Update(func(tx store.Tx) error {
		for _, change := range changes {
			if err := change(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func versionOf(tx store.Tx, stamp filehash.Stamp) *version {
	if known, err := versions.Get(tx, versionID(stamp)); err == nil {
		return known
	}
	return &version{Header: store.Header{ID: versionID(stamp)}}
}

func index(tx store.Tx, receipt execution.Receipt, file usage.File) error {
	if file.Read != nil && file.Read.SHA256 == "" && versionOf(tx, file.Read.Stamp).SHA256 == "" {
		if err := await(tx, file.Path, file.Read.Stamp); err != nil {
			return err
		}
	}
	if file.Wrote == nil {
		return nil
	}
	made, v := write{receipt.ID, receipt.StartedAt, file.Path, file.How, *file.Wrote}, versionOf(tx, file.Wrote.Stamp)
	if other := v.Write; other != nil && other.Execution != made.Execution && made.How.Doubt() > 0 && made.How.Doubt() >= other.How.Doubt() {
		if made.How.Doubt() == other.How.Doubt() {
			v.Rival = made.Execution
		}
		return versions.Put(tx, v)
	}
	// Two writes within a tick of the clock can leave one stamp. A hash that comes later is the second's.
	v.Write, v.SHA256, v.Rival = &made, made.Version.SHA256, ""
	for _, path := range []usage.Path{file.Path, file.Target} {
		if err := putLink(tx, pathID(path), made, path != ""); err != nil {
			return err
		}
	}
	if v.SHA256 == "" {
		if err := await(tx, file.Path, made.Version.Stamp); err != nil {
			return err
		}
	}
	return v.put(tx)
}

func (v *version) put(tx store.Tx) error {
	if v.Write != nil {
		v.Write.Version.SHA256 = v.SHA256
		// All empty files are alike.
		if err := putLink(tx, contentID(v.Write.Version), *v.Write, v.SHA256 != "" && v.Write.Version.Size > 0); err != nil {
			return err
		}
	}
	return versions.Put(tx, v)
}

func putLink(tx store.Tx, prefix string, made write, wanted bool) error {
	if !wanted {
		return nil
	}
	l := &link{store.Header{ID: fmt.Sprintf("%s%s/%d", prefix, moment(made.Version.Changed), made.Version.Inode)}, made}
	if earlier, err := links.Get(tx, l.ID); err == nil {
		l.Header = earlier.Header
	}
	return links.Put(tx, l)
}

func await(tx store.Tx, path usage.Path, stamp filehash.Stamp) error {
	if unhashed.Has(tx, versionID(stamp)) {
		return nil
	}
	return unhashed.Put(tx, &waiting{store.Header{ID: versionID(stamp)}, path, stamp})
}
