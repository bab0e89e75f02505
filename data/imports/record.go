package imports

import (
	"cmp"
	"path/filepath"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/filehash"
	"omicos/internal/safepath"
	"omicos/store"
)

// record is an import as stored. Its State is that of a local import, also for a download.
type record struct {
	store.Header
	Facts
	// Link is the whole URL. It never leaves the ledger but for its server.
	Link string `json:"link,omitempty"`
	// Folder is the resolved destination.
	Folder      string           `json:"folder"`
	FolderInode uint64           `json:"folderInode,string"`
	SourceStamp filehash.Stamp   `json:"sourceStamp,omitzero"`
	TargetStamp atomicfile.Stamp `json:"targetStamp,omitzero"`
	// Staged is set before the staging folder is made.
	Staged bool `json:"staged,omitzero"`
}

// claim names the latest import to one path. Its ID is the path's hash.
type claim struct {
	store.Header
	Import string `json:"import"`
}

var (
	records = store.Table[*record]{Kind: "import"}
	// offsets are the same records, for changes too frequent to be events.
	offsets = store.Table[*record]{Kind: "import", Quiet: true}
	claims  = store.Table[*claim]{Kind: "import-target", Quiet: true}
	// unsettled lists the imports that a new host must look at, so that it need not read them all.
	unsettled = store.Table[*store.Header]{Kind: "import-unsettled", Quiet: true}
)

func (r *record) put(tx store.Tx, table store.Table[*record]) error {
	r.UpdatedAt = time.Now().UTC()
	switch err := table.Put(tx, r); {
	case err != nil:
		return err
	case r.State.Ended() && !r.CleanupPending:
		return unsettled.Delete(tx, r.ID)
	case unsettled.Has(tx, r.ID):
		return nil
	}
	return unsettled.Put(tx, &store.Header{ID: r.ID})
}

func (r *record) path() string    { return filepath.Join(r.Folder, r.Name) }
func (r *record) claimID() string { return store.Hash([]byte(r.path())) }
func (r *record) remote() bool    { return r.Link != "" }

// staging is a folder inside the destination: so it is on the same mount and under the same
// quota, and the file inherits the destination's group and ACLs.
func (r *record) staging() string { return safepath.StagingPrefix + r.ID }
func (r *record) staged() string  { return r.staging() + "/data" }

// publishing reports whether the import is past the point where it can be paused.
func (r *record) publishing() bool { return r.State == Finalizing || r.State == Committing }

// end gives the record a last state.
func (r *record) end(state State) { r.State, r.CleanupPending = state, r.Staged }

func (r *record) unstage() { r.Staged, r.CleanupPending = false, false }

func (r *record) verification() string {
	switch {
	case r.ExpectedSHA256 != "" || r.ExpectedMD5 != "":
		return Verified
	case r.remote() || r.Source == Stdin:
		return TransportOnly
	}
	return SourceMatched
}

// receipt describes the record as a download, or else as a local import.
func (r *record) receipt(asDownload bool) Receipt {
	receipt := Receipt{ID: r.ID, Facts: r.Facts, ChunkSize: chunkSize}
	receipt.Total = cmp.Or(r.Total, r.ExpectedBytes)
	switch {
	case asDownload:
		if r.BodyComplete {
			receipt.UploadID = r.ID
		}
		if r.publishing() {
			receipt.State = Publishing
		} else if r.State == Uploading {
			receipt.State = Downloading
		}
		return receipt
	case r.remote():
		if receipt.DownloadID = r.ID; r.State == Finalizing {
			receipt.State = Adopting
		}
	}
	receipt.Bytes = receipt.Total
	return receipt
}
