package imports

import (
	"time"

	"omicos/internal/op"
	"omicos/store"
)

// Stdin is the source of an import whose bytes come through OpFeed.
const Stdin = "-"

// State is where an import stands.
type State string

// The states. A download is Downloading where a local import is Uploading, and Publishing where that is Finalizing or Committing.
const (
	Queued      State = "queued"
	Uploading   State = "uploading"
	Downloading State = "downloading"
	Paused      State = "paused"
	Adopting    State = "adopting"
	Finalizing  State = "finalizing"
	Committing  State = "committing"
	Publishing  State = "publishing"
	Completed   State = "completed"
	Failed      State = "failed"
	Canceled    State = "canceled"
)

// Ended reports whether nothing more can happen.
func (s State) Ended() bool { return s == Completed || s == Failed || s == Canceled }

// Moving reports whether the import goes on by itself.
func (s State) Moving() bool { return !s.Ended() && s != Paused }

// What a completed import's bytes were compared with.
const (
	// Verified bytes match a sum that the owner gave.
	Verified = "verified"
	// SourceMatched bytes match what was read from a local file, which did not change meanwhile.
	SourceMatched = "source-matched"
	// TransportOnly bytes are those that arrived, and no more is known.
	TransportOnly = "transport-only"
)

// Request is one file to bring in. It has a Source or a URL.
type Request struct {
	// Source is an absolute path, or Stdin.
	Source         string   `json:"source,omitempty"`
	URL            string   `json:"url,omitempty"`
	AllowedOrigins []string `json:"allowedOrigins,omitempty"`
	// Name is by default that of the source.
	Name           string `json:"name"`
	ExpectedBytes  *int64 `json:"expectedBytes,omitzero"`
	ExpectedSHA256 string `json:"expectedSha256,omitempty"`
	ExpectedMD5    string `json:"expectedMd5,omitempty"`
}

// Facts are what the ledger keeps of an import and may show. Their URL has no query.
type Facts struct {
	OperationID string `json:"operationId"`
	Request
	// Directory and Target are relative to the project if they are inside it.
	Directory string `json:"directory"`
	Target    string `json:"target"`
	State     State  `json:"state"`
	// Received bytes are on disk for certain, and ManifestSHA256 is their hash.
	Received       int64  `json:"received"`
	ManifestSHA256 string `json:"manifestSha256,omitempty"`
	Total          *int64 `json:"total,omitzero"`
	ETag           string `json:"etag,omitempty"`
	// BodyComplete means that the source came to a proper end, and TransferComplete that its bytes were then checked.
	BodyComplete     bool      `json:"bodyComplete,omitzero"`
	TransferComplete bool      `json:"transferComplete,omitzero"`
	SHA256           string    `json:"sha256,omitempty"`
	Verification     string    `json:"verification,omitempty"`
	Error            string    `json:"error,omitempty"`
	CleanupPending   bool      `json:"cleanupPending,omitzero"`
	CreatedAt        time.Time `json:"createdAt"`
	UpdatedAt        time.Time `json:"updatedAt"`
}

// Receipt describes an import, and a completed one's bytes as they were at its commit.
type Receipt struct {
	ID string `json:"id"`
	Facts
	// Bytes is Total, under the name that it has for local imports.
	Bytes     *int64 `json:"bytes,omitzero"`
	ChunkSize int    `json:"chunkSize"`
	// A complete download is published as a local import of the same ID.
	UploadID   string `json:"uploadId,omitempty"`
	DownloadID string `json:"downloadId,omitempty"`
	// Progress is set while the import runs.
	Progress *Progress `json:"progress,omitzero"`
}

// StartInput brings files into one folder. A file that an unfinished import of the same request is heading for resumes that one.
type StartInput struct {
	OperationID string `json:"operationId"`
	// Directory is absolute, or relative to the project.
	Directory string    `json:"directory"`
	Files     []Request `json:"files"`
	// Reuse answers with the earlier receipt, not a refusal, for a file that the same request has brought in and that is unchanged.
	Reuse bool `json:"reuse,omitzero"`
}

// Outcome is the import that one request led to, or else why it was refused.
type Outcome struct {
	ID      string `json:"id,omitempty"`
	Name    string `json:"name"`
	Refusal string `json:"refusal,omitempty"`
}

// Action is what the owner does to an unfinished import.
type Action string

// The actions.
const (
	Pause  Action = "pause"
	Resume Action = "resume"
	Cancel Action = "cancel"
)

// ControlInput names imports by the start of their IDs. All means every one that the action suits.
type ControlInput struct {
	Action Action   `json:"action"`
	IDs    []string `json:"ids,omitempty"`
	All    bool     `json:"all,omitzero"`
}

// FeedInput is the next piece of standard input. A resumed import is fed from the start again.
type FeedInput struct {
	ID     string `json:"id"`
	Offset int64  `json:"offset"`
	Data   []byte `json:"data"`
	End    bool   `json:"end,omitzero"`
}

// OverviewInput asks for the imports once they differ from the version seen.
type OverviewInput struct {
	Seen uint64 `json:"seen,omitzero"`
	// Limit bounds the receipts.
	Limit int `json:"limit"`
}

// Overview holds the running imports; those that have just failed; the paused and the queued ones; and then the rest, the newest first.
type Overview struct {
	Version  uint64    `json:"version"`
	Receipts []Receipt `json:"receipts"`
	// The counts are of all, listed or not. More says that the limit was reached.
	Failed int  `json:"failed"`
	Moving int  `json:"moving"`
	Paused int  `json:"paused"`
	More   bool `json:"more,omitzero"`
}

// StateInput asks a tool for one receipt, or for a page of them.
type StateInput struct {
	ID     string `json:"id,omitempty" jsonschema:"one import; absent for a page of the newest"`
	Before string `json:"before,omitempty" jsonschema:"the next of the page before"`
}

// The operations.
var (
	OpStart   = op.Def[StartInput, []Outcome]{Name: "imports.start", Class: op.OwnerOnly}
	OpControl = op.Def[ControlInput, []Outcome]{Name: "imports.control", Class: op.OwnerOnly}
	OpFeed    = op.Def[FeedInput, op.None]{Name: "imports.feed", Class: op.OwnerOnly}
	// OpReceipts returns the receipts of some IDs, in their order.
	OpReceipts = op.Def[[]string, []Receipt]{Name: "imports.receipts", Class: op.Read}
	// OpFollow returns the receipt of an ID: at once if that is not moving, else when it stops or has new progress to show.
	OpFollow   = op.Def[string, Receipt]{Name: "imports.follow", Class: op.Read}
	OpOverview = op.Def[OverviewInput, Overview]{Name: "imports.overview", Class: op.Read}

	ToolLocalState = op.Def[StateInput, store.Page[Receipt]]{
		Name: "omicos_data_import_state", Class: op.Read, Tool: true, Toolset: "data",
		Summary: "Read the receipts of files imported into the project. Only the owner starts, resumes or cancels an import.",
	}
	ToolRemoteState = op.Def[StateInput, store.Page[Receipt]]{
		Name: "omicos_remote_import_state", Class: op.Read, Tool: true, Toolset: "data",
		Summary: "Read the receipts of HTTPS downloads. One without an expected sum is transport-only, not verified.",
	}
)
