// Package execution runs code in a host's kernels, one first-in, first-out
// queue for each, and keeps a durable receipt of every run.
package execution

import (
	"time"

	"omicos/internal/op"
	"omicos/kernel"
	"omicos/store"
)

// State is where an execution is.
type State string

// An execution goes from Queued to Running to one of the others, and may skip Running.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	// Canceled was asked to stop. Interrupted lost its kernel or its host.
	Canceled    State = "canceled"
	Interrupted State = "interrupted"
)

// Active reports whether the execution has yet to end.
func (s State) Active() bool { return s == Queued || s == Running }

// Limits, in characters unless named otherwise.
const (
	MaxCode          = 4_000_000
	MaxOutput        = 128_000
	MaxResult        = 65_536
	MaxArtifactBytes = 32 << 20
	maxOperationID   = 200
)

// SharedSession is the session of the owner's own commands.
const SharedSession = "shared"

// Receipt records one execution. It attests to what ran and what it wrote, not to the science.
type Receipt struct {
	store.Header
	OperationID string `json:"operationId"`
	SessionID   string `json:"sessionId"`
	// By is who ran the code, and who approved that.
	By       op.Actor        `json:"by,omitzero"`
	Language kernel.Language `json:"language"`
	Code     string          `json:"code"`
	State    State           `json:"state"`
	// Stopping is true while canceled code has not stopped yet.
	Stopping bool `json:"stopping,omitzero"`
	// CanceledBy is who first asked for the code to stop.
	CanceledBy op.Actor `json:"canceledBy,omitzero"`

	CreatedAt time.Time `json:"createdAt"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`

	Text
	// Error is the traceback, or the reason why the code did not finish.
	Error     string     `json:"error,omitempty"`
	Artifacts []Artifact `json:"artifacts"`
	// Notes say what was left out, such as a figure that is too large.
	Notes []string `json:"notes,omitempty"`

	Kernel           string              `json:"kernel"`
	KernelGeneration string              `json:"kernelGeneration,omitempty"`
	Environment      *kernel.Environment `json:"environment,omitempty"`
	// Count is the number that the cell shows.
	Count     int      `json:"count,omitzero"`
	PeakBytes int64    `json:"peakBytes,omitzero"`
	Reads     []string `json:"reads,omitempty"`
	Writes    []string `json:"writes,omitempty"`
	// Trace is set once the code has ended.
	Trace *Trace `json:"trace,omitempty"`
}

// Text is the end of what an execution printed.
type Text struct {
	// Output has both streams and the text of results, in order.
	Output string `json:"output"`
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
	// Truncated says that there is more; `omicos history ID --output` prints it all.
	Truncated bool `json:"truncated,omitzero"`
}

// Artifact is a figure that an execution displayed.
type Artifact struct {
	ID string `json:"id"`
	// Path is relative to the project, unless its state is kept elsewhere.
	Path   string `json:"path"`
	Mime   string `json:"mime"`
	SHA256 string `json:"sha256"`
	Bytes  int    `json:"bytes"`
	// Of is the artifact that shows the same figure in a cell, if this is another form of it.
	Of string `json:"of,omitempty"`
}

// Duration is how long the code has run.
func (r Receipt) Duration() time.Duration {
	switch {
	case r.StartedAt.IsZero():
		return 0
	case r.EndedAt.IsZero():
		return time.Since(r.StartedAt)
	}
	return r.EndedAt.Sub(r.StartedAt)
}

// WithoutPackages leaves out the environment's long list; its fingerprint stays.
func (r Receipt) WithoutPackages() Receipt {
	if r.Environment != nil {
		r.Environment = new(*r.Environment)
		r.Environment.Packages = nil
	}
	return r
}

// record is a receipt as the ledger holds it.
type record struct {
	Receipt
	// Packages is the blob with the environment's packages, which many receipts share.
	Packages string `json:"packagesBlob,omitempty"`
	// OnlyStdout saves storing the same text twice.
	OnlyStdout bool `json:"onlyStdout,omitzero"`
	// Log is all of the output when that is short. Otherwise LogBytes are in a file.
	Log      string `json:"log,omitempty"`
	LogBytes int64  `json:"logBytes,omitzero"`
}

var (
	receipts = store.Table[*record]{Kind: "execution"}
	// unfinished lists the active executions, so that a new host need not read them all.
	unfinished = store.Table[*store.Header]{Kind: "unfinished execution", Quiet: true}
)

// put stores the record's next revision. The caller's copy gets the new header, and loses its files.
func (r *record) put(tx store.Tx) (err error) {
	stored := *r
	if env := r.Environment; env != nil && env.Packages != nil {
		if stored.Packages, err = tx.PutBlob(env.Packages); err != nil {
			return err
		}
		stored.Receipt = r.WithoutPackages()
	}
	if r.Stdout == r.Output && r.Stdout != "" {
		stored.Stdout, stored.OnlyStdout = "", true
	}
	if err := stored.putFiles(tx); err != nil {
		return err
	}
	if err := receipts.Put(tx, &stored); err != nil {
		return err
	}
	r.Header, r.Trace = stored.Header, stored.Trace
	switch r.State {
	case Queued:
		return unfinished.Put(tx, &store.Header{ID: r.ID})
	case Running:
		return nil
	}
	if err := putCaptures(tx, r.Receipt); err != nil {
		return err
	}
	return unfinished.Delete(tx, r.ID)
}

// brief is the receipt without its list of packages.
func (r *record) brief() Receipt {
	receipt := r.Receipt
	if r.OnlyStdout {
		receipt.Stdout = receipt.Output
	}
	return receipt
}

func (r *record) whole(tx store.Tx) (Receipt, error) {
	receipt := r.brief()
	if r.Packages == "" {
		return receipt, nil
	}
	return receipt, tx.GetBlob(r.Packages, &receipt.Environment.Packages)
}
