package space

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/execution"
	"omicos/internal/config"
	"omicos/internal/project"
	"omicos/store"
)

const (
	// grace spares what a writer, perhaps on a node with another clock, has stored and not yet cited.
	grace = time.Hour
	// keptLogs is how long logs that no record cites are kept. A job may wait for days before it writes one.
	keptLogs    = 30 * 24 * time.Hour
	serveFolder = "serve"
)

// Request says what to prune.
type Request struct {
	DryRun bool `json:"dryRun,omitzero"`
	// Before, if set, also removes what only work from before then has left: long outputs, the PDF and SVG
	// copies of figures that were not saved, and checkpoints.
	Before time.Time `json:"before,omitzero"`
}

// Freed is what was removed, or in a dry run would be.
type Freed struct {
	Parts Parts  `json:"parts"`
	Note  string `json:"note,omitempty"`
}

// Plus adds two prunings up.
func (f Freed) Plus(other Freed) Freed {
	for _, part := range other.Parts {
		f.Parts = f.Parts.with(part)
	}
	f.Note += other.Note
	return f
}

type pruning struct {
	Request
	Freed
}

// Prune removes from the private folder what is half-written, or named by a hash or an ID that the ledger
// does not mention. Any mention counts, so a feature may cite in its own way. Nothing since settled is touched.
func Prune(p project.Project, view func(func(store.Tx) error) error, in Request, settled time.Time) (Freed, error) {
	run, old := &pruning{Request: in}, settled.Add(-grace)
	uncited := store.Mentions{}
	var litter, named, expired []string
	for _, folder := range []string{"", "inbox", store.FilesFolder, execution.LogsFolder, "pipeline-logs", "pipeline-jobs"} {
		for _, path := range entries(p.Private(folder)) {
			if name := filepath.Base(path); isLitter(folder, name) {
				litter = append(litter, path)
			} else if folder != "" && folder != "inbox" && uncited.Await(name) {
				named = append(named, path)
			}
		}
	}
	err := view(func(tx store.Tx) error {
		lapsed, err := execution.Lapsed(tx, in.Before)
		for _, id := range lapsed.Outputs {
			expired = append(expired, p.Private(execution.LogsFolder, execution.LogName(id)))
		}
		if err != nil {
			return err
		}
		return uncited.StrikeOff(tx, lapsed.Ignores)
	})
	// Records that a salvage or a takeover left behind may yet be wanted, and their files with them.
	for _, path := range entries(p.Private()) {
		if err == nil && partOf(filepath.Base(path)) == KeptLedgers {
			err = uncited.StrikeOffIn(path)
		}
	}
	if err != nil {
		return Freed{}, err
	}
	for _, path := range slices.Concat(litter, slices.DeleteFunc(named, func(path string) bool { return !uncited.Awaits(filepath.Base(path)) })) {
		run.remove(partOf(filepath.Base(filepath.Dir(path))), path, old)
	}
	for _, path := range expired {
		run.remove(Outputs, path, time.Now().Add(grace))
	}
	for _, path := range entries(p.Private(serveFolder)) {
		run.remove(Jobs, path, time.Now().Add(-keptLogs))
	}
	for _, path := range entries(p.Private("failed")) { // what a pipeline's failed steps wrote
		run.remove(Other, path, time.Now().Add(-keptLogs))
	}
	for _, path := range entries(p.Private("reproduce")) {
		if isLitter("reproduce", filepath.Base(path)) { // a reproduction may run for days and write nothing
			run.remove(Other, path, time.Now().Add(-keptLogs))
		}
	}
	return run.Freed, nil
}

// isLitter reports whether a name is that of a write that is not finished.
func isLitter(folder, name string) bool {
	if folder == "" {
		// A pipeline's old outputs wait here as .omicos-save-…, to be put back if its step fails.
		return strings.HasPrefix(name, ".omicos-pruned-") || strings.HasPrefix(name, "claim-") || strings.HasPrefix(name, store.LedgerFile+".")
	}
	return strings.HasPrefix(name, ".") || folder == "inbox" && strings.HasSuffix(name, execution.DrawingMark)
}

// PruneUser removes what omicos keeps for the user outside all projects, and no longer needs.
func PruneUser(in Request, checkpoints config.Checkpoints) Freed {
	run := &pruning{Request: in}
	for _, path := range entries(checkpointFolder(checkpoints)) {
		if strings.HasPrefix(filepath.Base(path), "partial-") {
			run.remove(Checkpoints, path, time.Now().Add(-24*time.Hour))
		} else {
			run.remove(Checkpoints, path, in.Before)
		}
	}
	for _, known := range project.Registered() {
		// With a state folder, the entry is the only way back to the history. A disk may also be away for a while.
		if _, err := os.Stat(known.Root); os.IsNotExist(err) && known.StateDir == "" {
			run.remove(Other, project.Project{Root: known.Root}.Registration(), time.Now().Add(-keptLogs))
		}
	}
	return run.Freed
}

// remove removes a file or a folder in which nothing has been touched since then.
func (run *pruning) remove(part, path string, since time.Time) {
	if touched(path, since) {
		return
	}
	size := measure(part, path)
	if !run.DryRun {
		// A writer that wants the same file touches it, or else writes it anew. So it is either seen here, or needs nothing.
		aside := filepath.Join(filepath.Dir(path), ".omicos-pruned-"+filepath.Base(path))
		if os.Rename(path, aside) != nil { // a full disk may have no room for a name
			aside = path
		}
		if touched(aside, since) {
			_ = os.Rename(aside, path)
			return
		} else if err := os.RemoveAll(aside); err != nil {
			run.Note = err.Error()
			return
		}
	}
	run.Parts = run.Parts.with(size)
}

// touched is also true for what cannot be examined.
func touched(path string, since time.Time) (recently bool) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if recently = err != nil || !info.ModTime().Before(since); recently {
			return filepath.SkipAll
		}
		return nil
	})
	return recently
}
