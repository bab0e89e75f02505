package run

import (
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/filehash"
	"omicos/internal/safepath"
	"omicos/kernel/usage"
)

// traceExit gives the last cell that ran the files that the kernel's exit has finished.
func (r *runner) traceExit() {
	for _, cell := range slices.Backward(r.cells) {
		if cell.trace != nil {
			r.tracer.Exited(cell.trace)
			return
		}
	}
}

// traceOutput records the saved notebook as the last file of the last cell that ran.
func (r *runner) traceOutput() {
	var ran []string
	var last *cellRun
	for i := range r.cells {
		if r.cells[i].transcript != nil {
			ran, last = append(ran, r.receiptID(i)), &r.cells[i]
		}
	}
	if last == nil || last.trace.How == "" || r.Output == Stream {
		return
	}
	path, _ := filepath.Abs(r.Output)
	path, _ = safepath.Real(path)
	if stamp, err := filehash.StampOf(path); err == nil {
		last.trace.Files = append(last.trace.Files, usage.File{
			Path: usage.Path(strings.TrimPrefix(path, r.Project.Root+"/")), How: usage.Saved, Wrote: &filehash.Entry{Stamp: stamp}, Holds: ran[:len(ran)-1],
		})
	}
}
